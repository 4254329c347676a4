"""Breakers that wait for the user's yes. What is saved is what the summary showed, or nothing."""

import hashlib
import json
import secrets
from collections.abc import Mapping
from datetime import date, timedelta

from aftercast.breakers.records.saving import Changeset, existing_breakers, save_breakers, summarise
from aftercast.breakers.rules.definitions import Breaker
from aftercast.clock import real_now
from aftercast.errors import InputError
from aftercast.home import Home
from aftercast.store.tables.chat import breaker_approvals

VALID_FOR = timedelta(hours=24)
_AGAIN = "Nothing was saved. Call prepare_breakers, and show the user its summary."


def prepare(home: Home, plan: Changeset) -> tuple[str, str]:
    """Check and keep a plan for approval. Return the approval's id and the summary to show."""
    existing = existing_breakers(home, plan.ticker)
    changes = save_breakers(home, plan, dry_run=True).changed
    if not changes or not (plan.save or plan.remove):
        raise InputError(
            "That changes nothing. Give at least one breaker to add, change or remove."
        )
    lines = [
        f"Breakers for {plan.ticker}, with the changes counted from {plan.since or 'today'}:",
        *(f"- {line}" for line in summarise(plan, existing)),
        *(f"Note on {breaker.id}: {breaker.note}" for breaker in plan.save if breaker.note),
        f"To be recorded: {', '.join(changes)}.",
    ]
    summary = "\n".join(lines)
    approval_id, now = secrets.token_hex(8), real_now()
    with home.ledger.write() as conn:
        lapsed = breaker_approvals.c.prepared_at < now - VALID_FOR
        conn.execute(
            breaker_approvals.delete().where(lapsed, breaker_approvals.c.saved_at.is_(None))
        )
        row = {"plan": _dump(plan), "summary": summary, "basis": _basis(existing)}
        conn.execute(
            breaker_approvals.insert().values(approval_id=approval_id, prepared_at=now, **row)
        )
    return approval_id, summary


def save(home: Home, approval_id: str) -> tuple[bool, str]:
    """Save an approved plan, once. Return whether this call saved it, and its summary."""
    this = breaker_approvals.c.approval_id == approval_id
    with home.lock("approvals"):
        with home.ledger.read() as conn:
            row = conn.execute(breaker_approvals.select().where(this)).first()
        if row and row.saved_at:
            return False, row.summary
        if row is None or row.prepared_at < real_now() - VALID_FOR:
            raise InputError(f"That approval_id is unknown, or over a day old. {_AGAIN}")
        plan = _load(row.plan)
        if _basis(existing_breakers(home, plan.ticker)) != row.basis:
            raise InputError(f"{plan.ticker}'s breakers have changed since that summary. {_AGAIN}")
        save_breakers(home, plan)
        with home.ledger.write() as conn:
            conn.execute(breaker_approvals.update().where(this).values(saved_at=real_now()))
    return True, row.summary


def _basis(existing: Mapping[str, Breaker]) -> str:
    described = {name: breaker.to_json() for name, breaker in existing.items()}
    return hashlib.sha256(json.dumps(described, sort_keys=True).encode()).hexdigest()


def _dump(plan: Changeset) -> str:
    return json.dumps(vars(plan) | {"save": [b.to_json() for b in plan.save]}, default=str)


def _load(text: str) -> Changeset:
    fields = json.loads(text)
    fields["save"] = [Breaker.from_json(breaker) for breaker in fields["save"]]
    fields["since"] = fields["since"] and date.fromisoformat(fields["since"])
    return Changeset(**fields)
