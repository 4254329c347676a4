"""The ledger's tables, a module per domain. Changing one takes a migration."""

from aftercast.store.tables import (
    attribution,
    breakers,
    chat,
    core,
    hypotheses,
    market,
    mirror,
    outbox,
    skips,
    trades,
)
from aftercast.store.tables.base import metadata

__all__ = [
    "attribution",
    "breakers",
    "chat",
    "core",
    "hypotheses",
    "market",
    "metadata",
    "mirror",
    "outbox",
    "skips",
    "trades",
]
