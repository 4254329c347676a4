"""Placeholder."""


def scorecard() -> None:
    raise NotImplementedError
