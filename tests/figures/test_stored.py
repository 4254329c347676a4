"""Importing and showing figures, and keeping them through renames, backups and damage."""

import gzip
import json

import pandas as pd
import pytest

from aftercast.errors import InputError
from aftercast.integrity.checks import verify
from aftercast.integrity.repair import set_aside
from aftercast.market.figures.results import company_figures
from aftercast.market.figures.schemas import COMPANY_FIGURES
from tests.conftest import Cli
from tests.figures.filings import fact, give, margins, reply

REPLY = json.dumps(reply(margins([1, 2]))).encode()


def test_the_worked_case(cli, cases, market):
    expected = pd.read_csv(cases / "more_breakers" / "expected_figures.csv")
    for symbol in expected["symbol"].unique():
        saved = market / "facts" / f"{symbol}.json.gz"
        cli("figures", "import", saved, "--symbol", symbol, now="2022-12-30T23:00Z")
    for (symbol, day), rows in expected.groupby(["symbol", "now"]):
        shown = pd.DataFrame(cli.json("figures", "show", symbol, now=f"{day}T23:00Z")[-8:])
        wanted = rows.drop(columns="now").reset_index(drop=True)
        pd.testing.assert_frame_equal(shown[wanted.columns], wanted, rtol=0, atol=1e-4)
    counted = cli.json("sql", "select count(*) n from company_figures", now="2009-01-01")
    assert counted == [{"n": 0}]


@pytest.mark.parametrize(
    "content",
    [REPLY, gzip.compress(REPLY), REPLY.decode().encode("utf-16"), b"\xef\xbb\xbf" + REPLY],
)
def test_a_reply_is_read_however_it_was_saved(cli, tmp_path, content):
    (tmp_path / "facts.json").write_bytes(content)
    said = cli("figures", "import", tmp_path / "facts.json", "--symbol", "acme").stdout
    assert "ACME: 2 quarters of Company 7" in said
    shown = cli("figures", "show", "ACME", now="2025-01-01")
    assert "10-Q 0-2024-04-30" in shown.stdout and "too old" in shown.stderr


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (gzip.compress(REPLY)[:-20], "cut off"),
        (REPLY[:-20], "not valid JSON"),
        (b'{"0": {"ticker": "A"}}', "not the SEC's company facts"),
        (REPLY.replace(b'"val": 100', b'"val": NaN'), "A fact of Revenues"),
    ],
    ids=["gzip", "json", "other", "value"],
)
def test_a_bad_file_is_named_with_its_cause(cli, tmp_path, content, says):
    (tmp_path / "facts.json").write_bytes(content)
    error = cli("figures", "import", tmp_path / "facts.json", "--symbol", "ACME", code=1).stderr
    assert "facts.json" in error and says in error


def test_an_older_reply_takes_nothing_away_and_another_companys_is_refused(home):
    give(home, "ACME", margins([1, 2, 3]))
    assert "known already" in give(home, "ACME", margins([1, 2], last="2023-12-31"))
    assert "no quarterly" in give(home, "ACME", [fact("2023-01-01", "2023-12-31", 9, "2024-06-01")])
    with pytest.raises(InputError, match="has the figures of Company 7"):
        give(home, "ACME", margins([9]), cik=8)
    assert company_figures(home)["net_margin_pct"].tolist() == [1, 2, 3]
    give(home, "ACME", margins([9], last="2023-09-30"), cik=8, replacing=True)
    assert company_figures(home)["net_margin_pct"].tolist() == [9]


@pytest.mark.parametrize(("old", "new"), [([1, 2], []), ([], [1, 2]), ([1], [1, 2])])
def test_figures_follow_a_rename(cli, home, old, new):
    for symbol, own in (("OLD", old), ("NEW", new)):
        if own:
            give(home, symbol, margins(own, last=f"2023-0{3 * len(own)}-30"))
    cli("prices", "rename", "OLD", "NEW", "--date", "2024-01-02")
    assert company_figures(home)[["symbol", "net_margin_pct"]].to_numpy().tolist() == [
        ["NEW", 1],
        ["NEW", 2],
    ]
    cli("prices", "rename", "OLD", "NEW", "--undo")
    assert company_figures(home)[["symbol", "net_margin_pct"]].to_numpy().tolist() == [
        [symbol, margin] for symbol, own in (("NEW", new), ("OLD", old)) for margin in own
    ]


def test_a_backup_keeps_them_and_a_repair_leaves_no_part_of_them(cli, home, tmp_path):
    give(home, "ACME", margins([1, 2, 3]))
    cli("backup", tmp_path / "backup.zip")
    restored = Cli(tmp_path / "restored")
    restored("restore", tmp_path / "backup.zip")
    assert len(restored.json("figures", "show", "ACME")) == 3

    (home.warehouse.folder / home.warehouse.files(COMPANY_FIGURES)[-1].path).write_text("torn")
    (finding,) = verify(home)
    assert "loses imported figures" in finding.fix
    assert "figures import" in set_aside(home, [finding])[0].fix
    assert company_figures(home).empty and verify(home) == []
