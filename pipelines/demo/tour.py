"""Setting the demo up in a folder of its own, running it, and summing it up."""

from pathlib import Path

from aftercast.errors import AftercastError
from aftercast.home import Home
from aftercast.report.friday import Digests
from aftercast.store.layout import SETTINGS_FILE
from pipelines.demo import attribution, breakers, hypotheses, skips, trades
from pipelines.demo.market import BENCHMARK, NOW, SimulatedMarket
from pipelines.run_report import Listener
from pipelines.runner import run_outstanding

_PARTS = (skips, trades, hypotheses, breakers, attribution)

SETTINGS = f"""\
# The demo's home. Its prices are simulated, and its records are made up.
[market.benchmarks]
US = "{BENCHMARK}"

[attribution]
use_parallax = false

[report]
note = "Simulated: the tickers, their prices and the decisions on this page are all invented."

[partitions]
daily_start = 2025-01-01
six_hourly_start = 2025-11-01
"""


def run_demo(folder: Path, listener: Listener | None = None) -> tuple[Home, list[list[str]]]:
    """Build and run the demo, offline. Return its home, and a summary of each part."""
    if folder.exists() and any(folder.iterdir()):
        raise AftercastError(f"{folder} is not empty. The demo needs a new folder.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    (folder / SETTINGS_FILE).write_text(SETTINGS)
    home, market = Home.open(folder, NOW, offline=True), SimulatedMarket()
    for part in _PARTS:
        part.seed(home, market)
    with home.ledger.write() as conn:
        # The hypotheses began months ago, and nobody has missed those weeks' digests.
        Digests([], owed_from=home.today()).store(conn)
    run_outstanding(home, listener=listener).raise_failures()
    breakers.override(home)
    summaries = [part.summary(home) for part in _PARTS]
    # Grades the override, and leaves nothing outstanding.
    run_outstanding(home, listener=listener).raise_failures()
    return home, summaries
