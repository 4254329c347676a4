from datetime import date, datetime

import pytest

from aftercast.errors import InputError
from aftercast.intake.tables import Field, ReadOptions, read_table
from aftercast.intake.values import read_date, read_number
from aftercast.parsing.text import InputFile


def column(kind, *cells, separator=",", beside="", **options):
    text = f"a{separator}b\n" + "".join(f'"{cell}"{separator}"{beside}"\n' for cell in cells)
    fields = [Field("a", kind, units=("days", "d")), Field("b", kind)]
    return read_table(InputFile("t.csv", text.encode()), fields, ReadOptions(**options)).columns[
        "a"
    ]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("$1,234.50", 1234.5),
        ("1.234,5 €", 1234.5),
        ("1\u202f234,5", 1234.5),
        ("CHF 1'234.50", 1234.5),
        ("₹1,23,456.7", 123456.7),
        ("1,234,567", 1234567),
        ("0,123", 0.123),
        ("1.234", 1.234),
        ("1.2M", 1_200_000),
        ("53.36K", 53_360),
        ("2,5bn", 2.5e9),
        ("1.2345E+02", 123.45),
        ("(12.50)", -12.5),
        ("−$3", -3),
        (".5", 0.5),
        ("１２．５", 12.5),
        ("n/a", None),
    ],
)
def test_numbers_as_people_write_them(text, value):
    assert read_number(text) == value


@pytest.mark.parametrize(
    "value",
    [
        *("about 12", "12-13", "1,2,3", "12,34.5", "1.2.3", "inf", "1e999", "#DIV/0!", "5%", "2²"),
        *(".", "1_000", "12 5", "--3", True, [1], float("inf"), 10**400),
    ],
)
def test_what_is_no_number_is_not_estimated(value):
    with pytest.raises(InputError, match="is not a number"):
        read_number(value)


def test_the_whole_file_settles_what_a_comma_means():
    assert column("number", "1,234", "12.5") == [1234, 12.5]
    assert column("number", "1,234", "12,5") == [1.234, 12.5]
    assert column("number", "1.234", "12,5", separator=";") == [1234, 12.5]
    assert column("number", "1,234", beside="0,5") == [1.234]
    assert column("number", "1,234", decimal=".") == [1234]


@pytest.mark.parametrize(
    ("cells", "separator"),
    [
        (["1,234", "7"], ","),
        (["1.234", "7"], ";"),
        (["1,234", "1.5", "1,5"], ","),
        # One slip of the finger must not multiply the others by a thousand.
        (["1.256", "1.246", "1.251", "1,25"], ","),
    ],
)
def test_an_unsettled_number_names_the_flags(cells, separator):
    with pytest.raises(InputError, match=r"line \d: a '.*--decimal-point or --decimal-comma"):
        column("number", *cells, separator=separator)


def test_a_stray_mark_rejects_its_row_alone():
    assert column("number", "1.5", "2,5", "3.5") == [1.5, 3.5]


def test_whole_numbers_and_fractions():
    assert column("integer", "14", "30.0", "7 days", "3M", "2w", "1.5") == [14, 30, 7]
    assert column("fraction", "12.5%", "0.25") == [0.125, 0.25]


@pytest.mark.parametrize(
    "text",
    [
        *("2024-01-31", "2024/1/31", "2024.01.31", "20240131", "31/01/2024", "1/31/2024"),
        *("31.1.24", "1/31/24", "31-Jan-24", "31JAN2024", "Wednesday, January 31st, 2024"),
        *("31. Januar 2024", "31 de enero de 2024", "2024年1月31日", "45322", "45322.75"),
        *("1706659200", "1706659200000", "1706659200000000", "1/31/2024 4:00 PM"),
        *("2024-01-31 00:00:00+09:00", "2024-01-31T23:59:59.999Z", "2024-01-31 00:00:00 UTC"),
    ],
)
def test_dates_as_people_write_them(text):
    assert read_date(text) == date(2024, 1, 31)


@pytest.mark.parametrize(
    "text",
    [
        *("2024-02-30", "13/13/2024", "Jan 2024", "1/31", "2024", "14", "soon", "0024-01-31"),
        *("1.70666E+12", "31 Foo 2024", "2024-01-31 25:00", "2024-31-01"),
    ],
)
def test_what_is_no_date_is_not_estimated(text):
    with pytest.raises(InputError, match="is not a date"):
        read_date(text)


def test_a_stamp_keeps_its_time_and_zone():
    assert column("stamp", "1/31/2024 12:30 AM", "31 Jan 2024 9:30 GMT-5", "2024-01-31") == [
        datetime.fromisoformat("2024-01-31T00:30"),
        datetime.fromisoformat("2024-01-31T14:30Z"),
        date(2024, 1, 31),
    ]


def test_the_whole_file_settles_the_order_of_day_and_month():
    assert column("date", "01/02/2024", "13/02/2024")[0] == date(2024, 2, 1)
    assert column("date", "01/02/2024", "02/13/2024")[0] == date(2024, 1, 2)
    assert column("date", "01/02/2024", beside="13/02/2024") == [date(2024, 2, 1)]
    assert column("date", "01/02/2024", "13/02/2024", date_order="month") == [date(2024, 1, 2)]
    assert column("date", "03/03/2024") == [date(2024, 3, 3)]


@pytest.mark.parametrize(
    "cells", [["01/02/2024"], ["13/02/2024", "02/13/2024"], ["01/02/2024", "31/02/2024"]]
)
def test_an_unsettled_date_names_the_flags(cells):
    with pytest.raises(InputError, match=r"line 2: a '.*--day-first or --month-first"):
        column("date", *cells)


def test_a_short_year_in_front_is_not_taken_for_the_day():
    with pytest.raises(InputError, match="--day-first or --year-first"):
        column("date", "22-01-12", "22-02-20")
    assert column("date", "22-01-12", date_order="year") == [date(2022, 1, 12)]
    assert column("date", "12/01/22", "20/02/22") == [date(2022, 1, 12), date(2022, 2, 20)]
