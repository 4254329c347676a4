"""The fields of a skip that have no column: its plan, its tags and the user's own. No pandas."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

from aftercast.errors import InputError, UsageError
from aftercast.intake.fields import Field
from aftercast.intake.header import key
from aftercast.intake.values import read_number
from aftercast.labels import label_key
from aftercast.wording import shortened

LEVELS = ("stop", "target", "entry")
PLAN = (*LEVELS, "size")
# Other names of the fields that Aftercast reads, best first.
ALSO_CALLED = {
    "stop": ("stop loss", "stop price", "stop level", "stop loss price", "sl"),
    "target": ("target price", "price target", "profit target", "take profit", "tp"),
    "entry": ("entry price", "entry level", "planned entry", "entry point"),
    "size": ("shares", "quantity", "qty", "position size"),
    "tags": ("tag",),
}
PLAN_FIELDS = {name: Field(name, "number", ALSO_CALLED[name], keeps_text=True) for name in PLAN}
PLAN_FIELDS["size"] = replace(PLAN_FIELDS["size"], units=("shares", "share", "sh"), is_count=True)
_MEANINGS = {
    key(spelling): (name, rank)
    for name, others in ALSO_CALLED.items()
    for rank, spelling in enumerate((name, *others))
}


@lru_cache(maxsize=1024)
def field_name(written: str) -> str:
    """Spell a column's or a field's name as it is stored."""
    return "_".join(written.lower().split())


def read_field(text: str) -> tuple[str, str]:
    """Split NAME=VALUE."""
    name, equals, value = text.partition("=")
    if not equals or not name.strip():
        raise UsageError(f"{shortened(text)!r} is not NAME=VALUE. Write it like mood=calm.")
    return field_name(name), value.strip()


def read_own(stored: str | None) -> dict[str, Any]:
    return standard(json.loads(stored)) if stored else {}


def write_own(fields: Mapping[str, Any]) -> str | None:
    return json.dumps(fields, sort_keys=True, default=str) if fields else None


def standard(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Give the plan and the tags their usual names and forms, and drop what is blank.

    A level that is no number stays as it was written.
    """
    own = {name: value for name, value in fields.items() if value not in (None, "")}
    for (meaning, _), name in sorted((m, name) for name in own if (m := _meaning(name))):
        if meaning not in own:
            own[meaning] = own.pop(name)
    for name, field in PLAN_FIELDS.items():
        if name in own:
            own[name] = _number_if_one(own[name], field)
    if "tags" in own:
        own["tags"] = read_tags(own["tags"]) or None
    return {name: value for name, value in own.items() if value is not None}


def standard_name(name: str) -> str:
    return (_meaning(name) or (name,))[0]


def read_tags(value: object) -> list[str]:
    """Read tags from a list, or from text like "gap, earnings" or "#gap #earnings"."""
    if isinstance(value, str) and value.startswith("["):
        with suppress(ValueError):
            value = json.loads(value)
    items = value if isinstance(value, list | tuple | set) else [value]
    texts = (part for item in items if item is not None for part in _split_tags(str(item)))
    tags: dict[str, str] = {}
    for tag in filter(None, texts):
        tags.setdefault(label_key(tag), tag)
    return list(tags.values())


def _split_tags(text: str) -> list[str]:
    return [part.strip() for part in re.split(r"[,;|]|(?:^|\s)#", text)]


@lru_cache(maxsize=1024)
def _meaning(name: str) -> tuple[str, int] | None:
    found = _MEANINGS.get(key(name))
    # "Stop (%)" is no price, and "Size ($)" is no number of shares.
    if found and re.search(r"[^\w\s-]" if found[0] == "size" else "%", name):
        return None
    return found


def _number_if_one(value: Any, field: Field) -> Any:
    if isinstance(value, str):
        with suppress(InputError):
            value = read_number(value, field)
    return int(value) if isinstance(value, float) and value.is_integer() else value
