"""`skip`: the records of setups that were passed on."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from aftercast.errors import InputError, UsageError
from aftercast.intake.options import ReadOptions
from aftercast.market.series import Basis
from aftercast.wording import counted
from aftercast_cli import skip_corrections, skip_edits
from aftercast_cli.common import (
    FormatOption,
    SkipArgument,
    SkipDate,
    YesOption,
    command_group,
    confirm,
    open_home,
)
from aftercast_cli.limits import LimitOption, most_rows, say_left_out
from aftercast_cli.output import Format, emit, say
from aftercast_cli.read_options import DryRunOption, show_counts, show_reading, with_read_options
from aftercast_cli.scorecard import scorecard
from aftercast_cli.skip_edits import DateText, Entry, Fields, Size, Stop, Tags, Target, Window

if TYPE_CHECKING:
    from aftercast.skips.editing import Edited

app = command_group("Log the setups you passed on.")

MOST_EDITS = 10
_HEADINGS = {
    "skip_id": "skip",
    "price_at_skip": "price",
    "price_basis": "basis",
    "side": "side",
    "setup_type": "setup",
    "stop": "stop",
    "target": "target",
    "expiry": "expiry",
    "import_id": "import",
    "voided_at": "voided",
    "reason": "reason",
}
_USUAL = {"price_basis": "quoted", "side": "long", "import_id": None, "voided_at": None}
_USUAL |= dict.fromkeys(("setup_type", "stop", "target"))


@app.command()
def add(
    ctx: typer.Context,
    ticker: Annotated[str, typer.Argument(help="Such as NVDA, BRK.B, REL.L or ETH.")],
    price: Annotated[str, typer.Option(help="As quoted that day, or `close` for its close.")],
    reason: Annotated[str, typer.Option(help="Why you passed. Reuse a few reasons.")],
    day: DateText = None,
    window: Window = None,
    side: Annotated[str, typer.Option(help="long or short.")] = "long",
    basis: Annotated[
        Basis,
        typer.Option(help="`adjusted` if the price is from today's split-adjusted chart."),
    ] = "as-traded",
    setup_type: Annotated[str | None, typer.Option(help="Such as breakout or pullback.")] = None,
    setup_grade: Annotated[str | None, typer.Option(help="Your grade of the setup.")] = None,
    reason_detail: Annotated[str | None, typer.Option(help="More on the reason.")] = None,
    thesis: Annotated[str | None, typer.Option(help="Your thesis at the time.")] = None,
    stop: Stop = None,
    target: Target = None,
    entry: Entry = None,
    size: Size = None,
    tags: Tags = None,
    fields: Fields = None,
) -> None:
    """Log one skip. By default it is today's, and its window is 30 days or its setup type's."""
    from aftercast.skips.drafts import SkipDraft, read_window
    from aftercast.skips.entry import logged_text, own_only, price_fields, typed_fields
    from aftercast.skips.own_fields import read_field
    from aftercast.skips.records import add_skip

    try:
        amount, price_basis = price_fields(price, adjusted=basis == "adjusted")
    except InputError as error:
        cause = str(error).rstrip(".")
        raise InputError(f"--price {cause}. For that day's close, write `close`.") from None
    if price_basis == "close" and basis == "adjusted":
        raise UsageError("--price close is as traded, so --basis does not apply.")
    plan = {"stop": stop, "target": target, "entry": entry, "size": size}
    notes = {"reason_detail": reason_detail, "thesis_at_skip": thesis, "tags": tags}
    own = typed_fields(own_only(dict(map(read_field, fields or ()))))
    draft = SkipDraft(
        ticker,
        reason,
        amount,
        day,
        read_window(window),
        side,
        price_basis,
        setup_type=setup_type,
        setup_grade=setup_grade,
        other_fields=own | typed_fields(plan | notes),
    )
    say(logged_text(*add_skip(open_home(ctx), draft)))


@app.command("import")
@with_read_options
def import_skips(
    ctx: typer.Context,
    file: Annotated[
        Path, typer.Argument(help="CSV, xlsx, JSON or JSON Lines; - for standard input.")
    ],
    price: Annotated[
        Literal["close"] | None,
        typer.Option(help="Use each day's close, whatever prices the file has."),
    ] = None,
    basis: Annotated[
        Basis,
        typer.Option(help="`adjusted` if the prices are from today's split-adjusted chart."),
    ] = "as-traded",
    update: Annotated[
        bool,
        typer.Option("--update", help="Edit the skips whose rows differ. They keep their ids."),
    ] = False,
    dry_run: DryRunOption = False,
    output: FormatOption = Format.TABLE,
    *,
    reading: ReadOptions,
) -> None:
    """Add the skips in a file. Good rows are kept, and each bad one is named."""
    from aftercast.skips import importing as skips
    from aftercast.skips.drafts import PriceBasis

    if price and basis == "adjusted":
        raise UsageError("--price close uses no price from the file, so --basis does not apply.")
    price_basis: PriceBasis = "adjusted" if basis == "adjusted" else "quoted"
    report = skips.import_skips(
        open_home(ctx), file, reading, "close" if price else price_basis, dry_run, update
    )
    show_reading(report.origin, report.notes, report.rejected)
    rejected = len(report.rejected)
    if output is Format.TABLE:
        _show_edits(report.edited)
        edited = f"{len(report.edited)} updated, " * update
        line = f"{report.added} added, {edited}{report.known} already known, {rejected} rejected"
        if report.passed_over:
            what = "a skip" if report.passed_over == 1 else "skips"
            line += f", {report.passed_over} passed over as not {what}"
        show_counts("Skips", line, dry_run)
        if report.import_id:
            undo = f"aftercast skip void --import {report.import_id}"
            say(f"`aftercast run` scores those that are due; `{undo}` takes them back.")
    else:
        counts = {"added": report.added, "known": report.known, "rejected": rejected}
        rest = {"passed_over": report.passed_over, "import_id": report.import_id}
        rest["updated"] = len(report.edited)
        emit([{"file": report.origin, **counts, **rest}], output)
    if rejected:
        raise typer.Exit(1)


def _show_edits(edited: "list[Edited]") -> None:
    """Print the first few edits, starting with those that are graded again."""
    for edit in sorted(edited, key=lambda edit: not edit.regraded)[:MOST_EDITS]:
        say(f"{edit.skip_id}: {edit.changes_text()}")
    if len(edited) > MOST_EDITS:
        say(f"…and {len(edited) - MOST_EDITS:,} more. `aftercast skip history` lists all edits.")
    if corrected := sum(edit.regraded for edit in edited):
        say(f"The next run grades {counted(corrected, 'corrected skip')} again.")


@app.command("list")
def list_(
    ctx: typer.Context,
    voided: Annotated[bool, typer.Option("--all", help="Include voided skips.")] = False,
    output: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """Show the skips as they stand."""
    from aftercast.skips.records import count_skips, list_skips

    home, most = open_home(ctx), most_rows(limit, output)
    skips = list_skips(home, voided=voided, newest=most)
    drawn = skips if output is Format.TABLE else []
    # A column that says the same of every skip, and only the usual thing, is left out.
    columns = {
        name: heading
        for name, heading in _HEADINGS.items()
        if name not in _USUAL or not drawn or any(skip.get(name) != _USUAL[name] for skip in drawn)
    }
    emit(skips, output, columns=columns, empty="No skips yet. Log one with `aftercast skip add`.")
    if most:
        say_left_out(len(skips), count_skips(home, voided))


@app.command()
def void(
    ctx: typer.Context,
    skip: Annotated[str | None, SkipArgument] = None,
    day: SkipDate = None,
    import_id: Annotated[int | None, typer.Option("--import", help="Void a whole import.")] = None,
    reason: Annotated[str | None, typer.Option(help="What was wrong with it.")] = None,
    yes: YesOption = False,
) -> None:
    """Take a mistaken skip out of every result. It can then be entered again."""
    from aftercast.skips.records import find_skip, skips_of_import, void_skips

    if (skip is None) == (import_id is None):
        raise UsageError("Name one skip, or one import with --import.")
    home = open_home(ctx)
    ids = skips_of_import(home, import_id or 0) if skip is None else [find_skip(home, skip, day)]
    named = ids[0] if len(ids) == 1 else counted(len(ids), "skip")
    confirm(f"Void {named}?", yes)
    void_skips(home, ids, reason)
    say(f"Voided {named}.")


app.command()(skip_edits.edit)
app.command()(skip_edits.history)
app.command()(skip_edits.reasons)
app.command("confirm")(skip_corrections.confirm_price)
app.command()(skip_corrections.rescore)
app.command()(skip_corrections.revisions)
app.command()(scorecard)
