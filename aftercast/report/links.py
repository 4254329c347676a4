"""Where a `Ref` leads: to a panel inside the file, or to an address on the report's server."""

import hashlib
from collections.abc import Container
from dataclasses import dataclass, field
from typing import ClassVar
from urllib.parse import urlencode

from aftercast.drilldown import Ref


@dataclass
class FileLinks:
    """Notes every target that the page links to, so that the file can then be given them."""

    served: ClassVar[bool] = False
    wanted: dict[Ref, None] = field(default_factory=dict)
    held: Container[Ref] = ()

    def to(self, target: Ref) -> str:
        self.wanted[target] = None
        return f"#{self.anchor(target)}"

    def reaches(self, target: Ref | None) -> bool:
        return target in self.held

    @staticmethod
    def anchor(target: Ref) -> str:
        """Name a panel, the same in every report, and with none of the user's text."""
        return "p" + hashlib.sha256(ascii(target).encode()).hexdigest()[:12]


class ServedLinks:
    served: ClassVar[bool] = True

    def to(self, target: Ref, **query: object) -> str:
        given = {name: value for name, value in query.items() if value}
        text = urlencode({"key": target.key, **given}, doseq=True, errors="replace")
        return f"/open/{target.kind}?{text}".removesuffix("?")

    def reaches(self, target: Ref | None) -> bool:
        return target is not None
