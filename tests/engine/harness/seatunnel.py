"""A SeaTunnel release in a folder of its own, as a server with clients or in local mode."""

import json
import re
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from .machine import AGENT, JAVA, LOOPBACK, RELEASES, TEST_CONNECTOR, free_port, wait_until

MAIN_PACKAGE = "org.apache.seatunnel.core.starter.seatunnel"
OPENED_PACKAGES = [
    *(f"java.base/{package}" for package in ("java.lang", "java.net", "java.nio", "java.util", "sun.nio.ch")),
    "java.management/sun.management",
    "jdk.management/com.sun.management.internal",
]
LOG_CONFIG = """\
rootLogger.level = INFO
rootLogger.appenderRef.console.ref = console
appender.console.name = console
appender.console.type = CONSOLE
appender.console.layout.type = PatternLayout
appender.console.layout.pattern = %d{yyyy-MM-dd HH:mm:ss,SSS} %-5p [%-30.30c{1.}] [%t] - %m%n
"""
# A client does little but start, and would take the job's cores to compile itself.
LIGHT_CLIENT = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
# The test connector needs a later API.
OLDEST_RELEASE = "2.3.4"
PLUGINS = {
    "source.Jdbc": "jdbc",
    "sink.Jdbc": "jdbc",
    "source.Kafka": "kafka",
    "sink.Kafka": "kafka",
    "source.MySQL-CDC": "cdc-mysql",
    "sink.LocalFile": "file-local",
}
LONGEST_START_S = 120
LONGEST_JOB_S = 180
SUBMITTED = re.compile(r"Submit job finished, job id: (\d+)")


@dataclass(frozen=True)
class Run:
    id: str
    traces: Path
    config: Path
    client_log: Path


class SeaTunnel:
    def __init__(
        self,
        home: Path,
        version: str,
        agent_options: str | None = "",
        queue: str = "blockingqueue",
        jvm_options: Sequence[str] = (),
    ) -> None:
        """`agent_options` are those after `dir`, each with a comma before it. With None there is no agent."""
        self.home = home
        self.server_log = home / "server.log"
        self._base_path = home / "staintrace"
        self._agent = [] if agent_options is None else [f"-javaagent:{AGENT}=dir={self._base_path}{agent_options}"]
        self._jvm_options = [*jvm_options, *self._agent]
        self.pid = 0
        self._install(version)
        self._configure(queue)

    @contextmanager
    def serving(self) -> Iterator["SeaTunnel"]:
        with self.server_log.open("w") as log:
            command = self._java("SeaTunnelServer", self._jvm_options)
            server = subprocess.Popen(command, cwd=self.home, stdout=log, stderr=subprocess.STDOUT)
        self.pid = server.pid
        try:
            deadline = time.monotonic() + LONGEST_START_S
            while " is STARTED" not in self.server_log.read_text():
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"the server did not start:\n{self.server_log.read_text()[-6000:]}")
                time.sleep(0.2)
            yield self
        finally:
            server.kill()
            server.wait()

    def submit(self, config: str, folder: Path) -> Run:
        """Runs a job on the server. Its config and the client's log are kept in `folder`."""
        run = self._client(config, folder, LIGHT_CLIENT, "cluster")
        # The agent flushes when a sink closes, but from its own thread: the job does not wait for it.
        time.sleep(0.5)
        return run

    @contextmanager
    def running(self, config: str, folder: Path) -> Iterator[Run]:
        """As `submit`, from when its tasks have started. Afterwards the job is canceled."""
        command = self._submission(config, folder, LIGHT_CLIENT, "cluster")
        log_file = folder / "client.log"
        with log_file.open("w") as log:
            client = subprocess.Popen(command, cwd=self.home, stdout=log, stderr=subprocess.STDOUT)
        try:
            wait_until(
                lambda: SUBMITTED.search(log_file.read_text()) or client.poll() is not None, "the job is submitted"
            )
            submitted = SUBMITTED.search(log_file.read_text())
            if not submitted:
                raise RuntimeError(f"the job was not submitted:\n{log_file.read_text()[-6000:]}")
            has_started = re.compile(rf"Job .*\({submitted[1]}\) turned from state \w+ to RUNNING")
            wait_until(lambda: has_started.search(self.server_log.read_text()), "the job runs")
            yield self._run(submitted[1], folder)
        finally:
            # A client that is told to end cancels its job.
            client.terminate()
            try:
                client.wait(timeout=20)
            except subprocess.TimeoutExpired:
                client.kill()

    def seconds_since_start(self, run: Run) -> float:
        """From when its tasks started to its end or, while it runs, to now."""
        turns = re.findall(
            rf"^(\S+ \S+) .* Job .*\({run.id}\) turned from state \w+ to (RUNNING|FINISHED)",
            self.server_log.read_text(),
            re.M,
        )
        times = {state: datetime.fromisoformat(moment) for moment, state in reversed(turns)}
        return (times.get("FINISHED", datetime.now()) - times["RUNNING"]).total_seconds()

    def run_locally(self, config: str, folder: Path) -> Run:
        """As `submit`, with the engine inside the client's JVM."""
        return self._client(config, folder, self._jvm_options, "local")

    def _submission(self, config: str, folder: Path, jvm_options: list[str], mode: str) -> list[str]:
        folder.mkdir(parents=True, exist_ok=True)
        # A relative path keeps this machine's folders out of the log.
        name = "job.sql" if config.startswith("/* config") else "job.conf"
        (self.home / name).write_text(config)
        (folder / "job.conf").write_text(config)
        return [*self._java("SeaTunnelClient", jvm_options), "--config", name, "--master", mode]

    def _run(self, job_id: str, folder: Path) -> Run:
        return Run(job_id, self._base_path / "traces" / job_id, folder / "job.conf", folder / "client.log")

    def _client(self, config: str, folder: Path, jvm_options: list[str], mode: str) -> Run:
        command = self._submission(config, folder, jvm_options, mode)
        log_file = folder / "client.log"
        with log_file.open("w") as log:
            subprocess.run(command, cwd=self.home, stdout=log, stderr=subprocess.STDOUT, timeout=LONGEST_JOB_S)
        finished = re.search(r"Job \((\d+)\) end with state FINISHED", log_file.read_text())
        if not finished:
            raise RuntimeError(f"the job did not finish:\n{log_file.read_text()[-6000:]}")
        return self._run(finished[1], folder)

    def _java(self, main_class: str, jvm_options: list[str]) -> list[str]:
        return [
            JAVA,
            "-Xmx1g",
            *jvm_options,
            # Java 8 has no modules, and does not know --add-opens.
            "-XX:+IgnoreUnrecognizedVMOptions",
            *(f"--add-opens={package}=ALL-UNNAMED" for package in OPENED_PACKAGES),
            "-Djava.net.preferIPv4Stack=true",
            f"-DSEATUNNEL_HOME={self.home}",
            "-Dseatunnel.config=config/seatunnel.yaml",
            "-Dhazelcast.config=config/hazelcast.yaml",
            "-Dhazelcast.client.config=config/hazelcast-client.yaml",
            "-Dlog4j2.configurationFile=config/log4j2.properties",
            "-cp",
            "starter/*:lib/*",
            f"{MAIN_PACKAGE}.{main_class}",
        ]

    def _install(self, version: str) -> None:
        for part in ("starter", "lib", "connectors", "plugins", "config"):
            (self.home / part).mkdir(parents=True)
        release = RELEASES / version
        for jar in release.glob("*/*.jar"):
            (self.home / jar.relative_to(release)).symlink_to(jar)
        if version != OLDEST_RELEASE:
            (self.home / "lib" / TEST_CONNECTOR.name).symlink_to(TEST_CONNECTOR)
        mapping = "".join(f"seatunnel.{plugin} = connector-{jar}\n" for plugin, jar in PLUGINS.items())
        (self.home / "connectors/plugin-mapping.properties").write_text(mapping)

    def _configure(self, queue: str) -> None:
        port = free_port()
        address = f"{LOOPBACK}:{port}"
        engine = {
            "queue-type": queue,
            "print-job-metrics-info-interval": 5,
            "slot-service": {"dynamic-slot": True},
            "checkpoint": {
                "interval": 300_000,
                "timeout": 60_000,
                "storage": {"type": "localfile", "plugin-config": {"namespace": f"{self.home}/checkpoints/"}},
            },
        }
        # Left to itself, Hazelcast listens on every interface, looks for peers and phones home.
        member = {
            "cluster-name": "seatunnel",
            "network": {
                "port": {"port": port, "auto-increment": False},
                "interfaces": {"enabled": True, "interfaces": [LOOPBACK]},
                "join": {
                    "multicast": {"enabled": False},
                    "auto-detection": {"enabled": False},
                    "tcp-ip": {"enabled": True, "member-list": [address]},
                },
            },
            "properties": {
                "hazelcast.phone.home.enabled": "false",
                "hazelcast.socket.bind.any": "false",
                # As the release sets it. With fewer, a CDC job deadlocks on two cores.
                "hazelcast.operation.generic.thread.count": "50",
                "hazelcast.logging.type": "log4j2",
            },
        }
        client = {
            "cluster-name": "seatunnel",
            "network": {"cluster-members": [address], "auto-detection": {"enabled": False}},
            "connection-strategy": {"connection-retry": {"cluster-connect-timeout-millis": 20_000}},
            "properties": {"hazelcast.logging.type": "log4j2"},
        }
        config = self.home / "config"
        # JSON is also YAML.
        for name, content in {"seatunnel": {"engine": engine}, "hazelcast": member, "hazelcast-client": client}.items():
            (config / f"{name}.yaml").write_text(json.dumps({name: content}, indent=2))
        (config / "log4j2.properties").write_text(LOG_CONFIG)
