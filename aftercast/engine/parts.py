"""Computing a stage's frames part by part, so that a cluster's idle workers can take some.

The stage offers its parts as files in the home. Whoever holds a part's lock computes it, and an
assistant leaves the result beside it. The next offer removes what a killed step left.
"""

import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import chain, islice
from pathlib import Path

import pandas as pd

from aftercast.home import Home
from aftercast.store.locks import Busy

# Takes a part, and the time as of which the stage computes.
Compute = Callable[[Home, pd.DataFrame, datetime], pd.DataFrame]

# It holds that time, and is written last: with it, the offer is complete.
_NOW = "now.txt"


def compute_parts(
    home: Home, stage: str, parts: Iterable[pd.DataFrame], now: datetime, compute: Compute
) -> list[pd.DataFrame]:
    """Return each part's result, in order. It needs the stage's lock.

    The stage waits for the parts that others have in hand, and does any that they leave undone.
    """
    parts = iter(parts)
    first_two = list(islice(parts, 2))
    if len(first_two) < 2 or not home.settings.storage.redis:
        return [compute(home, part, now) for part in chain(first_two, parts)]
    results: dict[Path, pd.DataFrame] = {}
    with _offered(home, stage, chain(first_two, parts), now) as files:
        for wait in (False, True):
            for file in [file for file in files if file not in results]:
                with suppress(Busy), home.lock(_lock_of(file), wait):
                    if _result_of(file).exists():
                        results[file] = pd.read_feather(_result_of(file))
                    else:
                        results[file] = compute(home, pd.read_feather(file), now)
                        file.unlink()
    return [results[file] for file in files]


def has_offer(home: Home, stage: str) -> bool:
    return any(_folder(home, stage).glob(f"*/{_NOW}"))


def take_parts(home: Home, stage: str, compute: Compute) -> None:
    """Compute the stage's parts that nobody else has taken."""
    for offer in _folder(home, stage).glob(f"*/{_NOW}"):
        for file in sorted(offer.parent.glob("*.part"), reverse=True):
            # A file is gone if its part is done, or if the step has ended.
            with suppress(Busy, FileNotFoundError), home.lock(_lock_of(file), wait=False):
                now = datetime.fromisoformat(offer.read_text())
                compute(home, pd.read_feather(file), now).to_feather(file.with_suffix(".draft"))
                file.with_suffix(".draft").replace(_result_of(file))
                file.unlink()


@contextmanager
def _offered(
    home: Home, stage: str, parts: Iterable[pd.DataFrame], now: datetime
) -> Iterator[list[Path]]:
    """Write the parts under a new name, where no result of a killed step's assistant can land."""
    shutil.rmtree(_folder(home, stage), ignore_errors=True)
    offer, files = _folder(home, stage) / secrets.token_hex(8), list[Path]()
    offer.mkdir(parents=True)
    try:
        for number, part in enumerate(parts):
            files.append(offer / f"{number:05}.part")
            part.to_feather(files[-1])
        (offer / "draft").write_text(now.isoformat())
        (offer / "draft").replace(offer / _NOW)
        yield files
    finally:
        shutil.rmtree(offer, ignore_errors=True)


def _folder(home: Home, stage: str) -> Path:
    return home.path / "cache" / "parts" / stage


def _result_of(file: Path) -> Path:
    return file.with_suffix(".result")


def _lock_of(file: Path) -> str:
    return f"part {file.stem} of {file.parent.name}"
