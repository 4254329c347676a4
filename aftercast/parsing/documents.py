"""JSON, YAML and TOML documents, read within limits. Imports nothing heavy."""

import json
import re
import tomllib
from collections import Counter
from typing import Any

from aftercast.errors import InputError
from aftercast.parsing import limits
from aftercast.parsing.text import Source, decode, load, quote

# An unclosed string or comment runs to its end, so that no text is ever scanned twice.
_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)")
_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[\]}}])")
# A line up to its value. Text pasted from a web page has no-break spaces there.
_BEFORE_VALUE = re.compile(r'(?m)^[ \xa0-]*+(?:[\w."-]++[ \xa0]*+[:=][ \xa0]*+)?')
_SURROGATE = re.compile("[\ud800-\udfff]")


def read_document(source: Source, encoding: str | None = None) -> Any:
    """Read a file's plain values, in the syntax of its extension, or else as JSON or YAML.

    Keys are always text, and a key given twice is an error. YAML's `ON`, `NO`, `TRUE` and
    `0700` stay text; its dates and times become `date` and `datetime`, as TOML's do.
    """
    content = load(source, limits.DOCUMENT_BYTES)
    (text, _), origin, suffix = decode(content, encoding), content.name, content.suffix
    if "\xa0" in text:
        text = _BEFORE_VALUE.sub(lambda start: start[0].replace("\xa0", " "), text)
    if suffix == ".toml":
        return _parse_toml(text, origin)
    if not text.strip():
        raise InputError(f"{origin} is empty.")
    starts_as_json = text.lstrip().startswith(("{", "[", "//", "/*"))
    if suffix == ".json" or (starts_as_json and suffix not in (".yaml", ".yml")):
        return parse_json(text, origin)
    from aftercast.parsing.safe_yaml import parse_yaml

    try:
        return parse_yaml(text, origin)
    except InputError:
        # YAML forbids indenting with tabs, but where only tabs are used the meaning is plain.
        if "\n\t" not in text or re.search(r"(?m)^\t* ", text):
            raise
    return parse_yaml(re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), text), origin)


def parse_json(text: str, origin: str) -> Any:
    """Parse JSON, allowing comments and a comma after the last item."""
    try:
        try:
            document = _DECODER.decode(text)
        except json.JSONDecodeError:
            document = _DECODER.decode(_LAST_COMMA.sub(_blank, _COMMENT.sub(_blank, text)))
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in text else ""
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        raise InputError(
            f"{origin} is not valid JSON at {line}column {error.colno}: {cause}."
        ) from None
    except RecursionError:
        raise limits.too_deep(origin) from None
    except _RepeatedKey as error:
        raise InputError(f"{origin} gives {error} twice in one object. Keep one.") from None
    except ValueError:
        raise InputError(f"{origin} holds a number with thousands of digits.") from None
    # Most texts are too short and plain to be over any limit, and need no walk.
    brackets = text.count("[") + text.count("{")
    if len(text) > limits.FIELD_CHARACTERS or "\\u" in text or brackets > limits.NESTING:
        _check_values(document, origin)
    return document


def _blank(match: re.Match[str]) -> str:
    return match[1] or re.sub(r"[^\n]", " ", match[0])


class _RepeatedKey(Exception):
    pass


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise _RepeatedKey(quote(Counter(key for key, _ in pairs).most_common(1)[0][0]))
    return members


_DECODER = json.JSONDecoder(object_pairs_hook=_object)


def _parse_toml(text: str, origin: str) -> dict[str, Any]:
    # The parser takes quadratic time over a dotted key, so an absurd one is refused first.
    if re.search(rf"(?m)^[ \t\[]*+(?:[\w\"' -]++\.){{{limits.NESTING}}}", text):
        raise limits.too_deep(origin)
    try:
        document = tomllib.loads(text)
    except RecursionError:
        raise limits.too_deep(origin) from None
    except ValueError as error:
        raise InputError(f"{origin} is not valid TOML: {error}.") from None
    _check_values(document, origin)
    return document


def _check_values(document: object, origin: str) -> None:
    """Refuse what is nested too deeply, and text that is too long or cannot be stored."""
    level = [document]
    for _ in range(limits.NESTING + 1):
        below: list[object] = []
        for value in level:
            if isinstance(value, str):
                if len(value) > limits.FIELD_CHARACTERS:
                    limits.check_field(origin, len(value))
                if not value.isascii() and _SURROGATE.search(value):
                    shown = quote(value)
                    raise InputError(f"{origin} holds half of an escaped character in {shown}.")
            elif isinstance(value, dict):
                below += value
                below += value.values()
            elif isinstance(value, list):
                below += value
        if not below:
            return
        level = below
    raise limits.too_deep(origin)
