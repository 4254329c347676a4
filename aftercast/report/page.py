"""The report: reading its sections, and writing them as one HTML file that loads nothing."""

import base64
import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from aftercast.charts.templating import render
from aftercast.drilldown import Details, MakeList, ref
from aftercast.errors import AftercastError, InputError
from aftercast.files import write_output
from aftercast.home import Home
from aftercast.registry import GRADERS
from aftercast.report import cells, health, taken_or_skipped, this_week
from aftercast.report.links import FileLinks, ServedLinks
from aftercast.report.panels import Panels, choose_panels
from aftercast.report.searching import menus
from aftercast.section import Content, Hint, Level, Notice

PAGE_FILE = "report.html"
_DOCTYPE = b"<!doctype html>"

# By the name of each one's template and anchor. One without a hint is left out while empty.
_SECTIONS = {
    **{grader.name: (grader.title, grader.hint, grader.section) for grader in GRADERS},
    "taken_or_skipped": ("Taken or skipped", None, taken_or_skipped.gather),
    "health": ("Data health", health.HINT, health.gather),
}
_USING_GAINS = ("skips", "taken_or_skipped")


@dataclass(frozen=True)
class PageSection:
    name: str
    title: str
    hint: Hint | None
    content: Content
    # Why it could not be read.
    problem: str | None = None


@dataclass(frozen=True)
class ReportPage:
    now: datetime
    note: str
    week: Content
    sections: list[PageSection]
    # The most urgent first, each with its section.
    notices: list[tuple[Notice, PageSection]]
    lists: Mapping[str, MakeList]
    details: Mapping[str, Details]

    def html(self, links: FileLinks | ServedLinks, panels: Panels | None = None) -> bytes:
        return render_page("page.html", links=links, panels=panels, **vars(self))


@dataclass(frozen=True)
class Written:
    path: Path
    size: int
    # What needs attention.
    notices: list[Notice]
    problems: list[str]


def read_report(home: Home, before_gains: Callable[[], None] = lambda: None) -> ReportPage:
    """Read every section. One that cannot be read says so, and the others are still shown.

    Those that use the skips' daily gains are read last, after a call of `before_gains`.
    """
    home.ledger  # noqa: B018  A home that is refused whole, as a newer one is, keeps its page.
    read = {name: _section(home, name) for name in _SECTIONS if name not in _USING_GAINS}
    week = this_week.gather(home)
    before_gains()
    read |= {name: _section(home, name) for name in _USING_GAINS}
    sections = [read[name] for name in _SECTIONS if read[name].hint or read[name].content.values]
    # Empty sections go below those with results, so that a first review opens on its trades.
    sections.sort(
        key=lambda each: (each.name == "health", not (each.content.values or each.problem))
    )
    notices = sorted(
        ((notice, section) for section in sections for notice in section.content.notices),
        key=lambda pair: pair[0].level,
    )
    contents = [section.content for section in sections]
    week = week if any(each.values for each in contents) else Content()
    return ReportPage(
        home.now().astimezone(home.settings.zone),
        home.settings.report.note,
        week,
        sections,
        notices,
        {kind: make for each in (week, *contents) for kind, make in each.lists.items()},
        {kind: details for each in contents for kind, details in each.details.items()},
    )


def write_report(
    home: Home, path: Path | None = None, before_gains: Callable[[], None] = lambda: None
) -> Written:
    """Write the page, with as many of the rows behind its figures as fit."""
    if path and path.suffix.lower() not in (".html", ".htm") and _holds_something_else(path):
        raise InputError(f"{path} is not a report, so it is left alone. Name an .html file.")
    report, links = read_report(home, before_gains), FileLinks()
    # The first writing only finds out what the figures link to.
    report.html(links)
    panels = choose_panels(links.wanted, report.lists, report.details)
    html = report.html(FileLinks(held=panels), panels)
    path = path or home.path / PAGE_FILE
    write_output(path, html, make_folder=True)
    problems = [
        *(f"The report lacks {s.title.lower()}: {s.problem}" for s in report.sections if s.problem),
        *(f"The report lacks some rows: {why}" for why in dict.fromkeys(panels.failed.values())),
    ]
    return Written(path, len(html), [notice for notice, _ in report.notices], problems)


def render_page(template: str, **values: Any) -> bytes:
    """Fill in a whole page. Its policy lets the one inline script run, and nothing else."""
    script = render("page.js")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    helpers = {"cells": cells, "menus": menus, "ref": ref}
    html = render(template, script=script, script_hash=digest, **helpers, **values)
    return html.encode(errors="replace")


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
