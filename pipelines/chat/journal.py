"""The chat's commands that write to the skip journal. Each is safe to act on twice."""

import re
from datetime import date
from typing import Any

from aftercast.clock import parse_day
from aftercast.errors import InputError
from aftercast.home import Home
from aftercast.market.ambiguity import symbol_or_coin
from aftercast.market.markets import market_of
from aftercast.skips.drafts import SkipDraft, read_window
from aftercast.skips.editing import SkipEdit, edit_skip
from aftercast.skips.entry import logged_text, own_only, price_fields, typed_fields
from aftercast.skips.own_fields import PLAN
from aftercast.skips.reasons import merge_reasons
from aftercast.skips.records import add_skip, find_skip, list_skips
from aftercast.wording import one_line
from pipelines.chat.commands import EDIT_EXAMPLE, MERGE_EXAMPLE, SKIP_EXAMPLE
from pipelines.chat.queue import ChatMessage
from pipelines.chat.skip_words import read_edit, read_skip

HOW_TO_SKIP = f"A skip needs a ticker, a price and a reason, like\n{SKIP_EXAMPLE}"
_LABELS = {"setup": "setup_type", "grade": "setup_grade", "cluster": "cluster_name"}
_EDITABLE = {name: name for name in ("reason", "price", "date", "window", "side")}
_EDITABLE |= _LABELS | {name: name for name in _LABELS.values()}


def log_skip(home: Home, text: str, message: ChatMessage) -> str:
    words = read_skip(text)
    if words is None:
        raise InputError(HOW_TO_SKIP)
    symbol, (price, basis) = symbol_or_coin(home, words.ticker), price_fields(words.price)
    given: dict[str, Any] = {_EDITABLE.get(name, name): v for name, v in words.fields.items()}
    labels = {name: given.pop(name, None) for name in _LABELS.values()}
    draft = SkipDraft(
        words.ticker,
        words.reason,
        price,
        _day(home, given.pop("date", words.day) or "today", symbol, message),
        read_window(given.pop("window", words.window)),
        given.pop("side", words.side),
        basis,
        other_fields=typed_fields({"tags": words.tags, **own_only(given)}),
        **labels,
    )
    skip, new = add_skip(home, draft)
    # A sentence can be misread where flags cannot, so the reading is said back.
    at = "that day's close" if price is None else f"{price:.10g}"
    reading = f"Read as: {skip['side']}, at {at}, for: {skip['reason']}"
    also = [f"#{tag}" for tag in words.tags]
    also += [f"{name}={value}" for name, value in words.fields.items() if name not in PLAN]
    said = [reading, f"With: {' '.join(also)}"] if also else [reading]
    return "\n".join([logged_text(skip, new), *map(one_line, said)])


def edit(home: Home, text: str, message: ChatMessage) -> str:
    words = read_edit(text)
    if words is None:
        raise InputError(f"An edit needs a skip, a field and its new value, like\n{EDIT_EXAMPLE}")
    skip_id, name = find_skip(home, words[0]), words[1]
    value: Any = "" if words[2].lower() == "none" else words[2]
    [skip] = list_skips(home, [skip_id])
    if name == "date":
        value = _day(home, value, skip["ticker"], message)
    if name in _EDITABLE:
        change = SkipEdit(**{_EDITABLE[name]: value})
    elif name in ("tag", "untag"):
        change = SkipEdit(add_tags=[value]) if name == "tag" else SkipEdit(remove_tags=[value])
    elif name in (*PLAN, *skip) or re.search(rf"\b{re.escape(name)}\s*=", text, re.IGNORECASE):
        change = SkipEdit(fields=own_only({name: value}))
    else:
        raise InputError(
            f"{skip_id} has no field {name}. For a new one of your own, write {name}=VALUE. "
            f"For another reason:\n{EDIT_EXAMPLE}"
        )
    return str(edit_skip(home, skip_id, change, "asked for in Telegram"))


def merge(home: Home, text: str) -> str:
    parts = re.split(r"\s+into\s+", text, flags=re.IGNORECASE)
    if len(parts) != 2:
        raise InputError(
            f"A merge needs two reasons with one “into” between them:\n{MERGE_EXAMPLE}"
        )
    return merge_reasons(home, parts[:1], parts[1])


def _day(home: Home, text: str, symbol: str, message: ChatMessage) -> date:
    """Read a day as of when the message was sent, where the symbol trades."""
    return parse_day(text, market_of(symbol).today(min(message.sent_at, home.now())))
