"""A sheet's other columns, which are kept with its fills unless they say whose account it is."""

import math
import re
from collections.abc import Mapping
from typing import Any

from aftercast.intake.cells import as_text
from aftercast.intake.header import key
from aftercast.trades.privacy import Secrets, masked

_HOLDER = re.compile(r"holder|owner|customer|client|^user|(?:full|first|last|sur|account)name")
_PRIVATE = re.compile(r"account(?!type)|acct|iban|email|address|phone|ssn|taxid|konto")
# What `trade list` adds to a fill, and importing its output must not add again.
_BOOKKEEPING = ("fillid", "sequence", "importid", "voidedat")
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]{1,18})?")


def holders(extra: Mapping[str, list[Any]]) -> set[str]:
    return {str(c) for name in extra if _HOLDER.search(key(name)) for c in extra[name] if c}


def kept_columns(extra: Mapping[str, list[Any]], secrets: Secrets) -> dict[str, list[Any]]:
    kept = {}
    for name, cells in extra.items():
        if not (
            _HOLDER.search(key(name)) or _PRIVATE.search(key(name)) or key(name) in _BOOKKEEPING
        ):
            texts = [cell if cell is None else str(_as_written(cell)) for cell in cells]
            values = {text: text and _value(text, secrets) for text in set(texts)}
            kept["_".join(masked(name).lower().split())] = [values[text] for text in texts]
    return kept


def _as_written(cell: Any) -> Any:
    return cell if isinstance(cell, list | dict) else as_text(cell)


def _value(text: str, secrets: Secrets) -> Any:
    """Give a value the same form whether a CSV file, a workbook or JSON held it."""
    text = secrets.removed_from(text)
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if _NUMBER.fullmatch(text) and math.isfinite(number := float(text)):
        return int(number) if number.is_integer() else number
    return masked(text)
