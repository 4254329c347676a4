"""Skips and their results in the form that a Graphiti graph takes."""
