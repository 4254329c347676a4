import csv
import io
import json

import pandas as pd
import pytest

from aftercast.skips import records

CLEAN = (
    "ticker,date,price_at_skip,reason,invalidation_window_days,side,score,mood\n"
    "NA,2024-01-31,1234.5,too hot,14,long,7.5,calm\n"
    "0700.HK,2024-02-01,280,earnings,,short,,3\n"
)
SKIP = {"ticker": "AMD", "date": "2024-01-31", "price_at_skip": 167.69, "reason": "chased"}
CLUSTER = {
    "cluster_name": "chips",
    "date": "2024-01-31",
    "tickers": ["NVDA", "mu"],
    "price_at_skip": {"NVDA": 615.27, "MU": "$85.75"},
    "reason": "sector cap",
}


def take(cli, data, *flags, code=0):
    return cli("skip", "import", "-", *flags, input=data, code=code)


def listed(cli, *names):
    return [tuple(skip.get(name) for name in names) for skip in cli.json("skip", "list")]


def _workbook():
    file = io.BytesIO()
    frame = pd.read_csv(io.StringIO(CLEAN), keep_default_na=False, parse_dates=["date"])
    frame.to_excel(file, index=False)
    return file.getvalue()


SAVED = {
    "a German spreadsheet": (
        "Passed on\r\n\r\nMood;Symbol;Skip Date;Price (USD);Why;Window;Direction;SCORE\r\n"
        "calm;NA;31.01.2024;1.234,50;too hot;14 days;Long;7,5\r\n"
        "3;0700.hk;01.02.2024;280;earnings;;SHORT;\r\n;Total;;1.514,50;;;;\r\n"
    ).encode("utf-16"),
    "a workbook": _workbook(),
    "JSON": json.dumps({"skips": list(csv.DictReader(io.StringIO(CLEAN)))}),
}


@pytest.mark.parametrize("how", SAVED)
def test_the_same_skips_saved_another_way_are_already_known(cli, how):
    take(cli, CLEAN)
    assert "0 added, 2 already known, 0 rejected" in take(cli, SAVED[how]).stdout
    assert listed(cli, "ticker", "price_at_skip", "score", "mood") == [
        ("NA", 1234.5, 7.5, "calm"),
        ("0700.HK", 280, None, 3),
    ]


def test_bad_rows_are_named_in_order_and_good_ones_kept(cli):
    rows = [
        "ticker,date,price,reason",
        "AMD,2024-01-31,167.69,chased",
        "AMD,2024-01-31,170,chased",
        "MU,2024-02-30,85,chased",
        "MU,2024-02-01,about 85,chased",
        "MU,2024-02-02,,chased",
        "MU,2199-01-01,85,chased",
    ]
    result = take(cli, "\n".join(rows), code=1)
    causes = ["already recorded", "not a date", "not a number", "is missing", "in the future"]
    for line, (said, cause) in enumerate(zip(result.stderr.splitlines()[1:], causes, strict=True)):
        assert f"line {line + 3}: " in said
        assert cause in said
    assert listed(cli, "ticker", "price_at_skip") == [("AMD", 167.69)]


def test_a_doubtful_date_stores_nothing_until_a_flag_settles_it(cli):
    text = "ticker,date,price,Motiv\nAMD,01/02/2024,170,chased\n"
    assert "--day-first" in take(cli, text, "--map", "Motiv=reason", code=1).stderr
    take(cli, text, "--day-first", "--month-first", code=2)
    assert listed(cli) == []
    take(cli, text, "--map", "Motiv=reason", "--day-first")
    assert listed(cli, "date") == [("2024-02-01",)]


def test_a_dry_run_reports_the_same_and_writes_nothing(cli):
    (report,) = json.loads(take(cli, CLEAN, "--dry-run", "--format", "json").stdout)
    assert (report["added"], report["import_id"], listed(cli)) == (2, None, [])


def test_an_interrupted_import_leaves_nothing(cli, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    # The change is noted last, after every row has been inserted.
    with monkeypatch.context() as patch:
        patch.setattr(records.changes, "note", interrupt)
        assert take(cli, CLEAN, code=None).exit_code != 0
    assert listed(cli) == []
    assert "2 added" in take(cli, CLEAN).stdout


def test_a_cluster_becomes_a_skip_for_each_ticker(cli):
    take(cli, json.dumps([SKIP, CLUSTER]))
    assert listed(cli, "ticker", "price_at_skip", "name") == [
        ("AMD", 167.69, "SkippedSetup AMD 2024-01-31"),
        ("MU", 85.75, "SkippedSetup 2024-01-31 chips"),
        ("NVDA", 615.27, "SkippedSetup 2024-01-31 chips"),
    ]


def test_no_ticker_of_a_cluster_borrows_a_price(cli):
    clusters = [CLUSTER | {"price_at_skip": {"NVDA": 615.27}}, CLUSTER | {"price_at_skip": 100}]
    said = take(cli, json.dumps(clusters), code=1).stderr
    assert "record 1: price_at_skip of 'mu' is missing" in said
    assert "record 2: a cluster needs a price for each ticker" in said
    assert listed(cli, "ticker") == [("NVDA",)]


EPISODES = [
    {"name": "SkippedSetup AMD 2024-01-31", "episode_body": json.dumps(SKIP), "group_id": "g"},
    {"name": "SkippedSetup 2024-01-31 chips", "content": json.dumps(CLUSTER)},
    {"name": "Trade MU 2024-01-31", "episode_body": json.dumps(SKIP | {"ticker": "MU"})},
    {"name": "Weekly review", "content": "Prose."},
    {"name": "SkippedSetup KO 2024-01-31", "content": '{"ticker": "KO'},
]


@pytest.mark.parametrize(
    "data",
    [
        json.dumps({"episodes": EPISODES}),
        "\n".join(map(json.dumps, EPISODES)),
        pd.DataFrame(EPISODES).to_csv(index=False),
    ],
    ids=["JSON", "JSON Lines", "CSV"],
)
def test_graphiti_episodes_give_their_skips_and_others_are_counted(cli, data):
    result = take(cli, data, code=1)
    assert "3 added, 0 already known, 1 rejected, 2 passed over" in result.stdout
    assert "its body is not valid JSON" in result.stderr


def test_the_close_stands_in_only_when_asked_for(cli):
    priceless = "ticker,date,reason\nAMD,2024-01-31,chased\n"
    assert "--price close" in take(cli, priceless, code=1).stderr
    take(cli, priceless, "--price", "close")
    take(cli, "ticker,date,price,reason\nKO,2024-02-01,60,x\n", "--price", "close")
    mixed = "ticker,date,price,reason\nMU,2024-02-02,Close,x\nNVDA,2024-02-05,69.3,x\n"
    take(cli, mixed, "--basis", "adjusted")
    assert listed(cli, "price_at_skip", "price_basis", "quoted_price") == [
        (None, "close", None),
        (None, "close", 60),
        (None, "close", None),
        (69.3, "adjusted", None),
    ]


def test_an_instant_is_filed_under_the_exchanges_date(cli):
    take(cli, json.dumps(SKIP | {"date": "2024-02-01T02:00:00Z"}))
    assert listed(cli, "date") == [("2024-01-31",)]


def test_csv_output_disarms_formulas_and_can_be_imported_again(cli):
    reasons = ["=1+1", "+cmd", "@SUM(A1)", "-2+3"]
    skips = [
        SKIP | {"date": f"2024-01-1{n}", "reason": reason, "score": -1.5}
        for n, reason in enumerate(reasons)
    ]
    take(cli, json.dumps(skips))
    output = cli("skip", "list", "--format", "csv").stdout
    rows = list(csv.DictReader(io.StringIO(output)))
    assert [row["reason"] for row in rows] == [f"'{reason}" for reason in reasons]
    assert {row["score"] for row in rows} == {"-1.5"}
    assert "0 added, 4 already known" in take(cli, output).stdout


def test_a_window_or_side_under_an_unknown_name_is_not_passed_over_in_silence(cli):
    file = "ticker,date,price,reason,Window (weeks),sid,mood\nAMD,2024-01-31,12,late,2,short,ok\n"
    said = cli("skip", "import", "-", input=file).stderr
    assert "'Window (weeks)', 'sid', 'mood' only kept" in said
    assert 'the default window (--map "Window (weeks)=invalidation_window_days"' in said
    assert 'every side as long (--map "sid=side"' in said
