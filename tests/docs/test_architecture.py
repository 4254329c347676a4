"""The architecture page describes the code as it is."""

import re
from graphlib import TopologicalSorter
from pathlib import Path
from textwrap import dedent

import grimp
import pytest

from aftercast.registry import GRADERS

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("grader", [grader.name for grader in GRADERS])
def test_a_grader_has_the_modules_that_the_page_names(grader):
    shared = re.findall(r"(?m)^\| `(\w+\.py)` \|", PAGE.partition("## A grader")[2])
    (row,) = re.findall(rf"(?m)^\| `{grader}` \|.*", PAGE)
    own = re.findall(r"[\w./]+\.py", row)
    assert shared
    assert own
    assert [n for n in (*shared, *own) if not (ROOT / "aftercast" / grader / n).exists()] == []


def test_the_example_is_an_asset_as_it_is_written():
    example = dedent(PAGE.partition("```python\n")[2].partition("```")[0])
    assert example in (ROOT / "assets/skips.py").read_text()


def test_no_modules_import_each_other_in_a_circle():
    packages = ("aftercast", "aftercast_cli", "assets", "pipelines", "resources")
    graph = grimp.build_graph(*packages, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(graph.modules)
