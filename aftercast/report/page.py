"""The report: one HTML file that loads nothing and runs nothing."""

from dataclasses import dataclass
from pathlib import Path

from aftercast.charts.templating import render
from aftercast.errors import AftercastError, InputError
from aftercast.files import write_output
from aftercast.home import Home
from aftercast.registry import GRADERS
from aftercast.report import health, taken_or_skipped
from aftercast.section import Content, Hint, Level, Notice

PAGE_FILE = "report.html"
_DOCTYPE = b"<!doctype html>"

# By the name of each one's template and anchor. One without a hint is left out while empty.
_SECTIONS = {
    **{grader.name: (grader.title, grader.hint, grader.section) for grader in GRADERS},
    "taken_or_skipped": ("Taken or skipped", None, taken_or_skipped.gather),
    "health": ("Data health", health.HINT, health.gather),
}


@dataclass(frozen=True)
class PageSection:
    name: str
    title: str
    hint: Hint | None
    content: Content
    # Why it could not be read.
    problem: str | None = None


@dataclass(frozen=True)
class Written:
    path: Path
    size: int
    # What the page opens with.
    notices: list[Notice]
    problems: list[str]


def write_report(home: Home, path: Path | None = None) -> Written:
    """Write the page. A section that cannot be read says so, and the others are still shown."""
    if path and path.suffix.lower() not in (".html", ".htm") and _holds_something_else(path):
        raise InputError(f"{path} is not a report, so it is left alone. Name an .html file.")
    home.ledger  # noqa: B018  A home that is refused whole, as a newer one is, keeps its page.
    sections = [_section(home, name) for name in _SECTIONS]
    sections = [each for each in sections if each.hint or each.content.values]
    # Empty sections go below those with results, so that a first review opens on its trades.
    sections.sort(
        key=lambda each: (each.name == "health", not (each.content.values or each.problem))
    )
    notices = sorted(
        ((notice, section) for section in sections for notice in section.content.notices),
        key=lambda pair: pair[0].level,
    )
    html = render(
        "page.html",
        now=home.now().astimezone(home.settings.zone),
        note=home.settings.report.note,
        sections=sections,
        notices=notices,
    ).encode(errors="replace")
    path = path or home.path / PAGE_FILE
    write_output(path, html, make_folder=True)
    problems = [f"The report lacks {s.title.lower()}: {s.problem}" for s in sections if s.problem]
    return Written(path, len(html), [notice for notice, _ in notices], problems)


def _section(home: Home, name: str) -> PageSection:
    title, hint, gather = _SECTIONS[name]
    try:
        return PageSection(name, title, hint, gather(home))
    except AftercastError as error:
        notice = Notice(Level.FAULT, f"{title} could not be read", str(error))
        return PageSection(name, title, hint, Content(notices=[notice]), str(error))


def _holds_something_else(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_DOCTYPE)) not in (b"", _DOCTYPE)
