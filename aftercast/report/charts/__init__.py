"""Vega-Lite charts, a module per grader."""
