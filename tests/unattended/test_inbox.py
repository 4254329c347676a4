import os
import sys
import time
from types import SimpleNamespace

import pytest

from pipelines.operations import inbox
from pipelines.operations.inbox import import_inbox

HEADER = "ticker,date,price,reason\n"
ACME, BOLT = "ACME,2024-03-01,120.5,late\n", "BOLT,2024-03-01,50,late\n"


@pytest.fixture
def folder(home):
    (home.path / "inbox").mkdir()
    return home.path / "inbox"


@pytest.fixture
def after(home, folder, monkeypatch):
    """Looks in the inbox this many seconds after its latest file was written."""

    def look(seconds):
        written = max((file.lstat().st_ctime for file in folder.iterdir()), default=time.time())
        monkeypatch.setattr(inbox, "time", SimpleNamespace(time=lambda: written + seconds))
        return import_inbox(home)

    return look


def tickers(cli):
    return sorted(row["ticker"] for row in cli.json("skip", "list"))


def files(folder):
    return sorted(f.relative_to(folder).as_posix() for f in folder.rglob("*") if f.is_file())


def test_a_file_is_imported_once_it_is_quiet_and_moved_aside(cli, folder, after):
    (folder / "scan.csv").write_text(HEADER + ACME)
    assert after(5) == ["Inbox: scan.csv: left for later, as it may not be whole yet."]
    assert (tickers(cli), cli.json("status")["inbox"]) == ([], ["scan.csv"])
    assert after(11) == ["Inbox: scan.csv: 1 added, 0 already known, 0 rejected."]
    assert (tickers(cli), files(folder), after(11)) == (["ACME"], ["imported/scan.csv"], [])
    assert cli.json("alerts") == []


def test_the_same_name_again_overwrites_nothing_and_repeats_no_skip(cli, folder, after):
    for rows in (ACME, ACME + BOLT):
        (folder / "scan.csv").write_text(HEADER + rows)
        said = after(11)
    assert "1 added, 1 already known" in said[0]
    assert files(folder) == ["imported/scan-2.csv", "imported/scan.csv"]
    assert tickers(cli) == ["ACME", "BOLT"]


def test_rejected_rows_get_a_note_and_one_alert_and_the_good_ones_are_kept(cli, folder, after):
    (folder / "scan.csv").write_text(HEADER + ACME + "BOLT,2024-03-01,cheap,late\n")
    after(11)
    after(11)
    note = (folder / "imported/scan.csv.note.txt").read_text()
    [alert] = cli.json("alerts")
    assert all("line 3" in text and "cheap" in text for text in (note, alert["text"]))
    assert tickers(cli) == ["ACME"]


@pytest.mark.parametrize(
    ("name", "whole"),
    [
        ("scan.csv", "ticker,date,reason,price\nACME,2024-03-01,late,120.5\n"),
        ("scan.yaml", "- ticker: ACME\n  date: 2024-03-01\n  reason: late\n  price: 120.5\n"),
        ("scan.json", '[{"ticker":"ACME","date":"2024-03-01","reason":"late","price":120.5}]'),
    ],
)
def test_a_writer_that_pauses_mid_price_is_waited_for(cli, folder, after, name, whole):
    (folder / name).write_text(whole[: whole.index("0.5")])
    after(30)
    assert (tickers(cli), files(folder)) == ([], [name])
    (folder / name).write_text(whole)
    after(11)
    assert [row["price_at_skip"] for row in cli.json("skip", "list")] == [120.5]


def test_a_last_line_without_a_line_end_is_only_waited_for_a_while(cli, folder, after):
    (folder / "scan.csv").write_text(HEADER + ACME.strip())
    after(61)
    assert tickers(cli) == ["ACME"]


@pytest.mark.skipif(sys.platform != "linux", reason="open files are found through /proc")
def test_a_file_that_is_still_open_for_writing_waits_however_quiet(cli, folder, after):
    with (folder / "scan.csv").open("w") as file:
        file.write(HEADER + ACME)
        file.flush()
        after(3600)
        assert tickers(cli) == []
    after(3600)
    assert tickers(cli) == ["ACME"]


def test_a_copy_that_keeps_an_old_modification_time_is_still_new(cli, folder, after):
    (folder / "scan.csv").write_text(HEADER + ACME)
    os.utime(folder / "scan.csv", (0, 0))
    after(1)
    assert tickers(cli) == []


def test_drafts_are_left_and_unreadable_files_block_nothing(cli, folder, after):
    drafts = [".scan.csv", "scan.csv.part", "~$scan.xlsx"]
    for name in (*drafts, "z.csv"):
        (folder / name).write_text(HEADER + (BOLT if name in drafts else ACME))
    bad = {"a.png": b"\x89PNG\0\0\xff", "b.csv": b"", "c.xlsx": b"PK\3\4", "d.json": b"{"}
    for name, content in bad.items():
        (folder / name).write_bytes(content)
    after(61)
    rejected = [f"rejected/{name}{end}" for name in bad for end in ("", ".note.txt")]
    assert files(folder) == sorted([*drafts, "imported/z.csv", *rejected])
    assert tickers(cli) == ["ACME"]


def test_a_file_that_cannot_be_moved_is_said_to_be_so_and_stops_no_run(folder, after):
    (folder / "scan.csv").write_text(HEADER + ACME)
    (folder / "imported").symlink_to(folder / "a disk that is gone")
    assert after(11) == ["Inbox: scan.csv: left where it is (File exists)."]
