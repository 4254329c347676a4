"""`verify --repair`: set the damage aside, run the pipeline, and look again."""

from aftercast.home import Home
from aftercast.integrity.checks import Finding, ledger_findings, verify
from aftercast.integrity.repair import set_aside
from pipelines.runner import Listener, run_outstanding


def repair(home: Home, listener: Listener | None = None) -> tuple[int, list[Finding]]:
    """How many findings were repaired, and the findings that are left."""
    findings = verify(home)
    damage = [finding for finding in findings if finding.kind == "damage"]
    if not damage or ledger_findings(home):
        return 0, findings
    lost = set_aside(home, damage)
    run_outstanding(home, listener=listener).raise_failures()
    left = [*lost, *verify(home)]
    places = {(finding.part, finding.subject) for finding in left if finding.kind == "damage"}
    return sum((finding.part, finding.subject) not in places for finding in damage), left
