"""Labels such as reasons and setup types: when two are the same, and which tell the outcome."""

import re
import unicodedata
from functools import lru_cache

# Punctuation that changes the meaning: that of 1.5 and 1:2, the sign of -5%, and the grade A-.
_MEANINGFUL = re.compile(r"(?<=\d)[-.,:/](?=\d)|(?<!\w)-(?=\d)|(?<=^[a-f])-$")
_DASHES = str.maketrans("−–—", "---")
_OUTCOME_WORDS = re.compile(
    r"outcome|result|pnl|p&l|profit|return|reali[sz]ed|regret|hindsight|winner"
    r"|(?<![a-z])(gain|p\W?l$)"
)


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


def sounds_like_outcome(field: str) -> bool:
    """Tell whether a field's name suggests that it was filled in with the result known."""
    return bool(_OUTCOME_WORDS.search(field.lower()))
