"""Asking and telling, a line at a time, so that it works in any terminal and stays on screen."""

import shutil
import textwrap
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TypeVar

import typer

from aftercast.errors import InputError

with suppress(ImportError):
    import readline  # noqa: F401  Importing it gives `input` arrow keys and editing.

T = TypeVar("T")

_WIDEST = 100


def tell(text: str = "", indent: int = 0, bold: bool = False, hang: int = 0) -> None:
    """Print text wrapped to the terminal, with later lines indented by `hang` more."""
    width = min(shutil.get_terminal_size().columns, _WIDEST)
    margin = " " * indent
    filled = textwrap.fill(
        text,
        max(width, 30),
        initial_indent=margin,
        subsequent_indent=margin + " " * hang,
        break_on_hyphens=False,
    )
    typer.secho(filled, bold=bold or None)


def heading(text: str) -> None:
    tell()
    tell(text, bold=True)


def ask(question: str, read: Callable[[str], T], default: str = "") -> T:
    """Ask until `read` takes the answer. Enter alone gives the default."""
    shown = f" [{textwrap.shorten(default, 50, placeholder='…')}]" if default else ""
    while True:
        try:
            return read(input(f"{question}{shown} ").strip() or default)
        except InputError as error:
            tell(str(error), indent=2)


def choose(question: str, options: Mapping[str, T], default: str = "") -> T:
    """Ask for one of the options, which is chosen by its words or by any start of them."""

    def read(answer: str) -> T:
        matches = [words for words in options if answer and words.startswith(answer.lower())]
        if len(matches) != 1:
            raise InputError(f"Type one of: {', '.join(options)}. The first letter is enough.")
        return options[matches[0]]

    listed = " / ".join(f"({words[0]}){words[1:]}" for words in options)
    return ask(f"{question} {listed}:".lstrip(), read, default)


def pick(question: str, options: Mapping[T, str], default: T | None = None) -> T:
    """Ask for one option from a numbered list. It can also be typed: `<`, or `rsi`."""
    numbered = {str(number): key for number, key in enumerate(options, 1)}
    for number, key in numbered.items():
        tell(f"{number}. {options[key]}", indent=2, hang=3)

    def read(answer: str) -> T:
        accepted = {str(key).lower(): key for key in options} | numbered
        if answer.lower() not in accepted:
            raise InputError(f"Type a number from 1 to {len(numbered)}.")
        return accepted[answer.lower()]

    return ask(question, read, next((n for n, key in numbered.items() if key == default), ""))


def yes(question: str) -> bool:
    """Ask a yes-or-no question. There is no default, so Enter alone agrees to nothing."""
    return choose(question, {"yes": True, "no": False})
