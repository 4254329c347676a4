"""From files to stored bars. Prices written here are made up; the `market` ones are real."""

import json

import pandas as pd
import pytest

from aftercast.market import importing

# Restated for a 2-for-1 split on the 4th, as Yahoo would give them.
RESTATED = "Date,Close\n2024-01-02,50\n2024-01-03,51\n"
WITH_SPLIT = """Date,Close,Dividends,Stock Splits
2024-01-03,51,0.25,0
2024-01-04,52,0,2
2024-01-05,53,0,0
"""


def take(cli, text, *flags, code=0):
    return cli("prices", "import", "-", "--symbol", "ABC", *flags, input=text, code=code)


def stored(cli, column="close", symbol="ABC"):
    return [bar[column] for bar in cli.json("prices", "show", symbol)]


def test_a_restated_export_over_stored_bars_leaves_no_step(cli, market):
    cli("prices", "import", market / "daily/AAPL.csv")
    before = cli.json("prices", "show", "AAPL")
    export = market / "exports/yahoo_website_AAPL.csv"
    (report,) = cli.json("prices", "import", export, "--symbol", "AAPL")
    assert (report["added"], report["known"]) == (0, 60)
    assert cli.json("prices", "show", "AAPL") == before
    assert {bar["date"]: bar["close"] for bar in before}["2018-10-01"] == pytest.approx(227.26)


def test_every_export_is_stored_with_only_a_symbol(cli, market):
    for number, path in enumerate(sorted((market / "exports").iterdir())):
        (report,) = cli.json("prices", "import", path, "--symbol", f"X{number}")
        assert report["added"] >= 20, path.name


def test_dividends_derived_from_adjusted_closes_match_the_listed_ones(cli, market):
    frame = pd.read_csv(market / "daily/KO.csv")
    take(cli, frame.drop(columns="Dividends").to_csv(index=False))
    assert stored(cli, "dividend") == pytest.approx(list(frame["Dividends"]), abs=2e-4)


def test_prices_and_dividends_are_stored_as_traded(cli):
    assert "restated for splits (2 on 2024-01-04)" in take(cli, WITH_SPLIT).stderr
    take(cli, RESTATED)
    assert stored(cli) == [100, 102, 52, 53]
    assert stored(cli, "dividend") == [0, 0.5, 0, 0]


def test_the_order_of_files_does_not_matter(cli, tmp_path):
    (tmp_path / "a.csv").write_text(RESTATED)
    (tmp_path / "b.csv").write_text(WITH_SPLIT)
    cli("prices", "import", tmp_path / "a.csv", tmp_path / "b.csv", "--symbol", "ABC")
    assert stored(cli) == [100, 102, 52, 53]


def test_an_assumption_is_stated_and_can_be_overruled(cli):
    assert "assumed to be as traded" in take(cli, RESTATED, "--dry-run").stderr
    take(cli, WITH_SPLIT)
    traded = "Date,Close\n2024-01-02,100\n2024-01-03,102\n"
    assert "--basis as-traded" in take(cli, traded, code=1).stderr
    take(cli, traded, "--basis", "as-traded")
    assert stored(cli) == [100, 102, 52, 53]


def test_a_file_saved_between_two_splits_is_undone_for_the_first_only(cli):
    take(cli, WITH_SPLIT + "2024-01-08,54,0,0\n2024-01-12,55,0,3\n")
    take(cli, "Date,Close\n2024-01-02,150\n2024-01-03,153\n")
    assert stored(cli)[:2] == [300, 306]


def test_bars_stored_before_a_split_was_known_are_not_spliced_onto_later_ones(cli):
    take(cli, "Date,Close\n2023-11-01,48\n2023-11-02,49\n")
    said = take(cli, WITH_SPLIT).stderr
    assert "2 bars stored earlier" in said
    assert "--replace" in said


def test_pounds_are_not_laid_beside_pence(cli):
    london = ("prices", "import", "-", "--symbol", "REL.L")
    cli(*london, input="Date,Close\n2024-01-02,3110\n")
    said = cli(*london, input="Date,Close\n2024-02-01,£32.50\n", code=1).stderr
    assert "in GBP, and the stored ones in GBp" in said


def test_a_disagreement_is_refused_whole_unless_replacing(cli):
    take(cli, RESTATED)
    other = "Date,Close\n2024-01-03,52.5\n2024-01-04,52\n"
    assert "first on 2024-01-03" in take(cli, other, code=1).stderr
    assert stored(cli) == [50, 51]
    take(cli, other, "--replace")
    assert stored(cli) == [50, 52.5, 52]


def test_a_dry_run_counts_and_writes_nothing(cli):
    (report,) = json.loads(take(cli, WITH_SPLIT, "--dry-run", "--format", "json").stdout)
    assert report["added"] == 3
    take(cli, RESTATED)
    assert stored(cli) == [50, 51]


def test_an_interrupted_import_leaves_nothing(cli, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    # Coverage is noted last, once the bars' files are on disk and the splits inserted.
    with monkeypatch.context() as patch:
        patch.setattr(importing, "write_coverage", interrupt)
        assert take(cli, WITH_SPLIT, code=None).exit_code != 0
    take(cli, RESTATED)
    assert stored(cli) == [50, 51]


def test_one_bad_file_or_row_does_not_cost_the_others(cli, tmp_path):
    folder = tmp_path / "exports"
    folder.mkdir()
    (folder / "ABC.csv").write_text(RESTATED + "2024-01-04,#REF!\n")
    (folder / "DEF.csv").write_text("")
    result = cli("prices", "import", folder, code=1)
    assert "Rejected ABC.csv, line 4: close '#REF!' is not a number" in result.stderr
    assert "DEF.csv is empty" in result.stderr
    assert "2 added, 0 already known, 0 replaced, 1 rejected" in result.stdout
    assert stored(cli) == [50, 51]


@pytest.mark.parametrize(
    ("rows", "code"),
    [
        ("2024-01-04,52,9,5:4", 0),
        ("2024-01-04,52,9,5-for-4", 0),
        ("2024-01-04,oops,9,1.25", 1),
        ("2024-01-04,0,9,1.25", 1),
        ("2024-01-04,52,-9,1.25", 0),
        ("2024-01-04,-52,9,1.25", 1),
        ("2024-01-04,52,9,1.25\n2024-01-04,59,9,1.25", 1),
    ],
)
def test_a_split_counts_even_if_its_row_is_rejected(cli, rows, code):
    take(cli, f"Date,Close,Volume,Splits\n2024-01-03,52,9,0\n{rows}\n2024-01-05,53,9,0", code=code)
    assert stored(cli) == ([65, 53] if code else [65, 52, 53])


@pytest.mark.parametrize("row", ["2024-01-04,52,two", "2024-01-44,52,2"])
def test_a_split_that_cannot_be_read_refuses_the_file(cli, row):
    said = take(cli, f"Date,Close,Splits\n2024-01-03,52,0\n{row}\n", code=1).stderr
    assert "line 3: a split or its date cannot be read" in said
    cli("prices", "show", "ABC", code=1)


@pytest.mark.parametrize("orient", ["csv", "columns", "split", "index", "table"])
def test_a_frame_indexed_by_date_imports_however_pandas_saved_it(cli, orient):
    days = pd.to_datetime(["2024-01-02", "2024-01-03"])
    frame = pd.DataFrame({"Open": [9, 10], "Close": [10, 11]}, days)
    if orient == "table":
        frame = frame.rename_axis("Date")
    take(
        cli, frame.to_csv() if orient == "csv" else frame.to_json(orient=orient, date_format="iso")
    )
    assert (stored(cli, "date"), stored(cli)) == (["2024-01-02", "2024-01-03"], [10, 11])
