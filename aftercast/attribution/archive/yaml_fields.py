"""Single values out of a view's or a chain's YAML. `ValueError` says which is wrong, and how."""

import math
from collections.abc import Mapping
from datetime import date, datetime
from pathlib import Path
from reprlib import repr as shown
from typing import Any

from aftercast.clock import as_utc
from aftercast.errors import InputError

FIRST_YEAR, LAST_YEAR = 1950, 2196


def load(path: Path) -> Mapping[Any, Any]:
    from aftercast.parsing.documents import read_document

    # Opening a pipe or a device would wait for ever.
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not an ordinary file.")
    try:
        document = read_document(path)
    except InputError as error:
        # Every version's file has the same name, so the name alone would not place it.
        message = str(error)
        whole = message if str(path) in message else message.replace(path.name, str(path), 1)
        raise InputError(whole) from None
    if not isinstance(document, Mapping):
        raise InputError(f"{path} holds no `key: value` lines.")
    return document


def mapping_at(parent: Mapping[Any, Any], key: str) -> Mapping[Any, Any]:
    value = parent.get(key) or {}
    if not isinstance(value, Mapping):
        raise ValueError(f"`{key}` should hold `key: value` lines, not {shown(value)}")
    return value


def text_at(parent: Mapping[Any, Any], key: str) -> str:
    value = parent.get(key)
    if isinstance(value, Mapping | list):
        raise ValueError(f"`{key}` should be text, not {shown(value)}")
    text = "" if value is None else str(value).strip()
    if len(text) > 500:
        raise ValueError(f"`{key}` is over 500 characters long")
    return text.encode(errors="replace").decode()


def time_at(parent: Mapping[Any, Any], key: str) -> datetime | None:
    moment = _moment_at(parent, key)
    return moment and as_utc(moment)


def date_at(parent: Mapping[Any, Any], key: str) -> date | None:
    moment = _moment_at(parent, key)
    return moment and moment.date()


def as_number(value: object) -> float | None:
    """Read a finite number, or return None. Text counts, since YAML reads `1e-05` as text."""
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        number = float(value)
    except (ValueError, OverflowError):
        return None
    return number if math.isfinite(number) and abs(number) < 1e18 else None


def _moment_at(parent: Mapping[Any, Any], key: str) -> datetime | None:
    if not (text := text_at(parent, key)):
        return None
    try:
        moment = datetime.fromisoformat(text.upper())
    except ValueError:
        raise ValueError(f"`{key}` is {shown(text)}; write it like 2024-10-01") from None
    if moment.year < FIRST_YEAR:
        raise ValueError(f"`{key}` is before {FIRST_YEAR}")
    # People write 9999-12-31 for "never", and no day can be added to that.
    return moment.replace(year=LAST_YEAR) if moment.year > LAST_YEAR else moment
