"""The assets of the mirror."""

ASSETS = ()
