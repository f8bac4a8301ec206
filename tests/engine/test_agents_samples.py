"""What the agent's samples and counts add to its traces."""

import time

import pytest
from harness import jobs
from harness.analyzer import diagnose, stamps_of_traces
from harness.configs import block, jdbc, job
from harness.kafka import running_kafka
from harness.seatunnel import SeaTunnel

STREAM = {"job.mode": "STREAMING", "checkpoint.interval": 2_000}
OFTEN_FLUSHED = ",stain-trace-file-flush-interval-seconds=1"


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    with SeaTunnel(tmp_path_factory.mktemp("server"), "2.3.8", OFTEN_FLUSHED).serving() as server:
        yield server
        assert server.server_log.read_text().count("staintrace: ") == 1


@pytest.fixture(scope="module")
def kafka(tmp_path_factory):
    with running_kafka(tmp_path_factory.mktemp("kafka")) as broker:
        yield broker


def test_a_kafka_backlog_does_not_keep_up(engine, kafka, tmp_path):
    kafka.fill("backlog", 100_000)
    # The broker holds each small fetch back, as a slow link would.
    source = kafka.source("backlog", max_partition_fetch_bytes=2_000, fetch_min_bytes=10**8, fetch_max_wait_ms=200)
    config = job(source, [block("Tally", {"folder": str(tmp_path)})], env=STREAM)
    with engine.running(config, tmp_path) as run:
        time.sleep(12)
        diagnosis = diagnose(run, with_config=False)
    assert (diagnosis["state"], diagnosis["keeps_up"], diagnosis["throughput"]["limit"]) == ("moving", False, "source")
    assert diagnosis["samples"]["lag"]["messages"] > 50_000
    assert diagnosis["samples"]["checkpoints"]["count"] >= 3
    assert diagnosis["samples"]["queue_rows"] == 2_048


def test_a_kafka_trickle_keeps_up_and_then_is_idle(kafka, shop, tmp_path):
    kafka.fill("trickle", 10)
    sink = jdbc(shop.database, query="insert into warehouse.everything (id, note) values (?, ?)")
    # The source of 2.3.8 stops at the offsets that it saw at its start, even in a stream.
    engine = SeaTunnel(tmp_path / "home", "2.3.4", OFTEN_FLUSHED)
    with engine.serving(), engine.running(job(kafka.source("trickle"), [sink], env=STREAM), tmp_path) as run:
        with kafka.trickling("trickle", per_second=20):
            time.sleep(14)
            moving = diagnose(run, with_config=False)
        time.sleep(17)
        idle = diagnose(run, with_config=False)
    assert (moving["state"], moving["keeps_up"]) == ("moving", True), moving["verdict"]["text"]
    assert (idle["state"], idle["keeps_up"]) == ("idle", True), idle["verdict"]["text"]


def test_a_shuffle_is_traced(engine, kafka, shop, tmp_path):
    for table in ("orders", "payments"):
        shop.add_source(table, 20_000)
    source = jdbc(
        shop.database, table_list=[{"table_path": f"postgres.shop.{table}"} for table in ("orders", "payments")]
    )
    run = engine.submit(job(source, [kafka.sink("shuffled")]), tmp_path)
    traces = stamps_of_traces(run)
    assert {tuple(stamp.code for stamp in stamps) for stamps in traces} == {(201, 101, 226, 227, 1, 2, 3, 6)}
    assert len({stamps[-1].task for stamps in traces}) == 2
    diagnosis = diagnose(run, with_config=False)
    assert (diagnosis["state"], diagnosis["throughput"]["basis"]) == ("finished", "traces")
    assert diagnosis["throughput"]["rows"] == diagnosis["throughput"]["rows_written"] == 40_000


def test_a_job_that_never_read_a_row_is_explained(engine, shop, tmp_path):
    shop.add_source("orders", 10)
    source = jdbc(shop.database, query="select id, note from shop.orders, pg_advisory_xact_lock(1) where id > 0")
    config = job(source, [block("Tally", {"folder": str(tmp_path)})])
    with shop.database.holding("select pg_advisory_lock(1)"), engine.running(config, tmp_path) as run:
        time.sleep(8)
        diagnosis = diagnose(run, with_config=False)
    assert (diagnosis["state"], diagnosis["throughput"]["rows"]) == ("never_started", 0)
    assert "the source waits for PostgreSQL to answer executeQuery" in diagnosis["verdict"]["text"]


def test_2_3_4_has_its_real_writes_and_exact_counts(shop, tmp_path):
    run = SeaTunnel(tmp_path / "home", "2.3.4").run_locally(jobs.slow_sink(shop), tmp_path)
    assert {stamps[-1].code for stamps in stamps_of_traces(run)} == {109}
    diagnosis = diagnose(run)
    assert (diagnosis["state"], diagnosis["throughput"]["limit"]) == ("finished", "sink")
    assert diagnosis["throughput"]["rows"] == shop.rows_written()
    assert diagnosis["calls"][0]["frame"].endswith(".executeBatch")
    assert not [note for note in diagnosis["notes"] if note["kind"] == "agent"]
