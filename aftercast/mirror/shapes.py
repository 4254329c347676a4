"""Skips and results as Graphiti's nodes and episodes. Pure: the same records, the same shapes."""

import hashlib
import json
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from aftercast.clock import format_time, parse_time
from aftercast.engine.stages import Cadence
from aftercast.skips.outcome_text import outcome_text

# A row of plain values: a skip's record, or its row of `counterfactuals`.
Row = Mapping[str, Any]

SKIP_LABEL, RESULT_LABEL = "SkippedSetup", "Counterfactual"
EDGE_NAME = "COUNTERFACTUAL_OF"
# Skips with these statuses have no result yet.
UNDECIDED = ("open", "pending")

# Ids in users' graphs are derived from this, so it can never change.
_NAMESPACE = uuid.UUID("6f1d3c52-8a47-4be0-9c35-71e2a0d4b9f8")
_NOT_MIRRORED = ("name", "import_id", "recorded_at", "entered_at", "voided_at")
# Graphiti keeps a node's attributes beside these fields of its own.
_GRAPHITIS_OWN = ("uuid", "name", "group_id", "labels", "summary", "created_at", "name_embedding")
_LARGEST_INTEGER = 2**63 - 1


@dataclass(frozen=True)
class Node:
    uuid: str
    name: str
    label: str
    summary: str
    valid_at: datetime
    # Only text, numbers, flags and lists of text: a graph database stores nothing nested.
    attributes: Mapping[str, Any]


@dataclass(frozen=True)
class Setup:
    """The skips that share a name (one, or a cluster) as one node, with their results' nodes."""

    skip_ids: Sequence[str]
    node: Node
    results: Sequence[Node]


def derived_id(*parts: str) -> str:
    return str(uuid.uuid5(_NAMESPACE, json.dumps(parts)))


def skip_uuid(group_id: str, name: str) -> str:
    return derived_id(group_id, SKIP_LABEL, name)


def result_uuid(group_id: str, skip_id: str) -> str:
    return derived_id(group_id, RESULT_LABEL, skip_id)


def digest(*content: object) -> str:
    return hashlib.sha256(repr(content).encode()).hexdigest()


def setups(records: Sequence[Row], results: Sequence[Row], group_id: str) -> list[Setup]:
    decided = {row["skip_id"]: row for row in results if row["status"] not in UNDECIDED}
    by_name: dict[str, list[Row]] = {}
    for record in records:
        by_name.setdefault(record["name"], []).append(record)
    found = []
    for members in by_name.values():
        ids = [member["skip_id"] for member in members]
        nodes = [_result_node(decided[one], group_id) for one in ids if one in decided]
        found.append(Setup(ids, _skip_node(members, group_id), nodes))
    return found


def episode(result: Row, group_id: str) -> dict[str, str]:
    """Build the arguments of Graphiti's `add_memory` for one result."""
    body = {"type": RESULT_LABEL, **result, "summary": _outcome(result)}
    return {
        "name": _result_name(result),
        "episode_body": json.dumps(body, ensure_ascii=False),
        "source": "json",
        "source_description": "Aftercast: what a skipped setup did afterwards",
        "group_id": group_id,
        "reference_time": format_time(_known_at(result)),
    }


def _skip_node(members: Sequence[Row], group_id: str) -> Node:
    """Build a skip's node. Where a cluster's members differ, a field becomes a map by ticker."""
    first, tickers = members[0], [member["ticker"] for member in members]
    # Two setups in one ticker on one day share a name too.
    owners = tickers if len(set(tickers)) == len(tickers) else [m["skip_id"] for m in members]
    tickers = list(dict.fromkeys(tickers))
    fields: dict[str, Any] = {}
    for name in dict.fromkeys(name for member in members for name in member):
        values = [member.get(name) for member in members]
        if name not in _NOT_MIRRORED:
            alike = all(value == values[0] for value in values)
            fields[name] = values[0] if alike else dict(zip(owners, values, strict=True))
    if first["cluster_name"]:
        del fields["ticker"]
        fields["tickers"] = tickers
    reasons = "; ".join(dict.fromkeys(member["reason"] for member in members))
    return Node(
        skip_uuid(group_id, first["name"]),
        first["name"],
        SKIP_LABEL,
        f"{', '.join(tickers)} skipped on {first['date']}. Reason: {reasons}",
        parse_time(first["date"]),
        _storable(fields),
    )


def _result_node(result: Row, group_id: str) -> Node:
    return Node(
        result_uuid(group_id, result["skip_id"]),
        _result_name(result),
        RESULT_LABEL,
        _outcome(result),
        _known_at(result),
        _storable(result),
    )


def _result_name(result: Row) -> str:
    return f"{RESULT_LABEL} {result['ticker']} skipped {result['skip_date']}"


def _known_at(result: Row) -> datetime:
    """Date a result at the evening of its expiry. At the skip, it would show the future."""
    return parse_time(result["expiry"]) + Cadence.DAILY.done_after


def _outcome(result: Row) -> str:
    short = " as a short" if result["side"] == "short" else ""
    skipped = f"{result['ticker']}, skipped{short} on {result['skip_date']}"
    return f"{skipped} ({result['skip_reason']}), {outcome_text(result)}."


def _storable(fields: Row) -> dict[str, Any]:
    return {
        f"own_{name}" if name in _GRAPHITIS_OWN else name: _flat(value)
        for name, value in fields.items()
        if value is not None
    }


def _flat(value: Any) -> Any:
    if isinstance(value, str | float) or (isinstance(value, int) and abs(value) < _LARGEST_INTEGER):
        return value
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return value
    return json.dumps(value, ensure_ascii=False)
