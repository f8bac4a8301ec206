"""What staintrace makes of a run, and the run's traces as they are."""

import gzip
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .machine import STAINTRACE
from .seatunnel import Run, SeaTunnel


@dataclass(frozen=True)
class Stamp:
    code: int
    time_ns: int
    task: int


def diagnose(run: Run, *, with_config: bool = True) -> dict[str, Any]:
    """The job's part of the JSON report. A damaged line is an error."""
    command = [STAINTRACE, "report", str(run.traces), "--strict", "--json", "-"]
    if with_config:
        command += ["--job-config", str(run.config)]
    output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    (job,) = json.loads(output)["jobs"]
    return dict(job)


def recorder(pid: int, folder: Path, seconds: int) -> list[str]:
    return [STAINTRACE, "record", f"--pid={pid}", f"--dir={folder}", f"--seconds={seconds}", "--strict", "--json=-"]


def record(engine: SeaTunnel, folder: Path, seconds: int) -> list[dict[str, Any]]:
    """Each job's part of the JSON report."""
    output = subprocess.run(recorder(engine.pid, folder, seconds), stdout=subprocess.PIPE, check=True).stdout
    return list(json.loads(output)["jobs"])


def text_of_traces(run: Run) -> str:
    plain = [file.read_bytes() for file in run.traces.glob("*/traces-*.jsonl")]
    full = [gzip.decompress(file.read_bytes()) for file in run.traces.glob("*/traces-*.jsonl.gz")]
    return b"".join(full + plain).decode()


def stamps_of_traces(run: Run) -> list[list[Stamp]]:
    spans = (
        json.loads(line)["resourceSpans"][0]["scopeSpans"][0]["spans"][0] for line in text_of_traces(run).splitlines()
    )
    return [[_stamp(event) for event in span["events"]] for span in spans]


def _stamp(event: dict[str, Any]) -> Stamp:
    code, task = (int(attribute["value"]["intValue"]) for attribute in event["attributes"])
    return Stamp(code, int(event["timeUnixNano"]), task)
