"""A throwaway Kafka broker, which is its own controller."""

import json
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .configs import block
from .machine import LOOPBACK, ROOT, free_port, wait_until

JAVA = [
    "java",
    "-Xmx256m",
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-cp",
    f"{ROOT}/tests/engine/kafka/target/dependency/*",
]


@dataclass(frozen=True)
class Kafka:
    address: str
    # A second listener, and the port that it gives out as its own, where a proxy can stand.
    hidden_port: int = 0
    proxy_port: int = 0

    def source(self, topic: str, **client_settings: object) -> str:
        schema = {"fields": {"id": "bigint", "note": "string"}}
        settings = {"bootstrap.servers": self.address, "topic": topic, "start_mode": "earliest", "schema": schema}
        return block(
            "Kafka",
            {**settings, "kafka.config": {key.replace("_", "."): value for key, value in client_settings.items()}},
        )

    def sink(self, topic: str) -> str:
        return block("Kafka", {"bootstrap.servers": self.address, "topic": topic, "format": "json"})

    def fill(self, topic: str, count: int) -> None:
        messages = "".join(_message(number) for number in range(count))
        subprocess.run(
            self._producer(topic), input=messages, text=True, stderr=subprocess.DEVNULL, check=True, timeout=120
        )

    def messages(self, topic: str) -> list[str]:
        consumer = ["kafka.tools.ConsoleConsumer", "--bootstrap-server", self.address, "--topic", topic]
        command = [*JAVA, *consumer, "--partition", "0", "--offset", "earliest", "--timeout-ms", "2000"]
        return subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout.splitlines()

    @contextmanager
    def trickling(self, topic: str, per_second: int) -> Iterator[None]:
        command = [*self._producer(topic), "--timeout", "10"]
        producer = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        is_over = threading.Event()

        def feed() -> None:
            assert producer.stdin
            while not is_over.wait(1 / per_second):
                print(_message(time.monotonic_ns()), end="", file=producer.stdin, flush=True)

        feeder = threading.Thread(target=feed)
        feeder.start()
        try:
            yield
        finally:
            is_over.set()
            feeder.join()
            producer.communicate(timeout=60)

    def _producer(self, topic: str) -> list[str]:
        return [*JAVA, "kafka.tools.ConsoleProducer", "--bootstrap-server", self.address, "--topic", topic]


def _message(number: int) -> str:
    return json.dumps({"id": number, "note": "confidential"}) + "\n"


@contextmanager
def running_kafka(folder: Path) -> Iterator[Kafka]:
    port, controller = free_port(), f"{LOOPBACK}:{free_port()}"
    hidden_port, proxy_port = free_port(), free_port()
    settings = {
        "process.roles": "broker,controller",
        "node.id": 1,
        "controller.quorum.voters": f"1@{controller}",
        "listeners": f"PLAINTEXT://{LOOPBACK}:{port},FAR://{LOOPBACK}:{hidden_port},CONTROLLER://{controller}",
        "advertised.listeners": f"PLAINTEXT://{LOOPBACK}:{port},FAR://{LOOPBACK}:{proxy_port}",
        "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,FAR:PLAINTEXT,CONTROLLER:PLAINTEXT",
        "controller.listener.names": "CONTROLLER",
        "log.dirs": folder / "data",
        "log.cleaner.enable": "false",
        "offsets.topic.replication.factor": 1,
        "offsets.topic.num.partitions": 1,
    }
    config = folder / "server.properties"
    config.write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
    storage = [
        *JAVA,
        "kafka.tools.StorageTool",
        "format",
        "--cluster-id",
        "c3RhaW50cmFjZS10ZXN0cw",
        "--config",
        str(config),
    ]
    subprocess.run(storage, capture_output=True, check=True, timeout=120)
    broker = subprocess.Popen([*JAVA, "kafka.Kafka", str(config)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def is_listening() -> bool:
        with socket.socket() as probe:
            return probe.connect_ex((LOOPBACK, port)) == 0

    try:
        wait_until(is_listening, "Kafka listens")
        yield Kafka(f"{LOOPBACK}:{port}", hidden_port, proxy_port)
    finally:
        broker.kill()
        broker.wait()
