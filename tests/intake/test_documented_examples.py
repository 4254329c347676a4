import re
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[2] / "docs/importing.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"```(?:csv|jsonl?)\n(.*?)```", PAGE, re.DOTALL)


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_each_example_imports_whole(cli, example):
    noun = "prices" if "Close" in example else "skip"
    said = cli(noun, "import", "-", input=example).stdout
    assert re.search(r"[12] added, 0 already known.* 0 rejected", said)


def test_the_report_shown_is_the_report_given(cli, tmp_path):
    file = tmp_path / "passed.csv"
    rows = ["Symbol;Date;Price;Why", "AMD;31.01.2024;1,5;a", "MU;1.2.2024;2;b", "KO;30.02.2024;3;c"]
    file.write_text("\n".join(rows))
    shown = re.search(r"import passed.csv\n(.*?)```", PAGE, re.DOTALL)[1]
    result = cli("skip", "import", file, code=1)
    assert (result.stderr + result.stdout).startswith(shown)
