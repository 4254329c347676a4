"""Users' text stays text, and nothing floods a terminal."""

import csv
import io
import re
import sys
import tempfile
from datetime import UTC, date, datetime
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aftercast.engine.stages import Update
from aftercast.parsing.text import InputFile, decode
from aftercast.plain import as_arrow, plain, plain_rows
from aftercast.wording import one_line
from aftercast_cli import limits
from aftercast_cli.csv_output import arrow_cells, cell, cells, csv_text
from aftercast_cli.output import Format, text_table
from assets.checks import Problem, WarningCheck
from assets.metadata import of_run
from pipelines.chat.journal import log_skip
from tests.conftest import FEW_PARTITIONS
from tests.made_up import store

ACTS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\u2028\u2029]")
NASTY = "late\r=1+1\nFORGED \x1b[2J\u202egnp.exe\u2028FORGED"
TEXTS = st.text(" \t\r\n=+-@,;\"'a1.%é\x1b\u202e", max_size=6)


@pytest.fixture(scope="module")
def nasty(new_cli):
    """A home with `NASTY` wherever a user can write, and an alert for each."""
    cli = new_cli(now="2024-01-08T23:00Z")
    cli.configure(FEW_PARTITIONS)
    for symbol in ("UP", "UPB", "UPC"):
        store(cli.open(), symbol, steps={"2024-01-22": 130})
        own = ("--reason", NASTY, "--setup-type", NASTY, "--field", f"mood={NASTY}")
        cli("skip", "add", symbol, "--price", 100, *own)
    store(cli.open(), "SPY")
    cli("thesis", "set", "UP", "--rationale", NASTY)
    above = ("--operator", ">", "--threshold", 110, "--note", NASTY)
    cli("breaker", "add", "UP", "--metric", "price", "--id", "dear", *above)
    manual = ("--metric", NASTY, "--operator", "==", "--threshold", NASTY, "--horizon", NASTY)
    cli("breaker", "add", "UP", *manual, "--id", "own", "--type", "manual")
    cli("breaker", "review", "UP", "own", "--status", "TRIGGERED", "--note", NASTY)
    cli("breaker", "override", "UP", "own", "--rationale", NASTY)
    cli.now = "2024-02-09T23:00Z"
    cli("run")
    return cli


def test_no_line_of_an_alert_is_forged(nasty):
    alerts = [alert for alert in nasty.json("alerts") if "FORGED" in alert["text"]]
    assert len({alert["text"][:12] for alert in alerts}) >= 4
    for alert in alerts:
        assert not ACTS.search(alert["text"])
        assert not re.search("^(FORGED|=1)", alert["text"], re.MULTILINE)


@pytest.mark.parametrize(
    "command",
    ["skip list", "counterfactuals", "skip scorecard", "breaker list", "week", "alerts"],
)
def test_no_output_acts_on_a_terminal_or_a_spreadsheet(nasty, command):
    table, sheet = (nasty(*command.split(), "--format", way).stdout for way in ("table", "csv"))
    assert "FORGED" in table and "FORGED" in sheet
    assert not ACTS.search(table + sheet)
    assert not re.search("^ *FORGED", table, re.MULTILINE)
    head, *rows = csv.reader(io.StringIO(sheet, newline=""))
    assert {len(row) for row in rows} == {len(head)}
    assert not any(text.startswith("=") for row in rows for text in row)


def test_an_export_keeps_an_override_as_an_escape(nasty):
    exported = nasty("thesis", "export").stdout
    assert "\\u202egnp.exe" in exported and not ACTS.search(exported)


def test_a_reason_is_found_as_it_is_shown(nasty):
    assert len(nasty.json("counterfactuals", "--reason", one_line(NASTY))) == 3


def test_no_line_of_a_chat_reply_or_an_explanation_is_forged(cli):
    cli.now = "2024-01-08T23:00Z"
    reply = log_skip(cli.open(), f"UP 100 {NASTY}", SimpleNamespace(sent_at=cli.open().now()))
    assert reply.splitlines()[1:] == [f"Read as: long, at 100, for: {one_line(NASTY)}"]
    cli("thesis", "set", "UP")
    churn = ("--metric", "churn", "--operator", ">", "--threshold", 5)
    cli("breaker", "add", "UP", *churn, "--horizon", "a year\nFORGED")
    assert "(a year FORGED); you review it" in cli("explain", "breaker", "UP", "churn").stdout


def test_dagsters_metadata_has_no_override(cli):
    update = Update(pd.DataFrame(), summary=NASTY, warnings=[NASTY], metadata={"page": NASTY})
    check = WarningCheck("name", "", lambda home, update: [Problem(NASTY)])
    cause = check.evaluate(cli.open(), update).metadata["cause"].value
    texts = [text for text in (cause, *of_run(update).values()) if "FORGED" in str(text)]
    assert len(texts) == 4 and not ACTS.search("".join(texts))


def test_the_page_has_no_override_and_the_listing_imports_as_known(nasty, tmp_path):
    assert not ACTS.search((nasty.home / "report.html").read_bytes().decode())
    (tmp_path / "out.csv").write_bytes(nasty("skip", "list", "--format", "csv").stdout.encode())
    assert "0 added, 3 already known, 0 rej" in nasty("skip", "import", tmp_path / "out.csv").stdout


@pytest.mark.parametrize("padding", ["", " "])
def test_an_escape_does_not_make_a_file_chinese(padding):
    text = f"ticker,reason\nAAPL,\x1b[31mred\x1b[0m\n{padding}"
    assert decode(InputFile("skips.csv", text.encode()))[0] == text


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(TEXTS | st.none(), st.floats(), st.booleans()), min_size=1, max_size=4))
def test_csv_is_the_same_from_rows_and_from_frames_and_reads_back(rows):
    frame = pd.DataFrame(rows, columns=["text", "number", "flag"])
    frame = frame.assign(number=frame["number"] + 0.0, date=pd.Timestamp("2024-01-02"))
    plain_cells = [[cell(row[name]) for row in plain_rows(frame)] for name in frame]
    assert list(map(arrow_cells, as_arrow(frame).columns)) == plain_cells
    assert cells([text for text, *_ in rows]) == plain_cells[0]
    written = "".join(csv_text(dict(zip(frame, plain_cells, strict=True))))
    _, *back = csv.reader(io.StringIO(written, newline=""))
    assert [row[1:] for row in back] == [
        [str("" if plain(number) is None else number + 0.0), str(flag), "2024-01-02"]
        for _, number, flag in rows
    ]


def test_dates_times_and_lists_are_written_as_in_json():
    values = [date(2024, 1, 2), datetime(2024, 1, 2, tzinfo=UTC), ["a"], True, 1, 1.0, None]
    assert cells(values) == [
        *("2024-01-02", "2024-01-02T00:00:00Z", '"[""a""]"', "True", "1", "1.0", "")
    ]


def test_a_reason_that_looks_like_a_figure_leaves_its_column_as_text():
    rows = [{"why": "-5%", "move": "+1.0%"}, {"why": "too late", "move": "–"}]
    lines = text_table(rows, {"why": "why", "move": "move"}).splitlines()
    assert lines[2:] == ["-5%       +1.0%", "too late      –"]


def test_a_bad_column_is_a_few_lines_and_a_file(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    rows = [f"T{n},2024-01-02,100,late,-{n + 1}" for n in range(200)]
    rows += ["OK,2024-01-02,100,late,30", "ODD,2024-01-02,abc,late,30"]
    (tmp_path / "skips.csv").write_text("\n".join(["ticker,date,price,reason,window", *rows]))
    said = cli("skip", "import", tmp_path / "skips.csv", code=1, now="2024-01-06T12:00Z").stderr
    assert len(said.splitlines()) < 8
    assert "198 more like that" in said and "'abc'" in said
    assert len(Path(said.split()[-1]).read_text().splitlines()) == 202


@pytest.mark.parametrize("command", ["skip list", "counterfactuals", "alerts", "breaker history"])
def test_a_limit_keeps_the_newest_and_says_so(nasty, command):
    every = nasty.json(*command.split())
    assert nasty.json(*command.split(), "--limit", 2) == every[-2:]
    assert f"the newest 2 of {len(every)}." in nasty(*command.split(), "--limit", 2).stderr
    assert "--limit" not in nasty(*command.split(), "--limit", len(every)).stderr


def test_only_a_terminals_table_has_a_limit_unasked(monkeypatch):
    assert limits.most_rows(None, Format.TABLE) is None
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert [limits.most_rows(None, output) for output in Format] == [50, None, None]
    assert limits.most_rows(0, Format.TABLE) is None
