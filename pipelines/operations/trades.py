"""What is asked of fills that may need a feed: importing files, and finding their listings."""

from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache

from aftercast.errors import InputError
from aftercast.home import Home
from aftercast.market.instruments import Directory
from aftercast.market.series import FeedDown
from aftercast.parsing.text import Source
from aftercast.trades.importing import FileReport, ImportOptions, import_file
from aftercast.trades.resolving import Unresolved, record_found, unresolved, unresolved_text
from aftercast.wording import first_few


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
    names = {name for file in report.files for name in file.saved.unresolved}
    if names and options and options.dry_run:
        report.listings = [f"The listings of {first_few(sorted(names))} would have to be found."]
    elif names:
        report.listings = settle_listings(home, names)
        left = {each.name for each in unresolved(home)}
        for file in report.files:
            file.saved.unresolved &= left
    return report


def settle_listings(home: Home, names: Collection[str]) -> list[str]:
    """Look for listings if any of these names has none, and say what is left to the user."""
    if not any(each.name in names for each in unresolved(home)):
        return []
    told, left = find_listings(home), unresolved(home)
    return [*told, unresolved_text(left)] if left else told


def find_listings(home: Home, ask_feed: bool = True) -> list[str]:
    """Find unresolved fills' listings, by stored prices and then the feed. Say what came of it."""
    names = unresolved(home)
    with home.ledger.read() as conn:
        directory = Directory(conn)
    in_home = [name for name in names if any(map(directory.lookup, name.guesses()))]
    found: list[tuple[Unresolved, str]] = []
    told: list[str] = []
    if in_home:
        from aftercast.trades.fitting import best_fit, stored_ranges

        stored = cache(lambda symbol: stored_ranges(home, symbol))
        found = [(name, s) for name in in_home if (s := best_fit(name, name.guesses(), stored))]
    rest = [name for name in names if all(name is not known for known, _ in found)]
    if rest and ask_feed and not home.offline:
        answered, told = _ask_feed(home, rest)
        found += answered
    for name, symbol in found:
        record_found(home, name, symbol)
    pairs = [f"{name} is {symbol}" for name, symbol in found]
    return [f"Found by currency and price: {first_few(pairs, 20)}."] * bool(pairs) + told


def _ask_feed(
    home: Home, names: list[Unresolved]
) -> tuple[list[tuple[Unresolved, str]], list[str]]:
    # yfinance is slow to import, and most files leave nothing to ask.
    from resources.feeds.listings import find_symbol
    from resources.feeds.yahoo import YahooFeed

    feed, outages = YahooFeed.of(home), []

    def ask(name: Unresolved) -> str | None:
        try:
            return find_symbol(feed, name)
        except FeedDown as error:
            outages.append(f"Not every listing could be looked up. {error}")
            return None

    with ThreadPoolExecutor(home.settings.feeds.parallel_requests) as pool:
        answers = list(zip(names, pool.map(ask, names), strict=True))
    return [(name, symbol) for name, symbol in answers if symbol], outages[:1]
