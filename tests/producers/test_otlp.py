"""The SDK's spans, in protobuf's own JSON: base64 ids and the names of enums."""

import pytest
import shop
from google.protobuf.json_format import MessageToJson
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from support import report


@pytest.mark.parametrize("snake_case", [False, True])
def test_the_figures_are_the_sdks_own(tmp_path, snake_case):
    spans = shop.serve()
    for part in range(3):
        text = MessageToJson(encode_spans(spans[part::3]), preserving_proto_field_name=snake_case)
        (tmp_path / f"{part}.json").write_text(text)
    shop.assert_figures(report(tmp_path), spans)
