"""What the migration to format 2 does to a home's contents."""

import sqlite3
from contextlib import closing

from aftercast.market.instruments import describe
from aftercast.market.symbols import normalise
from tests.promises import kept

OLD_SPELLINGS = (
    "REI.UN.TO OXY.WS ENB.PR-A.TO NDA.FI.HE PSTH.U XYZ.RT BAC.PR-K C-PRN ABC.WT-A.V TD.PF-A.TO "
    "BT-A.L HXS-U.TO CEZ.PR BRK-B"
)


def test_symbols_are_respelled_as_they_are_now_read(tmp_path):
    cli = kept.unpacked(1, tmp_path / "home")
    old = dict(enumerate(OLD_SPELLINGS.split(), 100))
    with closing(sqlite3.connect(cli.home / "ledger.sqlite")) as ledger, ledger:
        for number, symbol in old.items():
            ledger.execute("INSERT INTO instruments VALUES (?, 'USD', 'suffix')", [number])
            ledger.execute("INSERT INTO symbols VALUES (?, ?, ?, NULL)", [number, symbol, number])
    with closing(cli.open()) as home, home.ledger.read() as conn:
        stored = {number: one.symbol for number, one in describe(conn, old).items()}
    assert stored == {number: normalise(symbol) for number, symbol in old.items()}
    assert stored[100] == "REI-UN.TO"
