"""Grading the trades that were taken."""
