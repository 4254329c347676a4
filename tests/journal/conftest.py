import shutil
from contextlib import closing
from functools import partial

import pytest

from aftercast.engine.commit import run_stage
from aftercast.skips.stages import COUNTERFACTUAL_STAGE, DUE_STAGE
from aftercast.skips.update import update_counterfactuals, update_due_skips
from tests.made_up import bars, store

NOW = "2024-04-30T23:00Z"


@pytest.fixture(scope="session")
def _priced_home(new_cli):
    """From 100, UP gaps to 93 on 6 February and is 125 from the 20th. DOWN falls to 85."""
    cli = new_cli(now=NOW)
    with closing(cli.open()) as home:
        up = bars("UP", steps={"2024-02-06": 94, "2024-02-20": 125, "2024-03-20": 108})
        up.loc[up["date"] == "2024-02-06", ["open", "low"]] = 93.0
        store(home, "UP", up)
        store(home, "DOWN", steps={"2024-02-12": 85})
        store(home, "SPY")
    return cli.home


@pytest.fixture
def cli(cli, _priced_home):
    shutil.copytree(_priced_home, cli.home)
    cli.now = NOW
    return cli


@pytest.fixture
def grade(cli):
    """Runs the skips' two stages, without Dagster, and returns the results by id."""

    def run():
        with closing(cli.open()) as home:
            today = DUE_STAGE.cadence.partition_of(home.now())
            for stage, update in (
                (DUE_STAGE, update_due_skips),
                (COUNTERFACTUAL_STAGE, update_counterfactuals),
            ):
                run_stage(home, stage, today, today, partial(update, home))
        return {row["skip_id"]: row for row in cli.json("counterfactuals")}

    return run


@pytest.fixture
def add(cli):
    def log(ticker="UP", *options, day="2024-02-01", price=100, reason="chased", code=0):
        words = ("--date", day, "--price", price, "--reason", reason, *options)
        return cli("skip", "add", ticker, *words, code=code).output

    return log


@pytest.fixture
def sheet(tmp_path):
    def write(*lines):
        (tmp_path / "sheet.csv").write_text("\n".join(lines) + "\n")
        return tmp_path / "sheet.csv"

    return write
