"""Carrying out one step of a run that another process directs.

Whoever carries a step out holds its lock, and reports to Dagster's event log. So a step that was
begun, has not ended and is not locked has lost its worker.
"""

import hashlib
from dataclasses import dataclass
from importlib.metadata import version

import dagster as dg

from aftercast.home import Home
from aftercast.registry import STAGES
from aftercast.store.locks import Busy
from resources.dagster_instance.execution import report_receipt

# The metadata of the event with which a step is begun, or turned down: by whom.
WORKER, DECLINED = "worker", "declined by"
SPLIT = {stage.name: stage for stage in STAGES if stage.assist}

_Type = dg.DagsterEventType
_ENDINGS = {_Type.STEP_SUCCESS, _Type.STEP_FAILURE, _Type.STEP_SKIPPED}
_TELLING = {_Type.ENGINE_EVENT, _Type.STEP_OUTPUT, _Type.ASSET_CHECK_EVALUATION, *_ENDINGS}


@dataclass(frozen=True)
class Order:
    """The message that asks a worker to carry out one step."""

    run_id: str
    step: str
    known_state: str
    now: str | None
    offline: bool
    fingerprint: str

    @property
    def lock(self) -> str:
        return f"step {self.step} of {run_lock(self.run_id)}"


@dataclass(frozen=True)
class History:
    """What has happened to a step so far."""

    records: list[dg.EventLogRecord]

    @classmethod
    def of(cls, order: Order, instance: dg.DagsterInstance) -> "History":
        records = instance.get_records_for_run(order.run_id, of_type=_TELLING).records
        return cls([each for each in records if each.event_log_entry.step_key == order.step])

    @property
    def events(self) -> list[dg.DagsterEvent]:
        return [record.event_log_entry.get_dagster_event() for record in self.records]

    @property
    def has_ended(self) -> bool:
        return any(event.event_type in _ENDINGS for event in self.events)

    def named(self, role: str) -> list[str]:
        """List those who began the step (`WORKER`) or turned it down (`DECLINED`), in order."""
        said = (e.engine_event_data.metadata or {} for e in self.events if e.is_engine_event)
        return [str(metadata[role].value) for metadata in said if role in metadata]


def run_lock(run_id: str) -> str:
    """Name the lock that the process directing a run holds while its steps are wanted."""
    return f"run {run_id}"


def fingerprint(home: Home, step: str) -> str:
    """Hash the version, folders and settings that a step's result depends on, on this machine."""
    inputs = [stage.fingerprint(home) for stage in STAGES if stage.name == step]
    seen = (version("aftercast"), str(home.path), home.pinned, home.offline, inputs)
    return hashlib.sha256(repr(seen).encode()).hexdigest()


def is_wanted(home: Home, order: Order, instance: dg.DagsterInstance) -> bool:
    """Tell whether an order's run is alive and its step not yet done."""
    try:
        with home.lock(run_lock(order.run_id), wait=False):
            return False
    except Busy:
        run = instance.get_run_by_id(order.run_id)
        under_way = run is not None and run.status == dg.DagsterRunStatus.STARTED
        return under_way and not History.of(order, instance).has_ended


def acknowledge(order: Order, instance: dg.DagsterInstance, role: str, name: str) -> None:
    message = f"{'Begun' if role == WORKER else 'Declined'} by {name}."
    report_receipt(instance, order.run_id, order.step, message, {role: name})
