"""`alerts`: the outbox, and its way to Telegram."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from aftercast.clock import readable_time
from aftercast.wording import counted
from aftercast_cli.common import FormatOption, open_home
from aftercast_cli.limits import LimitOption, most_rows, newest
from aftercast_cli.output import Format, emit, say, warn

if TYPE_CHECKING:
    from pipelines.operations.delivery import Delivery

# Each takes several lines.
_ALERTS_ON_A_TERMINAL = 10
MOST_SHOWN = 10

app = typer.Typer(rich_markup_mode=None)
State = Literal["queued", "sent", "muted", "failed"]


@app.callback(invoke_without_command=True)
def alerts(
    ctx: typer.Context,
    state: Annotated[State | None, typer.Option(help="Only alerts in this state.")] = None,
    kind: Annotated[str | None, typer.Option(help="Only alerts of this kind.")] = None,
    output: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """Show every alert, oldest first, and what became of it."""
    if ctx.invoked_subcommand:
        return
    from aftercast.store import dispatch
    from pipelines.operations.delivery import apply_mutes

    home = open_home(ctx)
    apply_mutes(home)
    with home.ledger.read() as conn:
        rows = dispatch.listed(conn, [state] if state else dispatch.STATES, kind)
    if limit is None and most_rows(limit, output):
        limit = _ALERTS_ON_A_TERMINAL
    with newest(rows, limit, output) as shown:
        if output is Format.TABLE and rows:
            _show(shown)
        else:
            emit(shown, output, columns=dispatch.PUBLIC_FIELDS, empty="No alerts.")


def _show(rows: Sequence[Mapping[str, Any]]) -> None:
    for row in rows:
        say(f"{readable_time(row['raised_at'])}  {row['kind']}  {row['state']}")
        for line in row["text"].splitlines():
            say(f"    {line}")
        if row["problem"]:
            say(f"    Not delivered: {row['problem']}")
        say("")


@app.command()
def test(ctx: typer.Context) -> None:
    """Send a test message to Telegram."""
    from pipelines.operations.delivery import send_test

    send_test(open_home(ctx))
    say("Telegram accepted a test message.")


@app.command()
def retry(ctx: typer.Context) -> None:
    """Queue the failed alerts again, and send everything that is queued."""
    from pipelines.operations.delivery import retry_failed

    delivery = retry_failed(open_home(ctx))
    if not (delivery.sent or delivery.failed or delivery.queued):
        say("No alert is waiting.")
    show_delivery(delivery)
    if delivery.failed:
        raise typer.Exit(1)


def show_delivery(delivery: "Delivery") -> None:
    """Say what was sent, and print the newest of the alerts that could not be."""
    for text in delivery.unsent_texts[-MOST_SHOWN:]:
        say(f"\n{text}")
    if delivery.unsent_texts:
        say("")
    if delivery.sent:
        say(f"Sent {counted(delivery.sent, 'alert')} to Telegram.")
    if delivery.failed:
        warn(f"{counted(delivery.failed, 'alert')} failed; `aftercast alerts retry` tries again.")
    if delivery.queued:
        warn(f"{counted(delivery.queued, 'alert')} queued; `aftercast alerts` lists them all.")
    if delivery.problem:
        warn(delivery.problem)
