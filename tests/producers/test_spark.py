"""Real Spark queries, in every form that Spark reports them in."""

import json

import pytest
from support import ROOT, nearest_rank, report, spark_submit


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("streaming")
    (directory / "events").mkdir()
    settings = ["eventLog.enabled=true", f"eventLog.dir=file://{directory}/events", "log.level=INFO"]
    flags = [word for setting in settings for word in ("--conf", f"spark.{setting}")]
    done = spark_submit(directory, "--master", "local[2]", *flags, ROOT / "tests/producers/streaming_job.py")
    (directory / "driver.log").write_text(done.stdout + done.stderr)
    return directory


@pytest.mark.parametrize("form", ["progress.json", "listener.jsonl", "driver.log", "events"])
def test_the_figures_are_sparks_own(directory, form):
    batches = [it for it in json.loads((directory / "progress.json").read_text()) if "addBatch" in it["durationMs"]]
    jobs = {job["name"]: job for job in report(directory / form)["jobs"]}
    assert sorted(jobs) == ["bursty", "fragile", "sleepy"]
    for name, job in jobs.items():
        own = [batch for batch in batches if batch["name"] == name]
        times = [batch["durationMs"]["triggerExecution"] for batch in own]
        assert (job["records"], job["end_to_end"]["max_ms"]) == (len(own), max(times))
        assert job["end_to_end"]["p50_ms"] == pytest.approx(nearest_rank(times, 0.5), rel=0.001)
        (operator,) = job["streaming"]["operators"]
        states = [batch["stateOperators"][0] for batch in own]
        assert operator["rows_total"] == states[-1]["numRowsTotal"]
        assert operator["commit"]["max_ms"] == max(state["commitTimeMs"] for state in states)


@pytest.mark.parametrize("form", ["driver.log", "events"])
def test_the_planted_trouble_is_found(directory, form):
    jobs = {job["name"]: job for job in report(directory / form)["jobs"]}
    found = {
        name: [(it["kind"], it.get("batch"), it.get("reason")) for it in job["findings"]] for name, job in jobs.items()
    }
    assert ("slow_batch", 11, "sink_or_user_code") in found["sleepy"]
    assert ("growing_state", None, None) in found["sleepy"]
    assert ("slow_batch", 12, "input_burst") in found["bursty"]
    assert ("query_failed", None, None) in found["fragile"]
    assert [run["first_batch"] for run in jobs["fragile"]["streaming"]["runs"]] == [0, 4]
