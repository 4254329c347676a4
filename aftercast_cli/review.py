"""`review`: from a broker's export to what its trades were worth, in one command."""

import shutil
import sys
import textwrap

import typer

from aftercast.intake.options import ReadOptions
from aftercast_cli.common import open_home, progress_bar
from aftercast_cli.output import say, warn
from aftercast_cli.read_options import with_read_options
from aftercast_cli.trade_options import AccountOption, FilesArgument, PriceOption, ShortsOption


@with_read_options
def review(
    ctx: typer.Context,
    files: FilesArgument,
    account: AccountOption = None,
    price: PriceOption = None,
    shorts: ShortsOption = False,
    *,
    reading: ReadOptions,
) -> None:
    """Import a broker's export, grade it, write the report, and sum it up in five sentences."""
    from aftercast.trades.importing import ImportOptions
    from pipelines.operations.trades import import_trades

    home = open_home(ctx)
    imported = import_trades(home, files, ImportOptions(reading, account, bool(price), shorts))
    warn(*imported.lines(), *imported.warnings())
    if not imported.files:
        raise typer.Exit(1)
    with progress_bar() as listener:
        from aftercast.trades.report.review import read_review
        from aftercast.trades.report.sentences import five_sentences
        from pipelines.operations.review import grade_and_report

        run, page = grade_and_report(home, listener, ctx.obj.verbose)
        found = read_review(home)
    warn(*dict.fromkeys(w for w in run.warnings if w not in found.cautions), *page.problems)
    width = min(shutil.get_terminal_size().columns, 100) if sys.stdout.isatty() else sys.maxsize
    say(*(f"\n{textwrap.fill(line, width)}" for line in five_sentences(found)), flush=True)
    cautions = [f"Note: {caution}" for caution in found.cautions]
    if not imported.is_clean:
        cautions.insert(0, "Note: Not all could be imported, so these figures lack what is above.")
    warn(*[""] * bool(cautions), *cautions)
    say(f"\nOpen the report in a browser:\n  {page.path}")
    run.raise_failures()
    if not imported.is_clean:
        raise typer.Exit(1)
