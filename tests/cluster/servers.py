"""Real Postgres and Redis on free loopback ports, each behind a password."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import sqlalchemy as sa

from tests.waiting import wait_for

# With characters that break a URL unless they are escaped.
POSTGRES_PASSWORD, REDIS_PASSWORD = "pg/s3cret@%:x", "rd/s3cret@%:x"


class Postgres:
    def __init__(self, port, folder, started_again):
        self.port, self._numbers = port, count()
        self._folder, self.started_again = folder, started_again

    def kill(self):
        """SIGKILL for the server and its sessions. `started_again` serves on the same port."""
        server = int(Path(self._folder, "data/postmaster.pid").read_text().split()[0])
        os.kill(server, signal.SIGSTOP)
        for pid in [*Path(f"/proc/{server}/task/{server}/children").read_text().split(), server]:
            os.kill(int(pid), signal.SIGKILL)
        os.waitpid(server, 0)

    def connect(self, url="/postgres"):
        """A session on a database, apart from the product's."""
        database = url.rpartition("/")[2]
        login = ("desk", POSTGRES_PASSWORD, "127.0.0.1", self.port, database)
        url = sa.URL.create("postgresql+psycopg2", *login)
        return sa.create_engine(url, poolclass=sa.NullPool).connect()

    def ask(self, statement, url="/postgres"):
        with self.connect(url).execution_options(isolation_level="AUTOCOMMIT") as conn:
            result = conn.execute(sa.text(statement))
            return result.all() if result.returns_rows else None

    def new_database(self):
        name = f"home{next(self._numbers)}"
        self.ask(f"CREATE DATABASE {name}")
        return f"postgresql://desk@127.0.0.1:{self.port}/{name}"


def has_postgres():
    return any(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or bool(shutil.which("initdb"))


@contextmanager
def postgres_server():
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None)
    programs = programs or Path(shutil.which("initdb") or "Postgres is not installed").parent
    # Postgres refuses to run as root.
    user = {"user": "nobody"} if os.getuid() == 0 else {}
    with tempfile.TemporaryDirectory(prefix="aftercast-postgres-", dir="/tmp") as folder:
        Path(folder, "password").write_text(POSTGRES_PASSWORD)
        if user:
            for path in (folder, f"{folder}/password"):
                shutil.chown(path, **user)
        login = ["--username=desk", "--pwfile=password", "--auth=scram-sha-256"]
        # A language's sort order, as most servers have, which is not SQLite's.
        locale = ["--encoding=UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en"]
        initdb = [programs / "initdb", "--no-sync", *login, *locale, "data"]
        subprocess.run(initdb, cwd=folder, check=True, stdout=subprocess.DEVNULL, **user)

        def command(port):
            return [programs / "postgres", "-FD", "data", "-k", "", "-h", "127.0.0.1", "-p", port]

        with _serving(command, folder, user) as port:
            yield Postgres(port, folder, lambda: _serving(command, folder, user, port))


@contextmanager
def redis_server():
    def command(port):
        options = ["--bind", "127.0.0.1", "--port", port, "--save", ""]
        return ["redis-server", *options, "--requirepass", REDIS_PASSWORD]

    with tempfile.TemporaryDirectory() as folder, _serving(command, folder, {}) as port:
        yield f"redis://127.0.0.1:{port}/0"


@contextmanager
def _serving(command, folder, user, wanted=0):
    """Another process may take a free port before the server does, so it has a few tries."""
    log = Path(folder, "log")
    for _ in range(5):
        with socket.create_server(("127.0.0.1", wanted)) as probe:
            port = probe.getsockname()[1]
        with log.open("w") as output:
            server = subprocess.Popen(
                command(str(port)),
                cwd=folder,
                env=os.environ | {"LC_ALL": "C"},
                stdout=output,
                stderr=output,
                **user,
            )

        def settled(server=server):
            ready = "ready to accept connections" in log.read_text().lower()
            return ready or server.poll() is not None

        try:
            wait_for(settled, "a server")
            if server.poll() is None:
                yield port
                return
        finally:
            server.send_signal(signal.SIGINT)
            server.wait()
    raise RuntimeError(log.read_text())
