"""Drafting the migration that leads from the format before to the ledger's tables as they are."""

import subprocess
import sys
from contextlib import closing

from alembic.autogenerate import produce_migrations, render_python_code
from alembic.migration import MigrationContext

from aftercast.store.format import FORMAT_VERSION, MIGRATIONS, migrate
from aftercast.store.ledger import Ledger
from aftercast.store.tables import metadata
from aftercast.store.tables.base import UtcTime

TEMPLATE = '''\
"""Format {version}. Once released, this file never changes."""

import sqlalchemy as sa
from alembic import op

revision = "{version}"
down_revision = {previous!r}


def upgrade() -> None:
{body}
'''


def write(scratch):
    previous, file = FORMAT_VERSION - 1, MIGRATIONS / "versions" / f"format_{FORMAT_VERSION}.py"
    with closing(Ledger(f"sqlite:///{scratch}/before.sqlite")) as ledger:
        if previous:
            migrate(ledger, to=previous)
        with ledger.read() as conn:
            steps = produce_migrations(MigrationContext.configure(conn), metadata).upgrade_ops
    code = render_python_code(steps, render_as_batch=bool(previous), render_item=_frozen)
    body = "\n".join(line for line in code.splitlines() if "# ###" not in line)
    file.parent.mkdir(exist_ok=True)
    parent = str(previous) if previous else None
    file.write_text(TEMPLATE.format(version=FORMAT_VERSION, previous=parent, body=body))
    subprocess.run([sys.executable, "-m", "ruff", "format", "--quiet", file], check=True)
    return file


def _frozen(kind, item, context):
    """A migration must not import what a later release may change."""
    return "sa.DateTime()" if kind == "type" and isinstance(item, UtcTime) else False
