import io
import subprocess
import sys
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from aftercast.errors import InputError
from aftercast.intake.tables import Field, read_table
from aftercast.parsing import limits
from aftercast.parsing.documents import read_document
from aftercast.parsing.text import InputFile

FIELDS = [Field("ticker"), Field("price", "number")]
SHEET = "xl/worksheets/sheet1.xml"
ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


def workbook(replaced):
    """A small workbook, with some of its parts replaced by chunks of bytes."""
    book, plain, packed = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    book.active.append(["ticker", "price"])
    book.save(plain)
    with (
        zipfile.ZipFile(plain) as source,
        zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target,
    ):
        for name, chunks in ({n: [source.read(n)] for n in source.namelist()} | replaced).items():
            with target.open(name, "w") as part:
                part.writelines(chunks)
    return packed.getvalue()


def sheet(cells):
    return [b"<worksheet><sheetData>", cells, b"</sheetData></worksheet>"]


def repeated_text():
    column = pa.DictionaryArray.from_arrays([0] * 20_000, ["x" * 90_000])
    file = io.BytesIO()
    pq.write_table(pa.table({"ticker": column}), file, store_schema=False)
    return file.getvalue()


TABLES = {
    "rows": (lambda: b"ticker\n" + b"A\n" * (limits.ROWS + 1), "2,000,000 rows"),
    "columns": (lambda: b"ticker" + b",x" * limits.COLUMNS, "2,000 columns"),
    "field": (lambda: b"ticker,price\n" + b"A" * 100_001 + b",1", "characters in one field"),
    "huge field": (lambda: b"ticker,price\n" + b"A" * 5_000_000, "characters in one field"),
    "nesting": (lambda: b"[" * 100_000, "levels of nesting"),
    "sparse keys": (
        lambda: b"\n".join(b'{"k%d": 1}' % n for n in range(5_000)),
        "2,000 columns",
    ),
    "inflating xlsx": (lambda: workbook({SHEET: [b" " * 10**6] * 201}), "MB once unpacked"),
    "far-off cell": (
        lambda: workbook({SHEET: sheet(b'<row r="1048576"><c r="BXX1048576"><v>1</v></c></row>')}),
        "20,000,000 cells",
    ),
    "cells without places": (
        lambda: workbook({SHEET: sheet(b"<row/>" * 50_000 + b"<row>" + b"<c><v>1</v></c>" * 999)}),
        "20,000,000 cells",
    ),
    "one text, used often": (
        lambda: workbook(
            {
                "xl/sharedStrings.xml": [b"<sst><si><t>", b"x" * 90_000, b"</t></si></sst>"],
                SHEET: sheet(b'<row><c t="s"><v>0</v></c></row>' * 20_000),
            }
        ),
        "MB once unpacked",
    ),
    "inflating Parquet": (repeated_text, "MB once unpacked"),
}


@pytest.mark.parametrize("kind", TABLES)
def test_a_table_past_a_limit_is_refused(kind):
    make, message = TABLES[kind]
    with pytest.raises(InputError, match=f"over the limit of .*{message}"):
        read_table(InputFile("t", make()), FIELDS)


def test_formatting_to_the_end_of_a_sheet_counts_for_nothing():
    header = b'<row r="1"><c r="A1" t="str"><v>ticker</v></c></row>'
    filled = b'<row r="2"><c r="A2" t="str"><v>NA</v></c></row>'
    styled = b'<row r="1048576"><c r="XFD1048576" s="0"/></row>'
    data = workbook({SHEET: sheet(header + filled + styled)})
    assert read_table(InputFile("t", data), FIELDS).columns == {"ticker": ["NA"]}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.yaml", "[" * 200_000, "nesting"),
        ("a.yaml", "&a [*a]", "nesting"),
        ("a.yaml", ALIASES, "values"),
        ("a.json", "[" * 60 + "]" * 60, "nesting"),
        ("a.toml", "a = " + "[" * 5_000, "nesting"),
        ("a.toml", "a." * 100_000 + "a = 1", "nesting"),
        ("a.json", " " * (limits.DOCUMENT_BYTES + 1), "10 MB"),
    ],
    ids=range(7),
)
def test_a_document_past_a_limit_is_refused(name, text, message):
    with pytest.raises(InputError, match=message):
        read_document(InputFile(name, text.encode()))


@pytest.mark.skipif(sys.platform != "linux", reason="needs a working address-space limit")
def test_refusing_takes_less_memory_than_the_file_would(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(5 * 10**9)
    (tmp_path / "inflates.xlsx").write_bytes(TABLES["inflating xlsx"][0]())
    script = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (150 * 10**6,) * 2)
from aftercast.errors import InputError
from aftercast.intake.tables import read_table
for path in sys.argv[1:]:
    try:
        read_table(path, [])
    except InputError as error:
        print(error)
"""
    done = subprocess.run(
        [sys.executable, "-c", script, *tmp_path.iterdir()], capture_output=True, text=True
    )
    assert done.stdout.count("over the limit of 200 MB") == 2, done.stderr
