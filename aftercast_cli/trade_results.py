"""`trade decisions`, `round-trips`, `summary` and `scorecard`: what the trades were worth."""

from collections.abc import Callable
from datetime import date
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from aftercast.errors import UsageError
from aftercast.evidence.verdicts import COULD_BE_LUCK
from aftercast.labels import label_key
from aftercast.trades.schemas import (
    DECISIONS,
    HORIZONS,
    ROUND_TRIPS,
    SCORECARD,
    SUMMARY,
    SummaryGrouping,
)
from aftercast.wording import UNKNOWN, first_few, shortened, signed_pct
from aftercast_cli.common import FormatOption, date_option, open_home
from aftercast_cli.limits import LimitOption, first, newest
from aftercast_cli.output import Format, emit, say, text_table, warn

if TYPE_CHECKING:
    import pandas as pd

    from aftercast.home import Home

NO_TRADES = "No trade fits. `aftercast review FILE` reads a broker's export."
MOST_NOTES = 10
_AMOUNTS = {
    "gain": "your gain",
    "index_gain": "the index's",
    "versus_index": "difference",
    "from_buying": "by buying",
    "from_selling": "by selling",
}

TickerArgument = Annotated[str | None, typer.Argument(metavar="[TICKER]", help="Only this one.")]
AccountOption = Annotated[str | None, typer.Option(help="Only this account.")]
SinceOption = Annotated[date | None, date_option(help="Only those from this date on.")]


def _days(text: str) -> int:
    named = {"1m": 30, "3m": 90, "1y": 365} | {f"{n}{d}": n for n in HORIZONS for d in ("", "d")}
    if (days := named.get(str(text).strip().lower())) is None:
        raise typer.BadParameter(f"{text!r} is not one of 30, 90 or 365 days.")
    return days


def decisions(
    ctx: typer.Context,
    ticker: TickerArgument = None,
    account: AccountOption = None,
    since: SinceOption = None,
    horizon: Annotated[
        int | None, typer.Option(parser=_days, metavar="DAYS", help="30, 90 or 365. Default: all.")
    ] = None,
    output: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """Show each day's buying or selling of a stock, and its edge against the index."""
    from aftercast.trades import queries

    rows = queries.decisions(open_home(ctx), queries.Filter(ticker, account, since), horizon)
    if output is not Format.TABLE or rows.empty:
        with newest(rows, limit, output, "date") as latest:
            emit(latest, output, DECISIONS, empty=NO_TRADES)
        return
    key = ["date", "account", "ticker", "side"]
    shown = rows.drop_duplicates(key).set_index(key)
    columns = _with_accounts(rows, "date", "ticker", "side", "kind", "quantity", "price")
    for days, own in rows.set_index(key).groupby("horizon_days"):
        edge, status = own["edge_pct"], own["status"].replace("scored", UNKNOWN)
        shown[f"{days} days"] = edge.map(signed_pct).mask(edge.isna(), status)
        columns[f"{days} days"] = f"{days} days"
    with newest(shown.reset_index(), limit, output, "date") as latest:
        emit(latest, output, DECISIONS, columns | {"habits": "habits"})
    say("\nUnder each horizon is what a buy gained against the benchmark, or what a sale saved.")
    _explain_gaps(rows.drop_duplicates([*key, "detail"]), "date")


def round_trips(
    ctx: typer.Context,
    ticker: TickerArgument = None,
    account: AccountOption = None,
    since: SinceOption = None,
    output: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """Show each position from flat to flat, with its result and its best and worst price."""
    from aftercast.trades import queries

    rows = queries.round_trips(open_home(ctx), queries.Filter(ticker, account, since))
    columns = _with_accounts(rows, "ticker", "side", "opened", "closed", "currency", "cost", "pnl")
    columns |= {"return_pct": "return", "mfe_pct": "best", "mae_pct": "worst"}
    columns |= {"r_multiple": "R"} if rows["r_multiple"].notna().any() else {}
    if output is Format.TABLE:
        rows = _with_cents(rows, "cost", "pnl").round({"r_multiple": 2})
    with newest(rows, limit, output, "opened") as latest:
        emit(latest, output, ROUND_TRIPS, columns, NO_TRADES)
    if output is Format.TABLE:
        _explain_gaps(rows, "opened")


def summary(
    ctx: typer.Context,
    by: Annotated[str, typer.Option(metavar="WHAT", help="year, account or ticker.")] = "all",
    output: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """Show what your trades gained, against the same money in the index."""
    from aftercast.trades import queries

    by = by.strip().lower()
    answer = queries.summary(open_home(ctx), cast("SummaryGrouping", by))
    rows = answer.rows
    if output is not Format.TABLE or rows.empty:
        with first(rows, limit, output) as some:
            emit(some, output, SUMMARY, empty=NO_TRADES)
    else:
        shown = _with_cents(rows, *_AMOUNTS)
        columns = {"group": "" if by == "all" else by, "as_of": "as of", "fills": "fills"}
        columns |= {"left_out": "left out"} if rows["left_out"].any() else {}
        columns |= _AMOUNTS | {"pgr": "gains taken", "plr": "losses taken"}
        for name in ("pgr", "plr"):
            shown[name] = rows[name].map("{:.0%}".format, na_action="ignore")
        with first(shown, limit, output) as some:
            emit(some, output, SUMMARY, columns)
        ended = " Each year's fills end at its last close." * (by == "year")
        say(
            f"\nAmounts are in {rows['currency'].iloc[0]}, with dividends and after fees.{ended} "
            "Gains and losses taken are shares of those on offer on the days when you sold. None "
            "of this is tested against luck: `aftercast trade scorecard` does that."
        )
    warn(*answer.cautions)


def scorecard(
    ctx: typer.Context,
    by: Annotated[
        str,
        typer.Option(
            metavar="WHAT",
            help="kind, habit, side, setup-type, reason, account, ticker, year, month, weekday, "
            "all, or a field of your own.",
        ),
    ] = "kind",
    horizon: Annotated[
        int, typer.Option(parser=_days, metavar="DAYS", help="30, 90 or 365.")
    ] = HORIZONS[0],
    account: AccountOption = None,
    since: SinceOption = None,
    against_skips: Annotated[
        bool, typer.Option("--against-skips", help="Compare each setup type with your skips of it.")
    ] = False,
    output: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """Show which decisions gain or lose against the index, and whether that is more than luck."""
    from aftercast.trades import queries

    home = open_home(ctx)
    if against_skips:
        if account or since or horizon != HORIZONS[0] or not _is_setup_type(by, "kind"):
            raise UsageError("--against-skips is by setup type, and takes no other choice.")
        _show_against_skips(home, output, asked=True)
        return
    answer = queries.scorecard(home, by, horizon, queries.Filter(None, account, since))
    cut = newest if by.strip().lower() in ("year", "month") else first
    if output is not Format.TABLE or answer.rows.empty:
        with cut(answer.rows, limit, output) as rows:
            emit(rows, output, SCORECARD, empty=NO_TRADES)
    else:
        with cut(answer.rows, limit, output) as rows:
            _show_scorecard(list(rows.itertuples()), by, horizon)
        say(queries.HOW_TO_READ)
        if _is_setup_type(by) and not (account or since):
            _show_against_skips(home, output, asked=False)
    warn(*answer.cautions)


COMMANDS: tuple[Callable[..., None], ...] = (decisions, round_trips, summary, scorecard)


def _show_scorecard(rows: list[Any], by: str, horizon: int) -> None:
    from aftercast.evidence.rows import mean_text

    lines = [
        {
            "group": row.group,
            "decisions": row.decisions,
            "scored": row.scored,
            "edge": mean_text(row.mean_edge_pct, row.edge_low_pct, row.edge_high_pct),
            "median": signed_pct(row.median_edge_pct),
            "vs kept": signed_pct(row.mean_versus_kept_pct),
            "verdict": row.verdict,
        }
        for row in rows
    ]
    headings = {name: name for name in lines[0]} | {"group": by, "edge": f"edge in {horizon} days"}
    say(f"{text_table(lines, headings)}\n")
    noted = [row for row in rows if not row.why.startswith(COULD_BE_LUCK)]
    say(*(f"{shortened(row.group, 40)}: {row.why}" for row in noted[:MOST_NOTES]))
    if len(noted) > MOST_NOTES:
        say(f"{len(noted) - MOST_NOTES:,} more notes are in `why`, with --format csv.")


def _is_setup_type(by: str, *others: str) -> bool:
    return label_key(by) in ("setup", "setuptype", *others)


def _show_against_skips(home: "Home", output: Format, asked: bool) -> None:
    from aftercast.evidence.rows import mean_text
    from aftercast.report import taken_or_skipped as both

    rows = both.compare(home)
    if output is not Format.TABLE or (rows.empty and asked):
        emit(rows, output, both.TAKEN_OR_SKIPPED, empty=both.NOTHING_TO_COMPARE)
    elif len(rows):
        rows["gap"] = [mean_text(*ends) for ends in rows.filter(like="difference").to_numpy()]
        columns = {"setup_type": "setup type", "window_days": "days", "taken": "taken"}
        columns |= {"taken_excess_pct": "made", "skipped": "skipped"}
        columns |= {"skipped_excess_pct": "would have", "gap": "difference", "verdict": "verdict"}
        say(*[""] * (not asked))
        emit(rows, output, columns=columns)
        say(f"\n{both.HOW_TO_READ}")


def _with_accounts(rows: "pd.DataFrame", *names: str) -> dict[str, str]:
    """Head each column by its name, after the account's if there are several."""
    return {name: name for name in (*["account"] * (rows["account"].nunique() > 1), *names)}


def _with_cents(rows: "pd.DataFrame", *names: str) -> "pd.DataFrame":
    return rows.assign(**{n: rows[n].map("{:z,.2f}".format, na_action="ignore") for n in names})


def _explain_gaps(rows: "pd.DataFrame", day: str) -> None:
    names = rows["ticker"] + " " + rows[day].dt.strftime("%Y-%m-%d")
    causes = names.groupby(rows["detail"], sort=False).agg(list)
    warn(*(f"{first_few(own, 3)}: {detail}." for detail, own in causes.tail(MOST_NOTES).items()))
    if len(causes) > MOST_NOTES:
        warn(f"{len(causes) - MOST_NOTES:,} earlier causes are in `detail`, with --format csv.")
