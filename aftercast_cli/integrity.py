"""`verify`, `backup` and `restore`: finding damage, and recovering from it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from aftercast.errors import AftercastError, DamageError
from aftercast.wording import counted, first_few
from aftercast_cli.common import FormatOption, open_home, progress_bar
from aftercast_cli.output import Format, emit, say, warn

if TYPE_CHECKING:
    from aftercast.integrity.checks import Finding


MOST_SHOWN = 20


def verify(
    ctx: typer.Context,
    repair: Annotated[bool, typer.Option("--repair", help="Rebuild what can be rebuilt.")] = False,
    every_day: Annotated[
        bool,
        typer.Option("--every-day", help="Test every day for look-ahead, not a spread. Slow."),
    ] = False,
    output: FormatOption = Format.TABLE,
) -> None:
    """Check the store, and compute every result again. Exits 1 on damage."""
    from aftercast.integrity import checks
    from pipelines.operations import repair as repairs

    home = open_home(ctx)
    findings = checks.verify(home, every_day)
    if repair:
        with progress_bar() as listener:
            repaired, findings = repairs.repair(home, findings, listener)
        if repaired:
            warn(f"Repaired {counted(repaired, 'fault')}.")
    if output is Format.TABLE:
        _show(findings)
    else:
        fields = list(checks.Finding.__dataclass_fields__)
        emit([vars(finding) for finding in findings], output, columns=fields)
    if any(finding.kind == "damage" for finding in findings):
        raise typer.Exit(1)


def _show(findings: "list[Finding]") -> None:
    damage = [finding for finding in findings if finding.kind == "damage"]
    revised = [finding for finding in findings if finding.kind == "revision"]
    if not damage:
        say("No damage: the ledger, the files, the audit chain and the results all check out.")
    for heading, action, group in (
        ("Damaged", "Fix", damage),
        ("Right when made, but the prices or records were revised since", "To update", revised),
    ):
        if group:
            say(f"{heading} ({len(group)}):")
        for finding in group[:MOST_SHOWN]:
            part, subject = finding.part, finding.subject
            place = subject if subject.startswith(f"{part}/") else f"{part} {subject}".strip()
            say(f"  {place}: {finding.detail.rstrip('.')}. {action}: {finding.fix}")
        if len(group) > MOST_SHOWN:
            say(f"  and {len(group) - MOST_SHOWN} more, which --format csv lists.")


def backup(
    ctx: typer.Context, file: Annotated[Path, typer.Argument(help="A new zip file.")]
) -> None:
    """Save the home to one file, without its secrets. Runs may go on meanwhile."""
    from aftercast.store.backup import write_backup

    home = open_home(ctx)
    saved = write_backup(home.path, home.settings, home.ledger, file.absolute())
    say(f"Saved {file} ({file.stat().st_size / 1e6:.1f} MB). Your .env is not in it.")
    for folder in saved.elsewhere:
        warn(f"{folder} is not in it either: back that folder up yourself.")
    _fail_if_lacking(saved.damaged)


def restore(
    ctx: typer.Context, file: Annotated[Path, typer.Argument(help="A file made by `backup`.")]
) -> None:
    """Unpack a backup into a new or empty home."""
    from aftercast.home import home_path
    from aftercast.integrity import restore
    from pipelines.operations.restoring import restore_partitions

    folder = home_path(ctx.obj.home)
    damaged = restore.restore(file, folder)
    say(f"Restored {folder}. Put your secrets back in its .env, then `aftercast run` catches up.")
    try:
        restore_partitions(open_home(ctx))
    except AftercastError as error:
        warn(f"Dagster's partitions were not restored, which `aftercast up` makes good. {error}")
    _fail_if_lacking(damaged)


def _fail_if_lacking(damaged: list[str]) -> None:
    if damaged:
        raise DamageError(
            f"The backup has every record, but lacks damaged files: {first_few(damaged)}. "
            "`aftercast verify` says what to do."
        )
