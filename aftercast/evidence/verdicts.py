"""A scorecard's verdicts. Importing this does not load numpy."""

COSTING, EARNING, TOO_EARLY = VERDICTS = ("costing you", "earning its keep", "too early to tell")
COULD_BE_LUCK = "It could be luck"
NOT_GIVEN = "(not given)"
