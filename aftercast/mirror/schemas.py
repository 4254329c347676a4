"""The mirror's table."""

from aftercast.store.schema import Column, Table

# Written to a database, and read back from it.
VERIFIED = "verified"
# Queued by an MCP server, which never says what became of it.
HANDED_OVER = "handed_over"
# Sent to an MCP server that did not answer. It may have arrived, so it is not sent again.
UNCONFIRMED = "unconfirmed"
FAILED = "failed"
WAITING = "waiting"

GRAPHITI_MIRROR = Table(
    "graphiti_mirror",
    "How far each skip has got into the Graphiti graph.",
    (
        Column("skip_id", "text", "The skip."),
        Column("skip_ref", "text", "The name of its node."),
        Column("expiry", "date", "The window's last day."),
        Column(
            "state",
            "text",
            "`waiting` and `failed` are tried again on the next run.",
            choices=(VERIFIED, HANDED_OVER, UNCONFIRMED, FAILED, WAITING),
        ),
        Column("marked_at", "time", "When it was last written or sent.", nullable=True),
        Column("detail", "text", "What went wrong.", nullable=True),
    ),
    key=("skip_id",),
    period_column="expiry",
    grain="year",
)
