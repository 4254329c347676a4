"""Skips through real Dagster runs."""

import csv
from datetime import date, timedelta

import dagster as dg
import pytest

from aftercast.skips.drafts import SkipDraft
from aftercast.skips.explain import explain_skip
from aftercast.skips.recompute import recompute
from aftercast.skips.records import add_skips
from aftercast.store.tables.skips import skip_results
from pipelines.build import build_defs
from pipelines.instance import open_instance
from tests.made_up import store

EVENING = "2024-03-04T23:00Z"


def log(cli, *tickers, day="2024-02-01", window=30, now=None, reason="too late", **fields):
    drafts = [SkipDraft(t, reason, 100, date.fromisoformat(day), window, **fields) for t in tickers]
    assert not add_skips(cli.open(now or f"{day}T20:00Z"), drafts).rejected


def alerts(cli, kind):
    return sorted((a for a in cli.json("alerts") if a["kind"] == kind), key=lambda a: a["key"])


def test_the_worked_case_matches_on_imported_prices(cli, market, cases):
    cli.now = "2022-12-30T23:00Z"
    cli("prices", "import", market / "daily")
    cli("skip", "import", cases / "skips/skips.csv")
    cli("run")
    results = {(row["ticker"], row["skip_date"]): row for row in cli.json("counterfactuals")}
    expected = list(csv.DictReader((cases / "skips/expected.csv").read_text().splitlines()))
    assert len(results) == len(expected)
    for row in expected:
        result = results[row["ticker"], row["skip_date"]]
        for name, text in row.items():
            if text and isinstance(result[name], float):
                assert result[name] == pytest.approx(float(text), abs=1e-4), (row, name)
            elif text:
                assert str(result[name]) == text, (row, name)
    assert recompute(cli.open()) == []


def test_one_skip_is_not_called_skips(cli):
    store(cli.open())
    log(cli, "ACME")
    assert "Scored 1 skip.\n" in cli("run", now=EVENING).stdout


def test_day_by_day_equals_one_backfill_and_a_rerun_changes_nothing(new_cli):
    daily, at_once = new_cli(), new_cli(now="2024-02-13T23:00Z")
    for cli in (daily, at_once):
        for ticker, close in {"A": 125, "B": 112, "C": 115, "D": 70, "SPY": 101}.items():
            store(cli.open(), ticker, steps={"2024-02-06": close})
        for window, ticker in enumerate(["A", "B", "C", "NONE", "D"], 6):
            log(cli, ticker, window=window)
    for days in range(7):
        daily("run", now=f"{date(2024, 2, 7) + timedelta(days)}T23:00Z")
    daily.now = at_once.now
    at_once("backfill", "--from", "2024-02-01", "--to", "2024-02-13")

    results, raised = at_once.json("counterfactuals"), at_once.json("alerts")
    assert [row["excess_move_pct"] for row in results] == [24, 11, 14, -31, None]
    assert daily.json("counterfactuals") == results
    keys = [[(a["key"], a["state"]) for a in alerts(c, "counterfactual")] for c in (daily, at_once)]
    assert keys[0] == keys[1]
    assert [state for _, state in keys[0]] == ["queued", "queued"]

    at_once("backfill", "--from", "2024-02-01", "--to", "2024-02-13")
    at_once("run")
    assert (at_once.json("counterfactuals"), at_once.json("alerts")) == (results, raised)


def test_no_price_after_now_changes_anything(new_cli):
    seen = []
    for later in ({}, {"2024-03-04": 33, "2024-03-05": 900}):
        cli = new_cli(now="2024-03-04T20:59Z")
        for symbol in ("ACME", "SPY"):
            store(cli.open(), symbol, steps={"2024-02-10": 111, **later})
        for day in ("2024-02-01", "2024-02-03", "2024-03-01"):
            log(cli, "ACME", day=day)
        cli("run")
        seen.append(
            [cli.json(*c.split()) for c in ("counterfactuals", "alerts", "prices show ACME")]
        )
    assert [row["status"] for row in seen[0][0]] == ["scored", "open", "open"]
    assert seen[0] == seen[1]


def test_a_backfill_of_the_past_keeps_to_its_days(cli):
    cli.now = "2024-04-30T23:00Z"
    store(cli.open())
    log(cli, "ACME", window=5)
    log(cli, "ACME", day="2024-03-01", window=5)
    cli("backfill", "--from", "2024-03-05", "--to", "2024-03-07")
    assert [row["status"] for row in cli.json("counterfactuals")] == ["pending", "scored"]


def test_a_final_result_outlives_revisions_and_settings_until_it_is_rescored(cli):
    cli.now = EVENING
    store(cli.open(), steps={"2024-02-15": 112})
    log(cli, "ACME")
    cli("run")
    store(cli.open(), steps={"2024-02-15": 104}, replace=True)
    store(cli.open(), "SPY", steps={"2024-02-15": 102})
    cli.configure("[skips.thresholds]\nlarge_pct = 15")
    cli("run")
    [result] = cli.json("counterfactuals")
    assert (result["outcome_class"], result["excess_move_pct"]) == ("missed_winner", 10)
    assert [difference.revision for difference in recompute(cli.open())] == [True]
    explanation = explain_skip(cli.open(), "ACME-2024-02-01")
    assert explanation.bars[-1]["close"] == 112
    assert "over +10%, up to +20%" in explanation.decision
    assert cli.json("counterfactuals", now="2024-02-20T00:00Z")[0]["end_move_pct"] is None

    said = cli("skip", "rescore", "ACME", "--reason", "bad print", "--yes").stdout
    assert "was missed_winner (+12.00%), and is now validated_skip (+4.00%)" in said
    assert (
        "(bad print): it had been missed_winner"
        in explain_skip(cli.open(), result["skip_id"]).steps[-1]
    )
    with cli.open().ledger.write() as conn:
        conn.execute(skip_results.update().values(end_move_pct=9))
    assert {difference.revision for difference in recompute(cli.open())} == {False}


def test_run_finds_new_prices_backdated_skips_and_voids_by_itself(cli):
    cli.now = "2024-03-20T23:00Z"
    log(cli, "ACME")
    assert "1 no_data" in cli("run").stderr
    assert "Nothing is outstanding" in cli("run").stdout
    store(cli.open(), first="2013-01-02")
    log(cli, "ACME", day="2024-02-05", now=cli.now)
    cli.configure("[partitions]\ndaily_start = 2024-03-01")
    log(cli, "ACME", day="2013-05-01", now=cli.now)
    assert "Scored 3" in cli("run").stdout
    cli("skip", "void", "ACME-2024-02-05", "--yes")
    cli("run")
    for table in ("due_skips", "counterfactuals"):
        assert cli.json("sql", f"select count(*) as n from {table}") == [{"n": 2}]


def test_alerts_and_the_digest_say_what_happened(cli):
    cli.now = EVENING
    closes = {"A": 125, "B": 112, "C": 115, "D": 85, "E": 100}
    for ticker, close in closes.items():
        store(cli.open(), ticker, steps={"2024-02-15": close})
    log(cli, "A", "B", "C", cluster_name="chips")
    log(cli, "D", "E", "GONE", reason="Too_Late")
    cli("run")
    extreme, weekly = (alert["text"] for alert in alerts(cli, "counterfactual"))
    assert extreme.startswith("🪞 COUNTERFACTUAL ALERT\nMissed extreme winner: A,")
    assert "3 missed winners out of 5 skips" in weekly
    assert "one cluster (chips)" in weekly
    [digest] = alerts(cli, "digest")
    assert digest["text"].splitlines()[:6] == [
        "🪞 COUNTERFACTUALS — 2024-03-04",
        "Scored: 5 skipped setups (window elapsed)",
        "Validated skips: 1",
        "Missed winners: 3 (avg +17.3%)",
        "Dodged losses: 1 (avg -15.0%)",
        "Alerts fired: 2",
    ]
    assert "1 pending (there are no prices" in digest["text"]
    assert digest["text"].endswith(") for GONE")

    cli("run", now="2024-03-04T23:30Z")
    assert len(alerts(cli, "digest")) == 1
    cli("run", now="2024-03-05T23:00Z")
    assert "Scored: 0" in alerts(cli, "digest")[1]["text"]


def test_history_is_muted_and_a_new_skip_is_checked_at_once(cli):
    cli.now = "2024-03-12T23:00Z"
    store(cli.open(), steps={"2024-02-15": 140})
    log(cli, "ACME", now=cli.now)
    log(cli, "ACME", "TYPO", day="2024-03-12")
    warned = cli("run").stderr
    assert [alert["state"] for alert in alerts(cli, "counterfactual")] == ["muted"]
    assert [alert["state"] for alert in alerts(cli, "digest")] == ["queued"]
    assert "ACME-2024-03-12: the price 100 does not fit the close of 140" in warned
    assert "TYPO-2024-03-12: there are no prices" in warned


def test_dagster_shows_each_assets_check_columns_row_count_and_preview(cli):
    cli.now = EVENING
    store(cli.open())
    log(cli, "ACME")
    cli("run")
    graph = build_defs(cli.open()).resolve_asset_graph()
    with open_instance(cli.open()) as instance:
        for name in ("price_bars", "due_skips", "counterfactuals"):
            key = dg.AssetKey(name)
            asset = graph.get(key)
            assert asset.backfill_policy == dg.BackfillPolicy.single_run()
            columns = asset.metadata["dagster/column_schema"].columns
            assert all(described.description for described in (asset, *columns))
            check = instance.get_latest_asset_check_evaluation_record(
                dg.AssetCheckKey(key, "schema")
            )
            assert check.evaluation.passed
            shown = instance.get_latest_materialization_event(key).asset_materialization.metadata
            assert shown["dagster/row_count"].value == (83 if name == "price_bars" else 1)
        assert shown["latest rows"].records[0].data["ticker"] == "ACME"


def test_a_backfill_reaches_days_before_the_first_partition(cli):
    cli.configure("[partitions]\ndaily_start = 2024-04-01\n")
    cli.now = "2024-04-30T23:00Z"
    store(cli.open(), "ACME")
    log(cli, "ACME")
    cli("backfill", "--from", "2024-02-01", "--to", "2024-03-15")
    assert [row["status"] for row in cli.json("counterfactuals")] == ["scored"]
