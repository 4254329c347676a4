"""Checking, repairing and restoring a home. `store.backup` writes the backups."""
