"""Which command a message is."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.chat.commands import HELP, read_command
from pipelines.chat.skip_words import SkipWords, read_skip


@pytest.mark.parametrize(
    ("name", "rest", "spellings"),
    [
        ("test", "a: b", ["test hypothesis: a: b", "/test a: b", "/test_hypothesis\na: b"]),
        ("status", "", ["Hypothesis  status?", "/status", "/hypothesis_status@some_bot"]),
        ("reset", "2", ["reset hypothesis #2", "/reset 2", "/reset_hypothesis 2"]),
        ("missed", "", ["what did we miss?", "What did I miss", "/missed", "/what_did_we_miss"]),
        ("counterfactuals", "", ["show counterfactuals", "/show_counterfactuals"]),
        ("skip", "A 1 b", ["Skip A 1 b", " /skip@some_bot A 1 b "]),
        ("breakers", "BRK.B", ["breakers BRK.B", "/breakers BRK.B"]),
        ("week", "last", ["/week last", "My week last?"]),
        ("help", "", ["help", "/help", "/start"]),
        ("number", "12", ["12", "/12"]),
    ],
)
def test_each_command_has_its_spellings(name, rest, spellings):
    assert {read_command(text) for text in spellings} == {(name, rest)}


@pytest.mark.parametrize(
    "text", ["skipping lunch", "reset", "reset hypothesis all", "yes but wait", "status", "/", ""]
)
def test_a_near_miss_is_no_command(text):
    assert read_command(text) is None


def test_help_names_each_command_by_a_slash_form_that_works():
    names = [read_command(slash).name for slash in re.findall(r"\((/\w+)\)", HELP)]
    assert len(set(names)) == len(names) == 14


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("NVDA 120.50 chased price", (None, "NVDA", "120.50", "chased price")),
        ("short TSLA at $1,234.50, too late", ("short", "TSLA", "$1,234.50", "too late")),
        ("0700.HK @ 300 - 2 red days", (None, "0700.HK", "300", "2 red days")),
        ("LONG 5 thin", (None, "LONG", "5", "thin")),
        ("NVDA close no volume", (None, "NVDA", "close", "no volume")),
        ("NVDA -5 negative", None),
        ("NVDA 5% gap up", None),
        ("NVDA 120k typo", None),
    ],
)
def test_the_words_of_a_skip(text, words):
    assert read_skip(text) == (words and SkipWords(*words))


@given(st.text(min_size=1).map(str.strip).filter(lambda text: text[:1].isalpha()))
def test_any_reason_is_kept_as_written(reason):
    assert read_skip(read_command(f"/skip NVDA 120.50 {reason}").rest).reason == reason
