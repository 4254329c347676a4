"""The scorecard's shape. Importing it does not load pandas."""

from aftercast.evidence.verdicts import COSTING, EARNING, TOO_EARLY
from aftercast.store.schema import Column, Table
from aftercast.windows.outcomes import CLASSES, STATUSES

# The verdict of a row that beat or trailed the benchmark as all the others did.
ALIKE = "like all skips"
ALL_SKIPS = "all skips"
# How plans ended. A bar that reached both levels counts as a stop.
PLAN_ENDS = ("stopped", "target", "expired", "not_entered")
UNSCORED = tuple(status for status in STATUSES if status != "scored")
# The counts that stand beside `scored`.
LEFT_OUT = ("doubtful", *UNSCORED)


def _count(name: str, description: str) -> Column:
    return Column(name, "integer", description, minimum=0)


def _figure(name: str, description: str) -> Column:
    return Column(name, "number", description, nullable=True)


def _rate(name: str, classes: str) -> tuple[Column, ...]:
    return (
        _figure(name, f"The share of scored skips that were {classes}, from 0 to 1."),
        _figure(f"{name}_low", "The low end of its 95% Wilson interval."),
        _figure(f"{name}_high", "The high end."),
    )


SCORECARD = Table(
    "scorecard",
    "What followed each group of skips, from the side of the trade not taken.",
    (
        Column("group", "text", "The reason, or the value of what the rows are by."),
        _count("skips", "All of its skips, scored or not."),
        _count("scored", "Those with a final result and no doubt. Every figure is of these."),
        *(_count(status, f"Those that are `{status}`.") for status in UNSCORED),
        *(_count(name, f"Scored as `{name}`.") for name in CLASSES),
        *_rate("missed_rate", "missed winners of either class"),
        *_rate("dodged_rate", "dodged losses or disasters"),
        _figure("mean_move_pct", "The trade's mean move: a short gains when the stock falls."),
        _figure("median_move_pct", "Its median move."),
        _count("benchmarked", "Scored skips whose benchmark's move is known."),
        _count("weeks", "How many different weeks those were skipped in."),
        _figure("mean_excess_pct", "Their mean move against the benchmark."),
        _figure("excess_low_pct", "The low end of the interval that decides the verdict."),
        _figure("excess_high_pct", "The high end."),
        Column("verdict", "text", "In plain words.", choices=(COSTING, EARNING, ALIKE, TOO_EARLY)),
        Column("why", "text", "What the verdict rests on, or what it still lacks."),
        _count("doubtful", "Skips with a result that is left out until their price is confirmed."),
        Column(
            "more_needed",
            "integer",
            "Roughly how many more scored skips a verdict needs. Null if over 10,000.",
            nullable=True,
        ),
        _count("relabelled", "Scored skips that joined or left it after their result was known."),
        _count("plans", "Scored skips whose plan has a result."),
        *(_count(f"plans_{end}", f"Plans that ended as `{end}`.") for end in PLAN_ENDS),
        _figure("mean_plan_r", "The mean result in R of the plans that have one."),
        _count("plans_sized", "Plans with a result in money."),
        _figure("plan_pnl", "The sum of those results, if they are in one currency."),
        Column("plan_currency", "text", "That currency.", nullable=True),
    ),
    key=("group",),
)

SCORECARD_HISTORY = Table(
    "scorecard_history",
    "The scorecard as it stood on each Friday.",
    (Column("as_of", "date", "The Friday."), *SCORECARD.columns),
    key=("as_of", "group"),
)
