"""Choosing the lists, rows and details that the report's file holds.

It has every list that a figure opens onto. Their rows are taken in turn, the first of each list,
then the second, until a kind of detail has its most. So every row in the file opens.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from aftercast.drilldown import Detail, Details, Key, MakeList, Ref, RowList
from aftercast.errors import AftercastError

MOST_ROWS = 250


@dataclass
class Panels:
    # Each list, with the rows that are shown.
    lists: dict[Ref, tuple[RowList, list[Any]]] = field(default_factory=dict)
    details: dict[Ref, Detail] = field(default_factory=dict)
    # Why a target could not be read.
    failed: dict[Ref, str] = field(default_factory=dict)

    def __contains__(self, target: object) -> bool:
        return target in self.lists or target in self.details or target in self.failed


def choose_panels(
    wanted: Collection[Ref], lists: Mapping[str, MakeList], details: Mapping[str, Details]
) -> Panels:
    panels, chosen = Panels(), dict.fromkeys(each for each in wanted if each.kind in details)
    candidates = {}
    for target in wanted:
        if target.kind in lists and (rows := lists[target.kind](target.key)) is not None:
            panels.lists[target] = rows, []
            candidates[target] = rows.first(MOST_ROWS).itertuples(index=False)

    taken = Counter[str]()
    while candidates:
        for target, remaining in list(candidates.items()):
            (rows, shown), row = panels.lists[target], next(remaining, None)
            opens = None if row is None else rows.opens(row)
            is_new = opens is not None and opens.kind in details and opens not in chosen
            if row is None or (opens and is_new and taken[opens.kind] >= details[opens.kind].most):
                del candidates[target]
                continue
            shown.append(row)
            if opens and is_new:
                chosen[opens] = None
                taken[opens.kind] += 1

    for kind, keys in _by_kind(chosen).items():
        try:
            opened = details[kind].open(keys)
        except AftercastError as error:
            panels.failed |= {Ref(kind, key): str(error) for key in keys}
        else:
            panels.details |= {Ref(kind, key): detail for key, detail in opened.items()}
    return panels


def _by_kind(targets: Iterable[Ref]) -> dict[str, list[Key]]:
    keys = defaultdict(list)
    for target in targets:
        keys[target.kind].append(target.key)
    return keys
