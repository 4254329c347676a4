"""Brokers' exports: a description of each, and the one reader that follows them."""
