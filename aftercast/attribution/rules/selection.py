"""The window, and the chains that belong in it. Nothing here looks at a price."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from aftercast.attribution.rules.records import Chain, HouseView, Unused, Window
from aftercast.errors import InputError

LEFT_OUT = "left out by the caller"


class Selection(NamedTuple):
    window: Window
    chains: list[Chain]  # oldest first; only the first can predate the window
    unused: list[Unused]


def view_window(versions: Sequence[HouseView], today: date) -> Window:
    """Span from the earliest effective date to the newest version's expiry, or to today.

    Before a view takes effect this ends before it starts, and holds no chain.
    """
    starts = [version.effective for version in versions if version.effective]
    if not starts:
        raise InputError(
            f"View {versions[-1].view_id!r} has no effective_date in its metadata, "
            "so it has no window."
        )
    return Window(min(starts), min(versions[-1].expiry or today, today))


def select_chains(chains: Sequence[Chain], whole: Window, window: Window) -> Selection:
    """Select each day's last chain in the window, and the one in force as it opens."""
    unused = []
    by_day: dict[date, Chain] = {}
    seen: set[str] = set()
    for chain in sorted(chains, key=lambda chain: (chain.emitted, chain.run_id)):
        if fault := _fault(chain, whole, window, seen):
            unused.append(Unused(chain.run_id, *fault))
            continue
        seen.add(chain.run_id)
        if earlier := by_day.get(chain.decided):
            unused.append(Unused(earlier.run_id, "superseded", f"by {chain.run_id} the same day"))
        by_day[chain.decided] = chain

    kept = list(by_day.values())
    replaced = [chain for chain in kept if chain.decided < window.start][:-1]
    unused += [Unused(chain.run_id, LEFT_OUT, "replaced before the window") for chain in replaced]
    return Selection(window, kept[len(replaced) :], unused)


def _fault(chain: Chain, whole: Window, window: Window, seen: set[str]) -> tuple[str, str] | None:
    emitted = f"emitted {chain.decided}"
    if chain.decided < whole.start:
        return "outside the window", f"{emitted}, before the view took effect"
    if chain.decided > whole.end:
        return "outside the window", f"{emitted}, after it ended"
    if chain.decided > window.end or window.start > window.end:
        return LEFT_OUT, f"{emitted}, outside the window asked for"
    if any(holding.weight < 0 for holding in chain.holdings):
        return "negative weights", "short positions have no neutral weight"
    if chain.run_id in seen:
        return "duplicate", f"{emitted} under a run id that an earlier chain has"
    return None
