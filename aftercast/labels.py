"""Telling when two labels, such as reasons or setup types, are the same one typed differently."""

import re
import unicodedata
from functools import lru_cache

# Punctuation that changes the meaning: that of 1.5 and 1:2, the sign of -5%, and the grade A-.
_MEANINGFUL = re.compile(r"(?<=\d)[-.,:/](?=\d)|(?<!\w)-(?=\d)|(?<=^[a-f])-$")
_DASHES = str.maketrans("−–—", "---")


@lru_cache(maxsize=65_536)
def label_key(label: str) -> str:
    """Reduce a label to a key that ignores case, spaces, underscores and punctuation.

    Signs such as +, < and $ are no punctuation, so A+ is not A. A label of nothing but
    punctuation keeps it.
    """
    text = re.sub(r"[\s_]+", "", label).casefold().translate(_DASHES)
    kept = {found.start() for found in _MEANINGFUL.finditer(text)}
    letters = (c for at, c in enumerate(text) if at in kept or unicodedata.category(c)[0] != "P")
    return "".join(letters) or text
