use super::recorder::check;

#[test]
fn each_fault_in_a_line_has_its_own_cause() {
    check(
        "\n \r\nhello\n{\"a\":1}\n{\"resourceSpans\":7}\n{\"resourceSpans\":[\n{\"resourceSpans\":[]}\n{\"resourceSp",
        &[
            "3: Banner: not valid JSON: expected value at column 1",
            "4: Json: JSON of no known format: it is not OTLP, Spark progress, Jaeger or OpenLineage",
            "5: Broken: not an OTLP trace export: invalid type: integer `7`, expected a sequence at column 18",
            "6: Broken: the line ends in the middle of its JSON, at column 18",
            "8: Torn: the last line is cut off; the file may still be being written",
        ],
    );
}
