import io
import json
import subprocess
import sys
from datetime import date, datetime

import openpyxl
import pandas as pd
import pytest

from aftercast.errors import InputError
from aftercast.intake.tables import Field, ReadOptions, read_table
from aftercast.parsing.text import InputFile

FIELDS = [
    Field("ticker", synonyms=("symbol",), required=True),
    Field("price", "number", ("last",), required=True),
    Field("date", "date"),
    Field("note"),
]
CLEAN = "ticker,price,date,note\nNA,1234.5,2024-01-31,café\n0700.HK,7.25,2024-02-01,\n"
EXPECTED = {
    "ticker": ["NA", "0700.HK"],
    "price": [1234.5, 7.25],
    "date": [date(2024, 1, 31), date(2024, 2, 1)],
    "note": ["café", None],
}
RECORDS = [
    {"ticker": "NA", "price": 1234.5, "date": "2024-01-31", "note": "café"},
    {"Symbol": "0700.HK", "price": "7.25", "date": "1 Feb 2024"},
]


def read(data, name="t.csv", fields=FIELDS, **options):
    data = data.encode() if isinstance(data, str) else data
    return read_table(InputFile(name, data), fields, ReadOptions(**options))


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


SAVED = {
    "semicolons and decimal commas": "Symbol;Last;Date;Note\nNA;1.234,5;31.01.2024;café\n"
    "0700.HK;7,25;01.02.2024;\n",
    "tabs": CLEAN.replace(",", "\t"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "doubled carriage returns": CLEAN.replace("\n", "\r\r\n"),
    "Excel's separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "title, blanks and totals": f"My skips, 2024\n\n{CLEAN},,,\nTotal,1241.75,,\n",
    "a footer": CLEAN + "Downloaded from a broker\n",
    "units": CLEAN.replace("note\n", "note\n,USD,yyyy-mm-dd,\n"),
    "pasted twice": CLEAN.replace("café\n", "café\nticker,price,date,note\n"),
    "a code fence": f"```csv\n{CLEAN}```\n",
    "Markdown": "| ticker | price | date | note |\n|---|---|---|---|\n"
    "| NA | $1,234.50 | Jan 31, 2024 | café |\n| 0700.HK | HK$7.25 | 45323 | |\n",
    "decomposed accents": CLEAN.replace("é", "e\u0301"),
    "a guarded ticker": CLEAN.replace("0700.HK", '="0700.HK"'),
    "JSON": json.dumps(RECORDS),
    "wrapped JSON": json.dumps({"count": 2, "rows": RECORDS}, indent=1),
    "JSON Lines": "\n".join(map(json.dumps, RECORDS)),
    "JSON by column": json.dumps(EXPECTED, default=str),
    "Parquet": pd.DataFrame(EXPECTED).to_parquet(),
    "xlsx": workbook(
        Readme=[["About this file"]],
        Data=[
            ["A title"],
            [],
            [None, *EXPECTED],
            [None, "NA", 1234.5, datetime.fromisoformat("2024-01-31"), "café"],
            [None, "0700.HK", 7.25, 45323],
        ],
    ),
    **{
        encoding: CLEAN.encode(encoding)
        for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
    },
}


@pytest.mark.parametrize("how", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(how):
    table = read(SAVED[how])
    assert (table.columns, table.rejected, table.extra) == (EXPECTED, [], {})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("text", ["é", "ü", "£5", "5 €", "ÉTÉ À", "zu früh, größer als geplant"])
@pytest.mark.parametrize("end", ["", "\n"])
def test_a_short_file_with_a_few_signs_needs_no_encoding_named(text, encoding, end):
    table = read(f'ticker,price,note\nA,1,"{text}"{end}'.encode(encoding))
    assert table.columns["note"] == [text]
    assert any("--encoding" in note for note in table.notes) == (encoding == "cp1252")


def test_text_in_a_workbook_is_taken_as_it_looks():
    data = workbook(S=[["ticker", "price", "note"], ["A", 1, " cafe\u0301\xa0noir\u200b"]])
    assert read(data).columns["note"] == ["café noir"]


@pytest.mark.parametrize(
    ("text", "encoding"), [("preț", "iso8859_16"), ("дорого", "cp1251"), ("決算の前", "cp932")]
)
def test_an_encoding_can_be_named(text, encoding):
    data = f"ticker,price,note\nA,1,{text}\n".encode(encoding)
    assert read(data, encoding=encoding).columns["note"] == [text]


def test_tickers_that_look_like_other_things_stay_tickers():
    tickers = ["NA", "TRUE", "NULL", "NAN", "0700", "SUM", "1E5"]
    assert (
        read("ticker,price\n" + "".join(f"{t},1\n" for t in tickers)).columns["ticker"] == tickers
    )
    typed = workbook(S=[["ticker", "price"], [True, 1], [7203, 1]])
    assert read(typed).columns["ticker"] == ["TRUE", "7203"]


def test_each_bad_row_is_rejected_with_its_line_and_the_rest_are_kept():
    table = read(
        "ticker,price,date,note\n"
        'A,1,2024-01-02,"two\nlines"\n'
        "B,cheap,2024-02-30,\n"
        'C,1,2024-01-02,"never closed\n'
        "D,1,234.5,2024-01-02,x\n"
        ",1,2024-01-02,\n"
        'E,2,2024-01-02,"fine" \n'
        "F\n"
    )
    assert [(row.place, row["note"]) for row in table] == [
        ("line 2", "two\nlines"),
        ("line 8", "fine"),
    ]
    assert [str(row) for row in table.rejected] == [
        "line 4: price 'cheap' is not a number; date '2024-02-30' is not a date",
        "line 5: a quote is opened and not closed",
        "line 6: has 5 cells where the header has 4 (put quotes around a value with ',' in it)",
        "line 7: ticker is missing",
        "line 9: price is missing",
    ]


def test_a_last_row_with_the_wrong_separator_is_not_taken_for_a_remark():
    assert [row.place for row in read(CLEAN + "AMD 12 2024-01-02 too hot").rejected] == ["line 4"]


def test_a_damaged_line_of_json_lines_costs_only_itself():
    table = read('{"ticker":"A","price":1}\n{"ticker":\n[1]\n{"ticker":"B","price":2}', "t.jsonl")
    assert table.columns["ticker"] == ["A", "B"]
    assert [row.place for row in table.rejected] == ["line 2", "line 3"]


def test_other_columns_are_handed_on_but_a_row_counter_is_not():
    (row,) = read(",ticker,price,Mood\n0,A,1,calm\n")
    assert row.extra == {"Mood": "calm"}


@pytest.mark.parametrize("pair", [("Kurs", "price"), ("price", "kurs")])
def test_a_mapped_column_wins_over_one_with_the_fields_name(pair):
    assert read("ticker,last,Kurs\nA,1,2\n", mapping=(pair,)).columns["price"] == [2]


def test_an_object_by_symbol_is_a_table():
    assert read('{"ON": 0.6, "NA": 0.4}').columns == {"ticker": ["ON", "NA"], "price": [0.6, 0.4]}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("ticker,Kurs\nA,1\n", 'no column for price.*--map "COLUMN=price"'),
        ("ticker,price (000s)\nA,1\n", "no column for price"),
        ("ticker,price,Price\nA,1,2\n", "two columns called 'Price'"),
        ("\n \n", "is empty"),
        ("<!DOCTYPE html><html>", "web page"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(32)) * 9, "not a text file"),
        (b"PK\x03\x04broken", "damaged workbook"),
        (b"PAR1broken", "damaged Parquet"),
        ('[{"ticker": "A",\n"price": }]', "not valid JSON at line 2"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(data, message):
    with pytest.raises(InputError, match=message):
        read(data)


def test_two_sheets_that_fit_need_a_choice():
    data = workbook(Old=[["ticker", "price"], ["A", 1]], New=[["ticker", "price"], ["B", 2]])
    with pytest.raises(InputError, match="--sheet"):
        read(data)
    assert read(data, sheet="new").columns["ticker"] == ["B"]


def test_standard_input_is_read_without_pandas():
    script = (
        "import sys; from aftercast.intake.tables import *;"
        "print(read_table('-', [Field('ticker')]).columns, 'pandas' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], input=CLEAN.encode(), capture_output=True)
    assert done.stdout.decode().strip() == "{'ticker': ['NA', '0700.HK']} False"
