"""The outside world: price feeds, Telegram, Graphiti and Dagster's own storage."""
