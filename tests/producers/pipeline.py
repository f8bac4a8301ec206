"""Runs of a small pipeline, told by the real OpenLineage client."""

from datetime import UTC, datetime, timedelta

from openlineage.client.event_v2 import InputDataset, Job, OutputDataset, Run, RunEvent, RunState
from openlineage.client.facet_v2 import column_lineage_dataset, error_message_run, parent_run, sql_job
from openlineage.client.uuid import generate_new_uuid

LOAD_MS = [120, 80, 900, 100, 140]
FAILING = 3
START = datetime(2026, 3, 2, 8, tzinfo=UTC)


def emit_runs(client):
    """Each run takes 300 ms and its load."""
    source = column_lineage_dataset.InputField("pg", "db.clean", "temp_c")
    facet = column_lineage_dataset.ColumnLineageDatasetFacet({"hottest": column_lineage_dataset.Fields([source])})
    sql = sql_job.SQLJobFacet("INSERT INTO db.clean (temp_c) SELECT (temp_f - 32) / 1.8 FROM db.raw")
    for index, load_ms in enumerate(LOAD_MS):
        root = str(generate_new_uuid())
        parent = {"parent": parent_run.ParentRunFacet(parent_run.Run(root), parent_run.Job("etl", "daily"))}
        error = (
            {"errorMessage": error_message_run.ErrorMessageRunFacet("disk full", "python")} if index == FAILING else {}
        )
        clean, load = Run(str(generate_new_uuid()), parent), Run(str(generate_new_uuid()), parent | error)
        mart = OutputDataset("pg", "db.mart", facets={"columnLineage": facet})
        steps = [
            (
                clean,
                Job("etl", "clean", {"sql": sql}),
                50,
                250,
                [InputDataset("pg", "db.raw")],
                [OutputDataset("pg", "db.clean")],
            ),
            (load, Job("etl", "load"), 250, 250 + load_ms, [InputDataset("pg", "db.clean")], [mart]),
            (Run(root), Job("etl", "daily"), 0, 300 + load_ms, [], []),
        ]
        for run, job, from_ms, to_ms, inputs, outputs in steps:
            end = RunState.FAIL if error and run is load else RunState.COMPLETE
            for state, ms in [(RunState.START, from_ms), (end, to_ms)]:
                time = (START + timedelta(hours=index, milliseconds=ms)).isoformat()
                client.emit(RunEvent(eventType=state, eventTime=time, run=run, job=job, inputs=inputs, outputs=outputs))


def assert_figures(report, lineage):
    assert (report["kind"], report["records"], report["failed"], report["skipped"]) == ("openlineage", 5, 1, 0)
    assert (report["end_to_end"]["p50_ms"], report["end_to_end"]["max_ms"]) == (420, 1200)
    assert report["jobs"][0]["verdict"]["component"] == "load"
    assert report["jobs"][0]["findings"][0]["message"] == "disk full"
    assert [(it["from"], it["from_column"], it["to"], it["to_column"], it["derived"]) for it in lineage["columns"]] == [
        ("db.raw", "temp_f", "db.clean", "temp_c", True),
        ("db.clean", "temp_c", "db.mart", "hottest", False),
    ]
