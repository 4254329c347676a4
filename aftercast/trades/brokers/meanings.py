"""Applying a layout's rules, to tell what each row of a table means."""

import re
from collections.abc import Mapping
from typing import Any

from aftercast.intake.cells import as_text, means_nothing
from aftercast.trades.brokers.layout import FEE, PASSED_OVER, Layout

_ZERO = re.compile(r"[-+]?[0.,]*")
_Columns = Mapping[str, list[Any]]


def meanings_of(columns: _Columns, layout: Layout, size: int) -> list[str | None]:
    """Give each row's meaning, or None. Each distinct cell is tested once, however many rows."""
    first_rules, no_rule = [], len(layout.rules)
    for name in {rule.field for rule in layout.rules}:
        own = [(at, rule.pattern) for at, rule in enumerate(layout.rules) if rule.field == name]
        patterns = [(at, re.compile(pattern, re.IGNORECASE)) for at, pattern in own]
        if texts := _texts(columns, name):
            first = {
                text: next((at for at, pattern in patterns if pattern.search(text[:300])), no_rule)
                for text in set(texts)
            }
            first_rules.append([first[text] for text in texts])
    outcomes = [*(rule.meaning for rule in layout.rules), None]
    meanings = [outcomes[min(found)] for found in zip([no_rule] * size, *first_rules, strict=True)]
    if layout.levels and (levels := [text.upper() for text in _texts(columns, "level")]):
        kept = ("", next((level for level in layout.levels if level in levels), ""))
        meanings = [m if at in kept else "summary" for m, at in zip(meanings, levels, strict=True)]
    return (
        [_checked(m, columns, at) for at, m in enumerate(meanings)] if layout.broker else meanings
    )


def _texts(columns: _Columns, name: str) -> list[str]:
    if name == "names":
        both = filter(None, (_texts(columns, each) for each in ("ticker", "security_id")))
        return ["".join(texts) for texts in zip(*both, strict=True)]
    return [cell if isinstance(cell, str) else _text(cell) for cell in columns.get(name, ())]


def _checked(meaning: str | None, columns: _Columns, at: int) -> str | None:
    """Pass over a broker's row that moves no shares and is no trade: a remark, or only cash."""
    if meaning in PASSED_OVER or meaning in ("buy", "sell", "short", FEE):
        return meaning
    quantity, day, stamp = (
        _text(columns[name][at]) if name in columns else ""
        for name in ("quantity", "trade_date", "date")
    )
    if not (means_nothing(quantity) or _ZERO.fullmatch(quantity)):
        return meaning
    if not any(map(str.isdigit, day + stamp)):
        return "summary"
    return meaning if meaning == "signed" else "cash"


def _text(cell: object) -> str:
    text = as_text(cell)
    return text if isinstance(text, str) else ""
