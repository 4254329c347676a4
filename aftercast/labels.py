"""Telling when two labels, such as reasons or setup types, are the same one typed differently."""

import re


def label_key(label: str) -> str:
    """Reduce a label to a key that ignores case, spaces and underscores."""
    return re.sub(r"[\s_]+", "", label).casefold()
