"""The decisions, fills and round trips behind the report's figures."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from aftercast.arrays import Rows
from aftercast.drilldown import Key, ListField, MakeList, Ref, RowList, ref
from aftercast.evidence.rows import range_text
from aftercast.trades.report.review import Review
from aftercast.trades.report.sentences import HABIT_WORDS
from aftercast.trades.schemas import HORIZONS
from aftercast.trades.scorecard.groups import Groups, group_by
from aftercast.trades.scorecard.tally import Evidence
from aftercast.wording import counted, money, signed_pct

HEADINGS = {"buy": "buying", "sell": "selling"} | HABIT_WORDS
_TICKER, _DATE = ListField("ticker", "Ticker", "name"), ListField("date", "Date", "day", minor=True)
_SIDE, _ACCOUNT = (
    ListField("side", "Side", "choice"),
    ListField("account", "Account", "label", minor=True),
)
_DECISIONS = (
    *(_TICKER, _DATE, _SIDE),
    ListField("price", "Price", "number", minor=True),
    ListField("status", "Status", "choice"),
    ListField("edge", "Edge", "pct"),
    ListField("habits", "Habits", "choice", minor=True),
    _ACCOUNT,
)
_FILLS = (
    *(_TICKER, _DATE, _SIDE),
    ListField("gain", "Gain", "signed", minor=True),
    ListField("index_gain", "In the index", "signed", minor=True),
    ListField("ahead", "Ahead by", "signed"),
    ListField("left_out", "Left out because", "text", minor=True),
)
_TRIPS = (
    _TICKER,
    ListField("opened", "Opened", "day", minor=True),
    ListField("closed", "Closed", "day"),
    ListField("return_pct", "Result", "pct"),
    ListField("mfe_pct", "At best", "pct", minor=True),
    ListField("mae_pct", "At worst", "pct", minor=True),
    ListField("side", "Side", "choice", minor=True),
    _ACCOUNT,
)
_GROUPS = (
    ListField("group", "Group", "text"),
    ListField("scored", "Scored", "count"),
    ListField("mean_edge_pct", "Mean edge", "pct"),
    ListField("verdict", "Verdict", "choice"),
    ListField("why", "Why", "text", minor=True),
)


def decision_ref(row: Any) -> Ref:
    return ref("decision", row.account, row.ticker, row.date, row.side)


def trip_ref(row: Any) -> Ref:
    return ref("round-trip", row.account, row.ticker, row.opened, row.number)


def decision_list(
    evidence: Evidence, title: str, figure: str, among: Rows | None = None
) -> RowList:
    """List graded decisions, or those at some places among them."""
    rows, counts = evidence.decisions, evidence.counts
    among, is_part = (np.arange(len(rows)), False) if among is None else (among, True)
    order = np.lexsort([rows["date"].to_numpy()[among], counts[among]])[::-1]
    status = rows["status"].mask(rows["price_doubtful"], "doubtful price")
    return RowList(
        title,
        f"{figure} An edge is what a buy gained against the benchmark in {evidence.horizon} days, "
        "or what a sale saved. Those that count come first, newest first.",
        [each for each in _DECISIONS if each.column != "habits" or "habits" in rows],
        rows.assign(edge=rows["edge_pct"].where(counts), status=status),
        decision_ref,
        f"trade decisions --horizon {evidence.horizon}"
        if evidence.horizon in HORIZONS
        else "trade decisions",
        among[order],
        among_others=is_part or evidence.horizon not in HORIZONS,
    )


@dataclass
class TradeLists:
    review: Review
    _groups: dict[str, Groups] = field(default_factory=dict)

    def makers(self) -> dict[str, MakeList]:
        return {
            "decisions": self._decisions,
            "trade-group": self._group,
            "trade-scorecard": self._scorecard,
            "fills": self._fills,
            "round-trips": self._round_trips,
        }

    def _decisions(self, key: Key) -> RowList:
        evidence = self.review.held if key == ("held",) else self.review.evidence
        if key != ("ungraded",):
            return decision_list(evidence, "All decisions", "")
        among = np.flatnonzero(~evidence.counts & (evidence.decisions["status"] != "open"))
        return decision_list(evidence, "Decisions without a grade that counts", "", among)

    def _group(self, key: Key) -> RowList | None:
        if len(key) != 2 or (card := self.review.cards.get(key[0])) is None:
            return None
        by, name = key
        row: Any = next(card[card["group"] == name].itertuples(), None)
        if row is None:
            return None
        evidence = self.review.held if by == "side" else self.review.evidence
        if by not in self._groups:
            self._groups[by] = group_by(evidence.decisions, by)
        groups, figure = self._groups[by], row.why
        if row.scored:
            interval = (
                f" ({span})" if (span := range_text(row.edge_low_pct, row.edge_high_pct)) else ""
            )
            figure = (
                f"Over {counted(row.scored, 'scored decision')}, the mean edge is "
                f"{signed_pct(row.mean_edge_pct)}{interval}: {row.verdict}."
            )
        title = f"Decisions with the {by.replace('-', ' ')} “{name}”"
        title = HEADINGS.get(name, title).capitalize() if by in ("side", "habit") else title
        among = groups.decision[groups.row == groups.names.index(name)]
        return decision_list(evidence, title, figure, among)

    def _scorecard(self, key: Key) -> RowList | None:
        if len(key) != 1 or (card := self.review.cards.get(key[0])) is None:
            return None
        return RowList(
            f"Decisions by {key[0].replace('-', ' ')}",
            "Verdicts come first, then the largest groups. A mean without a verdict may be luck.",
            _GROUPS,
            card,
            lambda row: ref("trade-group", key[0], row.group),
            f"trade scorecard --by {key[0]}",
        )

    def _fills(self, key: Key) -> RowList:
        valued, currency = self.review.valued, self.review.journal.base_currency
        rate = valued["rate"].where(valued["left_out"].isna())
        gain, index_gain = valued["gain"] * rate, valued["index_gain"] * rate
        ahead = gain - index_gain
        return RowList(
            "Each fill against the index",
            f"In {currency}, as if each purchase had been kept and each sale's shares had not been "
            f"sold, so a round trip's two ends cancel in part. Together: "
            f"{money(ahead.sum(), currency, sign=True)}. The newest come first.",
            _FILLS[: 6 + int(valued["left_out"].notna().any())],
            valued[["account", "ticker", "date", "side", "left_out"]].assign(
                gain=gain, index_gain=index_gain, ahead=ahead
            ),
            decision_ref,
            "trade list --all",
            np.argsort(valued["date"].to_numpy(), kind="stable")[::-1],
            among_others=True,
        )

    def _round_trips(self, key: Key) -> RowList:
        trips = self.review.round_trips
        return RowList(
            "Round trips",
            "Each position from flat to flat: the closed ones, newest first, and then the open.",
            _TRIPS,
            trips.sort_values("closed", ascending=False, kind="stable"),
            trip_ref,
            "trade round-trips",
        )
