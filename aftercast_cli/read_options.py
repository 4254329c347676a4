"""The flags and the report shared by every command that reads a table."""

import functools
import inspect
from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any, TypeVar

import typer

from aftercast.errors import UsageError
from aftercast.intake.options import DateOrder, DecimalMark, ReadOptions
from aftercast_cli.output import say, warn

DryRunOption = Annotated[bool, typer.Option("--dry-run", help="Report, but write nothing.")]

_Choice = TypeVar("_Choice")


def _flag(name: str, text: str, metavar: str | None = None) -> Any:
    return typer.Option(name, help=text, metavar=metavar)


def _from_flags(
    mapping: Annotated[
        list[str] | None, _flag("--map", "Say which field a column holds.", "COLUMN=FIELD")
    ] = None,
    day_first: Annotated[bool, _flag("--day-first", "01/02/2024 is 1 February.")] = False,
    month_first: Annotated[bool, _flag("--month-first", "01/02/2024 is 2 January.")] = False,
    year_first: Annotated[bool, _flag("--year-first", "24/01/02 is 2 January 2024.")] = False,
    decimal_point: Annotated[bool, _flag("--decimal-point", "1,234 is over a thousand.")] = False,
    decimal_comma: Annotated[bool, _flag("--decimal-comma", "1,234 is just over one.")] = False,
    encoding: Annotated[
        str | None, _flag("--encoding", "The text's encoding, such as cp1250.", "NAME")
    ] = None,
    sheet: Annotated[str | None, _flag("--sheet", "The workbook's sheet to read.", "NAME")] = None,
) -> ReadOptions:
    orders: dict[DateOrder, bool] = {"day": day_first, "month": month_first, "year": year_first}
    marks: dict[DecimalMark, bool] = {".": decimal_point, ",": decimal_comma}
    return ReadOptions(
        date_order=_one_of(orders, "--day-first, --month-first and --year-first"),
        decimal=_one_of(marks, "--decimal-point and --decimal-comma"),
        mapping=tuple(_pair(text) for text in mapping or ()),
        encoding=encoding,
        sheet=sheet,
    )


def _one_of(choices: dict[_Choice, bool], flags: str) -> _Choice | None:
    chosen = [choice for choice, given in choices.items() if given]
    if len(chosen) > 1:
        raise UsageError(f"Pass only one of {flags}.")
    return chosen[0] if chosen else None


def _pair(text: str) -> tuple[str, str]:
    column, _, field = (part.strip() for part in text.rpartition("="))
    if not column or not field:
        raise UsageError(f'--map {text} needs a column and a field, as in --map "Why not=reason".')
    return column, field


def with_read_options(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's keyword-only `reading: ReadOptions` parameter with the shared flags."""
    flags = inspect.signature(_from_flags).parameters
    own = inspect.signature(command, eval_str=True).parameters
    parameters = [parameter for name, parameter in own.items() if name != "reading"]
    parameters += [flag.replace(kind=flag.KEYWORD_ONLY) for flag in flags.values()]

    @functools.wraps(command)
    def wrapper(*args: Any, **given: Any) -> None:
        reading = _from_flags(**{name: given.pop(name) for name in flags})
        command(*args, reading=reading, **given)

    # Typer builds the command from these two.
    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return wrapper


def show_reading(origin: str, notes: Sequence[str], rejected: Iterable[object]) -> None:
    """Say on stderr how a file was read, and name each rejected row with its cause."""
    warn(*reading_lines(origin, notes, rejected))


def reading_lines(origin: str, notes: Sequence[str], rejected: Iterable[object]) -> list[str]:
    read = [f"Read {origin}: {'; '.join(notes)}."] if notes else []
    return read + [f"Rejected {origin}, {row}" for row in rejected]


def show_counts(what: str, counts: str, dry_run: bool) -> None:
    """Print the line of counts that ends every import."""
    say(f"{'Dry run, nothing written' if dry_run else what}: {counts}.")
