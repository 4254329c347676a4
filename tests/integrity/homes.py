"""Looking at a home, and tampering with it."""

import json
import re
import sqlite3
from contextlib import closing

from tests.integrity.world import results


def findings(cli, *options, code):
    return json.loads(cli("verify", *options, "--format", "json", code=code).stdout)


def tables(cli):
    with closing(cli.open()) as home:
        return results(home)


def execute(cli, statement):
    with closing(sqlite3.connect(cli.home / "ledger.sqlite")) as ledger, ledger:
        return ledger.execute(statement).fetchall()


def file_of(cli, table):
    """The table's latest file."""
    (path,) = execute(cli, f"SELECT max(path) FROM manifest WHERE table_name = '{table}'")[0]
    return cli.home / "warehouse" / path


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def contents(folder):
    """Every file's bytes, but for caches, and what locks and SQLite leave."""
    files = (path for path in folder.rglob("*") if path.is_file() and path.stat().st_size)
    return {path: path.read_bytes() for path in files if not re.search("-shm$|/cache/", str(path))}
