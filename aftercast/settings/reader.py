"""Reading `aftercast.toml`, with errors that name the key and the fix."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path

from pydantic import ValidationError

from aftercast.errors import InputError
from aftercast.parsing.problems import plain_problem
from aftercast.settings.base import Section
from aftercast.settings.model import Settings

STARTER = """\
# Aftercast's settings. Each has a default; docs/settings.md lists them all.
# Secrets go in the environment, or in a file named .env beside this one.

# timezone = "Europe/London"
"""


def read_settings(path: Path) -> Settings:
    if not path.exists() or path.read_bytes() == STARTER.encode():
        return Settings()
    from aftercast.parsing.documents import read_document

    try:
        return Settings.model_validate(read_document(path) or {})
    except ValidationError as error:
        problems = [
            _unknown_key(problem["loc"])
            if problem["type"] == "extra_forbidden"
            else f"{_dotted(problem['loc'])}: {plain_problem(problem['msg'])}."
            for problem in error.errors()
        ]
        raise InputError(f"{path}: {' '.join(problems[:5])}") from None


def known_keys(section: type[Section] = Settings, prefix: str = "") -> Iterator[str]:
    for name, field in section.model_fields.items():
        yield prefix + name
        if isinstance(field.annotation, type) and issubclass(field.annotation, Section):
            yield from known_keys(field.annotation, f"{prefix}{name}.")


def _unknown_key(place: Sequence[int | str]) -> str:
    key, known = _dotted(place), list(known_keys())
    misplaced = [name for name in known if name.rpartition(".")[2] == place[-1]]
    nearest = misplaced or get_close_matches(key, known, n=1)
    hint = f"Did you mean `{nearest[0]}`?" if nearest else "docs/settings.md lists them all."
    return f"`{key}` is not a setting. {hint}"


def _dotted(place: Sequence[int | str]) -> str:
    return ".".join(map(str, place))
