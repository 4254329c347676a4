"""Importing a file of fills, and saying what became of each row."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from aftercast.errors import InputError
from aftercast.home import Home
from aftercast.intake.fields import Rejected, in_file_order
from aftercast.intake.options import ReadOptions
from aftercast.parsing import limits
from aftercast.parsing.text import Source, load
from aftercast.trades.brokers.layout import PASSED_OVER
from aftercast.trades.brokers.reading import read_statement
from aftercast.trades.drafts import UNDATED
from aftercast.trades.privacy import masked
from aftercast.trades.saving import Origin, SavedFills, save_fills
from aftercast.wording import counted, first_few

_MOST_ACCOUNTS = 1_000
_MOVES = {
    "opening": ("opening position", "opening positions"),
    "reinvestment": ("reinvestment or reward", "reinvestments or rewards"),
    "cash_in_lieu": ("cash in lieu", "cash in lieu"),
    "transfer": ("transfer", "transfers"),
}


@dataclass(frozen=True)
class ImportOptions:
    """What the user says about the files that they import."""

    reading: ReadOptions = field(default_factory=ReadOptions)
    # The account for all their fills, whatever the files say.
    account: str | None = None
    # Whether each day's close stands for the price.
    at_close: bool = False
    # Whether a sale beyond the position is a short sale.
    shorts: bool = False
    dry_run: bool = False
    # Whether the rows are opening positions, and the day of those that give none.
    opening: bool = False
    opened: date | None = None


@dataclass
class FileReport:
    """What became of one file. Nothing in it shows a whole account number."""

    origin: str
    broker: str
    # How the file was read.
    notes: list[str]
    rejected: list[Rejected]
    passed_over: Counter[str]
    saved: SavedFills
    dry_run: bool = False

    def counts(self) -> str:
        saved = self.saved
        new, known = counted(saved.new["trade"], "new fill"), saved.known["trade"]
        return f"{new}, {known:,} already known, {len(self.rejected):,} rejected"

    def lines(self) -> list[str]:
        """Say what was found, in sentences for standard output."""
        saved = self.saved
        start = f"Dry run, nothing written. {self.origin}" if self.dry_run else self.origin
        lines = [f"{start} ({self.broker}): {self.counts()}."]
        if saved.accounts:
            lines.append(
                f"  Account{'s' * (len(saved.accounts) > 1)}: {first_few(saved.accounts)}."
            )
        moves = saved.new + saved.known
        if kept := [counted(moves[kind], *names) for kind, names in _MOVES.items() if moves[kind]]:
            new = saved.new.total() - saved.new["trade"]
            lines.append(f"  Moving a position, as no decision: {', '.join(kept)} ({new:,} new).")
        if passed := [counted(n, *PASSED_OVER[kind]) for kind, n in self.passed_over.most_common()]:
            lines.append(f"  Passed over: {', '.join(passed)}.")
        if saved.import_id:
            lines.append(f"  `aftercast trade void --import {saved.import_id}` takes it back.")
        return lines

    def warnings(self) -> list[str]:
        """Say how the file was read, and name each rejected row."""
        lines = [f"Read {self.origin}: {'; '.join(self.notes)}."] if self.notes else []
        return lines + [f"Rejected {self.origin}, {row}" for row in self.rejected] + self.overlaps()

    def overlaps(self) -> list[str]:
        """Warn of new fills that another account has too."""
        return [
            f"{self.origin}: the account {account} has {count:,} of the new fills too. If it is "
            f'the same account, void this import and repeat it with --account "{account}".'
            for account, count in self.saved.also_in.items()
        ]

    def figures(self) -> dict[str, Any]:
        """Give the counts as one flat record."""
        saved = self.saved
        return {
            "file": self.origin,
            "broker": self.broker,
            "accounts": ", ".join(saved.accounts),
            "new": saved.new["trade"],
            "known": saved.known["trade"],
            "new_moves": saved.new.total() - saved.new["trade"],
            "known_moves": saved.known.total() - saved.known["trade"],
            "rejected": len(self.rejected),
            "unresolved": len(saved.unresolved),
            "passed_over": self.passed_over.total(),
            **{f"passed_over_{kind}": self.passed_over[kind] for kind in PASSED_OVER},
            "import_id": saved.import_id,
        }


def import_file(home: Home, source: Source, options: ImportOptions | None = None) -> FileReport:
    """Add a file's good rows in one transaction. Raise `InputError` if it cannot be read."""
    options = options or ImportOptions()
    try:
        content = load(source)
        whole_name, content = content.name, replace(content, name=masked(content.name))
        opened = (options.opened or UNDATED) if options.opening else None
        read = read_statement(content, options.reading, not options.at_close, opened)
    except InputError as error:
        raise InputError(masked(str(error))) from None

    def safe(text: str) -> str:
        return masked(read.secrets.removed_from(text))

    in_name = re.search(read.layout.account_in_name, whole_name)
    for draft in read.drafts:
        draft.account = draft.account or (in_name and in_name[0]) or None
        draft.short = draft.short or (options.shorts and draft.nature == "trade")
    accounts = {draft.account for draft in read.drafts}
    limits.check(content.name, len(accounts), _MOST_ACCOUNTS, "accounts")
    name = safe(content.name)
    origin = Origin(name, read.layout.name, read.broker, read.order, read.layout.revises_rows)
    saved = save_fills(home, read.drafts, origin, options.account, options.dry_run)
    if options.account and len(accounts) > 1:
        read.notes.append(f"its {len(accounts)} accounts taken as one")
    rejected = [Rejected(row.place, safe(row.cause)) for row in read.rejected]
    # These may name a fill, whose id is no account number.
    rejected += [Rejected(r.place, read.secrets.removed_from(r.cause)) for r in saved.rejected]
    notes = list(map(safe, read.notes))
    return FileReport(
        name,
        origin.layout,
        notes,
        in_file_order(rejected),
        read.passed_over,
        saved,
        options.dry_run,
    )
