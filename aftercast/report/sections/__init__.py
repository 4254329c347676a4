"""The page's sections. Each module's `gather` reads what its template shows, and its notices."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from aftercast.report.notices import Notice

# Rows in any one list. The page says how many more there are, and where.
MOST_LISTED = 200


@dataclass(frozen=True)
class Content:
    # For the section's template. None at all: the section is empty.
    values: Mapping[str, Any] = field(default_factory=dict)
    notices: Sequence[Notice] = ()
