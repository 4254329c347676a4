import re
import subprocess
import sys
import time
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from aftercast import Aftercast, InputError, Trades
from aftercast.plain import plain_rows
from tests.report.conftest import MARCH


@pytest.fixture
def api(cli):
    cli.now = MARCH
    with Aftercast(cli.home, now=MARCH) as opened:
        yield opened


def test_it_never_imports_dagster_and_logs_a_skip_without_pandas(own_journal):
    script = f"""
import sys
from aftercast import Aftercast
journal = Aftercast({str(own_journal.home)!r}, now={MARCH!r})
journal.add_skip("SPY", 102, "fed day")
assert "pandas" not in sys.modules
print(sum(len(journal.table(name)) for name in journal.tables()), len(journal.scorecard()))
journal.sql("from skips")
assert "dagster" not in sys.modules
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_tables_scorecard_and_sql_agree_with_the_commands(demo):
    with Aftercast(demo.cli.home, now=demo.cli.now) as api:
        assert plain_rows(api.scorecard("month")) == demo.cli.json(
            "skip", "scorecard", "--by", "month"
        )
        ids = [row["skip_id"] for row in demo.cli.json("counterfactuals")]
        assert api.table("counterfactuals")["skip_id"].tolist() == ids
        for name in api.tables():
            assert api.sql(f"select count(*) as n from {name}")["n"][0] == len(api.table(name))
        assert api.sql("select min(date) as first from skips")["first"].dtype.kind == "M"


def test_a_scanners_values_are_taken_as_they_come(api, cli):
    fields = {"date": pd.Timestamp("2024-02-01 15:30"), "window": np.int64(10)}
    extra = {"score": np.float32(7.5), "sector": np.nan}
    for _ in range(2):
        skip_id = api.add_skip("nvda", np.float64(630.27), "late", **fields, extra=extra)
    (record,) = cli.json("skip", "list")
    assert (skip_id, record["expiry"], record["score"]) == ("NVDA-2024-02-01", "2024-02-11", 7.5)
    api.void_skip(skip_id, "typo")
    assert api.table("skips").empty


def test_importing_a_frame_keeps_the_good_rows(api):
    days = pd.DatetimeIndex(["2024-02-01", "2024-02-02", "2024-02-05"], name="date")
    rows = {"ticker": "AMD", "price": [170.5, None, 174.2], "reason": "late"}
    first = api.import_skips(pd.DataFrame(rows, days))
    assert (first.added, len(first.rejected), first.import_id) == (2, 1, 1)
    same = {"ticker": "AMD", "price": 170.5, "reason": "late", "date": date(2024, 2, 1)}
    assert api.import_skips([same]).known == 1
    assert api.import_skips([]).added == 0


def test_other_records_are_those_that_the_commands_show(api, cli):
    text = "when ETH rises more than 3% in 24h, NEAR rises within the next 48h"
    assert api.add_hypothesis(text, since="2024-01-01") == api.add_hypothesis(text) == 1
    api.set_thesis("NVDA", rationale="Chips.", weight=5, fair_value=np.float64(700))
    api.add_breaker("NVDA", "trendState", "in", ["DOWNTREND", "BASING"], horizon=3, id="trend")
    assert cli.json("hypothesis", "status")[0]["text"] == text
    (breaker,) = cli.json("breaker", "list")
    assert (breaker["breaker_id"], breaker["horizon"], breaker["weight"]) == ("trend", 3, 5)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda api: api.add_skip("NVDA", float("nan"), "late"), "price"),
        (lambda api: api.add_skip("NVDA", -1, "late"), "price"),
        (lambda api: api.add_skip(700, 1, "late"), "ticker must be text"),
        (lambda api: api.add_skip("NVDA", 1, "late", window=2.5), "whole days"),
        (lambda api: api.add_skip("NVDA", 1, "late", date="1/2/24"), "not a date"),
        (lambda api: api.add_skip("NVDA", 1, "late", date=pd.NaT), "not a date"),
        (lambda api: api.add_skip("NVDA", 1, "late", date=date.max), "future"),
        (lambda api: api.import_skips(["NVDA"]), "list of dicts"),
        (lambda api: api.import_skips("missing.csv"), "missing.csv"),
        (lambda api: api.add_hypothesis("to the moon"), "when"),
        (lambda api: api.add_breaker("NVDA", "rsi", "<", 130), "100"),
        (lambda api: api.table("trades"), "The tables are"),
        (lambda api: api.scorecard("mood"), "No skip has a field"),
        (lambda api: api.sql("drop table skips"), "read-only"),
        (lambda api: Aftercast(api._home.path, now="soon"), "not a time"),
    ],
)
def test_bad_input_is_an_input_error_that_names_the_cause(api, call, cause):
    with pytest.raises(InputError, match=cause):
        call(api)


def test_it_reads_and_writes_while_a_run_is_under_way(own_journal):
    now = "2024-04-30T23:00Z"
    command = ["-m", "aftercast_cli", "--home", own_journal.home, "--now", now, "--offline", "run"]
    days = (day.date() for day in pd.bdate_range("2024-01-23", "2024-03-22"))
    added = 0
    with Aftercast(own_journal.home, now=now) as api:

        def log_and_read():
            nonlocal added
            api.add_skip("SPY", 102, "scanner", date=next(days))
            added += 1
            seen = api.sql("select count(*) n, count(distinct skip_id) ids from counterfactuals")
            assert seen.iloc[0].tolist() == [6 + added] * 2

        # Holding a table's lock stops the run part-way, for as long as the test needs.
        with own_journal.open().lock("counterfactuals"):
            run = subprocess.Popen([sys.executable, *command], stdout=subprocess.DEVNULL)
            while len(api.table("due_skips")) < 6 and run.poll() is None:
                time.sleep(0.2)
            log_and_read()
            assert run.poll() is None
        while run.poll() is None and added < 10:
            log_and_read()
        assert run.wait(300) == 0
        own_journal("run", now=now)
        assert api.scorecard().set_index("group")["scored"]["scanner"] == added


def test_the_manuals_examples_run(own_journal, monkeypatch):
    monkeypatch.setenv("AFTERCAST_HOME", str(own_journal.home))
    monkeypatch.setenv("AFTERCAST_NOW", "2024-10-02T12:00Z")
    manual = (Path(__file__).parents[2] / "docs" / "python.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), {})
    assert {"NVDA", "AMD"} <= {row["ticker"] for row in own_journal.json("skip", "list")}
    names = [name for name in vars(Aftercast) if name != "trades"]
    names += [f"trades.{name}" for name in vars(Trades) if not name.startswith("_")]
    assert all(f"`{name}(" in manual for name in names if not name.startswith("_"))
