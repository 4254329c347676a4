"""Ledger tables for chat."""
