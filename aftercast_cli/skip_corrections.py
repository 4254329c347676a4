"""`skip rescore`, `skip revisions` and `skip confirm`: settling results that are in doubt."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Annotated

import typer

from aftercast.wording import counted
from aftercast_cli.common import (
    FormatOption,
    SkipArgument,
    SkipDate,
    YesOption,
    confirm,
    open_home,
    progress_bar,
)
from aftercast_cli.limits import LimitOption, newest
from aftercast_cli.output import Format, emit, say, warn

if TYPE_CHECKING:
    from aftercast.home import Home

MOST_SHOWN = 20


def rescore(
    ctx: typer.Context,
    skip: Annotated[str, SkipArgument],
    reason: Annotated[str, typer.Option(help="Why the final result should be replaced.")],
    day: SkipDate = None,
    yes: YesOption = False,
) -> None:
    """Score a skip again on today's prices and settings. The old result is kept."""
    from aftercast.skips.records import find_skip

    home = open_home(ctx)
    skip_id = find_skip(home, skip, day)
    confirm(f"Replace the final result of {skip_id}?", yes)
    _rescore(home, {skip_id: reason})


def revisions(
    ctx: typer.Context,
    rescore: Annotated[
        bool, typer.Option("--rescore", help="Replace them all. The old results are kept.")
    ] = False,
    yes: YesOption = False,
    output: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """List the final results that today's prices would change, or hold back."""
    from aftercast.plain import plain_rows
    from aftercast.skips.revisions import FIELDS, find_revisions
    from aftercast.skips.selection import read_final

    home = open_home(ctx)
    with home.ledger.read() as conn:
        final = read_final(conn)
    revised = find_revisions(home, final, home.now())
    if output is not Format.TABLE:
        with newest(revised[FIELDS], limit, output) as shown:
            emit(plain_rows(shown), output, columns=FIELDS)
    elif revised.empty:
        say("No final result differs from what today's prices give.")
    else:
        with newest(revised[FIELDS], limit, output) as shown:
            for skip_id, outcome_class, move, detail in shown.to_numpy():
                say(f"{skip_id} stands as {outcome_class} ({move:+.2f}%), but {detail}.")
    if rescore and len(revised):
        confirm(f"Replace {counted(len(revised), 'final result')}?", yes)
        reasons = dict(zip(revised["skip_id"], "revised: " + revised["detail"], strict=True))
        _rescore(home, reasons, say if output is Format.TABLE else warn)
    elif len(revised):
        warn("`aftercast skip revisions --rescore` replaces them, and keeps the old results.")


def confirm_price(
    ctx: typer.Context, skip: Annotated[str, SkipArgument], day: SkipDate = None
) -> None:
    """Say that a skip's doubtful price is right, so that its result counts."""
    from aftercast.skips import records

    home = open_home(ctx)
    skip_id = records.find_skip(home, skip, day)
    say(f"Confirmed the price of {skip_id}: {records.confirm_price(home, skip_id):.6g}.")


def warn_of_revisions(home: "Home", among: Iterable[str] | None = None) -> None:
    """Point out the final results, of all skips or these, that runs have found revised."""
    from aftercast.skips.messages import revised
    from aftercast.skips.revisions import read_known

    known = read_known(home)
    if len(known := known if among is None else known[known["skip_id"].isin(among)]):
        warn(revised(known))


def warn_of_new_prices(home: "Home") -> None:
    """Point out the final results that the prices just stored would change."""
    from aftercast.skips.revisions import notice_of_new_prices

    if notice := notice_of_new_prices(home):
        warn(notice)


def _rescore(home: "Home", reasons: dict[str, str], tell: Callable[..., None] = say) -> None:
    from pipelines.operations.skips import rescore_skips

    with progress_bar() as listener:
        sentences, report = rescore_skips(home, reasons, listener)
    warn(*report.warnings)
    rest = len(sentences) - MOST_SHOWN
    tell(*sentences[:MOST_SHOWN], *([f"And {rest:,} more."] if rest > 0 else []))
    report.raise_failures()
