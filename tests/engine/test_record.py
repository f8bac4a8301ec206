"""`staintrace record` on real servers that have no agent."""

import json
import os
import signal
import subprocess
import time

import pytest
from harness import jobs
from harness.analyzer import record, recorder
from harness.configs import block, job
from harness.machine import wait_until
from harness.seatunnel import SeaTunnel

ENDLESS = 10**12


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    with SeaTunnel(tmp_path_factory.mktemp("server"), "2.3.8", None).serving() as server:
        yield server
        # A signal that the JVM did not take for an attach would have printed one.
        assert "Full thread dump" not in server.server_log.read_text()


def slow_job(folder):
    return job(block("Numbers", {"rows": ENDLESS}), [block("Tally", {"folder": str(folder), "pause_us": 2_000})])


def of_job(run, diagnoses):
    """A canceled job's threads linger for a few seconds, so the dumps may have an earlier test's job too."""
    (own,) = [diagnosis for diagnosis in diagnoses if diagnosis["id"] == run.id]
    return own


def test_a_held_lock(engine, shop, tmp_path):
    config = jobs.slow_sink(shop)
    with shop.database.holding("lock table warehouse.everything"), engine.running(config, tmp_path):
        (diagnosis,) = record(engine, tmp_path, 15)
        sessions = [line.split("|") for line in shop.database.run(diagnosis["advice"][0]["statement"]).splitlines()]
    (holder,) = [pid for pid, *rest in sessions if "held" in rest[-1]]
    assert "{" + holder + "}" in [blocked_by for _, blocked_by, *_ in sessions]
    assert (diagnosis["state"], diagnosis["throughput"]["limit"]) == ("stuck", "sink")
    assert "the sink waits for PostgreSQL to answer executeBatch" in diagnosis["verdict"]["text"]
    assert diagnosis["calls"][0]["waits_on"] == "network"


def test_a_held_lock_beside_a_job_that_moves(engine, shop, tmp_path):
    config = jobs.slow_sink(shop)
    with (
        shop.database.holding("lock table warehouse.everything"),
        engine.running(config, tmp_path / "stuck") as stuck,
        engine.running(slow_job(tmp_path), tmp_path / "moving") as moving,
    ):
        diagnoses = record(engine, tmp_path / "dumps", 16)
    by_id = {run.id: of_job(run, diagnoses) for run in (stuck, moving)}
    # Both have a writing thread, and no dump shows whose is whose.
    assert all(diagnosis["throughput"]["limit"] == "sink" for diagnosis in by_id.values())
    assert all(diagnosis["calls"][0]["shared"] for diagnosis in by_id.values())
    assert by_id[stuck.id]["calls"][0]["frame"].endswith(".executeBatch")
    assert (by_id[stuck.id]["state"], by_id[moving.id]["state"]) == ("stuck", "moving")


def test_full_cores_name_the_transform_of_a_chain(engine, tmp_path):
    source = block("Numbers", {"rows": ENDLESS, "result_table_name": "read"})
    copy = block("Copy", {"source_table_name": "read", "result_table_name": "copied", "fields": {"again": "note"}})
    costly = {
        "replace_field": "note",
        "pattern": "(.*)(.*)(.*)(.*)x",
        "replacement": "",
        "is_regex": True,
        "replace_first": False,
    }
    replace = block("Replace", {"source_table_name": "copied", "result_table_name": "made", **costly})
    sink = block("Tally", {"folder": str(tmp_path), "source_table_name": "made"})
    lanes = len(os.sched_getaffinity(0)) + 1
    with engine.running(job(source, [sink], f"{copy}\n{replace}", {"parallelism": lanes}), tmp_path) as run:
        diagnosis = of_job(run, record(engine, tmp_path / "dumps", 15))
    assert diagnosis["throughput"]["limit"] == "cpu", diagnosis["verdict"]["text"]
    assert (diagnosis["calls"][0]["transform"], diagnosis["calls"][0]["waits_on"]) == ("Replace", None)


def test_ctrl_c_reports_on_what_there_is(engine, tmp_path):
    with engine.running(slow_job(tmp_path), tmp_path / "job") as run:
        command = recorder(engine.pid, tmp_path / "dumps", 600)
        process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        wait_until(lambda: sum(file.stat().st_size for file in tmp_path.glob("dumps/*")) > 500_000, "dumps come")
        process.send_signal(signal.SIGINT)
        diagnosis = of_job(run, json.loads(process.communicate(timeout=60)[0])["jobs"])
    # So few samples need not name a limit.
    assert "write" in [call["use"] for call in diagnosis["calls"]]
    assert process.returncode == 0


def test_a_small_heap(tmp_path):
    # G1's share of the time swings about the limit from run to run. Here the rows overfill the old generation,
    # so that every collection is a full one.
    engine = SeaTunnel(tmp_path / "home", "2.3.8", None, jvm_options=["-Xmx256m", "-XX:+UseSerialGC"])
    source = block("Numbers", {"rows": ENDLESS, "held_percent_of_heap": 65})
    with engine.serving(), engine.running(job(source, [block("Tally", {"folder": str(tmp_path)})]), tmp_path):
        time.sleep(3)
        (diagnosis,) = record(engine, tmp_path / "dumps", 10)
    assert diagnosis["throughput"]["limit"] == "gc", diagnosis["verdict"]["text"]
    assert diagnosis["time"][0]["use"] == "gc"


def test_attach_that_is_switched_off_gets_a_message_and_no_signal(tmp_path):
    with SeaTunnel(tmp_path, "2.3.8", None, jvm_options=["-XX:+DisableAttachMechanism"]).serving() as engine:
        refusal = subprocess.run(recorder(engine.pid, tmp_path / "dumps", 1), capture_output=True, text=True)
        assert (refusal.returncode, "kill -3" in refusal.stderr) == (2, True)
        assert "Full thread dump" not in engine.server_log.read_text()
    assert not (tmp_path / "dumps").exists()
