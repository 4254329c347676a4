"""Skips, their edits and voids, and their final results with the bars that those used."""

import sqlalchemy as sa

from aftercast.store.tables.base import UtcTime, instrument_column, metadata, stamp_columns

skip_imports = sa.Table(
    "skip_imports",
    metadata,
    sa.Column("import_id", sa.Integer, primary_key=True),
    sa.Column("origin", sa.Text, nullable=False),
    *stamp_columns(),
)

skips = sa.Table(
    "skips",
    metadata,
    sa.Column("skip_id", sa.Text, primary_key=True),
    instrument_column(nullable=False),
    sa.Column("ticker", sa.Text, nullable=False),
    sa.Column("date", sa.Date, nullable=False, index=True),
    sa.Column("price_at_skip", sa.Double),
    sa.Column("price_basis", sa.Text, nullable=False),
    sa.Column("reason", sa.Text, nullable=False),
    sa.Column("invalidation_window_days", sa.Integer, nullable=False),
    sa.Column("expiry", sa.Date, nullable=False, index=True),
    sa.Column("side", sa.Text, nullable=False),
    sa.Column("cluster_name", sa.Text),
    sa.Column("setup_type", sa.Text),
    sa.Column("setup_grade", sa.Text),
    # Every other field, as a JSON object.
    sa.Column("other_fields", sa.Text),
    sa.Column("import_id", sa.Integer, sa.ForeignKey("skip_imports.import_id")),
    *stamp_columns(),
)

skip_voids = sa.Table(
    "skip_voids",
    metadata,
    sa.Column("skip_id", sa.Text, sa.ForeignKey("skips.skip_id"), primary_key=True),
    sa.Column("why", sa.Text),
    *stamp_columns(),
)

# A row of `skips` is the skip as it stands. Each field that was changed leaves a row here.
skip_edits = sa.Table(
    "skip_edits",
    metadata,
    sa.Column("edit_id", sa.Integer, primary_key=True),
    sa.Column("skip_id", sa.Text, sa.ForeignKey("skips.skip_id"), nullable=False, index=True),
    sa.Column("field", sa.Text, nullable=False),
    # Both as JSON.
    sa.Column("old_value", sa.Text, nullable=False),
    sa.Column("new_value", sa.Text, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("after_result", sa.Boolean, nullable=False),
    sa.Column("why", sa.Text),
    *stamp_columns(),
)

reason_merges = sa.Table(
    "reason_merges",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("reason", sa.Text, nullable=False),
    # Null for a split.
    sa.Column("merged_into", sa.Text),
    *stamp_columns(),
)

skip_confirmations = sa.Table(
    "skip_confirmations",
    metadata,
    sa.Column("skip_id", sa.Text, sa.ForeignKey("skips.skip_id"), primary_key=True),
    *stamp_columns(),
)

skip_evidence = sa.Table(
    "skip_evidence",
    metadata,
    # The SHA-256 of `bars`.
    sa.Column("evidence_id", sa.Text, primary_key=True),
    # One instrument's bars for the skips scored together, as an Arrow IPC stream.
    sa.Column("bars", sa.LargeBinary, nullable=False),
)

skip_results = sa.Table(
    "skip_results",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("skip_id", sa.Text, sa.ForeignKey("skips.skip_id"), nullable=False, index=True),
    sa.Column("currency", sa.Text, nullable=False),
    sa.Column("window_days", sa.Integer, nullable=False),
    *(
        sa.Column(name, sa.Double, nullable=False)
        for name in (
            "start_price",
            "end_price",
            "peak_price",
            "trough_price",
            "end_move_pct",
            "peak_move_pct",
            "trough_move_pct",
        )
    ),
    sa.Column("outcome_class", sa.Text, nullable=False),
    sa.Column("benchmark", sa.Text),
    sa.Column("benchmark_start", sa.Double),
    sa.Column("benchmark_end", sa.Double),
    sa.Column("excess_move_pct", sa.Double),
    sa.Column("thresholds", sa.Text, nullable=False),
    sa.Column("evidence_id", sa.Text, sa.ForeignKey("skip_evidence.evidence_id"), nullable=False),
    sa.Column("scored_at", UtcTime, nullable=False),
    # Why its price looked mistyped when it was scored, if it did.
    sa.Column("price_doubt", sa.Text),
    # All null without a plan, and until a run has followed one that is newer than the result.
    sa.Column("plan_result", sa.Text),
    sa.Column("plan_fill_price", sa.Double),
    sa.Column("plan_exit_price", sa.Double),
    sa.Column("plan_exit_date", sa.Date),
    sa.Column("plan_r", sa.Double),
    sa.Column("plan_pnl", sa.Double),
    sa.Column("plan_detail", sa.Text),
)

sa.Index(
    "ix_skip_results_without_excess",
    skip_results.c.benchmark,
    sqlite_where=skip_results.c.excess_move_pct.is_(None),
    postgresql_where=skip_results.c.excess_move_pct.is_(None),
)

skip_gains = sa.Table(
    "skip_gains",
    metadata,
    sa.Column("result_id", sa.Integer, sa.ForeignKey("skip_results.id"), primary_key=True),
    # The excess move, split into the window's calendar days: a little-endian float32 for each.
    sa.Column("gains", sa.LargeBinary, nullable=False),
)

skip_rescores = sa.Table(
    "skip_rescores",
    metadata,
    sa.Column("result_id", sa.Integer, sa.ForeignKey("skip_results.id"), primary_key=True),
    sa.Column("why", sa.Text, nullable=False),
    *stamp_columns(),
)

# Final results that a run found at odds with later prices, so that the user is told of each once.
skip_revisions = sa.Table(
    "skip_revisions",
    metadata,
    sa.Column("result_id", sa.Integer, sa.ForeignKey("skip_results.id"), primary_key=True),
    sa.Column("detail", sa.Text, nullable=False),
)

# An index of the skips that have no final result, so that a run never scans the whole history.
unscored_skips = sa.Table(
    "unscored_skips",
    metadata,
    sa.Column("skip_id", sa.Text, sa.ForeignKey("skips.skip_id"), primary_key=True),
    # As of the last run, if there has been one.
    sa.Column("status", sa.Text),
)
