"""The agent on other releases, queues and options, with the test connector in place of a database."""

import pytest
from harness.analyzer import diagnose, stamps_of_traces
from harness.configs import block, job
from harness.seatunnel import SeaTunnel
from harness.tally import Tally

UP_TO_EMIT = [201, 101, 226, 227, 1]


def slow_sink_job(folder, rows, delay_us=0, **sink_settings):
    sink = block("Tally", {"folder": str(folder), "pause_us": 500, **sink_settings})
    return job(block("Numbers", {"rows": rows, "delay_us": delay_us}), [sink], env={"parallelism": 2})


def orders_of_stamps(run):
    return {tuple(stamp.code for stamp in stamps) for stamps in stamps_of_traces(run)}


@pytest.fixture(scope="module")
def newest(tmp_path_factory):
    with SeaTunnel(tmp_path_factory.mktemp("server"), "2.3.13").serving() as server:
        yield server
        assert server.server_log.read_text().count("staintrace: ") == 1


@pytest.mark.parametrize(("direct", "real_write"), [(0, [108, 109]), (1, [])], ids=["multi-table", "direct"])
def test_slow_sink_on_2_3_13(newest, tmp_path, direct, real_write):
    run = newest.submit(slow_sink_job(tmp_path, 12_000, direct=direct), tmp_path)
    assert orders_of_stamps(run) == {(*UP_TO_EMIT, 2, 3, 6, *real_write)}
    throughput = diagnose(run)["throughput"]
    assert throughput["limit"] == "sink"
    assert len(throughput["lanes"]) == 2
    assert throughput["rows"] == pytest.approx(Tally.of(tmp_path).rows, rel=0.03)


def test_transform_that_makes_two_rows_of_each_on_2_3_13(newest, tmp_path):
    source = block("Numbers", {"rows": 6_000, "plugin_output": "read"})
    transform = block("Twice", {"pause_us": 1_000, "plugin_input": "read", "plugin_output": "doubled"})
    sink = block("Tally", {"folder": str(tmp_path), "plugin_input": "doubled"})
    run = newest.submit(job(source, [sink], transform), tmp_path)

    assert Tally.of(tmp_path).rows == 12_000
    assert orders_of_stamps(run) == {(*UP_TO_EMIT, 4, 5, 2, 3, 6, 108, 109)}
    read_starts = [stamps[0].time_ns for stamps in stamps_of_traces(run)]
    assert len(set(read_starts)) == len(read_starts)
    throughput = diagnose(run)["throughput"]
    assert throughput["limit"] == "transform"
    assert throughput["rows"] == pytest.approx(6_000, rel=0.03)


def test_disruptor_queue_with_the_engines_stamps_and_sampling(tmp_path):
    options = ",stamps=engine,stain-trace-sample-interval=500"
    engine = SeaTunnel(tmp_path / "home", "2.3.8", options, queue="disruptor")
    # The engine loses the rows that enter a Disruptor before the sink's task first asks for one.
    run = engine.run_locally(slow_sink_job(tmp_path, 12_000, delay_us=1_000_000), tmp_path)

    traces = stamps_of_traces(run)
    assert len(traces) == 24_000 / 500
    assert orders_of_stamps(run) == {(1, 2, 3, 6)}
    assert all(stamp.time_ns % 1_000_000 == 0 for stamps in traces for stamp in stamps)
    throughput = diagnose(run)["throughput"]
    assert throughput["limit"] == "sink"
    assert throughput["rows"] == pytest.approx(Tally.of(tmp_path).rows, rel=0.03)


def test_unwritable_folder_costs_a_line_and_no_row(tmp_path):
    (tmp_path / "a-file").touch()
    engine = SeaTunnel(tmp_path / "home", "2.3.8", f",dir={tmp_path}/a-file")
    run = engine.run_locally(slow_sink_job(tmp_path, 2_000), tmp_path)
    assert Tally.of(tmp_path).rows == 4_000
    assert run.client_log.read_text().count(", so traces are lost") == 1
