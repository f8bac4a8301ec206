"""The real clients, unchanged, against a collector on loopback."""

import contextlib
import http.server
import json
import os
import ssl
import subprocess
import threading

import pipeline
import pytest
import shop
from openlineage.client import OpenLineageClient
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from support import STAINTRACE, report, run

TOKEN = "sesame"


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@contextlib.contextmanager
def collector(directory, *flags):
    command = [STAINTRACE, "collect", "--dir", directory, "--listen", "127.0.0.1:0", *flags]
    environment = os.environ | {"STAINTRACE_TOKEN": TOKEN}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
        try:
            yield process.stderr.readline().split()[-1]
        finally:
            process.terminate()
    assert process.returncode == 0


def lineage_client(url, **settings):
    transport = {"type": "http", "url": url, "auth": {"type": "api_key", "apiKey": TOKEN}} | settings
    return OpenLineageClient(config={"transport": transport})


def span_exporter(url, compression=Compression.NoCompression):
    return OTLPSpanExporter(f"{url}/v1/traces", headers={"Authorization": f"Bearer {TOKEN}"}, compression=compression)


def assert_lineage(directory):
    figures = report(directory, "--kind", "openlineage")
    pipeline.assert_figures(figures, json.loads(run("lineage", directory, "--json", "-")))


@pytest.mark.parametrize("settings", [{}, {"compression": "gzip"}, {"endpoint": "api/lineage"}])
def test_the_openlineage_transport(tmp_path, settings):
    with collector(tmp_path) as url:
        pipeline.emit_runs(lineage_client(url, **settings))
        assert_lineage(tmp_path)


@pytest.mark.parametrize("compression", [Compression.NoCompression, Compression.Gzip])
def test_the_opentelemetry_exporter(tmp_path, compression):
    with collector(tmp_path) as url:
        spans = shop.serve(lambda: span_exporter(url, compression))
        shop.assert_figures(report(tmp_path), spans)


def test_one_collector_forwards_to_another(tmp_path):
    (tmp_path / "token").write_text(TOKEN)
    with (
        collector(tmp_path / "far") as far,
        collector(tmp_path / "near", "--forward", far, "--forward-token-file", tmp_path / "token") as near,
    ):
        spans = shop.serve(lambda: span_exporter(near))
        pipeline.emit_runs(lineage_client(near))
    shop.assert_figures(report(tmp_path / "far"), spans)
    assert_lineage(tmp_path / "far")


@pytest.mark.parametrize("is_trusted", [True, False])
def test_forwarding_over_https_checks_the_certificate(tmp_path, is_trusted):
    key, certificate, bodies = tmp_path / "key.pem", tmp_path / "certificate.pem", []
    request = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    leaf = ["-addext", "basicConstraints=critical,CA:FALSE", "-keyout", key, "-out", certificate]
    subprocess.run([*request.split(), *leaf], check=True, capture_output=True)

    class Catalog(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(201)
            self.send_header("Content-Length", "0")
            self.end_headers()

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with http.server.HTTPServer(("127.0.0.1", 0), Catalog) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        flags = ["--forward", f"https://127.0.0.1:{server.server_port}", "--forward-retries", "0"]
        with collector(tmp_path / "out", *flags, *(["--forward-ca-file", certificate] if is_trusted else [])) as url:
            pipeline.emit_runs(lineage_client(url))
        server.shutdown()
    assert len(bodies) == (30 if is_trusted else 0)
