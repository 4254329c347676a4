"""Importing and exporting target-portfolio.json."""
