"""Which command a message is. Pure: nothing here acts on it."""

import re
from typing import Literal, NamedTuple

from aftercast.hypotheses.theory import EXAMPLE

Name = Literal[
    "test",
    "status",
    "reset",
    "missed",
    "counterfactuals",
    "skip",
    "edit",
    "reasons",
    "merge",
    "split",
    "scorecard",
    "breakers",
    "week",
    "help",
    "yes",
    "no",
    "number",
]

SKIP_EXAMPLE = "skip NVDA 120.50 chased price"
EDIT_EXAMPLE = "edit skip NVDA reason too extended"
MERGE_EXAMPLE = "merge reason too extendd into too extended"
HELP = f"""\
I grade decisions after the fact. I never trade or advise.

{SKIP_EXAMPLE} (/skip)
  Logs a setup you passed on today. `skip short NVDA …` for a short; `close` for today's close.
  After the price you can add: yesterday, 2w, stop 115, target 135, entry 122, size 100, #tag.
{EDIT_EXAMPLE} (/edit)
what did we miss? (/missed)
show counterfactuals, or counterfactuals NVDA (/counterfactuals)
scorecard, or scorecard by tag (/scorecard)
reasons (/reasons)
{MERGE_EXAMPLE} (/merge)
split reason too extendd (/split)
test hypothesis: {EXAMPLE} (/test)
hypothesis status (/status)
reset hypothesis (/reset)
breakers, or breakers NVDA (/breakers)
my week, or week last (/week)
help (/help)"""

_ANYTHING = r"(?:[\s:]+(?P<rest>.*))?"
_NUMBER = r"(?: #?(?P<rest>[0-9]{1,9}))?[.?!]*"
_NOTHING = r"[.?!]*"
_TICKER = r"(?: (?P<rest>[^\s?!]{1,24}?))?[.?!]*"

# For each command: how it is said, its short slash forms, and what may follow.
_FORMS: dict[Name, tuple[str, str, str]] = {
    "test": ("test hypothesis", "test", _ANYTHING),
    "status": ("hypothes[ie]s status", "status|hypotheses", _NUMBER),
    "reset": ("reset hypothesis", "reset", _NUMBER),
    "missed": ("what did (?:we|i) miss", "missed", _NOTHING),
    "counterfactuals": ("(?:show )?counterfactuals", "counterfactuals", _TICKER),
    "scorecard": ("(?:show |skip )?scorecard", "scorecard", r"(?: by (?P<rest>[^?!]+))?[.?!]*"),
    "reasons": ("(?:show |skip )?reasons", "reasons", _NOTHING),
    "skip": ("skip", "skip", _ANYTHING),
    "edit": ("edit skip", "edit", _ANYTHING),
    "merge": ("merge reasons?", "merge", _ANYTHING),
    "split": ("split reason", "split", _ANYTHING),
    "breakers": ("(?:show )?breakers", "breakers", r"(?: (?P<rest>[^\s?!]{1,24}))?[?!]*"),
    "week": ("(?:show )?(?:my )?week", "week", r"(?: (?P<rest>[^?!]{1,30}))?[.?!]*"),
    "help": ("help", "start", _NOTHING),
    "yes": ("yes|y|confirm", "yes", _NOTHING),
    "no": ("no|n|cancel", "no", _NOTHING),
    "number": ("#?(?P<rest>[0-9]{1,9})", "(?!)", _NOTHING),
}
_SLASH = re.compile(r"/(?P<word>\w+)(?:@(?P<bot>\w+))?(?P<rest>.*)", re.DOTALL)


class Command(NamedTuple):
    name: Name
    rest: str = ""


def read_command(text: str) -> Command | None:
    """Tell which command a message is. Each also has a slash form, like /hypothesis_status."""
    text = text.strip()
    if slash := _SLASH.fullmatch(text):
        text = slash["word"].replace("_", " ") + slash["rest"]
    for name, (said, short, follows) in _FORMS.items():
        pattern = f"(?:{said}|{short}){follows}" if slash else f"(?:{said}){follows}"
        if found := re.fullmatch(pattern.replace(" ", r"\s+"), text, re.IGNORECASE | re.DOTALL):
            return Command(name, (found.groupdict().get("rest") or "").strip())
    return None


def addressee(text: str) -> str | None:
    """Return the bot's name in a command like `/help@some_bot`."""
    slash = _SLASH.fullmatch(text.strip())
    return slash["bot"] if slash else None
