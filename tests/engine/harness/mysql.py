"""A throwaway MySQL, with a binlog."""

import getpass
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .configs import block
from .machine import LOOPBACK, MYSQL, free_port, wait_until

USER = "root"


@dataclass(frozen=True)
class MySql:
    port: int

    def url(self, database: str) -> str:
        return f"jdbc:mysql://{LOOPBACK}:{self.port}/{database}?useSSL=false"

    def sink(self, table: str, more_parameters: str = "") -> str:
        connection = {
            "url": self.url("warehouse") + more_parameters,
            "driver": "com.mysql.cj.jdbc.Driver",
            "user": USER,
            "password": "",
        }
        return block("Jdbc", {**connection, "query": f"insert into warehouse.{table} (id, note) values (?, ?)"})

    def changes(self, table: str, settings: dict[str, object]) -> str:
        connection = {"base-url": self.url("shop"), "username": USER, "password": "", "server-time-zone": "UTC"}
        return block("MySQL-CDC", {**connection, "table-names": [f"shop.{table}"], **settings})

    def run(self, sql: str) -> str:
        return subprocess.run(self._client(), input=sql, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()

    def add_table(self, table: str, rows: int = 0) -> None:
        self.run(f"""
            create database if not exists {table.split(".")[0]};
            drop table if exists {table};
            create table {table} (id bigint primary key, note text);
            set cte_max_recursion_depth = {rows + 1};
            insert into {table} with recursive ids as (select 1 id union all select id + 1 from ids where id < {rows})
                select id, concat('confidential ', id) from ids where id <= {rows};
            analyze table {table};
        """)

    @contextmanager
    def holding(self, lock: str) -> Iterator[str]:
        """Another session runs this statement, and stays. It gives that session's id."""
        with subprocess.Popen(self._client(), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as session:
            assert session.stdin and session.stdout
            print(f"{lock}; select connection_id();", file=session.stdin, flush=True)
            yield session.stdout.readline().strip()

    def is_up(self) -> bool:
        return subprocess.run(self._client(), input=b"select 1", capture_output=True).returncode == 0

    def _client(self) -> list[str]:
        options = ["--no-defaults", "--batch", "--skip-column-names", "--unbuffered"]
        return [str(MYSQL / "mysql"), *options, f"--host={LOOPBACK}", f"--port={self.port}", f"--user={USER}"]


@contextmanager
def running_mysql(folder: Path) -> Iterator[MySql]:
    database = MySql(free_port())
    command = [str(MYSQL / "mysqld"), "--no-defaults", f"--user={getpass.getuser()}", f"--datadir={folder}/data"]
    subprocess.run([*command, "--initialize-insecure"], capture_output=True, check=True, timeout=180)
    settings = {
        "bind-address": LOOPBACK,
        "port": database.port,
        "socket": "mysql.sock",
        "mysqlx": "off",
        "default-time-zone": "+00:00",
        # Only the planted causes are to slow a job.
        "innodb-flush-log-at-trx-commit": 0,
        "sync-binlog": 0,
    }
    options = [f"--{name}={value}" for name, value in settings.items()]
    server = subprocess.Popen([*command, *options], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        wait_until(database.is_up, "MySQL answers")
        yield database
    finally:
        server.kill()
        server.wait()
