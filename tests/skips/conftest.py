from datetime import date

import pytest

from aftercast.clock import parse_time
from aftercast.skips.drafts import SkipDraft
from aftercast.skips.grading import grade
from aftercast.skips.records import add_skip
from aftercast.skips.selection import read_live
from aftercast.store.tables.skips import skips


@pytest.fixture(autouse=True)
def _few_partitions(request):
    """These files are about grades and their corrections, and not about partitions."""
    if request.path.name in ("test_corrections.py", "test_faulty_prices.py"):
        request.getfixturevalue("few_partitions")


@pytest.fixture
def graded(home):
    """Logs a skip and scores it on the stored prices, without storing the result."""

    def log_and_grade(ticker="ACME", day="2024-02-01", price=100, window=30, now=None, **fields):
        draft = SkipDraft(ticker, "why not", price, date.fromisoformat(day), window, **fields)
        record, _ = add_skip(home, draft)
        with home.ledger.read() as conn:
            records = read_live(conn, skips.c.skip_id == record["skip_id"])
        return grade(home, records, parse_time(now or "2024-06-01T00:00Z"))[0].iloc[0]

    return log_and_grade
