import shutil

import pandas as pd
import pytest

NOW = "2024-04-01T23:00Z"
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


@pytest.fixture
def cli(cli, _unscored_home):
    """Six skips that no run has seen: four to be scored, one without prices and one open."""
    shutil.copytree(_unscored_home, cli.home)
    cli.now = NOW

    def mirror_to(url, more=""):
        cli.configure(f"[partitions]\ndaily_start = 2024-03-30\n[graphiti]\nurl = '{url}'\n{more}")

    cli.mirror_to = mirror_to
    return cli


@pytest.fixture
def states(cli):
    from aftercast.mirror.schemas import GRAPHITI_MIRROR

    def read():
        home = cli.open()
        rows = home.warehouse.read(GRAPHITI_MIRROR)
        home.close()
        return dict(zip(rows["skip_id"], rows["state"], strict=True))

    return read
