import shutil

import pytest

from tests.conftest import FEW_PARTITIONS
from tests.made_up import bars, store

SCRIPT = "<script>document.title='ran'</script>"
IMAGE = '"><img src=x onerror=alert(1)>'
MARCH = "2024-03-01T23:00Z"


@pytest.fixture(scope="session")
def journal(new_cli):
    """A first month, graded: a split, a short, unscored skips, a tripped breaker, and markup."""
    cli = new_cli(now=MARCH)
    cli.configure(FEW_PARTITIONS)
    home = cli.open()
    store(home, "SPY", steps={"2024-01-22": 102})
    store(home, "SPLT", steps={"2024-01-16": 55, "2024-01-29": 65})
    store(home, "DOWN", steps={"2024-01-22": 85})
    store(home, "GONE", frame=bars("GONE", last="2024-01-19"))
    home.close()
    cli("prices", "event", "add", "SPLT", "2024-01-16", "--split", "2")
    for ticker, day, price, *more in (
        ("SPLT", "2024-01-08", 100, "--reason", SCRIPT, "--setup-grade", IMAGE),
        ("DOWN", "2024-01-08", 100, "--reason", "Too_Pricey", "--side", "short"),
        ("DOWN", "2024-01-09", 100, "--reason", "too pricey"),
        ("DOWN", "2024-02-26", 85, "--reason", "too pricey"),
        ("GONE", "2024-01-08", 100, "--reason", "too pricey"),
        ("DOWN", "2024-01-10", 1000, "--reason", "x" * 2000),
    ):
        cli("skip", "add", ticker, "--date", day, "--price", price, *more)
    cli("thesis", "set", "SPLT", "--fair-value", 100, "--date", "2024-01-02")
    gap = ("--metric", "dcfFairValueGapPct", "--operator", "<", "--threshold", -15)
    cli("breaker", "add", "SPLT", *gap, "--id", "rich", "--since", "2024-01-02")
    cli("breaker", "add", "SPLT", "--metric", "churn", "--operator", "==", "--threshold", IMAGE)
    cli("run")
    cli("breaker", "override", "SPLT", "rich", "--rationale", SCRIPT)
    cli("run")
    return cli


@pytest.fixture
def own_journal(journal, cli):
    """A copy to write to."""
    shutil.copytree(journal.home, cli.home)
    cli.now = journal.now
    return cli
