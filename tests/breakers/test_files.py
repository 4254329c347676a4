"""Importing and exporting target-portfolio.json."""

import json
from copy import deepcopy

import pytest

from aftercast.breakers.records.holdings import read_holdings

RSI = {"id": "low", "type": "auto", "metric": "rsi", "operator": "<", "threshold": 35, "tag": "x"}
NDR = {"id": "ndr", "metric": "ndr", "operator": "<", "threshold": 115}
NDR |= {"status": "WATCHING", "statusSetAt": "2024-01-05T10:00:00Z", "statusSetBy": "me"}
PORTFOLIO = {
    "name": "Café fund",
    "holdings": [
        {
            "ticker": "ACME",
            "role": "core",
            "pillarId": "tech",
            "subStrategyId": "chips",
            "targetWeight": 10,
            "thesisForInclusion": "Net margin over 20%.",
            "thesisBreakers": [RSI, NDR, "The founder leaves"],
        },
        {"ticker": "BRK.B"},
    ],
}


@pytest.fixture
def portfolio():
    return deepcopy(PORTFOLIO)


@pytest.fixture
def take(cli, tmp_path):
    cli.now = "2024-03-01T12:00Z"

    def take(document, *options, code=0):
        (tmp_path / "portfolio.json").write_text(json.dumps(document))
        return cli("thesis", "import", tmp_path / "portfolio.json", *options, code=code)

    return take


def thresholds(cli):
    (holding,) = read_holdings(cli.open(), "ACME").values()
    return {name: breaker.threshold for name, breaker in holding.breakers.items()}


def add_here(cli, id, threshold):
    rule = ("--metric", "rsi", "--operator", "<", "--threshold", threshold)
    cli("breaker", "add", "ACME", "--id", id, *rule)


def test_missing_parts_and_unknown_fields_are_fine(cli, take, portfolio):
    take(portfolio)
    acme, berkshire = cli.json("thesis", "list")
    assert (acme["pillar"], acme["weight"], acme["breakers"]) == ("chips", 10, 3)
    assert (berkshire["ticker"], berkshire["rationale"]) == ("BRK-B", None)
    statuses = {row["id"]: row["status"] for row in cli.json("breaker", "list")}
    assert statuses == {"ndr": "WATCHING", "low": "UNKNOWN", "the-founder-leaves": "UNKNOWN"}


def test_a_manual_breaker_with_nothing_to_compare_is_an_event(cli, take, portfolio):
    events = [{"id": "a", "metric": "CEO leaves"}, {"id": "b", "note": "An export ban"}]
    portfolio["holdings"][0]["thesisBreakers"] = [*events, {"metric": "rsi"}, {"metric": "RSI"}]
    assert take(portfolio, code=1).stderr.count("Rejected") == 2
    assert thresholds(cli) == {"a": True, "b": True}


def test_a_dry_run_reports_and_writes_nothing(cli, take, portfolio):
    assert "nothing written: 2 added" in take(portfolio, "--dry-run").stdout
    assert cli.json("thesis", "list") == []


def test_padded_words_and_dates_in_other_spellings_are_read(cli, take, portfolio):
    spelled = {"type": " Manual ", "status": "ｏｋ", "statusSetAt": "13 Jan 2024"}
    portfolio["holdings"][0]["thesisBreakers"] = [NDR | spelled]
    take(portfolio)
    (row,) = cli.json("breaker", "list")
    assert (row["status"], row["statusSetAt"]) == ("OK", "2024-01-13")


def test_the_same_file_again_changes_nothing(cli, take, portfolio):
    take(portfolio)
    before = read_holdings(cli.open(), prose=True)
    cli.now = "2024-04-01T12:00Z"
    assert "0 added, 0 changed, 2 unchanged" in take(portfolio).stdout
    assert read_holdings(cli.open(), prose=True) == before


def test_an_earlier_since_moves_the_start_back(cli, take, portfolio):
    take(portfolio)
    take(portfolio, "--since", "2023-01-03")
    (holding,) = read_holdings(cli.open(), "ACME").values()
    assert [str(watch.first) for watch in holding.watches()] == ["2023-01-03"]
    assert [str(since) for since, _ in holding.facts["pillar"].steps] == ["2023-01-03"]


def test_a_second_import_takes_the_files_changes_and_keeps_those_made_here(cli, take, portfolio):
    take(portfolio)
    add_here(cli, "mine", 20)
    cli("thesis", "set", "ACME", "--rationale", "Mine")
    cli("breaker", "review", "ACME", "ndr", "--status", "OK")
    portfolio["holdings"][0] |= {
        "targetWeight": 12,
        "thesisBreakers": [RSI | {"threshold": 30}, NDR],
    }
    del portfolio["holdings"][1]
    said = take(portfolio).stdout
    assert "ACME: weight, changed low, removed the-founder-leaves" in said
    assert "Gone from the file, and still watched: BRK-B" in said
    assert thresholds(cli) == {"low": 30, "ndr": 115, "mine": 20}
    assert [(row["rationale"], row["status"]) for row in cli.json("thesis", "list")] == [
        ("Mine", "open"),
        (None, "open"),
    ]
    assert cli.json("breaker", "list")[-1]["status"] == "OK"


def test_edits_removals_and_sales_made_here_outlast_an_import(cli, take, portfolio):
    take(portfolio)
    add_here(cli, "low", 25)
    cli("breaker", "remove", "ACME", "ndr", "--yes")
    cli("thesis", "close", "BRK-B")
    assert "stays closed" in take(portfolio).stderr
    portfolio["holdings"][0]["thesisBreakers"][0] = RSI | {"threshold": 30}
    assert "changed both here and in the file" in take(portfolio).stderr
    assert thresholds(cli) == {"low": 25, "the-founder-leaves": True}


def test_bad_parts_are_named_and_the_rest_is_kept(cli, take, portfolio):
    take(portfolio)
    portfolio["holdings"][0]["thesisBreakers"] = [RSI | {"operator": "=<"}, 7]
    portfolio["holdings"] += [None, {"ticker": "acme"}, {"ticker": "NEW", "targetWeight": "lots"}]
    said = take(portfolio, code=1).stderr
    for problem in (
        "holding 1 (ACME): breaker 1 (low): '=<' is not an operator. Did you mean <=?",
        "breaker 2: It is neither",
        'holding 3: It has no "ticker"',
        "holding 4: ACME is listed twice",
        "holding 5 (NEW): The weight must be",
    ):
        assert problem in said
    assert len(thresholds(cli)) == 3
    assert len(cli.json("thesis", "list")) == 3
    assert 'no "holdings" list' in take({"pillars": []}, code=1).stderr


def test_projections(cli, take, portfolio, tmp_path):
    folder = tmp_path / "projections"
    folder.mkdir()
    versions = [
        {
            "savedAt": "2024-02-01T00:00:00Z",
            "aiThesis": {"fairValue": 5, "analyzedAt": "2024-02-03"},
        },
        {"savedAt": "2024-01-01T00:00:00Z", "aiThesis": {"fairValue": "4"}},
        {"savedAt": "2025-01-01T00:00:00Z", "aiThesis": {"fairValue": 9}},
        {"savedAt": "soon"},
        {},
    ]
    (folder / "acme.json").write_text(json.dumps(versions), encoding="utf-16")
    (folder / "BRK.B.json").write_text(json.dumps({"aiThesis": {"fairValue": 400}}))
    assert (
        "acme.json, version 4: savedAt" in take(portfolio, "--projections", folder, code=1).stderr
    )
    dated = [(row["fair_value"], row["fair_value_date"]) for row in cli.json("thesis", "list")]
    assert dated == [(5, "2024-02-03"), (400, "2024-03-01")]
    cli.now = "2024-03-05T12:00Z"
    assert "2 unchanged" in take(portfolio, "--projections", folder, code=1).stdout


def test_an_export_without_changes_is_the_file(cli, take, portfolio):
    take(portfolio)
    assert json.loads(cli("thesis", "export").stdout) == portfolio


def test_an_export_writes_the_breakers_back_and_keeps_the_rest(
    cli, take, portfolio, tmp_path, new_cli
):
    take(portfolio)
    add_here(cli, "low", 25)
    add_here(cli, "mine", 20)
    cli("breaker", "review", "ACME", "ndr", "--status", "OK")
    cli("breaker", "remove", "ACME", "the-founder-leaves", "--yes")
    cli("thesis", "set", "NEW", "--weight", 3)
    unseen = RSI | {"id": "unseen"}
    portfolio["holdings"][0]["thesisBreakers"].append(unseen)
    file = tmp_path / "portfolio.json"
    file.write_text(json.dumps(portfolio | {"since": "the import"}))

    assert "unseen has not been imported" in cli("thesis", "export", file).stderr
    written = json.loads(file.read_text(encoding="utf-8"))
    low, ndr, kept, mine = written["holdings"][0]["thesisBreakers"]
    assert (written["since"], written["holdings"][0]["role"]) == ("the import", "core")
    assert (low["threshold"], low["tag"], mine["id"], kept) == (25, "x", "mine", unseen)
    assert (ndr["status"], ndr["statusSetAt"]) == ("OK", "2024-03-01")
    assert [holding["ticker"] for holding in written["holdings"]] == ["ACME", "BRK.B", "NEW"]

    elsewhere = new_cli(now=cli.now)
    elsewhere("thesis", "import", file)
    assert thresholds(elsewhere) == thresholds(cli) | {"unseen": 35}
