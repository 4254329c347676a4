"""The columns of a file of skips, and what to tell the user about how they were read."""

import re
from collections.abc import Sequence
from dataclasses import replace

from aftercast.intake.fields import SYMBOL_NAMES, Field, ParsedTable
from aftercast.intake.header import Matcher, key
from aftercast.intake.options import ReadOptions
from aftercast.parsing.text import quote
from aftercast.skips.drafts import PriceBasis
from aftercast.skips.own_fields import ALSO_CALLED, LEVELS, PLAN_FIELDS, field_name, standard_name
from aftercast.wording import first_few

PRICE = Field(
    "price_at_skip", "number", ("skip price", "price", "prices", "quoted price", "quote"),
    words=("close",),
)  # fmt: skip
_DATES = ("skip date", "date skipped", "skipped on", "skipped at", "day", "datetime", "timestamp")
_REASON = Field("reason", "text", ("skip reason", "reason skipped", "why", "why not"), True)
FIELDS = (
    Field("ticker", "text", (*SYMBOL_NAMES, "tickers"), required=True),
    Field("date", "stamp", (*_DATES, "open date", "entry date"), required=True),
    PRICE,
    _REASON,
    Field(
        "invalidation_window_days",
        "integer",
        ("invalidation window", "window", "window days", "horizon", "horizon days", "days"),
        units=("d", "day", "days"),
        keeps_text=True,
    ),
    Field("side", "text", ("direction", "long/short")),
    Field("setup_type", "text", ("setup", "setups")),
    Field("setup_grade", "text", ("grade",)),
    Field("cluster_name", "text", ("cluster",)),
    Field("price_basis"),
    Field("score", "raw"),
    Field("reason_detail", "raw"),
    Field("thesis_at_skip", "raw", ("thesis",)),
    *PLAN_FIELDS.values(),
    Field("tags", "raw", ALSO_CALLED["tags"]),
)
# Fields that have no column of their own in the ledger.
OWN = ("score", "reason_detail", "thesis_at_skip", *ALSO_CALLED)
# For the fields that change a grade if they are missed: how their columns look, and the default.
_DEFAULTS = {
    "invalidation_window_days": ("wind|invalid|horiz|days|period", "the default window"),
    "side": ("^sid|side$|short|^dir|position", "every side as long"),
}


def fields_for(names: Sequence[str], options: ReadOptions, basis: PriceBasis) -> list[Field]:
    """Choose the fields for a file with these columns."""
    fields = {each.name: each for each in FIELDS}
    found = Matcher(FIELDS, options).match(names)
    mapped = {key(word) for pair in options.mapping for word in pair}
    columns = {name: names[places[0]] for name, places in found.items()}
    # Where it is the only price, the entry is the price at the skip.
    is_price = PRICE.name not in found and "entry" in found
    if is_price and (basis != "close" or key(columns["entry"]) == "entryprice"):
        del fields["entry"]
        fields[PRICE.name] = replace(PRICE, synonyms=(*PRICE.synonyms, columns["entry"]))
    # "Stop (%)" is no price, and "Size ($)" is no number of shares. Such a column is only kept,
    # and any true one beside it is recognised among the skip's own fields.
    for name in ALSO_CALLED.keys() & columns.keys() & fields.keys():
        written = [names[at] for at in found[name] if key(names[at]) not in mapped]
        if any(standard_name(column) != name for column in written):
            del fields[name]
    if basis == "close":  # A price that will not be used must not reject its row.
        fields[PRICE.name] = Field(PRICE.name, "raw", fields[PRICE.name].synonyms)
    fields[_REASON.name] = replace(_REASON, required=False)
    return list(fields.values())


def columns_of(table: ParsedTable) -> set[str]:
    """Name the fields that a file has a column for, as they are stored."""
    own = {field_name(name) for name in table.extra}
    return {*table.headers, *own, *(standard_name(name.removeprefix("own_")) for name in own)}


def unused_columns(table: ParsedTable) -> list[str]:
    """Name the columns that are only kept, and point out any that may be a window or a side."""
    kept = [quote(name) for name in table.extra if standard_name(name) not in LEVELS]
    notes = [f"{first_few(kept, 8)} only kept"] if kept else []
    for name, (stems, default) in _DEFAULTS.items():
        alike = [column for column in table.extra if re.search(stems, key(column))]
        if alike and name not in table.headers:
            fix = f'--map "{alike[0][:40]}={name}"'
            notes.append(f"{default} ({fix} would read that column)")
    return notes
