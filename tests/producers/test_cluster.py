"""The Spark job, on two executor processes."""

import gzip
import shutil

from support import ROOT, STAINTRACE, report, spark_submit

# Notes which executor it runs in. The first run reads part of its input and dies.
FLAKY = """#!/bin/sh
pwd >>"{directory}/executors"
if mkdir "{directory}/failed-once" 2>/dev/null; then head -c 5000 >/dev/null; exit 9; fi
exec "{staintrace}" "$@"
"""


def without_places(value):
    if isinstance(value, dict):
        return {key: without_places(it) for key, it in value.items() if key not in ("file", "line", "input")}
    return [without_places(it) for it in value] if isinstance(value, list) else value


def test_the_figures_equal_a_single_runs_when_a_task_is_retried(tmp_path):
    traces = tmp_path / "traces in, [odd] place"
    shutil.copytree(ROOT / "testdata/edge", traces)
    demo = sorted((ROOT / "testdata/demo").rglob("*.gz"))
    lines = b"".join(gzip.decompress(path.read_bytes()) for path in demo).splitlines(keepends=True)
    (traces / "large.jsonl").write_bytes(b"".join(lines[::2]))
    for part in range(4):
        (traces / f"part-{part}.jsonl.gz").write_bytes(gzip.compress(b"".join(lines[1 + 2 * part :: 8])))
    (traces / "torn.jsonl").write_bytes(lines[0][:500])
    (traces / "notes.txt").write_text("no traces here\n")
    program = tmp_path / "staintrace"
    program.write_text(FLAKY.format(directory=tmp_path, staintrace=STAINTRACE))
    program.chmod(0o755)

    done = spark_submit(
        tmp_path,
        *("--master", "local-cluster[2,1,1024]", "--files", program),
        *("--conf", "spark.scheduler.minRegisteredResourcesRatio=1", "--conf", "spark.cores.max=2"),
        *("--conf", "spark.sql.files.maxPartitionBytes=16m"),
        *(ROOT / "spark/summarize.py", f"file://{tmp_path}/traces*", "run.summary", "--split-over-mb", "1"),
    )

    assert "staintrace exited with 9" in done.stdout + done.stderr
    assert len(set((tmp_path / "executors").read_text().splitlines())) == 2
    merged, single = report(tmp_path / "run.summary"), report(traces)
    assert (traces / "large.jsonl").stat().st_size > 1 << 20
    assert single["records"] > len(lines) and single["skipped"] == 1
    assert without_places(merged) == without_places(single)
    assert merged["input"]["damage"][0]["file"].endswith("place/torn.jsonl")
