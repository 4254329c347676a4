"""The tables of skips and their results."""

from dataclasses import replace

from aftercast.skips.plans.levels import RESULTS
from aftercast.store.schema import Column, Table
from aftercast.windows.outcomes import CLASSES, STATUSES

_SKIP_ID = Column(
    "skip_id", "text", "Ticker and date as first entered, numbered if that id was taken."
)
_TICKER = Column("ticker", "text", "In Yahoo's spelling, as it was when the skip was entered.")
_SKIP_DATE = Column("skip_date", "date", "The exchange's own date.")
_EXPIRY = Column("expiry", "date", "The window's last day.")
_SIDE = Column("side", "text", "The side of the trade not taken.", choices=("long", "short"))


def _price(name: str, description: str) -> Column:
    return Column(name, "number", description, nullable=True, positive=True)


def _move(name: str, description: str) -> Column:
    return Column(name, "number", description, nullable=True)


MOVES = (
    Column("window_days", "integer", "The number of bars in the window.", nullable=True, minimum=0),
    _price("start_price", "The price at the skip. All prices are in the skip date's shares."),
    _price("end_price", "The window's last close."),
    _price("peak_price", "Its highest high."),
    _price("trough_price", "Its lowest low."),
    _move("end_move_pct", "The stock's move to the last close, whatever the side."),
    _move("peak_move_pct", "The same to the peak."),
    _move("trough_move_pct", "The same to the trough."),
    Column("outcome_class", "text", "From the trade's side.", nullable=True, choices=CLASSES),
    Column("benchmark", "text", "Its market's benchmark, once scored.", nullable=True),
    _move("excess_move_pct", "The end move less the benchmark's. Null until that is known."),
)

DUE_SKIPS = Table(
    "due_skips",
    "Skips whose window has ended, by the day it ended.",
    (_SKIP_ID, _TICKER, _SKIP_DATE, _EXPIRY, Column("due_at", "time", "When it could be scored.")),
    key=("skip_id",),
    period_column="expiry",
)

PLAN = (
    Column("plan_result", "text", "How its plan ended.", nullable=True, choices=RESULTS),
    _price("plan_exit_price", "Where the plan would have got out."),
    Column("plan_exit_date", "date", "And when.", nullable=True),
    _move("plan_r", "The plan's gain over its planned risk. It needs a stop."),
    _move("plan_pnl", "The plan's gain in `currency`, before costs. It needs a size."),
    Column("plan_detail", "text", "Why it has no result, or what that lacks.", nullable=True),
)

_RECORD = (
    _SKIP_ID,
    Column("skip_ref", "text", "The skip's name. Those of a cluster share one."),
    _TICKER,
    _SKIP_DATE,
    Column("skip_reason", "text", "Why it was passed on, as written."),
    _SIDE,
    Column("currency", "text", "Of its prices. `GBp`, `ZAc` and `ILA` are hundredths."),
    _EXPIRY,
)

COUNTERFACTUALS = Table(
    "counterfactuals",
    "What each skipped stock did in its window.",
    (
        *_RECORD,
        Column("status", "text", "Only `scored` is final.", choices=STATUSES),
        Column("data_available", "flag", "Whether the window has a bar.", nullable=True),
        *MOVES,
        Column("detail", "text", "Why it is not scored, or what looks wrong.", nullable=True),
        Column("setup_type", "text", "From the record.", nullable=True),
        Column("setup_grade", "text", "From the record.", nullable=True),
        Column("cluster_name", "text", "From the record.", nullable=True),
        Column(
            "price_doubtful",
            "flag",
            "Whether the price awaits confirmation. Such a skip is in no average.",
            nullable=True,
        ),
        *PLAN,
    ),
    key=("skip_id",),
    period_column="expiry",
)

SKIPS = Table(
    "skips",
    "The skips as they stand, without the voided ones.",
    (
        _SKIP_ID,
        _TICKER,
        replace(_SKIP_DATE, name="date"),
        _price("price_at_skip", "Null when that day's close stands for it."),
        Column("price_basis", "text", "`quoted`, `adjusted` (off a restated chart) or `close`."),
        Column("reason", "text", "Why it was passed on."),
        Column("invalidation_window_days", "integer", "The window, in calendar days."),
        _EXPIRY,
        _SIDE,
        Column("cluster_name", "text", "Shared by skips that were one decision.", nullable=True),
        Column("setup_type", "text", "Free text.", nullable=True),
        Column("setup_grade", "text", "Free text.", nullable=True),
        Column("other_fields", "text", "Every other field, as a JSON object.", nullable=True),
        Column("import_id", "integer", "The import that brought it, if any.", nullable=True),
        Column("recorded_at", "time", "When it was entered, by Aftercast's clock."),
        Column("entered_at", "time", "When it was entered, by the real clock."),
    ),
    key=("skip_id",),
)

SKIP_EDITS = Table(
    "skip_edits",
    "Every change to a skip, a field to a row.",
    (
        Column("edit_id", "integer", "Rises with time."),
        _SKIP_ID,
        Column("field", "text", "The field that was changed."),
        Column("old_value", "text", "What it was.", nullable=True),
        Column("new_value", "text", "What it became.", nullable=True),
        Column(
            "kind",
            "text",
            "Only a correction is graded again.",
            choices=("label", "plan", "correction"),
        ),
        Column("after_result", "flag", "Whether the skip's result was known by then."),
        Column("why", "text", "As given, or the file that it came from.", nullable=True),
        Column("recorded_at", "time", "When it was made, by Aftercast's clock."),
        Column("entered_at", "time", "When it was made, by the real clock."),
    ),
    key=("edit_id",),
)
