"""Proposing breakers from a thesis, and replaying them on past prices."""
