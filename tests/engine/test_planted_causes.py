"""SeaTunnel 2.3.8 with the agent copies rows into PostgreSQL, and staintrace has to name what was planted."""

import pytest
from harness import jobs
from harness.analyzer import diagnose, stamps_of_traces, text_of_traces
from harness.seatunnel import SeaTunnel

# The rows after a lane's last trace are not counted.
ROW_TOLERANCE = 0.02


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    with SeaTunnel(tmp_path_factory.mktemp("server"), "2.3.8").serving() as server:
        yield server
        # The agent had nothing to complain of.
        assert server.server_log.read_text().count("staintrace: ") == 1


def assert_limit(job, limit, rows_in_database):
    assert job["throughput"]["limit"] == limit, job["verdict"]["text"]
    assert job["verdict"]["component"] == ("source" if limit == "rate_limit" else limit)
    assert job["throughput"]["rows"] == pytest.approx(rows_in_database, rel=ROW_TOLERANCE)


def findings(job, kind):
    return [finding for finding in job["findings"] if finding["kind"] == kind]


def test_slow_source(engine, shop, tmp_path):
    run = engine.submit(jobs.slow_source(shop), tmp_path)
    job = diagnose(run)
    assert_limit(job, "source", shop.rows_written())
    assert job["advice"][0]["statement"] == "EXPLAIN select id, note from shop.priced_orders;"
    assert diagnose(run, with_config=False)["throughput"]["limit"] == "source"


def test_slow_transform(engine, shop, tmp_path):
    run = engine.submit(jobs.slow_transform(shop), tmp_path)
    job = diagnose(run)
    assert_limit(job, "transform", shop.rows_written())
    assert "partition_column" in [advice["key"] for advice in job["advice"]]

    for stamps in stamps_of_traces(run):
        assert [stamp.code for stamp in stamps] == [201, 101, 226, 227, 1, 4, 5, 2, 3, 6, 108, 109]
        assert stamps == sorted(stamps, key=lambda stamp: stamp.time_ns)
        source = stamps[0].task
        assert [stamp.task for stamp in stamps] == [source] * 8 + [source + 10_000] * 4


def test_slow_sink(engine, shop, tmp_path):
    run = engine.submit(jobs.slow_sink(shop), tmp_path)
    job = diagnose(run)
    assert_limit(job, "sink", shop.rows_written())
    assert job["verdict"]["backpressure"]
    assert "dawdle" in shop.database.run(job["advice"][0]["statement"])
    assert "confidential" not in text_of_traces(run)


def test_rate_limit_is_told_from_a_slow_source_with_no_config(engine, shop, tmp_path):
    job = diagnose(engine.submit(jobs.rate_limit(shop), tmp_path), with_config=False)
    assert_limit(job, "rate_limit", shop.rows_written())
    assert job["advice"][0]["key"] == "read_limit.rows_per_second"


def test_one_slow_lane_of_four(engine, shop, tmp_path):
    job = diagnose(engine.submit(jobs.one_slow_lane_of_four(shop), tmp_path))
    assert_limit(job, "sink", shop.rows_written())
    (straggler,) = findings(job, "straggler")
    assert int(straggler["task"]) % 10_000 == 3
    assert "lane 3" in job["advice"][0]["text"]


def test_one_slow_table_among_mixed_tables(engine, shop, tmp_path):
    job = diagnose(engine.submit(jobs.one_slow_table_of_four(shop), tmp_path))
    assert_limit(job, "sink", shop.rows_written())
    assert [finding["table"] for finding in findings(job, "slow_table")] == ["shop.payments"]
    assert "shop.payments" in job["advice"][0]["text"]


def test_one_slow_sink_of_two(engine, shop, tmp_path):
    job = diagnose(engine.submit(jobs.one_slow_sink_of_two(shop), tmp_path))
    assert_limit(job, "sink", shop.rows_written("audited_orders"))
    (slow_sink,) = findings(job, "slow_sink")
    assert len(slow_sink["tasks"]) == 1
    assert "sink 2 of the config" in job["advice"][0]["text"].lower()


def test_healthy_stream(engine, shop, tmp_path):
    job = diagnose(engine.submit(jobs.healthy(shop), tmp_path))
    assert_limit(job, "source", shop.rows_written())
    assert not job["verdict"]["backpressure"]
    assert job["findings"] == []
    assert job["advice"][0]["text"].startswith("Check whether data waits before the source")


def test_local_mode(shop, tmp_path):
    run = SeaTunnel(tmp_path / "home", "2.3.8").run_locally(jobs.slow_sink(shop), tmp_path)
    job = diagnose(run)
    assert_limit(job, "sink", shop.rows_written())
    assert "dawdle" in shop.database.run(job["advice"][0]["statement"])
