"""The rules for trades: pure functions over fills and a price book."""
