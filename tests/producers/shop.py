"""Two services, traced with the real OpenTelemetry SDK."""

import contextlib
import time
from concurrent.futures import ThreadPoolExecutor

from opentelemetry import trace
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from pytest import approx
from support import nearest_rank

REQUESTS = 40


def serve(new_exporter=InMemorySpanExporter):
    """Returns the spans as the SDK has them. `stock` is slow in every tenth request, and one request fails."""
    memory = InMemorySpanExporter()
    providers = [TracerProvider(resource=Resource.create({"service.name": name})) for name in ("front", "back")]
    for provider in providers:
        provider.add_span_processor(SimpleSpanProcessor(memory))
        provider.add_span_processor(BatchSpanProcessor(new_exporter(), max_export_batch_size=16))
    front, back = (provider.get_tracer("shop") for provider in providers)

    def call(parent, name, seconds):
        with back.start_as_current_span(name, trace.set_span_in_context(parent)):
            time.sleep(seconds)

    with ThreadPoolExecutor(2) as pool:
        for request in range(REQUESTS):
            with contextlib.suppress(TimeoutError), front.start_as_current_span("checkout") as root:
                list(pool.map(call, [root] * 2, ["price", "stock"], [0.01, 0.4 if request % 10 == 3 else 0.002]))
                with back.start_as_current_span("pay"):
                    if request == 5:
                        raise TimeoutError("the bank is slow")
    spans = memory.get_finished_spans()
    for provider in providers:
        provider.shutdown()
    return spans


def assert_figures(report, spans):
    roots_ms = [(span.end_time - span.start_time) / 1e6 for span in spans if span.parent is None]
    assert (report["kind"], report["records"], report["failed"], report["skipped"]) == ("otlp", REQUESTS, 1, 0)
    assert report["end_to_end"]["max_ms"] == approx(max(roots_ms), abs=1e-6)
    assert report["end_to_end"]["p50_ms"] == approx(nearest_rank(roots_ms, 0.5), rel=0.001)
    assert max(report["stages"], key=lambda stage: stage["tail_share"])["name"] == "back: stock"
    failures = next(finding for finding in report["jobs"][0]["findings"] if finding["kind"] == "errors")
    assert (failures["span"], failures["message"]) == ("back: pay", "TimeoutError: the bank is slow")
