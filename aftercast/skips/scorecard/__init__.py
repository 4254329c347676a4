"""Skips summed up by reason, with verdicts that hold under weekly looks."""
