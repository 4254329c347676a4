"""The architecture page describes the code as it is."""

import re
from pathlib import Path

import pytest

from aftercast.registry import GRADERS, STAGES

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("grader", [grader.name for grader in GRADERS])
def test_a_grader_has_the_modules_that_the_page_names(grader):
    shared = re.findall(r"(?m)^\| `(\w+\.py)` \|", PAGE)
    (row,) = re.findall(rf"(?m)^\| `{grader}` \|.*", PAGE)
    own = re.findall(r"\w+\.py", row)
    assert shared
    assert own
    assert {*shared, *own} <= {file.name for file in (ROOT / "aftercast" / grader).iterdir()}


def test_the_graph_has_every_asset():
    graph = PAGE.split("```")[1]
    assert {stage.name for stage in STAGES} <= set(re.findall(r"\w+", graph))
