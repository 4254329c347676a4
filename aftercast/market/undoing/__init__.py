"""Undoing a rename: what is kept for that, and who gets what was stored since."""
