"""`verify --repair`: set the damage aside, run the pipeline, and look again."""

from aftercast.home import Home
from aftercast.integrity.checks import REPAIR, Finding, verify
from aftercast.integrity.repair import set_aside
from pipelines.run_report import Listener
from pipelines.runner import run_outstanding


def repair(
    home: Home, findings: list[Finding], listener: Listener | None = None
) -> tuple[int, list[Finding]]:
    """Repair what can be. Return how many findings were repaired, and those that are left."""
    tried: set[tuple[str, str]] = set()
    lost: list[Finding] = []
    # Results are not compared while a file is damaged, so one repair can bring another to light.
    while damage := [f for f in findings if REPAIR in f.fix and _place(f) not in tried]:
        tried |= set(map(_place, damage))
        lost += set_aside(home, damage)
        run_outstanding(home, listener=listener).raise_failures()
        findings = verify(home)
    left = [*lost, *findings]
    return len(tried - {_place(finding) for finding in left if finding.kind == "damage"}), left


def _place(finding: Finding) -> tuple[str, str]:
    return finding.part, finding.subject
