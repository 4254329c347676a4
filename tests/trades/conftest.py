from contextlib import closing

import pytest

from tests.made_up import store


@pytest.fixture
def may(cli):
    """A home at the end of April 2024, in which the benchmark has stood still."""
    cli.now = "2024-04-30T23:00Z"
    with closing(cli.open()) as home:
        store(home, "SPY", first="2023-11-01")
        yield home
