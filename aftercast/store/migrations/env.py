"""Alembic's entry point. `aftercast.store.format` supplies the connection and its transaction."""

from alembic import context

from aftercast.store.tables import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    # SQLite alters a table by copying it.
    render_as_batch=True,
)
context.run_migrations()
