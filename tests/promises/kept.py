"""A small home of each format, kept as a backup, beside the rows that it showed when it was made.

It is the simulated world of `tests.integrity.world`, with one of each rarer kind of record.
"""

import gzip
import hashlib
import json
import zipfile
from contextlib import closing
from pathlib import Path

from aftercast.store.format import FORMAT_VERSION
from tests.conftest import Cli
from tests.integrity.world import LATE, live_through, results

FOLDER = Path(__file__).with_name("homes")

RARER_RECORDS = [
    ("skip", "void", "SIMFILE-2025-02-06", "--reason", "A slip.", "--yes"),
    ("skip", "rescore", "SIMDOWN-2025-01-08", "--reason", "A second look.", "--yes"),
    ("skip", "confirm", "SIMUP-2025-01-08"),
    ("trade", "void", "--import", "2", "--reason", "A slip.", "--yes"),
    ("trade", "import", "fills-2.csv", "broker.csv"),
    ("trade", "add", "US0000000002", "--side", "buy", "--quantity", "2", "--price", "close",
     "--date", "2025-02-03"),
    ("trade", "resolve", "US0000000002", "SIMDOWN"),
    ("trade", "opening", "SIMDOWN", "--quantity", "5", "--price", "40", "--date", "2025-01-02",
     "--account", "default"),
    ("prices", "event", "add", "SIMFILE", "2025-01-22", "--dividend", "0.25"),
    ("hypothesis", "reset", "2", "--reason", "Starting over.", "--yes"),
    ("hypothesis", "try", "when SIMDOWN falls, it bounces", "--since", "2025-01-10"),
    ("breaker", "review", "SIMDOWN", "retention", "--status", "WATCHING", "--note", "Slowing."),
    ("breaker", "review", "SIMDOWN", "retention", "--value", "108%"),
    ("figures", "import", "SIMUP-facts.json", "--symbol", "SIMUP"),
    ("breaker", "override", "SIMDOWN", "cheap", "--rationale", "Holding on.",
     "--date", "2025-02-05"),
    ("prices", "event", "add", "SIMFILE", "2025-01-15", "--real-move"),
    ("prices", "rename", "SIMFILE", "SIMSLIP", "--date", "2025-03-06"),
    ("prices", "rename", "SIMFILE", "SIMSLIP", "--undo"),
    ("prices", "rename", "SIMFILE", "SIMNEW", "--date", "2025-03-06"),
    ("prices", "import", "SIMFILE.csv", "--basis", "as-traded"),
]  # fmt: skip


def backup_of(version):
    return FOLDER / f"format-{version}.zip"


def shown_by(version):
    return json.loads(gzip.decompress(_rows_file(version).read_bytes()))


def unpacked(version, folder):
    """The home as its release left it on disk, without the help of `restore`."""
    with zipfile.ZipFile(backup_of(version)) as archive:
        archive.extractall(folder)
    return Cli(folder, LATE)


def shown(cli):
    with closing(cli.open()) as home:
        return results(home) | {"alerts": cli.json("alerts"), "views": cli.json("view", "list")}


def write(scratch):
    cli, target = Cli(scratch / "home", offline=False), backup_of(FORMAT_VERSION)
    live_through(cli)
    for words in (*RARER_RECORDS, ["run"], ["attribute"]):
        cli(*words)
    _forget_place(cli.home)
    FOLDER.mkdir(exist_ok=True)
    target.unlink(missing_ok=True)
    cli("backup", target)
    target.chmod(0o644)
    rows = json.dumps(shown(cli), indent=1)
    _rows_file(FORMAT_VERSION).write_bytes(gzip.compress(rows.encode(), mtime=0))
    return target


def _rows_file(version):
    return FOLDER / f"format-{version}.json.gz"


def _forget_place(home):
    """A report says where it was saved. Its audit row is the last, so no other row cites it."""
    (report,) = home.glob("reports/*/report.md")
    old, place = report.read_bytes(), bytes(home)
    hashes = [hashlib.sha256(t).hexdigest().encode() for t in (old, old.replace(place, b"/home"))]
    for file in (*report.parent.iterdir(), *home.rglob("*.yaml"), *home.rglob("audit.jsonl")):
        file.write_bytes(file.read_bytes().replace(place, b"/home").replace(*hashes))
