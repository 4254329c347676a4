import shutil
from contextlib import closing
from functools import partial

import pandas as pd
import pytest

from aftercast.engine.commit import run_stage
from aftercast.mirror.stages import MIRROR_STAGE
from aftercast.mirror.update import update_mirror
from resources.graphiti.connection import GraphitiConnection

NOW = "2024-04-01T23:00Z"
SETTINGS = "[partitions]\ndaily_start = 2024-03-30\n"
# From 100 on the skip date, each stock steps to this close and stays there.
CLOSES = {"UP": 125, "DOWN": 85, "CHIPA": 112, "CHIPB": 101, "SPY": 102}
SKIPS = """[
 {"ticker": "UP", "date": "2024-02-01", "price_at_skip": 100, "reason": "chased 'price' $x",
  "name_embedding": "mine", "levels": {"stop": 95}},
 {"ticker": "DOWN", "date": "2024-02-02", "price_at_skip": 100, "reason": "weak"},
 {"ticker": "GONE", "date": "2024-02-02", "price_at_skip": 10, "reason": "weak"},
 {"ticker": "UP", "date": "2024-03-25", "price_at_skip": 125, "reason": "still open"},
 {"cluster_name": "chips", "tickers": ["CHIPA", "CHIPB"], "date": "2024-02-01",
  "price_at_skip": {"CHIPA": 100, "CHIPB": 100.5}, "reason": "sector cap"}
]"""


@pytest.fixture(scope="session")
def _unscored_home(new_cli, tmp_path_factory):
    cli, files = new_cli(now=NOW), tmp_path_factory.mktemp("files")
    days = pd.bdate_range("2024-01-15", "2024-04-30")
    for symbol, later in CLOSES.items():
        closes = [100 if day < pd.Timestamp("2024-02-10") else later for day in days]
        pd.DataFrame({"Date": days, "Close": closes}).to_csv(files / f"{symbol}.csv", index=False)
    cli("prices", "import", files, "--basis", "as-traded")
    (files / "skips.json").write_text(SKIPS)
    cli("skip", "import", files / "skips.json")
    return cli.home


@pytest.fixture(scope="session")
def _scored_home(new_cli, _unscored_home):
    cli = new_cli(now=NOW)
    shutil.copytree(_unscored_home, cli.home)
    cli.configure(SETTINGS)
    cli("run")
    return cli.home


@pytest.fixture
def cli(cli, _scored_home):
    """Six skips: four scored, one without prices and one open."""
    shutil.copytree(_scored_home, cli.home)
    cli.now = NOW
    cli.mirror_to = lambda url, more="": cli.configure(
        f"{SETTINGS}[graphiti]\nurl = '{url}'\n{more}"
    )
    return cli


@pytest.fixture
def unscored(cli, _unscored_home):
    """Takes `cli`'s home back to before any run, but for its settings."""
    settings = (cli.home / "aftercast.toml").read_text()
    shutil.rmtree(cli.home)
    shutil.copytree(_unscored_home, cli.home)
    cli.configure(settings)


@pytest.fixture
def mirror(cli):
    """Runs the mirror's stage without Dagster and the other assets. Returns what it said."""

    def run():
        with closing(cli.open()) as home:
            today = MIRROR_STAGE.cadence.partition_of(home.now())
            compute = partial(update_mirror, home, graphiti=GraphitiConnection(home))
            update = run_stage(home, MIRROR_STAGE, today, today, compute)
        return " ".join([update.summary or "", *update.warnings]).strip()

    return run


@pytest.fixture
def states(cli):
    query = "select skip_id, state from graphiti_mirror"
    return lambda: {row["skip_id"]: row["state"] for row in cli.json("sql", query)}
