"""Searching, filtering, sorting and paging a list, as the report's server is asked to."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from aftercast.arrays import Flags
from aftercast.drilldown import ListField, RowList
from aftercast.report.cells import FIGURES, cell_text

PAGE_ROWS = 100
# A menu of more is no help. Such a column is searched instead.
MOST_OPTIONS = 40


@dataclass(frozen=True)
class Search:
    words: str = ""
    # The text that a column must show.
    filters: Mapping[str, str] = field(default_factory=dict)
    sort: str = ""
    descending: bool = False
    page: int = 1

    @classmethod
    def of(cls, query: Mapping[str, str]) -> "Search":
        """Read a URL's query. What it cannot use is left at its default."""
        filters = {name[3:]: value for name, value in query.items() if name.startswith("is_")}
        page = query.get("page", "")[:9]
        number = max(int(page), 1) if page.isdecimal() else 1
        return cls(query.get("q", ""), filters, query.get("sort", ""), "desc" in query, number)

    def query(self, **changes: object) -> dict[str, object]:
        """Write it as a URL's query, on the first page unless that is among the changes."""
        filters = {f"is_{column}": value for column, value in self.filters.items()}
        return {"q": self.words, **filters, "sort": self.sort, "desc": self.descending, **changes}


@dataclass(frozen=True)
class Found:
    rows: Sequence[Any]
    # How many match, on all pages.
    count: int
    page: int
    pages: int


def find(rows: RowList, search: Search) -> Found:
    frame = rows.first(len(rows))
    texts = {f.column: _texts(f, frame[f.column]) for f in rows.fields if f.style not in FIGURES}
    keep: Flags = np.ones(len(frame), bool)
    for word in search.words.casefold().split()[:20]:
        holds = [
            np.array([word in text.casefold() for text in distinct], bool)[codes]
            for codes, distinct in texts.values()
        ]
        keep &= np.any(holds, axis=0)
    for column, (codes, distinct) in texts.items():
        if wanted := search.filters.get(column):
            keep &= np.array([text == wanted for text in distinct], bool)[codes]
    frame = frame[keep]
    if search.sort in (each.column for each in rows.fields):
        order = {"ascending": not search.descending, "kind": "stable", "key": _caseless}
        frame = frame.sort_values(search.sort, **order)  # type: ignore[call-overload]
    pages = max(-(-len(frame) // PAGE_ROWS), 1)
    page = min(search.page, pages)
    shown = frame.iloc[(page - 1) * PAGE_ROWS : page * PAGE_ROWS]
    return Found(list(shown.itertuples(index=False)), len(frame), page, pages)


def menus(fields: Iterable[ListField], frame: pd.DataFrame) -> dict[ListField, list[str]]:
    """List what each column of choices or labels can be filtered by."""
    found = {}
    for each in fields:
        values = frame[each.column].dropna().unique() if each.style in ("choice", "label") else ()
        if 1 < len(values) <= MOST_OPTIONS:
            found[each] = sorted({_text(each, value) for value in values}, key=str.casefold)
    return found


def _texts(field: ListField, values: "pd.Series[Any]") -> tuple[Any, list[str]]:
    """Write each distinct value once, and give every row's place among them."""
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    return codes, [_text(field, value) for value in distinct]


def _text(field: ListField, value: Any) -> str:
    return " ".join(cell_text(field, value).split())


def _caseless(values: "pd.Series[Any]") -> "pd.Series[Any]":
    return values.str.casefold() if values.dtype == "str" else values
