import pytest

ADD = ("skip", "add", "--price", "100", "--reason", "chased price")


@pytest.mark.parametrize(
    ("ticker", "now", "day"),
    [
        # 19:30 on the 5th in California, already the 6th in UTC.
        ("NVDA", "2024-03-06T03:30Z", "2024-03-05"),
        # 10:30 on the 6th in Sydney, still the 5th in UTC.
        ("BHP.AX", "2024-03-05T23:30Z", "2024-03-06"),
        ("NVDA", "2024-03-05T23:30Z", "2024-03-05"),
    ],
)
def test_the_default_date_is_the_exchanges_own(cli, ticker, now, day):
    cli(*ADD, ticker, now=now)
    assert cli.json("skip", "list")[0]["date"] == day


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("NVDA", "--date", "2024-03-06"), "in the future"),
        (("NVDA", "--price", "0"), "above zero"),
        (("NVDA", "--price", "lots"), "lots"),
        (("NVDA", "--window", "0"), "window"),
        (("NVDA", "--side", "up"), "long or short"),
        (("NVDA", "--reason", " _ "), "needs a reason"),
        (("NV DA;",), "not a ticker"),
    ],
)
def test_a_malformed_skip_is_refused_with_its_cause(cli, arguments, cause):
    assert cause in cli(*ADD, *arguments, now="2024-03-06T03:30Z", code=1).stderr
    assert cli.json("skip", "list") == []


def test_the_window_defaults_by_setup_type(cli):
    cli(*ADD, "A", "--setup-type", "Breakout")
    cli(*ADD, "B", "--setup-type", "reversal")
    assert [skip["invalidation_window_days"] for skip in cli.json("skip", "list")] == [14, 30]


def test_the_same_skip_again_changes_nothing_and_a_different_one_is_reported(cli):
    cli.now = "2024-03-05T20:00Z"
    cli(*ADD, "$nvda")
    assert "Already logged" in cli(*ADD, "NASDAQ:NVDA", "--reason", "Chased_Price").stdout
    assert "price_at_skip" in cli(*ADD, "NVDA", "--price", "101", code=1).stderr
    assert [skip["price_at_skip"] for skip in cli.json("skip", "list")] == [100]


def test_a_voided_skip_is_kept_and_can_be_entered_again(cli):
    cli.now = "2024-03-05T20:00Z"
    cli(*ADD, "NVDA")
    assert "--yes" in cli("skip", "void", "NVDA", code=2).stderr
    cli("skip", "void", "NVDA", "2024-03-05", "--yes")
    cli(*ADD, "NVDA", "--price", "101")
    assert [(s["skip_id"], s["voided_at"]) for s in cli.json("skip", "list", "--all")] == [
        ("NVDA-2024-03-05", "2024-03-05T20:00:00Z"),
        ("NVDA-2024-03-05-2", None),
    ]
    assert [row["start_price"] for row in cli.json("counterfactuals")] == [101]


def test_a_whole_import_can_be_voided(cli, tmp_path):
    file = tmp_path / "skips.csv"
    file.write_text("ticker,date,price,reason\nA,2024-01-05,10,x\nB,2024-01-05,10,x\n")
    cli("skip", "import", file)
    cli(*ADD, "C")
    cli("skip", "void", "--import", "1", "--yes")
    assert [skip["ticker"] for skip in cli.json("skip", "list")] == ["C"]


def test_a_reason_stays_text_in_the_terminal(cli):
    cli(*ADD, "A", "--reason", "[bold]late\x1b[2J")
    shown = cli("skip", "list").stdout
    assert "[bold]late" in shown
    assert "\x1b" not in shown


@pytest.mark.parametrize("words", [["SkippedSetup FB 2022-01-20"], ["meta", "2022-01-20"], ["fb"]])
def test_a_skip_is_found_by_its_name_and_by_either_ticker_after_a_rename(cli, words):
    cli("skip", "add", "FB", "--price", "316", "--reason", "late", "--date", "2022-01-20")
    cli("prices", "rename", "FB", "META", "--date", "2022-06-09")
    assert "Voided FB-2022-01-20" in cli("skip", "void", *words, "--yes").stdout


def test_a_window_for_one_setup_leaves_the_others_their_defaults(cli):
    cli.configure("[skips.window_days_by_setup]\nflag = 10\nPullback = 5")
    for ticker, setup in (("A", "breakout"), ("B", "flag"), ("C", "pullback")):
        cli("skip", "add", ticker, "--price", "1", "--reason", "late", "--setup-type", setup)
    assert [skip["invalidation_window_days"] for skip in cli.json("skip", "list")] == [14, 10, 5]
