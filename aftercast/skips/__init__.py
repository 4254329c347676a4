"""Setups that were passed on, and what the stock did next."""
