"""A throwaway PostgreSQL."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .machine import LOOPBACK, free_port

USER = "etl"
DATABASE = "postgres"


@dataclass(frozen=True)
class Postgres:
    port: int

    @property
    def url(self) -> str:
        return f"jdbc:postgresql://{LOOPBACK}:{self.port}/{DATABASE}"

    def run(self, sql: str) -> str:
        return subprocess.run(self._psql(), input=sql, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()

    @contextmanager
    def holding(self, lock: str) -> Iterator[None]:
        """Another session runs this statement, and keeps its transaction open."""
        with subprocess.Popen(self._psql(), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as session:
            assert session.stdin and session.stdout
            print(f"begin; {lock}; select 'held';", file=session.stdin, flush=True)
            if "held\n" not in session.stdout:
                raise RuntimeError("the lock was not taken")
            yield

    def _psql(self) -> list[str]:
        connection = f"host={LOOPBACK} port={self.port} user={USER} dbname={DATABASE}"
        options = ["--no-psqlrc", "--quiet", "--tuples-only", "--no-align", "--set", "ON_ERROR_STOP=1"]
        return [str(_program("psql")), *options, connection]


@contextmanager
def running_postgres() -> Iterator[Postgres]:
    # PostgreSQL refuses to run as root. Debian's package brings a user for it.
    owner = "postgres" if os.geteuid() == 0 else None
    port = free_port()
    with tempfile.TemporaryDirectory(prefix="staintrace-postgres-") as folder:
        if owner:
            shutil.chown(folder, owner)

        def control(program: str, *arguments: str) -> None:
            command = [str(_program(program)), "--pgdata", f"{folder}/data", *arguments]
            subprocess.run(command, user=owner, cwd=folder, stdout=subprocess.DEVNULL, check=True)

        control("initdb", "--username", USER, "--auth", "trust", "--no-sync", "--no-locale", "--encoding", "UTF8")
        settings = {
            "listen_addresses": LOOPBACK,
            "port": port,
            "unix_socket_directories": "''",
            "client_min_messages": "warning",
            # Only the planted causes are to slow a job.
            "fsync": "off",
            "autovacuum": "off",
        }
        flags = " ".join(f"-c {name}={value}" for name, value in settings.items())
        control("pg_ctl", "start", "--wait", "--log", f"{folder}/log", "--options", flags)
        try:
            yield Postgres(port)
        finally:
            control("pg_ctl", "stop", "--wait", "--mode", "immediate")


def _program(name: str) -> Path:
    """Debian keeps the server's programs off the PATH."""
    installed = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    return max(installed, key=lambda initdb: float(initdb.parts[-3])).with_name(name)
