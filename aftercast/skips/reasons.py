"""Which reasons count as one. A merge regroups skips, and touches no record. No pandas."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher, get_close_matches
from typing import Any

import sqlalchemy as sa

from aftercast.errors import InputError
from aftercast.home import Home
from aftercast.labels import label_key
from aftercast.skips.drafts import checked_reason
from aftercast.skips.records import IS_LIVE, TOPIC
from aftercast.store import changes
from aftercast.store.tables.skips import reason_merges, skips
from aftercast.wording import counted, shortened, visible

FIELDS = ("reason", "skips", "spellings", "merged", "similar_to")
# Each reason is compared with so many of the commonest.
MOST_COMPARED = 100
ALIKE = 0.85
_FILLERS = frozenset(["a", "an", "the", "too", "very", "bit", "is", "was", "it", "to", "of", "on"])
_NEGATION = re.compile(r"\b(?:no|not|non|never|without|un(?=\w{4})|in(?=\w{5}))|n['’]t\b")


@dataclass(frozen=True)
class Merges:
    # For the key of each reason that was merged, the name of the reason that it now counts as.
    into: Mapping[str, str]

    def name(self, reason: str) -> str:
        return self.into.get(label_key(reason), reason)

    def key(self, reason: str) -> str:
        return label_key(self.name(reason))


def read_merges(conn: sa.Connection) -> Merges:
    """Replay the merges and splits, in order."""
    into: dict[str, str] = {}
    query = sa.select(reason_merges.c.reason, reason_merges.c.merged_into)
    for reason, target in conn.execute(query.order_by(reason_merges.c.id)):
        key = label_key(reason)
        members = [key, *(each for each, name in into.items() if label_key(name) == key)]
        into = {each: name for each, name in into.items() if each not in members}
        if target is not None:
            into |= dict.fromkeys([*members, label_key(target)], target)
    return Merges(into)


def matching(reasons: Iterable[str], wanted: str, merges: Merges) -> list[str]:
    """Pick the reasons that count as the wanted one or, if there is none, that contain it."""
    reasons, part = list(reasons), label_key(wanted)
    whole = [reason for reason in reasons if merges.key(reason) == merges.key(wanted)]
    # A reason is copied from the screen as it is shown there.
    whole = whole or [reason for reason in reasons if label_key(visible(reason)) == part]
    return whole or [r for r in reasons if part in label_key(r) or part in merges.key(r)]


def list_reasons(home: Home) -> list[dict[str, Any]]:
    """List the reasons, commonest first, each with a commoner one that it may be a spelling of."""
    with home.ledger.read() as conn:
        uses, merges = _uses(conn), read_merges(conn)
    groups: dict[str, Counter[str]] = {}
    for reason in sorted(uses):
        groups.setdefault(merges.key(reason), Counter())[reason] = uses[reason]
    rows: list[dict[str, Any]] = []
    for key, spellings in groups.items():
        written = [reason for reason, _ in spellings.most_common()]
        merged = any(label_key(reason) != key for reason in written)
        values = (merges.name(written[0]), spellings.total(), written, merged, None)
        rows.append(dict(zip(FIELDS, values, strict=True)))
    rows.sort(key=lambda row: (-row["skips"], row["reason"]))
    leaders: list[str] = []
    for row in rows:
        row["similar_to"] = next((name for name in leaders if _alike(row["reason"], name)), None)
        if row["similar_to"] is None and len(leaders) < MOST_COMPARED:
            leaders.append(row["reason"])
    return rows


def suggested_merges(listed: Iterable[Mapping[str, Any]]) -> dict[str, list[str]]:
    """Gather rows of `list_reasons` under the reasons that they look like."""
    merges: dict[str, list[str]] = {}
    for row in listed:
        if row["similar_to"]:
            merges.setdefault(row["similar_to"], []).append(row["reason"])
    return merges


def merge_reasons(home: Home, reasons: Sequence[str], into: str) -> str:
    """Count these reasons as `into`, which may be a new name, and say what was done."""
    into = checked_reason(into)
    if not reasons:
        raise InputError("Name at least one reason to merge.")
    with home.ledger.write() as conn:
        uses, merges = _uses(conn), read_merges(conn)
        names = [merges.name(_known(reason, uses, merges)) for reason in reasons]
        if merges.key(into) != label_key(into) and merges.name(into) not in names:
            into = merges.name(into)
        _record(home, conn, names, into)
        merges = read_merges(conn)
    count = sum(n for reason, n in uses.items() if merges.key(reason) == label_key(into))
    return f"“{shortened(into)}” now has {counted(count, 'skip')}. No record was changed."


def split_reason(home: Home, reason: str) -> str:
    """Take a reason out of its merge or, given a merge's name, undo all of it."""
    with home.ledger.write() as conn:
        uses, merges = _uses(conn), read_merges(conn)
        if label_key(reason) not in merges.into:
            name = shortened(_known(reason, uses, merges))
            raise InputError(
                f"“{name}” is in no merge. To move some of its skips, edit their reason."
            )
        _record(home, conn, [reason], None)
    if merges.key(reason) == label_key(reason):
        return f"The reasons merged into “{shortened(merges.name(reason))}” are apart again."
    return f"“{shortened(reason)}” is a reason of its own again."


def _record(home: Home, conn: sa.Connection, reasons: Sequence[str], into: str | None) -> None:
    rows = [{"reason": reason, "merged_into": into, **home.stamps()} for reason in reasons]
    conn.execute(reason_merges.insert(), rows)
    changes.note(conn, TOPIC, None, home.now().date())


def _uses(conn: sa.Connection) -> dict[str, int]:
    query = sa.select(skips.c.reason, sa.func.count()).where(IS_LIVE).group_by(skips.c.reason)
    return {row[0]: row[1] for row in conn.execute(query)}


def _known(wanted: str, reasons: Iterable[str], merges: Merges) -> str:
    """Return a spelling of the reason that is meant, or refuse one that no skip has."""
    spellings = {label_key(reason): reason for reason in (*reasons, *merges.into.values())}
    if label_key(wanted) in spellings:
        return spellings[label_key(wanted)]
    near = get_close_matches(label_key(wanted), spellings, n=1)
    hint = f"Did you mean “{shortened(spellings[near[0]])}”?" if near else ""
    raise InputError(
        f"No skip has the reason “{shortened(wanted)}”. "
        f"{hint or '`aftercast skip reasons` lists them.'}"
    )


def _alike(one: str, other: str) -> bool:
    """Tell whether two reasons look like one: a typo apart, or the same words but for fillers."""
    one, other = one[:200].casefold(), other[:200].casefold()
    if _sense(one) != _sense(other):
        return False
    if _stems(one) and _stems(one) == _stems(other):
        return True
    near = SequenceMatcher(None, label_key(one), label_key(other))
    return (
        near.real_quick_ratio() >= ALIKE and near.quick_ratio() >= ALIKE and near.ratio() >= ALIKE
    )


def _sense(reason: str) -> tuple[list[str], int]:
    """Pick out what can turn a reason into another with a letter or two: figures, signs and not."""
    marks = re.findall(r"\d+|[<>+]|\b(?:over|under|above|below|high|low|up|down)", reason)
    return marks, len(_NEGATION.findall(reason))


def _stems(reason: str) -> set[str]:
    words = set(re.findall(r"[^\W_]+", reason)) - _FILLERS
    return {re.sub(r"(?<=\w{3})(?:ing|ed|es|e|s)$", "", word) for word in words}
