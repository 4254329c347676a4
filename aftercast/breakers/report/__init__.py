"""Breakers on the report page, and the explanation of one status."""
