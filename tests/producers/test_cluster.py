"""The Spark job, on two executor processes."""

import gzip
import shutil

import zstandard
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
    # Each of these repeats a line of another file.
    overlapping = shutil.ignore_patterns("clock-steps-back.*", "one-stamp.*", "truncated.*", "zero-ms.*")
    shutil.copytree(ROOT / "testdata/edge", traces, ignore=overlapping)
    demo = sorted((ROOT / "testdata/demo").rglob("*.gz"))
    lines = b"".join(gzip.decompress(path.read_bytes()) for path in demo).splitlines(keepends=True)
    (traces / "large.jsonl").write_bytes(b"".join(lines[::2]))
    (traces / "_temporary").mkdir()
    # At this level zstd hardly compresses, so that its file too is over the size for splitting.
    packers = {
        "part.jsonl.gz": gzip.compress,
        "_temporary/part.jsonl.gz": gzip.compress,
        "_hidden.jsonl.gz": gzip.compress,
        "large.jsonl.zst": zstandard.ZstdCompressor(level=-100_000).compress,
    }
    for part, (name, pack) in enumerate(packers.items()):
        (traces / name).write_bytes(pack(b"".join(lines[1 + 2 * part :: 8])))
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
        *(ROOT / "spark/summarize.py", f"file://{tmp_path}/traces*", "run.summary", "--split-over-mb", "0.2"),
    )

    assert "staintrace exited with 9" in done.stdout + done.stderr
    assert len(set((tmp_path / "executors").read_text().splitlines())) == 2
    merged, single = report(tmp_path / "run.summary"), report(traces)
    assert all(path.stat().st_size > 0.2 * (1 << 20) for path in traces.glob("large.*"))
    assert single["records"] > len(lines) and single["skipped"] == 1
    assert without_places(merged) == without_places(single)
    assert merged["input"]["damage"][0]["file"].endswith("place/torn.jsonl")


def test_no_records_is_an_error_and_writes_no_summary(tmp_path):
    (tmp_path / "traces").mkdir()
    (tmp_path / "traces/notes.txt").write_text("no traces here\n")

    done = spark_submit(
        tmp_path,
        *("--master", "local[1]", ROOT / "spark/summarize.py", f"file://{tmp_path}/traces", "run.summary"),
        *("--staintrace", STAINTRACE),
        expected_code=2,
    )

    assert f"no records in file://{tmp_path}/traces" in done.stdout + done.stderr
    assert not (tmp_path / "run.summary").exists()
