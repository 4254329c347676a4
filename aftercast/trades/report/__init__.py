"""Trades as people read them: on the page, in five sentences, and explained."""
