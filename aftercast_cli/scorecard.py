"""`skip scorecard`: which reasons for skipping cost money."""

from datetime import date
from typing import TYPE_CHECKING, Annotated, Any

import typer

from aftercast.evidence.verdicts import TOO_EARLY
from aftercast.skips.scorecard.schema import LEFT_OUT, SCORECARD, SCORECARD_HISTORY
from aftercast.wording import counted, shortened, signed_pct
from aftercast_cli.common import FormatOption, date_option, open_home
from aftercast_cli.limits import LimitOption, first, newest
from aftercast_cli.output import Format, emit, say, text_table, warn
from aftercast_cli.skip_corrections import warn_of_revisions

if TYPE_CHECKING:
    import pandas as pd

MOST_NOTES = 12


def scorecard(
    ctx: typer.Context,
    by: Annotated[
        str,
        typer.Option(
            metavar="WHAT",
            help="reason, setup-type, grade, month, tag, any other field, one tag's name, or all.",
        ),
    ] = "reason",
    since: Annotated[date | None, date_option(help="Only skips from this date on.")] = None,
    output: FormatOption = Format.TABLE,
    where: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FIELD=VALUE",
            help="Only skips with this value, in any field, your own too. Repeat it to require "
            "more fields, or to allow more values of one.",
        ),
    ] = None,
    history: Annotated[
        bool, typer.Option("--history", help="Show the scorecard as it stood on each Friday.")
    ] = False,
    limit: LimitOption = None,
) -> None:
    """Show which reasons for skipping cost you, and whether that is more than luck."""
    import pandas as pd

    from aftercast.skips.scorecard import text as words
    from aftercast.skips.scorecard.cards import read_scorecard
    from aftercast.skips.scorecard.slices import NoMatch, find_slice, read_condition

    home, table = open_home(ctx), SCORECARD_HISTORY if history else SCORECARD
    try:
        chosen = find_slice(home, [read_condition(text) for text in where or ()], since)
    except NoMatch as nothing:
        emit(table.empty(), output, table, empty=str(nothing))
        if output is not Format.TABLE:
            warn(str(nothing))
        return
    summed = read_scorecard(home, by, chosen)
    card, heading = summed.history() if history else summed.rows, by.replace("-", " ")
    notes = [*([] if history else summed.notes()), *summed.groups.cautions, *chosen.cautions]
    cut = newest if history or summed.groups.dated else first
    if output is not Format.TABLE:
        with cut(card, limit, output) as shown:
            emit(shown, output, table)
    elif card.empty and len(summed.results):
        warn("No Friday has ended since the first of these skips. Leave out --history.")
    elif card.empty:
        warn(f"There are no skips from {since} on." if since else words.NO_SKIPS)
    else:
        with cut(card, limit, output) as shown:
            if history:
                _show_history(shown, heading)
            else:
                _show(pd.concat([shown, summed.total]) if len(card) > 1 else shown, heading)
        if doubtful := summed.total["doubtful"].sum():
            say(words.doubtful_text(doubtful))
        say(words.HOW_TO_READ)
    warn_of_revisions(home, chosen.skip_ids)
    (say if output is Format.TABLE else warn)(*dict.fromkeys(notes))


def _show(card: "pd.DataFrame", heading: str) -> None:
    """Print the counts, the figures and the plans apart, as one table would not fit a terminal."""
    from aftercast.skips.scorecard import text as words

    rows: list[Any] = list(card.itertuples())
    counts = ["scored", *(status for status in LEFT_OUT if card[status].any())]
    headings = {"group": heading} | {name: name for name in counts} | words.CLASS_WORDS
    say(text_table([row._asdict() for row in rows], headings))
    undecided = (card["verdict"] == TOO_EARLY).any()
    figures = [
        {
            heading: row.group,
            "missed (95%)": words.rate_text(row, "missed_rate"),
            "dodged (95%)": words.rate_text(row, "dodged_rate"),
            "mean": signed_pct(row.mean_move_pct).rjust(6),
            "median": signed_pct(row.median_move_pct).rjust(6),
            "vs benchmark": _against_benchmark(row),
            "verdict": row.verdict,
            **(
                {"needs": words.needs_text(row).removesuffix(" skips").removesuffix(" skip")}
                if undecided
                else {}
            ),
        }
        for row in rows
    ]
    say(f"\n{text_table(figures, {name: name for name in figures[0]})}")
    say(f"{words.ABOUT_NEEDS}\n" if undecided else "")
    if plans := [{heading: r.group, "plans": words.plans_text(r)} for r in rows if r.plans]:
        say(f"{text_table(plans, {name: name for name in plans[0]})}\n{words.ABOUT_PLANS}\n")
    # The table already says enough about a row that has its interval and no verdict.
    noted = [r for r in rows if r.verdict != TOO_EARLY or words.lacks_something(r) or r.relabelled]
    for row in noted[:MOST_NOTES]:
        say(f"{shortened(row.group, 40)}: {row.why}")
    if len(noted) > MOST_NOTES:
        say(f"--format csv has {counted(len(noted) - MOST_NOTES, 'more note')}, in `why`.")


def _show_history(history: "pd.DataFrame", heading: str) -> None:
    """Show each row on the Fridays when its verdict changed, at quarters' ends, and on the last."""
    from aftercast.labels import label_key

    first, last = history["as_of"].min(), history["as_of"].max()
    groups = history.groupby(history["group"].map(label_key))
    lines, notes = [], []
    for name in history.loc[history["as_of"] == last, "group"]:
        own = groups.get_group(label_key(name))
        changed = own["verdict"] != own["verdict"].shift(fill_value=TOO_EARLY)
        quarter_ends = own[~own["as_of"].dt.to_period("Q").duplicated(keep="last")]
        grew = quarter_ends.index[quarter_ends["scored"].diff().fillna(quarter_ends["scored"]) > 0]
        shown: list[Any] = list(own[changed | own.index.isin([*grew, own.index[-1]])].itertuples())
        lines += [
            {
                heading: name if row is shown[0] else "",
                "as of": f"{row.as_of:%Y-%m-%d}",
                "scored": row.scored,
                "vs benchmark": _against_benchmark(row),
                "verdict": row.verdict + (" ← changed" if changed[row.Index] else ""),
            }
            for row in shown
        ]
        if changed.any():
            came, since = own["as_of"][changed].iloc[[0, -1]]
            earlier = f" Its first verdict came on {came:%Y-%m-%d}." if came != since else ""
            notes.append(
                f"{shortened(name, 40)}: {shown[-1].verdict} since {since:%Y-%m-%d}.{earlier}"
            )
    say(f"{text_table(lines, {name: name for name in lines[0]})}\n")
    say("\n".join(notes) or f"No {heading} has had a verdict on any Friday.")
    say(
        f"Of the Fridays from {first:%Y-%m-%d} to {last:%Y-%m-%d}, these are the changes of "
        "verdict and the last of each quarter. --format csv has them all."
    )


def _against_benchmark(row: Any) -> str:
    from aftercast.skips.scorecard.text import interval_text

    span = interval_text(row)
    return f"{signed_pct(row.mean_excess_pct):>6}" + (f" ({span})" if span else "")
