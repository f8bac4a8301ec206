"""Percentiles in SQL, as someone without staintrace would get them.

Usage: peers.py duckdb|clickhouse|roots|runs DIR
The first two read StainTrace. `roots` (OTLP root spans) and `runs` (OpenLineage runs) are in DuckDB.

Prints the rows, then the seconds that the query took. Start-up is not counted, and no page is made.
"""

import sys
import time
from collections.abc import Callable
from functools import partial

# JSON paths, because DuckDB reads nested typed columns about ten times more slowly.
DUCKDB = """
WITH records AS (
  SELECT json_extract_string(json, '{events}[*].name') AS stamps,
         CAST(json_extract_string(json, '{events}[*].timeUnixNano') AS BIGINT[]) AS times
  FROM read_ndjson_objects('{files}')
), gaps AS (
  SELECT unnest(list_append(stamps[2:], 'end to end')) AS ends_at,
         unnest(list_append(times[2:], times[-1])) - unnest(list_append(times[:-2], times[1])) AS ns
  FROM records
)
SELECT ends_at, count(*), quantile_disc(ns, [0.5, 0.95, 0.99]) FROM gaps GROUP BY ends_at ORDER BY ends_at
"""

CLICKHOUSE = """
SELECT ends_at, count(), quantilesExact(0.5, 0.95, 0.99)(ns)
FROM (
  SELECT resourceSpans[1].scopeSpans[1].spans[1].events AS events,
         arrayMap(event -> event.timeUnixNano, events) AS times
  FROM file('{files}', JSONEachRow, 'resourceSpans {shape}')
)
ARRAY JOIN arrayPushBack(arrayPopFront(arrayMap(event -> event.name, events)), 'end to end') AS ends_at,
           arrayPushBack(arrayPopFront(arrayDifference(times)), times[-1] - times[1]) AS ns
GROUP BY ends_at ORDER BY ends_at
"""

ROOTS = """
SELECT count(*), quantile_disc(
    CAST(span ->> 'endTimeUnixNano' AS BIGINT) - CAST(span ->> 'startTimeUnixNano' AS BIGINT), [0.5, 0.95, 0.99])
FROM (
    SELECT unnest(json_extract(json, '$.resourceSpans[*].scopeSpans[*].spans[*]')) AS span
    FROM read_ndjson_objects('{files}')
)
WHERE (span ->> 'parentSpanId') IS NULL
"""

RUNS = """
SELECT count(*), quantile_disc(ms, [0.5, 0.95, 0.99])
FROM (
    SELECT epoch_ms(min(eventTime) FILTER (eventType IN ('COMPLETE', 'FAIL', 'ABORT')))
        - epoch_ms(min(eventTime) FILTER (eventType = 'START')) AS ms
    FROM read_ndjson('{files}', columns = {{eventType: 'VARCHAR', eventTime: 'TIMESTAMP', run: 'STRUCT(runId UUID)'}})
    GROUP BY run.runId
)
"""


def duckdb_query(template: str, files: str) -> Callable[[], object]:
    import duckdb

    duckdb.execute("SET enable_progress_bar = false; SET threads = 2")
    query = template.format(files=files, events="$.resourceSpans[0].scopeSpans[0].spans[0].events")
    return lambda: duckdb.execute(query).fetchall()


def clickhouse_query(files: str) -> Callable[[], object]:
    import chdb

    chdb.query("SELECT 0")
    shape = "name String, timeUnixNano Int64"
    for field in ("events", "spans", "scopeSpans"):
        shape = f"{field} Array(Tuple({shape}))"
    query = CLICKHOUSE.format(files=files, shape=f"Array(Tuple({shape}))") + "SETTINGS max_threads = 2"
    return lambda: chdb.query(query)


def main() -> None:
    engine, directory = sys.argv[1:]
    templates = {"duckdb": DUCKDB, "roots": ROOTS, "runs": RUNS}
    prepare = clickhouse_query if engine == "clickhouse" else partial(duckdb_query, templates[engine])
    query = prepare(f"{directory}/**/*.jsonl".replace("'", "''"))
    start = time.perf_counter()
    rows = query()
    seconds = time.perf_counter() - start
    print(rows)
    print(seconds)


if __name__ == "__main__":
    main()
