"""Scoring in parts gives one result, whoever takes them and whatever becomes of the taker."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date
from threading import Event

import pandas as pd
import pytest
import sqlalchemy as sa
from pandas.testing import assert_frame_equal

from aftercast.engine.parts import compute_parts, has_offer, take_parts
from aftercast.skips.grading import score_part
from aftercast.skips.selection import read_live
from aftercast.store import changes
from aftercast.store.tables.skips import skip_evidence
from tests.cluster.desk import Desk
from tests.waiting import wait_for

pytestmark = pytest.mark.cluster

STAGE = "counterfactuals"


@pytest.fixture(scope="module")
def desk(copy_home, postgres, redis_url):
    with closing(Desk(copy_home(), postgres, redis_url)) as desk:
        yield desk


@pytest.fixture
def home(desk):
    with closing(desk.cli.open()) as opened:
        yield opened


@pytest.fixture
def parts(home):
    with home.ledger.read() as conn:
        return [part for _, part in read_live(conn).groupby("instrument_id")]


@pytest.mark.parametrize("fails", [False, True])
def test_an_assistant_changes_no_result(desk, home, parts, fails):
    taken, has_begun, may_end, own = [], Event(), Event(), []

    def as_assistant(home, part, now):
        taken.append(part)
        has_begun.set()
        assert may_end.wait(60)
        if fails:
            raise MemoryError
        return score_part(home, part, now)

    def assist():
        with closing(desk.cli.open("2030-01-01")) as other:  # Its own clock must not count.
            wait_for(lambda: has_offer(other, STAGE), "the offer")
            take_parts(other, STAGE, as_assistant)

    def as_owner(home, part, now):
        assert has_begun.wait(60)
        own.append(part)
        if len(own) == len(parts) - 1:
            may_end.set()
        return score_part(home, part, now)

    with ThreadPoolExecutor(1) as pool:
        assisting = pool.submit(assist)
        shared = compute_parts(home, STAGE, parts, home.now(), as_owner)
    assert isinstance(assisting.exception(), MemoryError) == fails
    assert (len(taken), len(own)) == (1, len(parts) - (not fails))
    alone = pd.concat(score_part(home, part, home.now()) for part in parts)
    assert_frame_equal(pd.concat(shared), alone, check_exact=True)
    assert alone["evidence_id"].nunique() > 1
    assert alone["plan_result"].notna().any()
    assert list((home.path / "cache" / "parts" / STAGE).iterdir()) == []


def test_what_a_killed_step_left_is_removed_and_not_used(home, parts):
    left = home.path / "cache" / "parts" / STAGE / "0123456789abcdef"
    left.mkdir(parents=True)
    parts[0].head(0).to_feather(left / "00000.result")
    results = compute_parts(home, STAGE, parts, home.now(), lambda home, part, now: part)
    assert_frame_equal(pd.concat(results), pd.concat(parts))
    assert not left.exists()


def test_appending_keeps_no_writer_waiting_until_it_takes_its_turn(home, postgres, desk):
    def write():
        with home.ledger.write() as conn:
            changes.note(conn, "skips", None, date(2025, 1, 1))
            return conn.scalar(sa.select(sa.func.count()).where(skip_evidence.c.evidence_id == "x"))

    waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted"
    with ThreadPoolExecutor(1) as other, home.ledger.append() as conn:
        conn.execute(skip_evidence.insert().values(evidence_id="x", bars=b""))
        assert other.submit(write).result(60) == 0
        home.ledger.take_turn(conn)
        later = other.submit(write)
        wait_for(lambda: postgres.ask(waiting, desk.database) == [(1,)], "the other writer")
    assert later.result() == 1
