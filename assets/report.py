"""The assets of the report."""

ASSETS = ()
