"""What pydantic finds wrong with a value, in plain words. Options, settings and tools use it."""

import re

_WORDS = (
    (r"Value error, (.*)", r"\1"),
    (r"Field required", "it is missing"),
    (r"Input should be a valid integer.*", "it must be a whole number, like 12"),
    (r"Input should be a (?:valid|finite) number.*", "it must be a number, like 12.5"),
    (r"Input should be a valid boolean.*", "it must be true or false"),
    (r"Input should be a valid string.*", "it must be text"),
    (
        r"(?:Input should be a valid date|Datetimes provided).*",
        "it must be a date, like 2024-10-01",
    ),
    (r"Input should be (?:a|in a) valid time.*", "it must be a time of day, like 22:30"),
    (r"Input should be a valid (?:list|tuple|set|frozenset|array).*", "it must be a list"),
    (r"Input should be a valid (?:dictionary|object).*", "it must be a table of names and values"),
    (r"Input (?:is not a valid path|should be a valid path).*", "it must be a path"),
    (r"Input should be greater than or equal to (.*)", r"it must be at least \1"),
    (r"Input should be less than or equal to (.*)", r"it must be at most \1"),
    (r"Input should be greater than (.*)", r"it must be above \1"),
    (r"Input should be less than (.*)", r"it must be below \1"),
    (r"Input should be (?:a valid )?(.*)", r"it must be \1"),
    (r"\w+ should have (at \w+ \d+ \w+).*", r"it must have \1"),
    (r"String should match pattern.*", "it is not written in the form that is needed"),
    (r"Extra inputs are not permitted", "there is no such field"),
)


def plain_problem(message: str) -> str:
    """Turn one of pydantic's messages into a clause. Any other message stays as it is."""
    for pattern, words in _WORDS:
        if found := re.fullmatch(pattern, message, re.DOTALL):
            return found.expand(words)
    return message
