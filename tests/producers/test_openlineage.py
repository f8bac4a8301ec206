"""The real client's file transport: lines, and a file for each event."""

import json

import pipeline
import pytest
from openlineage.client import OpenLineageClient
from openlineage.client.transport.file import FileConfig, FileTransport
from support import report, run


@pytest.mark.parametrize("append", [True, False])
def test_the_figures_are_the_ones_that_were_sent(tmp_path, append):
    transport = FileTransport(FileConfig(log_file_path=str(tmp_path / "events"), append=append))
    pipeline.emit_runs(OpenLineageClient(transport=transport))
    pipeline.assert_figures(report(tmp_path), json.loads(run("lineage", tmp_path, "--json", "-")))
