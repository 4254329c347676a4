"""Market hunches, from a sentence to a verdict."""
