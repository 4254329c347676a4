"""Finding the header among a file's first rows, and which column holds which field."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from aftercast.errors import InputError
from aftercast.intake.cells import as_text, tidy
from aftercast.intake.fields import Field
from aftercast.intake.numbers import CURRENCY
from aftercast.intake.options import ReadOptions
from aftercast.parsing.text import quote

SEARCHED_ROWS = 100
# Remarks that do not change what a column holds. "(weeks)" and "(000s)" do, and are not here.
_REMARK = re.compile(
    rf"[(\[]\s*(?:{CURRENCY}|(?i:%|days|utc|gmt|optional|required|[dmy]+[-/.][dmy]+[-/.][dmy]+))"
    r"\s*[)\]]\s*$"
)


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """Reduce a column's name to lower-case letters and digits without accents, for matching."""
    plain = unicodedata.normalize("NFKD", _REMARK.sub("", name[:200]) or name[:200]).casefold()
    return "".join(character for character in plain if character.isalnum())


def names_in(row: Sequence[object]) -> list[str]:
    texts = (as_text(tidy(cell)) for cell in row)
    return [text if isinstance(text, str) else "" for text in texts]


class Matcher:
    """Matches rows of names against the wanted fields, after the user's own `--map`."""

    def __init__(self, fields: Sequence[Field], options: ReadOptions) -> None:
        self.fields = fields
        self.mapping = options.mapping
        self.known: dict[str, tuple[str, int]] = {}
        for field in fields:
            for rank, name in enumerate((field.name, *field.synonyms)):
                self.known.setdefault(key(name), (field.name, rank))
        self.known.update({key(field.name): (field.name, 0) for field in fields})

    def _mapped(self, pair: tuple[str, str], keys: Sequence[str]) -> tuple[str, str] | None:
        """Find the column and field that a `--map` means. Either may have been written first."""
        for column, field in (pair, pair[::-1]):
            if key(column) in keys and key(field) in self.known:
                return key(column), self.known[key(field)][0]
        return None

    def match(self, names: Sequence[str]) -> dict[str, list[int]]:
        """List, for each field found, the columns that could hold it, best first."""
        keys = [key(name) for name in names]
        known = dict(self.known)
        for pair in self.mapping:
            if mapped := self._mapped(pair, keys):
                known[mapped[0]] = (mapped[1], -1)
        found: dict[str, list[int]] = {}
        for _, at in sorted((known[k][1], at) for at, k in enumerate(keys) if k in known):
            found.setdefault(known[keys[at]][0], []).append(at)
        return found

    def find(self, rows: Sequence[Sequence[object]]) -> tuple[int, int]:
        """Find the first row that names the most fields. Return its index and how many it names."""
        counts = [len(self.match(names_in(row[:300]))) for row in rows[:SEARCHED_ROWS]]
        most = max(counts, default=0)
        return (counts.index(most) if most else 0), most

    def score(self, rows: Sequence[Sequence[object]]) -> int:
        return self.find(rows)[1]

    def check(self, names: Sequence[str], origin: str) -> None:
        """Refuse a header that lacks a required field, or a column that `--map` names."""
        listed = ", ".join([quote(name) for name in names if name][:12]) or "none"
        for pair in self.mapping:
            if not self._mapped(pair, [key(name) for name in names]):
                raise InputError(
                    f"--map {'='.join(pair)} does not fit {origin}. Its columns are {listed}; "
                    f"the fields are {', '.join(field.name for field in self.fields)}."
                )
        found = self.match(names)
        missing = [f.name for f in self.fields if f.required and f.name not in found]
        if missing:
            raise InputError(
                f"{origin} has no column for {', '.join(missing)}. Its columns are {listed}. "
                f'Add one, or name it with --map "COLUMN={missing[0]}".'
            )
