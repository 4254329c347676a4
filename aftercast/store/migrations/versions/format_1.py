"""Format 1. Once released, this file never changes."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "breaker_approvals",
        sa.Column("approval_id", sa.Text(), nullable=False),
        sa.Column("plan", sa.Text(), nullable=False),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.Column("basis", sa.Text(), nullable=False),
        sa.Column("prepared_at", sa.DateTime(), nullable=False),
        sa.Column("saved_at", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("approval_id", name=op.f("pk_breaker_approvals")),
    )
    op.create_table(
        "changes",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("topic", sa.Text(), nullable=False),
        sa.Column("subject", sa.Integer(), nullable=True),
        sa.Column("since", sa.Date(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_changes")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "chat_messages",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("bot_id", sa.Text(), nullable=False),
        sa.Column("update_id", sa.BigInteger(), nullable=False),
        sa.Column("user_id", sa.BigInteger(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("in_group", sa.Boolean(), nullable=False),
        sa.Column("sent_at", sa.DateTime(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("reply", sa.Text(), nullable=True),
        sa.Column("backtest_of", sa.Integer(), nullable=True),
        sa.Column("barred_until", sa.DateTime(), nullable=True),
        sa.Column("received_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_chat_messages")),
        sa.UniqueConstraint("bot_id", "update_id", name=op.f("uq_chat_messages_bot_id_update_id")),
    )
    op.create_table(
        "chat_moves",
        sa.Column("old_id", sa.Text(), nullable=False),
        sa.Column("new_id", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("old_id", name=op.f("pk_chat_moves")),
    )
    op.create_table(
        "chat_questions",
        sa.Column("user_id", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("hypothesis_id", sa.Integer(), nullable=True),
        sa.Column("requested_at", sa.DateTime(), nullable=False),
        sa.Column("asked_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("user_id", name=op.f("pk_chat_questions")),
    )
    op.create_table(
        "crypto_coverage",
        sa.Column("instrument_id", sa.Integer(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("first", sa.DateTime(), nullable=True),
        sa.Column("through", sa.DateTime(), nullable=True),
        sa.Column("cut_short", sa.Boolean(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("problem", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("instrument_id", "source", name=op.f("pk_crypto_coverage")),
    )
    op.create_table(
        "failures",
        sa.Column("asset", sa.Text(), nullable=False),
        sa.Column("failed_at", sa.DateTime(), nullable=False),
        sa.Column("cause", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("asset", name=op.f("pk_failures")),
    )
    op.create_table(
        "feed_health",
        sa.Column("feed", sa.Text(), nullable=False),
        sa.Column("checked_at", sa.DateTime(), nullable=False),
        sa.Column("down_since", sa.DateTime(), nullable=True),
        sa.Column("problem", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("feed", name=op.f("pk_feed_health")),
    )
    op.create_table(
        "instruments",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("currency", sa.Text(), nullable=False),
        sa.Column("currency_source", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_instruments")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "manifest",
        sa.Column("table_name", sa.Text(), nullable=False),
        sa.Column("period", sa.Text(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("rows", sa.BigInteger(), nullable=False),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("table_name", "period", name=op.f("pk_manifest")),
    )
    op.create_table(
        "outbox",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("raised_at", sa.DateTime(), nullable=False),
        sa.Column("shown", sa.Boolean(), nullable=False),
        sa.Column("parts_sent", sa.Integer(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("problem", sa.Text(), nullable=True),
        sa.Column("tried_at", sa.DateTime(), nullable=True),
        sa.Column("barred_until", sa.DateTime(), nullable=True),
        sa.Column("sent_at", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_outbox")),
        sa.UniqueConstraint("key", name=op.f("uq_outbox_key")),
    )
    op.create_index(op.f("ix_outbox_state"), "outbox", ["state"], unique=False)
    op.create_table(
        "portfolio_files",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("document", sa.Text(), nullable=False),
        sa.Column("recorded_at", sa.DateTime(), nullable=False),
        sa.Column("entered_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_portfolio_files")),
    )
    op.create_table(
        "progress",
        sa.Column("stage", sa.Text(), nullable=False),
        sa.Column("first", sa.DateTime(), nullable=False),
        sa.Column("through", sa.DateTime(), nullable=False),
        sa.Column("change_id", sa.Integer(), nullable=True),
        sa.Column("fingerprint", sa.Text(), nullable=True),
        sa.Column("wake_at", sa.DateTime(), nullable=True),
        sa.Column("waiting", sa.Text(), nullable=True),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("ran_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("stage", name=op.f("pk_progress")),
    )
    op.create_table(
        "renames",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("old_symbol", sa.Text(), nullable=False),
        sa.Column("new_symbol", sa.Text(), nullable=False),
        sa.Column("date", sa.Date(), nullable=False),
        sa.Column("recorded_at", sa.DateTime(), nullable=False),
        sa.Column("entered_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_renames")),
    )
    op.create_table(
        "skip_evidence",
        sa.Column("evidence_id", sa.Text(), nullable=False),
        sa.Column("bars", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("evidence_id", name=op.f("pk_skip_evidence")),
    )
    op.create_table(
        "skip_imports",
        sa.Column("import_id", sa.Integer(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("recorded_at", sa.DateTime(), nullable=False),
        sa.Column("entered_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("import_id", name=op.f("pk_skip_imports")),
    )
    op.create_table("store_format", sa.Column("version", sa.Integer(), nullable=False))
    op.create_table(
        "breaker_versions",
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("instrument_id", sa.Integer(), nullable=False),
        sa.Column("breaker_id", sa.Text(), nullable=False),
        sa.Column("since", sa.Date(), nullable=False),
        sa.Column("definition", sa.Text(), nullable=True),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("recorded_at", sa.DateTime(), nullable=False),
        sa.Column("entered_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["instrument_id"], ["instruments.id"], name=op.f("fk_breaker_versions_instrument_id")
        ),
        sa.PrimaryKeyConstraint("version_id", name=op.f("pk_breaker_versions")),
    )
    op.create_index(
        op.f("ix_breaker_versions_instrument_id"),
        "breaker_versions",
        ["instrument_id"],
        unique=False,
    )
    op.create_table(
        "classifications",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("instrument_id", sa.Integer(), nullable=False),
        sa.Column("sector", sa.Text(), nullable=True),
        sa.Column("region", sa.Text(), nullable=True),
        sa.Column("themes", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("since", sa.Date(), nullable=False),
        sa.Column("recorded_at", sa.DateTime(), nullable=False),
        sa.Column("entered_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["instrument_id"], ["instruments.id"], name=op.f("fk_classifications_instrument_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_classifications")),
    )
    op.create_index(
        op.f("ix_classifications_instrument_id"), "classifications", ["instrument_id"], unique=False
    )
    op.create_table(
        "coverage",
        sa.Column("instrument_id", sa.Integer(), nullable=False),
        sa.Column("first", sa.Date(), nullable=True),
        sa.Column("through", sa.Date(), nullable=True),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("problem", sa.Text(), nullable=True),
        sa.Column("checked_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["instrument_id"], ["instruments.id"], name=op.f("fk_coverage_instrument_id")
        ),
        sa.PrimaryKeyConstraint("instrument_id", name=op.f("pk_coverage")),
    )
    op.create_table(
        "fair_values",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("instrument_id", sa.Integer(), nullable=False),
        sa.Column("value", sa.Double(), nullable=False),
        sa.Column("date", sa.Date(), nullable=False),
        sa.Column("known_at", sa.DateTime(), nullable=False),
        sa.Column("recorded_at", sa.DateTime(), nullable=False),
        sa.Column("entered_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["instrument_id"], ["instruments.id"], name=op.f("fk_fair_values_instrument_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_fair_values")),
    )
    op.create_index(
        op.f("ix_fair_values_instrument_id"), "fair_values", ["instrument_id"], unique=False
    )
    op.create_table(
        "hypotheses",
        sa.Column("hypothesis_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("trigger_instrument_id", sa.Integer(), nullable=False),
        sa.Column("trigger_symbol", sa.Text(), nullable=False),
        sa.Column("trigger_direction", sa.Text(), nullable=False),
        sa.Column("trigger_pct", sa.Double(), nullable=False),
        sa.Column("trigger_hours", sa.Integer(), nullable=False),
        sa.Column("outcome_instrument_id", sa.Integer(), nullable=False),
        sa.Column("outcome_symbol", sa.Text(), nullable=False),
        sa.Column("outcome_direction", sa.Text(), nullable=False),
        sa.Column("outcome_pct", sa.Double(), nullable=False),
        sa.Column("outcome_hours", sa.Integer(), nullable=False),
        sa.Column("any_point", sa.Boolean(), nullable=False),
        sa.Column("since", sa.DateTime(), nullable=False),
        sa.Column("feed", sa.Text(), nullable=True),
        sa.Column("replayed", sa.Boolean(), nullable=False),
        sa.Column("recorded_at", sa.DateTime(), nullable=False),
        sa.Column("entered_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["outcome_instrument_id"],
            ["instruments.id"],
            name=op.f("fk_hypotheses_outcome_instrument_id"),
        ),
        sa.ForeignKeyConstraint(
            ["trigger_instrument_id"],
            ["instruments.id"],
            name=op.f("fk_hypotheses_trigger_instrument_id"),
        ),
        sa.PrimaryKeyConstraint("hypothesis_id", name=op.f("pk_hypotheses")),
    )
    op.create_table(
        "price_events",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("instrument_id", sa.Integer(), nullable=False),
        sa.Column("date", sa.Date(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("value", sa.Double(), nullable=True),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("recorded_at", sa.DateTime(), nullable=False),
        sa.Column("entered_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["instrument_id"], ["instruments.id"], name=op.f("fk_price_events_instrument_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_price_events")),
    )
    op.create_index(
        op.f("ix_price_events_instrument_id"), "price_events", ["instrument_id"], unique=False
    )
    op.create_table(
        "skips",
        sa.Column("skip_id", sa.Text(), nullable=False),
        sa.Column("instrument_id", sa.Integer(), nullable=False),
        sa.Column("ticker", sa.Text(), nullable=False),
        sa.Column("date", sa.Date(), nullable=False),
        sa.Column("price_at_skip", sa.Double(), nullable=True),
        sa.Column("price_basis", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("invalidation_window_days", sa.Integer(), nullable=False),
        sa.Column("expiry", sa.Date(), nullable=False),
        sa.Column("side", sa.Text(), nullable=False),
        sa.Column("cluster_name", sa.Text(), nullable=True),
        sa.Column("setup_type", sa.Text(), nullable=True),
        sa.Column("setup_grade", sa.Text(), nullable=True),
        sa.Column("other_fields", sa.Text(), nullable=True),
        sa.Column("import_id", sa.Integer(), nullable=True),
        sa.Column("recorded_at", sa.DateTime(), nullable=False),
        sa.Column("entered_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["import_id"], ["skip_imports.import_id"], name=op.f("fk_skips_import_id")
        ),
        sa.ForeignKeyConstraint(
            ["instrument_id"], ["instruments.id"], name=op.f("fk_skips_instrument_id")
        ),
        sa.PrimaryKeyConstraint("skip_id", name=op.f("pk_skips")),
    )
    op.create_index(op.f("ix_skips_date"), "skips", ["date"], unique=False)
    op.create_index(op.f("ix_skips_expiry"), "skips", ["expiry"], unique=False)
    op.create_table(
        "symbols",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("symbol", sa.Text(), nullable=False),
        sa.Column("instrument_id", sa.Integer(), nullable=False),
        sa.Column("until", sa.Date(), nullable=True),
        sa.ForeignKeyConstraint(
            ["instrument_id"], ["instruments.id"], name=op.f("fk_symbols_instrument_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_symbols")),
    )
    op.create_index(op.f("ix_symbols_instrument_id"), "symbols", ["instrument_id"], unique=False)
    op.create_index(op.f("ix_symbols_symbol"), "symbols", ["symbol"], unique=False)
    op.create_table(
        "thesis_facts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("instrument_id", sa.Integer(), nullable=False),
        sa.Column("field", sa.Text(), nullable=False),
        sa.Column("since", sa.Date(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.Column("recorded_at", sa.DateTime(), nullable=False),
        sa.Column("entered_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["instrument_id"], ["instruments.id"], name=op.f("fk_thesis_facts_instrument_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_thesis_facts")),
    )
    op.create_index(op.f("ix_thesis_facts_field"), "thesis_facts", ["field"], unique=False)
    op.create_index(
        op.f("ix_thesis_facts_instrument_id"), "thesis_facts", ["instrument_id"], unique=False
    )
    op.create_table(
        "waiting_metrics",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("instrument_id", sa.Integer(), nullable=False),
        sa.Column("since", sa.Date(), nullable=False),
        sa.ForeignKeyConstraint(
            ["instrument_id"], ["instruments.id"], name=op.f("fk_waiting_metrics_instrument_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_waiting_metrics")),
    )
    op.create_table(
        "breaker_overrides",
        sa.Column("override_id", sa.Integer(), nullable=False),
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("date", sa.Date(), nullable=False),
        sa.Column("made_at", sa.DateTime(), nullable=False),
        sa.Column("rationale", sa.Text(), nullable=False),
        sa.Column("values_then", sa.Text(), nullable=False),
        sa.Column("recorded_at", sa.DateTime(), nullable=False),
        sa.Column("entered_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["version_id"],
            ["breaker_versions.version_id"],
            name=op.f("fk_breaker_overrides_version_id"),
        ),
        sa.PrimaryKeyConstraint("override_id", name=op.f("pk_breaker_overrides")),
    )
    op.create_table(
        "breaker_reviews",
        sa.Column("review_id", sa.Integer(), nullable=False),
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("date", sa.Date(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("set_by", sa.Text(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("recorded_at", sa.DateTime(), nullable=False),
        sa.Column("entered_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["version_id"],
            ["breaker_versions.version_id"],
            name=op.f("fk_breaker_reviews_version_id"),
        ),
        sa.PrimaryKeyConstraint("review_id", name=op.f("pk_breaker_reviews")),
    )
    op.create_index(
        op.f("ix_breaker_reviews_version_id"), "breaker_reviews", ["version_id"], unique=False
    )
    op.create_table(
        "hypothesis_endings",
        sa.Column("hypothesis_id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("why", sa.Text(), nullable=True),
        sa.Column("recorded_at", sa.DateTime(), nullable=False),
        sa.Column("entered_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["hypothesis_id"],
            ["hypotheses.hypothesis_id"],
            name=op.f("fk_hypothesis_endings_hypothesis_id"),
        ),
        sa.PrimaryKeyConstraint("hypothesis_id", "kind", name=op.f("pk_hypothesis_endings")),
    )
    op.create_table(
        "hypothesis_sources",
        sa.Column("hypothesis_id", sa.Integer(), nullable=False),
        sa.Column("symbol", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("account", sa.Text(), nullable=False),
        sa.Column("recorded_at", sa.DateTime(), nullable=False),
        sa.Column("entered_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["hypothesis_id"],
            ["hypotheses.hypothesis_id"],
            name=op.f("fk_hypothesis_sources_hypothesis_id"),
        ),
        sa.PrimaryKeyConstraint("hypothesis_id", "symbol", name=op.f("pk_hypothesis_sources")),
    )
    op.create_table(
        "mirror_marks",
        sa.Column("destination", sa.Text(), nullable=False),
        sa.Column("skip_id", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=True),
        sa.Column("marked_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["skip_id"], ["skips.skip_id"], name=op.f("fk_mirror_marks_skip_id")
        ),
        sa.PrimaryKeyConstraint("destination", "skip_id", name=op.f("pk_mirror_marks")),
    )
    op.create_table(
        "skip_results",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("skip_id", sa.Text(), nullable=False),
        sa.Column("currency", sa.Text(), nullable=False),
        sa.Column("window_days", sa.Integer(), nullable=False),
        sa.Column("start_price", sa.Double(), nullable=False),
        sa.Column("end_price", sa.Double(), nullable=False),
        sa.Column("peak_price", sa.Double(), nullable=False),
        sa.Column("trough_price", sa.Double(), nullable=False),
        sa.Column("end_move_pct", sa.Double(), nullable=False),
        sa.Column("peak_move_pct", sa.Double(), nullable=False),
        sa.Column("trough_move_pct", sa.Double(), nullable=False),
        sa.Column("outcome_class", sa.Text(), nullable=False),
        sa.Column("benchmark", sa.Text(), nullable=True),
        sa.Column("benchmark_start", sa.Double(), nullable=True),
        sa.Column("benchmark_end", sa.Double(), nullable=True),
        sa.Column("excess_move_pct", sa.Double(), nullable=True),
        sa.Column("thresholds", sa.Text(), nullable=False),
        sa.Column("evidence_id", sa.Text(), nullable=False),
        sa.Column("scored_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["evidence_id"], ["skip_evidence.evidence_id"], name=op.f("fk_skip_results_evidence_id")
        ),
        sa.ForeignKeyConstraint(
            ["skip_id"], ["skips.skip_id"], name=op.f("fk_skip_results_skip_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_skip_results")),
    )
    op.create_index(op.f("ix_skip_results_skip_id"), "skip_results", ["skip_id"], unique=False)
    op.create_index(
        "ix_skip_results_without_excess",
        "skip_results",
        ["benchmark"],
        unique=False,
        sqlite_where=sa.text("excess_move_pct IS NULL"),
        postgresql_where=sa.text("excess_move_pct IS NULL"),
    )
    op.create_table(
        "skip_voids",
        sa.Column("skip_id", sa.Text(), nullable=False),
        sa.Column("why", sa.Text(), nullable=True),
        sa.Column("recorded_at", sa.DateTime(), nullable=False),
        sa.Column("entered_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["skip_id"], ["skips.skip_id"], name=op.f("fk_skip_voids_skip_id")),
        sa.PrimaryKeyConstraint("skip_id", name=op.f("pk_skip_voids")),
    )
    op.create_table(
        "unscored_skips",
        sa.Column("skip_id", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["skip_id"], ["skips.skip_id"], name=op.f("fk_unscored_skips_skip_id")
        ),
        sa.PrimaryKeyConstraint("skip_id", name=op.f("pk_unscored_skips")),
    )
    op.create_table(
        "override_grades",
        sa.Column("override_id", sa.Integer(), nullable=False),
        sa.Column("days", sa.Integer(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("why", sa.Text(), nullable=True),
        sa.Column("start_price", sa.Double(), nullable=True),
        sa.Column("end_price", sa.Double(), nullable=True),
        sa.Column("end_move_pct", sa.Double(), nullable=True),
        sa.Column("peak_move_pct", sa.Double(), nullable=True),
        sa.Column("trough_move_pct", sa.Double(), nullable=True),
        sa.Column("outcome_class", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["override_id"],
            ["breaker_overrides.override_id"],
            name=op.f("fk_override_grades_override_id"),
        ),
        sa.PrimaryKeyConstraint("override_id", "days", name=op.f("pk_override_grades")),
    )
    op.create_table(
        "skip_rescores",
        sa.Column("result_id", sa.Integer(), nullable=False),
        sa.Column("why", sa.Text(), nullable=False),
        sa.Column("recorded_at", sa.DateTime(), nullable=False),
        sa.Column("entered_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["result_id"], ["skip_results.id"], name=op.f("fk_skip_rescores_result_id")
        ),
        sa.PrimaryKeyConstraint("result_id", name=op.f("pk_skip_rescores")),
    )
