"""Measures what the agent costs a job that runs flat out, with no I/O to hide behind. It exits with 1 past the target.

Within one job, the agent's probes are switched on and off every few hundredths of a second (`AgentSwitch.java`), so
that both sides have the same JVM, the same compiled code and the same spells of a busy machine.
"""

import argparse
import math
import statistics
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness import safepoints
from harness.analyzer import text_of_traces
from harness.configs import block, job
from harness.seatunnel import SeaTunnel
from harness.tally import Tally

TARGET = 0.02
ROWS_IN_A_JOB = 20_000_000
ROWS_TO_WARM_UP = 3_000_000
NORMAL_95 = 1.96


@dataclass(frozen=True)
class Pair:
    """Two neighbouring stretches of equally many rows."""

    traced_ns: int
    untraced_ns: int
    # The writing thread works by the clock, in either stretch, on what the traced one made.
    writer_cpu_ns: int


def run_job(engine: SeaTunnel, rows: int) -> list[Pair]:
    folder = Path(tempfile.mkdtemp(dir=engine.home))
    stretches_file = folder / "stretches"
    source = block("Numbers", {"rows": rows, "stretches_file": str(stretches_file), "result_table_name": "read"})
    names = {"source_table_name": "read", "result_table_name": "copied"}
    transform = block("Copy", {**names, "fields": {"again": "id"}})
    sink = block("Tally", {"folder": str(folder), "source_table_name": "copied"})
    run = engine.submit(job(source, [sink], transform), folder)
    tally = Tally.of(folder)
    traces = text_of_traces(run).count("\n")
    print(f"{tally.rows / tally.seconds:,.0f} rows and {traces / tally.seconds:.0f} traces a second", flush=True)

    stretches = [[int(word) for word in line.split()] for line in stretches_file.read_text().splitlines()]
    pairs = []
    for neighbours in zip(stretches[::2], stretches[1::2], strict=False):
        (_, untraced_ns, one_cpu_ns), (_, traced_ns, other_cpu_ns) = sorted(neighbours)
        pairs.append(Pair(traced_ns, untraced_ns, one_cpu_ns + other_cpu_ns))
    return pairs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=3, help="each takes a minute or two")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "safepoints"
        with SeaTunnel(Path(folder), "2.3.8", jvm_options=[safepoints.logging_to(log)]).serving() as engine:
            run_job(engine, ROWS_TO_WARM_UP)
            stopped_before = safepoints.seconds_stopped(log, safepoints.OF_THE_AGENT)
            pairs = [pair for _ in range(arguments.jobs) for pair in run_job(engine, ROWS_IN_A_JOB)]
            stopped_s = safepoints.seconds_stopped(log, safepoints.OF_THE_AGENT) - stopped_before

    # Stacks are taken in both stretches of a pair, so their pauses are added from the JVM's own log.
    of_the_stacks = stopped_s * 1e9 / sum(pair.traced_ns + pair.untraced_ns for pair in pairs)
    # The writer is counted as though each of its nanoseconds held up the whole job.
    untraced_ns = statistics.mean(pair.untraced_ns for pair in pairs)
    in_the_job = [(pair.traced_ns - pair.untraced_ns) / untraced_ns for pair in pairs]
    of_the_writer = statistics.mean(pair.writer_cpu_ns for pair in pairs) / untraced_ns
    margin = NORMAL_95 * statistics.stdev(in_the_job) / math.sqrt(len(pairs))
    cost = statistics.mean(in_the_job) + of_the_writer + of_the_stacks
    print(f"{len(pairs):,} pairs: {statistics.mean(in_the_job):+.2%} on the job's threads, {of_the_writer:.2%} writing")
    print(f"{of_the_stacks:.2%} in pauses for stacks")
    print(f"in all {cost:+.2%}, with a 95% interval of {cost - margin:+.2%} to {cost + margin:+.2%}")
    sys.exit(cost + margin >= TARGET)


if __name__ == "__main__":
    main()
