"""Prints what the first advice gains on each slow job, beside its estimate, as a table in Markdown.

Run `.ci/engine` once before, to build what it needs. Arguments choose jobs by name.
"""

import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from harness import slow_jobs
from harness.postgres import running_postgres
from harness.trial import Stage, follow_advice, running_servers

# A job's start and end take about two seconds, which no advice shortens.
SCALE = 3


def main() -> None:
    print("| Job | First advice | Before | After | Gain | Estimate |\n|---|---|---|---|---|---|")
    with (
        tempfile.TemporaryDirectory() as folder,
        running_postgres() as postgres,
        running_servers(postgres, Path(folder)) as servers,
    ):
        for name in sys.argv[1:] or slow_jobs.ALL:
            with ExitStack() as resources:
                stage = Stage(servers, Path(folder, name), SCALE, resources)
                outcome = follow_advice(slow_jobs.ALL[name](stage), stage)
            if outcome.rows_after != outcome.rows_before:
                sys.exit(f"{name}: the rows differ")
            key, estimate = outcome.advice["key"], outcome.advice["gain"]
            cells = [
                name.replace("_", " "),
                f"`{key}`" if key else "an index, by its statement",
                f"{outcome.seconds_before:.1f} s",
                f"{outcome.seconds_after:.1f} s",
                f"{outcome.seconds_before / outcome.seconds_after:.1f}",
                f"{estimate:.1f}" if estimate else "",
            ]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
