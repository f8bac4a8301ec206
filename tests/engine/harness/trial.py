"""Runs a slow job, follows the first advice to the letter, and runs it again."""

import json
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .kafka import Kafka, running_kafka
from .link import Link, distant
from .machine import LOOPBACK, STAINTRACE, wait_until
from .mysql import MySql, running_mysql
from .postgres import Postgres
from .seatunnel import Run, SeaTunnel
from .shop import Shop

AGENT_OPTIONS = ",stain-trace-file-flush-interval-seconds=1"


@dataclass(frozen=True)
class Servers:
    engine: SeaTunnel
    postgres: Postgres
    mysql: MySql
    kafka: Kafka


@contextmanager
def running_servers(postgres: Postgres, folder: Path) -> Iterator[Servers]:
    for part in ("mysql", "kafka"):
        (folder / part).mkdir()
    with (
        running_mysql(folder / "mysql") as mysql,
        running_kafka(folder / "kafka") as kafka,
        SeaTunnel(folder / "engine", "2.3.8", AGENT_OPTIONS).serving() as engine,
    ):
        yield Servers(engine, postgres, mysql, kafka)


class Stage:
    """What a slow job is set up on. `scale` multiplies its rows."""

    def __init__(self, servers: Servers, folder: Path, scale: int, resources: ExitStack) -> None:
        self.engine, self.mysql, self.kafka = servers.engine, servers.mysql, servers.kafka
        self.shop = Shop(servers.postgres)
        self.folder, self.scale, self._resources = folder, scale, resources

    def link_to(self, port: int, delay_ms: float) -> Link:
        return self._resources.enter_context(distant(port, delay_ms))

    def far_postgres(self, delay_ms: float) -> Postgres:
        return Postgres(self.link_to(self.shop.database.port, delay_ms).port)

    def far_mysql(self, delay_ms: float) -> MySql:
        return MySql(self.link_to(self.mysql.port, delay_ms).port)

    def far_kafka(self, delay_ms: float) -> Kafka:
        link = self._resources.enter_context(distant(self.kafka.hidden_port, delay_ms, self.kafka.proxy_port))
        return Kafka(f"{LOOPBACK}:{link.port}")

    def take_engine_with(self, *jvm_options: str) -> None:
        engine = SeaTunnel(self.folder / "engine", "2.3.8", AGENT_OPTIONS, jvm_options=jvm_options)
        self.engine = self._resources.enter_context(engine.serving())


@dataclass(frozen=True)
class DatabaseFix:
    run: Callable[[str], str]
    # What the advice's statement shows of the cause, and what then removes it.
    shown: str
    remedy: str


@dataclass(frozen=True)
class SlowJob:
    config: str
    rows: int
    # It gives the destination's rows, and leaves that ready for the next run.
    take_rows: Callable[[], list[str]]
    # Of the first advice. Where it has none, the fix lies in the database.
    key: str | None = None
    fix: DatabaseFix | None = None
    partition_column: str | None = None
    # A stream is timed until this is its rows.
    rows_written: Callable[[], int] | None = None


@dataclass(frozen=True)
class Outcome:
    advice: dict[str, Any]
    statement_output: str
    rows_before: list[str]
    rows_after: list[str]
    seconds_before: float
    seconds_after: float


def follow_advice(job: SlowJob, stage: Stage) -> Outcome:
    changed = stage.folder / "changed.conf"
    run, seconds_before = _run(job, job.config, stage, "before")
    command = [STAINTRACE, "report", str(run.traces), "--job-config", str(run.config), "--strict", "--json", "-"]
    command += [] if job.fix else ["--write-config", str(changed)]
    command += ["--partition-column", job.partition_column] if job.partition_column else []
    report = subprocess.run(command, capture_output=True, text=True)
    (diagnosis,) = json.loads(report.stdout or '{"jobs": [{}]}')["jobs"]
    if report.returncode != 0:
        raise RuntimeError(f"{report.stderr}{diagnosis.get('verdict')}")
    advice = diagnosis["advice"][0]
    rows_before = sorted(job.take_rows())
    output = ""
    if job.fix:
        output = job.fix.run(advice["statement"] or "")
        job.fix.run(job.fix.remedy)
    _, seconds_after = _run(job, job.config if job.fix else changed.read_text(), stage, "after")
    return Outcome(advice, output, rows_before, sorted(job.take_rows()), seconds_before, seconds_after)


def _run(job: SlowJob, config: str, stage: Stage, name: str) -> tuple[Run, float]:
    engine, rows_written = stage.engine, job.rows_written
    if rows_written is None:
        run = engine.submit(config, stage.folder / name)
        return run, engine.seconds_since_start(run)
    with engine.running(config, stage.folder / name) as run:
        wait_until(lambda: rows_written() >= job.rows, "every row has arrived")
        seconds = engine.seconds_since_start(run)
    time.sleep(1)
    return run, seconds
