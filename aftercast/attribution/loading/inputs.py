"""What is to be attributed: a view, its window and its chains, read from their folders."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

from aftercast.attribution.archive.chains import ChainFile, chains_of, remembered_chains
from aftercast.attribution.archive.folders import Folders, find_folders
from aftercast.attribution.archive.views import Shelf, read_shelf
from aftercast.attribution.rules.records import Chain, Unused, View, Window
from aftercast.attribution.rules.selection import Selection, clipped, select_chains, view_window
from aftercast.errors import AftercastError, InputError
from aftercast.home import Home


@dataclass(frozen=True)
class Subject:
    folders: Folders
    view: View  # the newest version, or the one asked for
    view_file: Path
    only_version: bool
    selection: Selection
    found: Sequence[Chain]  # all of the view's, in the window or not
    unreadable: Sequence[Unused]


def subject_of(
    shelf: Shelf,
    files: Sequence[ChainFile],
    now: datetime,
    view_id: str | None = None,
    version_id: str | None = None,
    wanted: Window | None = None,
    today: date | None = None,
) -> Subject:
    versions = shelf.versions_of(view_id, now)
    view = versions[-1]
    if version_id is not None:
        by_id = {version.version_id: version for version in versions}
        if version_id not in by_id:
            raise InputError(
                f"View {view.view_id!r} has no version {version_id!r}. It has {', '.join(by_id)}."
            )
        view = by_id[version_id]
    whole = view_window(versions, today or now.date())
    found, unreadable = chains_of(files, view.view_id)
    return Subject(
        folders=shelf.folders,
        view=view,
        view_file=next(each.path for each in shelf.versions if each.view is view),
        only_version=version_id is not None,
        selection=select_chains(found, whole, clipped(whole, wanted)),
        found=found,
        unreadable=unreadable,
    )


def every_subject(home: Home, now: datetime, today: date) -> tuple[list[Subject], list[str]]:
    """Each view in the home's usual folders, and what is wrong with those that are left out."""
    try:
        folders = find_folders(home)
        shelf = read_shelf(home, folders)
        files = remembered_chains(home, folders) if shelf.versions else []
    except AftercastError as error:
        return [], [str(error)]
    problems = shelf.problems

    def sound() -> Iterator[Subject]:
        for view_id in shelf.view_ids:
            try:
                yield subject_of(shelf, files, now, view_id, today=today)
            except AftercastError as error:
                problems.append(str(error))

    subjects = list(sound())
    return subjects, list(dict.fromkeys(problems))
