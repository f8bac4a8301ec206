"""Measures for how much of its time `staintrace record` stops a busy server. It exits with 1 past the target."""

import sys
import tempfile
from pathlib import Path

from harness import safepoints
from harness.analyzer import record
from harness.configs import block, job
from harness.seatunnel import SeaTunnel

TARGET = 0.01
SECONDS = 30


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        log = folder / "safepoints"
        config = job(block("Numbers", {"rows": 10**12}), [block("Tally", {"folder": name})], env={"parallelism": 4})
        engine = SeaTunnel(folder / "home", "2.3.8", None, jvm_options=[safepoints.logging_to(log)])
        with engine.serving(), engine.running(config, folder / "job"):
            (diagnosis,) = record(engine, folder / "dumps", SECONDS)
            cost = safepoints.seconds_stopped(log, safepoints.OF_A_DUMP) / SECONDS
    print(f"{diagnosis['samples']['workers'][0]['samples']} dumps stopped the server for {cost:.2%} of {SECONDS} s")
    sys.exit(cost >= TARGET)


if __name__ == "__main__":
    main()
