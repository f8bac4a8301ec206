"""Where the built parts are, ports to listen on, and waiting."""

import os
import socket
import time
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
AGENT = ROOT / "agent/target/staintrace-agent.jar"
RELEASES = ROOT / "tests/engine/connector/target"
MYSQL = ROOT / "target/ci/mysql/bin"
TEST_CONNECTOR = RELEASES / "test-connector.jar"
STAINTRACE = os.environ.get("STAINTRACE", str(ROOT / "target/debug/staintrace"))
# The JVM that runs the engine. It may be older than the one that builds the agent.
JAVA = os.environ.get("ENGINE_JAVA", "java")
LOOPBACK = "127.0.0.1"


def free_port() -> int:
    with socket.socket() as listener:
        listener.bind((LOOPBACK, 0))
        return int(listener.getsockname()[1])


def wait_until(has_happened: Callable[[], object], what: str, longest_s: float = 120) -> None:
    deadline = time.monotonic() + longest_s
    while not has_happened():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited in vain until {what}")
        time.sleep(0.2)
