"""The files that the docs' recipes name. All but those from `testdata` are simulated."""

import gzip
import json
import shutil

from support import ROOT, run

START_NS = 1_772_438_400_000_000_000


def write_lines(path, values):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(value) + "\n" for value in values))


def demo_lines():
    return b"".join(gzip.decompress(path.read_bytes()) for path in sorted((ROOT / "testdata/demo").rglob("*.gz")))


def trace(number):
    span = {
        "traceId": f"{0x1206CA81 + number:08x}".ljust(32, "1"),
        "spanId": "1".zfill(16),
        "name": "INSERT orders",
        "startTimeUnixNano": str(START_NS + number * 10**9),
        "endTimeUnixNano": str(START_NS + number * 10**9 + 10**7),
    }
    resource = {"attributes": [{"key": "service.name", "value": {"stringValue": "store"}}]}
    return {"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": [span]}]}]}


def batch(number):
    return {
        "id": "query",
        "runId": "run",
        "name": "orders",
        "batchId": number,
        "timestamp": f"2026-03-02T08:00:{number:02}.000Z",
        "durationMs": {"addBatch": 400, "triggerExecution": 500},
        "stateOperators": [{"operatorName": "dedupe", "commitTimeMs": 100}],
    }


def event(kind, second):
    query = "INSERT INTO revenue SELECT sum(amount) AS total FROM shop.orders"
    return {
        "eventType": kind,
        "eventTime": f"2026-03-02T08:00:{second:02}Z",
        "run": {"runId": "0190a000-0000-7000-8000-000000000001"},
        "job": {"namespace": "etl", "name": "daily", "facets": {"sql": {"query": query}}},
        "inputs": [{"namespace": "pg", "name": "shop.orders"}],
        "outputs": [{"namespace": "pg", "name": "revenue"}],
        "schemaURL": "https://openlineage.io/spec/2-0-2/OpenLineage.json",
    }


def make_all(directory):
    for name in ("testdata", "spark"):
        (directory / name).symlink_to(ROOT / name)
    for name in ("traces", "worker-1"):
        shutil.copytree(ROOT / "testdata/demo", directory / name)
    # Unlike the demo, this job has rows a second.
    for name in ("real-traces", "job"):
        shutil.copytree(ROOT / "testdata/guide/before", directory / name)
    shutil.make_archive(directory / "monday", "gztar", ROOT / "testdata/edge")
    for name in ("job.conf", "client.log"):
        shutil.copy(ROOT / "testdata/guide/before" / name, directory)
    on_hdfs = directory / "hdfs/seatunnel/traces/orders_sync/2026-03-02"
    on_hdfs.mkdir(parents=True)
    (on_hdfs / "traces.jsonl").write_bytes(demo_lines())

    write_lines(directory / "spans/spans.jsonl", map(trace, range(40)))
    write_lines(directory / "spark-events/progress.jsonl", map(batch, range(40)))
    write_lines(directory / "events/events.jsonl", [event("START", 0), event("COMPLETE", 9)])
    (directory / "models").mkdir()
    (directory / "models/report.sql").write_text("CREATE VIEW report AS SELECT total FROM revenue")

    run("summarize", ROOT / "testdata/demo", "-o", directory / "main.summary")
    (directory / "runs").mkdir()
    for name in ("before", "after"):
        run("summarize", ROOT / "testdata/guide" / name, "--slim", "-o", directory / f"runs/{name}.summary")
