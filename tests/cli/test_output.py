"""What a person sees: tables in a narrow terminal, and answers that are empty or odd."""

import re
import sys

import pytest

from aftercast_cli.output import text_table

ADD = ("skip", "add", "NVDA", "--reason", "chased price", "--date", "2024-01-05", "--price")
ROWS = [
    {"skip": "NVDA-2024-01-05", "move_pct": 22.04, "result": "missed_extreme_winner", "why": why}
    for why in ("late", "earnings were due in the week that followed")
]
HEADINGS = {name: name for name in ROWS[0]}


@pytest.mark.parametrize("width", [40, 60, 70, 80])
def test_a_table_fits_a_narrow_terminal_and_loses_nothing(monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    piped = text_table(ROWS, HEADINGS)
    assert len(piped.splitlines()) == 4
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    shown = text_table(ROWS, HEADINGS)
    assert max(map(len, shown.splitlines())) <= width
    assert sorted(re.sub(r"[\s─]", "", shown)) == sorted(re.sub(r"[\s─]", "", piped))


@pytest.mark.parametrize("terminal", [False, True])
def test_text_in_a_table_is_never_markup(monkeypatch, terminal):
    monkeypatch.setenv("COLUMNS", "40")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
    words = ["[bold]a[/]", ":rocket:", "[/b]", "https://example.org", "123"] * 40
    shown = text_table([{"[i]": " ".join(words)}], {"[i]": "[i]"})
    assert shown.split() == ["[i]", "───", *words]
    assert (len(shown.splitlines()) > 3) == terminal


def test_a_reason_that_fits_no_skip_is_answered_with_those_there_are(cli):
    assert "No skips yet" in cli("counterfactuals").stderr
    cli(*ADD, "100")
    assert "The reasons are chased price." in cli("counterfactuals", "--reason", "chasd").stderr
    assert cli("counterfactuals").stdout.split()[-3:] == ["pending", "chased", "price"]


def test_a_bad_price_names_its_flag(cli):
    assert "--price 'abc' is not a number. For" in cli(*ADD, "abc", code=1).stderr
    assert "--basis does not apply" in cli(*ADD, "close", "--basis", "adjusted", code=2).stderr


def test_sql_keeps_every_column_and_whole_numbers_whole(cli):
    printed = cli("sql", "select 1 as a, 2 as a, sum(3::bigint) as a", "--format", "json").stdout
    assert printed == '[{"a": 1, "a_2": 2, "a_3": 3}]\n'
    assert "out of range" in cli("sql", "select 'infinity'::date", code=1).stderr
