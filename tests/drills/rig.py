"""The home that the drills work on, and the standard that it must meet after each of them."""

import gc
import os
import shutil
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from unittest import mock

import sqlalchemy as sa

from aftercast.attribution.archive.audit import read_audit_log
from aftercast.attribution.archive.folders import own_folders
from aftercast.integrity.checks import damaged_files, ledger_findings
from aftercast.store import dispatch
from aftercast.store.tables import metadata
from pipelines import planner
from tests.conftest import Cli
from tests.drills.processes import forked
from tests.integrity import world
from tests.integrity.world import EARLY, FIRST_RECORDS, LATE, LATER_RECORDS, SETTINGS

RUN = ("run",)
BACKFILL = ("backfill", "--from", "2025-02-24", "--to", "2025-03-05")
_RECORD_TABLES = ("skips", "hypotheses", "thesis_facts", "breaker_versions")


@dataclass
class Outcome:
    tables: dict
    audit: list
    alerts: dict  # key -> (state, text)


class Rig:
    """Keeps copies of the home at four points of the story, to start drills from.

    `early` has had one run. `recorded` also has the later records, `ungraded` has them without any
    run history, and `graded` has had its last run while Telegram was not set up.
    """

    def __init__(self, scratch, services):
        self.scratch, self.services = scratch, services
        self.home = scratch / "home"
        self.cli = Cli(self.home, LATE, offline=False)
        self.repeated_alerts = 0

    def build(self):
        # In this process, so that every fork of it starts with warm imports and caches. It is done
        # in another folder, so that none inherits a connection to the home that it works on.
        early = Cli(self.scratch / "early", EARLY, offline=False)
        early.configure(SETTINGS)
        for words in (*FIRST_RECORDS, RUN):
            early(*words)
        self._sent_early = {alert["key"] for alert in early.json("alerts")}
        # A collection in a child would touch, and so copy, every page that it shares with us.
        gc.collect()
        gc.freeze()

        self.home.mkdir()
        self.start_from("early")
        self._counts_after = forked(self._record)
        self.keep("recorded")
        shutil.rmtree(self.home / "dagster")
        self.keep("ungraded")
        self.start_from("recorded")
        forked(self._grade)
        self.keep("graded")
        self.undisturbed = forked(self.recover)
        self._check_delivery(self.undisturbed)

    def keep(self, name):
        shutil.copytree(self.home, self.scratch / name)

    def start_from(self, name):
        for entry in self.home.iterdir():
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
        shutil.copytree(self.scratch / name, self.home, dirs_exist_ok=True)
        self.services["telegram"].messages.clear()

    def enter(self, words, code=0):
        """Offline, so that all the fetching is left to the run."""
        return Cli(self.home, LATE, offline=True)(*words, code=code)

    def enter_again_from(self, position):
        """What a user does who saw no answer to that command: repeats it."""
        counts = self._counts()
        assert counts in self._counts_after[position : position + 2], f"Half recorded: {counts}"
        for words in LATER_RECORDS[position:]:
            self.enter(words)

    def recover(self):
        """One more run, and everything that it leaves."""
        self.cli(*RUN)
        return self.inspect()

    def inspect(self):
        with closing(self.cli.open()) as home:
            assert not planner.outstanding(home), f"Still to do: {planner.outstanding(home)}"
            assert not ledger_findings(home) + list(damaged_files(home))
            with home.ledger.read() as conn:
                alerts = {a["key"]: (a["state"], a["text"]) for a in dispatch.listed(conn)}
            log = read_audit_log(own_folders(home).audit_log)
            audit = [(row["action"], row["version_id"], row.get("run_id")) for row in log]
            return Outcome(world.results(home), audit, alerts)

    def check(self, outcome, expected=None, same_alerts=True):
        """Without `same_alerts`, more may be raised, and digests may split differently."""
        expected = expected or self.undisturbed
        for name, rows in expected.tables.items():
            got = outcome.tables[name]
            odd = [row for row in got if row not in rows], [row for row in rows if row not in got]
            assert got == rows, f"{name} has {odd[0][:1]} instead of {odd[1][:1]}"
        assert outcome.audit == expected.audit, f"The audit log has {outcome.audit}"
        raised, wanted = (
            {(key, state) for key, (state, _) in each.alerts.items()}
            for each in (outcome, expected)
        )
        missing = {alert for alert in wanted - raised if not alert[0].startswith("digest")}
        odd = raised ^ wanted if same_alerts else missing
        assert not odd, f"Alerts differ: {odd}"
        self._check_delivery(outcome)

    def _check_delivery(self, outcome):
        received = Counter(self.services["telegram"].messages)
        for key, (state, text) in outcome.alerts.items():
            assert state in ("sent", "muted"), f"{key} is {state}"
            if state == "sent" and key not in self._sent_early:
                assert received[text], f"{key} never arrived"
                self.repeated_alerts += received[text] - 1

    def _counts(self):
        with closing(self.cli.open()) as home, home.ledger.read() as conn:
            count, files = sa.select(sa.func.count()), metadata.tables["manifest"].c
            bars = sa.select(sa.func.sum(files.rows)).where(files.table_name == "price_bars")
            counts = {n: conn.scalar(count.select_from(metadata.tables[n])) for n in _RECORD_TABLES}
            return counts | {"bars": conn.scalar(bars)}

    def _record(self):
        counts = [self._counts()]
        for words in LATER_RECORDS:
            self.enter(words)
            counts.append(self._counts())
        return counts

    def _grade(self):
        with mock.patch.dict(os.environ, TELEGRAM_BOT_TOKEN=""):
            self.cli(*RUN)
