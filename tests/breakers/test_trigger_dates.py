from datetime import date

import pytest

from aftercast.breakers.evaluation.latest_status import breaker_statuses
from aftercast.breakers.report.triggers import trigger_dates
from tests.made_up import bars, store
from tests.report.pages import written

BELOW = ("--metric", "price", "--operator", "<", "--horizon", 3, "--threshold")


@pytest.fixture
def fallen(cli, few_partitions):
    """A stock under 90 from Monday 8 January, with no bar on the 9th."""
    cli.now = "2024-06-28T23:00Z"
    prices = bars("ACME", last="2024-06-28", steps={"2024-01-08": 85})
    store(cli.open(), "ACME", frame=prices[prices["date"] != "2024-01-09"])
    cli("thesis", "set", "ACME", "--date", "2024-01-02")
    return cli


def test_it_is_the_day_the_streak_reached_the_horizon(fallen):
    add = ("breaker", "add", "ACME", *BELOW)
    for name in ("old", "changed"):
        fallen(*add, 90, "--id", name, "--since", "2024-01-02")
    fallen(*add, 95, "--id", "changed", "--since", "2024-06-03")
    manual = ("--metric", "churn", "--operator", ">", "--threshold", 5, "--id", "manual")
    fallen("breaker", "add", "ACME", *manual, "--since", "2024-01-02")
    for month, value in ((2, 6), (3, 4), (4, 7), (5, 8)):
        fallen(
            "breaker", "review", "ACME", "manual", "--value", value, now=f"2024-0{month}-01T12:00Z"
        )
    fallen("breaker", "override", "ACME", "manual", "--rationale", "x", now="2024-02-02T12:00Z")
    fallen("run")
    home = fallen.open()
    assert trigger_dates(home, breaker_statuses(home)) == {
        ("ACME", "old"): date(2024, 1, 11),
        ("ACME", "changed"): date(2024, 6, 5),
        ("ACME", "manual"): date(2024, 4, 1),
    }
    # The override was of an earlier trigger.
    assert "triggered on 2024-04-01, and it is not overridden" in written(fallen, "breakers")
