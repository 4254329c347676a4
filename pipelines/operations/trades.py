"""What is asked of fills that may need a feed: importing files, and finding their listings."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from aftercast.errors import InputError
from aftercast.home import Home
from aftercast.parsing.text import Source
from aftercast.trades.importing import FileReport, ImportOptions, import_file


@dataclass
class ImportReport:
    files: list[FileReport] = field(default_factory=list)
    # Why each file that could not be read at all was not.
    errors: list[str] = field(default_factory=list)
    # What was found out about listings, and what is still to be said.
    listings: list[str] = field(default_factory=list)

    @property
    def is_clean(self) -> bool:
        return not self.errors and not any(file.rejected for file in self.files)

    def lines(self) -> list[str]:
        """Say what was imported, for standard output."""
        return [line for file in self.files for line in file.lines()]

    def warnings(self) -> list[str]:
        """Say how the files were read and what needs attention, for standard error."""
        read = [line for file in self.files for line in file.warnings()]
        return [*read, *self.listings, *(f"Error: {error}" for error in self.errors)]


def import_trades(
    home: Home, sources: Iterable[Source], options: ImportOptions | None = None
) -> ImportReport:
    """Import each file, and look for the listings that they leave open.

    A file that cannot be read is reported, and does not stop the others.
    """
    report = ImportReport()
    for source in sources:
        try:
            report.files.append(import_file(home, source, options))
        except InputError as error:
            report.errors.append(str(error))
    return report
