from datetime import date

import pytest

from aftercast.errors import InputError
from aftercast.parsing.documents import read_document
from aftercast.parsing.text import InputFile


def read(name, text, encoding="utf-8"):
    return read_document(InputFile(name, text.encode(encoding)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", '// mine\r\n{"name": "café // ,]", "sizes": [1, 2.5,],}'),
        ("a.YAML", "name: 'café // ,]'\r\nsizes: [1, 2.5]"),
        ("a.toml", 'name = "café // ,]"\r\nsizes = [1, 2.5]'),
        ("pasted", '```json\n{"name": "café // ,]", "sizes": [1, 2.5]}\n```'),
    ],
)
def test_a_document_reads_the_same_however_it_was_saved(name, text, encoding):
    assert read(name, text, encoding) == {"name": "café // ,]", "sizes": [1, 2.5]}


def test_yaml_keeps_tickers_as_text():
    assert read("a.yaml", "ON: [NO, TRUE, NULL, 0700, 1:30]\n7203: [true, ~, -2, 2024-01-31]") == {
        "ON": ["NO", "TRUE", "NULL", "0700", "1:30"],
        "7203": [True, None, -2, date(2024, 1, 31)],
    }


@pytest.mark.parametrize("text", ["a:\n\tb: x\xa0y", "a:\n\xa0\xa0b:\xa0x\xa0y"])
def test_yaml_indented_with_tabs_or_pasted_from_a_web_page(text):
    assert read("a.yaml", text) == {"a": {"b": "x\xa0y"}}


def test_yaml_anchors_and_merges_work():
    assert read("a.yaml", "a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}")["b"] == {"x": 1, "y": 3}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.yaml", "A: 1\nA: 2", "line 2: 'A' is given twice"),
        ("a.json", '{"A": 1, "A": 2}', "'A' twice"),
        ("a.yaml", "a: !!python/name:os.getcwd", "not valid YAML at line 1"),
        ("a.yaml", "a: 2024-02-30", "not valid YAML"),
        ("a.toml", "a = \n", "not valid TOML.*line 1"),
        ("a.json", '["\\ud800"]', "half of an escaped character"),
        ("a.json", "", "is empty"),
    ],
)
def test_a_broken_document_says_where_and_why(name, text, message):
    with pytest.raises(InputError, match=message):
        read(name, text)


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(InputError, match=r"no file .*gone\.json"):
        read_document(tmp_path / "gone.json")
    with pytest.raises(InputError, match="it is a folder"):
        read_document(tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_secrets_read_the_same_however_they_were_saved(home, encoding):
    (home.path / ".env").write_bytes("SOME_PASSWORD=sécret£42\r\n".encode(encoding))
    assert home.secret("SOME_PASSWORD") == "sécret£42"
