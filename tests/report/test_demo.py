from pathlib import Path

from pipelines.demo import hypotheses, skips
from tests.report.pages import text_of


def test_the_scorecard_finds_the_planted_reasons_and_no_other(demo):
    verdicts = {row["group"]: row["verdict"] for row in demo.cli.json("skip", "scorecard")}
    planted = {skips.COSTLY_REASON: "costing you", skips.SOUND_REASON: "earning its keep"}
    assert verdicts == dict.fromkeys(skips.REASONS, "too early to tell") | planted


def test_it_tells_the_planted_edge_from_the_imagined_one(demo):
    verdicts = {
        (r["text"], r["phase"]): r["verdict"] for r in demo.cli.json("hypothesis", "status")
    }
    assert verdicts == {
        (hypotheses.PLANTED, "backtest"): "PROMISING",
        (hypotheses.PLANTED, "live"): "PROMISING",
        (hypotheses.IMAGINED, "backtest"): "REJECTED",
        (hypotheses.IMAGINED, "live"): "INCONCLUSIVE",
    }


def test_it_prints_a_screenful_that_ends_with_the_report(demo):
    lines = [" ".join(line.split()) for line in demo.printed.splitlines()]
    assert len(lines) <= 36
    assert "simulated" in lines[0]
    for start, end in (
        ("chased price +", "costing you"),
        ("By 2025-12-19, your trades", "behind."),
        ("SIMCHIP TRIGGERED", "in a row"),
        ("SIMSOFT review due", "below 115%"),
        ("information_technology +2: +", "as intended"),
        ("energy −2: −", "against its intent"),
    ):
        assert any(line.startswith(start) and line.endswith(end) for line in lines), start
    assert Path(lines[-1]) == demo.cli.home / "report.html"
    assert "Simulated" in text_of(lines[-1])


def test_its_page_opens_with_what_was_planted_and_fills_every_section(demo):
    page = demo.cli.home / "report.html"
    attention = text_of(page, "attention")
    for notice in ("“chased price” is costing you", "SIMCHIP is triggered", "SIMSOFT is due"):
        assert notice in attention
    assert "Buying after a rise of over 10% is costing you" in attention
    assert attention.count("›") == 5
    assert "Biggest misses" in text_of(page, "skips")
    assert "not evidence" in text_of(page, "hypotheses")
    assert "30 days −11.2% the breaker was right" in text_of(page, "breakers")
    (active, *_) = (line for line in demo.printed.splitlines() if line.startswith("House view"))
    drawn = text_of(page, "attribution").partition("Active return ")[2].split()[0]
    assert f"{float(drawn):+.0f} bps" in active


def test_it_leaves_nothing_outstanding_and_the_users_files_alone(demo):
    assert demo.cli.json("status")["outstanding"] == []
    assert [path for path in demo.user.rglob("*") if path.is_file()] == []
    assert not (demo.user / ".aftercast").exists()


def test_it_refuses_a_folder_that_is_in_use(demo, cli):
    assert "not empty" in cli("demo", "--dir", demo.cli.home, code=1).stderr
