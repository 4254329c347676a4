"""The shapes of replies. Whatever can be long is a page, which says how much it leaves out."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from aftercast.explanation import Explanation
from aftercast.parsing.problems import plain_problem
from aftercast.plain import plain, plain_rows
from aftercast.store.schema import Table

if TYPE_CHECKING:
    import pandas as pd

PAGE_ROWS = 25
PAGE_CHARACTERS = 30_000
# For replies to calls that do something, which cannot be repeated for a next page.
MOST_ROWS = 50
_TYPE_NAME = re.compile(r"str|int|float|bool|constrained-\w+|[\w-]+\[.*\]")

Row = dict[str, Any]
Offset = Annotated[int, Field(ge=0, description="Rows to pass over: the last `next_offset`.")]
Limit = Annotated[int, Field(ge=1, le=200, description="The most rows to return.")]
Ticker = Annotated[str, Field(description="Such as NVDA, BRK.B or REL.L.")]


class Page(BaseModel):
    total: int = Field(description="Rows that match, on all pages.")
    left_out: int = Field(description="Rows that match and are not on this page.")
    next_offset: int | None = Field(description="The next page's `offset`; null on the last.")
    rows: list[Row]


class Explained(BaseModel):
    title: str
    decision: str = Field(description="The rule that decided, and what it gave.")
    steps: list[str] = Field(description="The arithmetic.")
    adjustments: list[str] = Field(description="Splits and distributions applied.")
    record: Row = Field(description="What the user entered.")
    bars: Page = Field(description="The prices used, with their source.")


def page(rows: Sequence[Mapping[Any, Any]], offset: int, limit: int) -> Page:
    return _page([plain(row) for row in rows[offset : offset + limit]], offset, len(rows))


def frame_page(frame: "pd.DataFrame", table: Table | None, offset: int, limit: int) -> Page:
    return _page(plain_rows(frame.iloc[offset : offset + limit], table), offset, len(frame))


def cut(**lists: Sequence[Any]) -> dict[str, Any]:
    """Keep the start of each list, and say under `left_out` how much of each is missing."""
    left_out = {name: max(len(rows) - MOST_ROWS, 0) for name, rows in lists.items()}
    return {name: rows[:MOST_ROWS] for name, rows in lists.items()} | {"left_out": left_out}


def explained(explanation: Explanation, offset: int, limit: int) -> Explained:
    shown = {"record": plain(explanation.record), "bars": page(explanation.bars, offset, limit)}
    return Explained.model_validate(vars(explanation) | shown)


def argument_problems(error: ValidationError) -> str:
    """Say what is wrong with a call's arguments. One that may be of two types has two problems."""
    problems: dict[str, list[str]] = {}
    for problem in error.errors():
        # The rest of a place is names of fields, list positions, and names of a union's types.
        named = (part for part in problem["loc"] if not _TYPE_NAME.fullmatch(str(part)))
        problems.setdefault(".".join(map(str, named)), []).append(plain_problem(problem["msg"]))
    return " ".join(
        f"{place}: {', or '.join(dict.fromkeys(causes))}." for place, causes in problems.items()
    )


def _page(rows: list[Row], offset: int, total: int) -> Page:
    """Build a page from as many whole rows as fit in `PAGE_CHARACTERS`, and at least one."""
    kept: list[Row] = []
    size = 0
    for row in rows:
        size += len(json.dumps(row))
        if kept and size > PAGE_CHARACTERS:
            break
        kept.append(row)
    end = offset + len(kept)
    return Page(
        total=total, left_out=total - len(kept), next_offset=end if end < total else None, rows=kept
    )
