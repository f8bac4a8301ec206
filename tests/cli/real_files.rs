//! Files as people have them give the same figures as clean ones.

use std::io::Write;

use base64::Engine;
use serde_json::{Value, json};

use crate::support::*;

fn clean() -> String {
    lines_taking_ms((0..300).map(|index| index * index % 97))
}

fn values(text: &str) -> Vec<Value> {
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn each(text: &str, write: impl Fn(&Value) -> String) -> String {
    values(text).iter().map(write).collect()
}

fn pretty(value: &Value) -> String {
    serde_json::to_string_pretty(value).unwrap() + "\n"
}

/// Changes every value in a document, given its key.
fn rewrite(value: &Value, change: &impl Fn(&str, Value) -> (String, Value)) -> Value {
    match value {
        Value::Object(object) => object
            .iter()
            .map(|(key, child)| change(key, rewrite(child, change)))
            .collect(),
        Value::Array(list) => list.iter().map(|item| rewrite(item, change)).collect(),
        other => other.clone(),
    }
}

fn with_times(text: &str, spell: impl Fn(u64) -> Value) -> String {
    let change =
        |key: &str, value: Value| match value.as_str().filter(|_| key.ends_with("UnixNano")) {
            Some(ns) => (key.to_owned(), spell(ns.parse().unwrap())),
            None => (key.to_owned(), value),
        };
    each(text, |value| format!("{}\n", rewrite(value, &change)))
}

fn with_length(record: Vec<u8>) -> Vec<u8> {
    [(record.len() as u32).to_be_bytes().to_vec(), record].concat()
}

fn tar(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, contents) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(contents.len() as u64);
        archive.append_data(&mut header, name, *contents).unwrap();
    }
    archive.into_inner().unwrap()
}

fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, contents) in members {
        archive
            .start_file(*name, zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(contents).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn figures(report: &Value) -> Value {
    let job = &report["jobs"][0];
    let ids: Vec<_> = list(&report["slowest"])
        .iter()
        .map(|record| &record["trace_id"])
        .collect();
    json!([
        report["skipped"],
        report["end_to_end"],
        report["stages"],
        job["id"],
        job["tables"],
        job["tasks"],
        job["notes"],
        ids
    ])
}

#[track_caller]
fn check(forms: Vec<(&str, Vec<u8>)>) {
    let sandbox = Sandbox::new();
    let expected = figures(
        &sandbox
            .pipe(clean().as_bytes(), &["report", "-", "--json", "-"])
            .json(),
    );
    for (name, bytes) in forms {
        sandbox.write(&format!("{name}/data"), &bytes);
        for run in [
            sandbox.run(&["report", name, "--json", "-"]),
            sandbox.pipe(&bytes, &["report", "-", "--json", "-"]),
        ] {
            assert_eq!(run.code, 0, "{name}: {}", run.stderr);
            let warnings = run.stderr.clone();
            assert_eq!(figures(&run.json()), expected, "{name}: {warnings}");
        }
    }
}

#[test]
fn encodings_and_logs() {
    let text = clean();
    let utf16 =
        |text: String, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let prefixed = |prefix: &str| {
        text.lines()
            .map(|line| format!("{prefix}{line}\n"))
            .collect::<String>()
    };
    let logged = format!(
        "starting {{a=1}}\n{}\tat Main.java\nstopped\n",
        prefixed("[08:00:01] {t=1} {\"mdc\":1} INFO - ")
    );
    check(vec![
        (
            "utf-16le",
            utf16(
                format!("\u{feff}{}", text.replace('\n', "\r\n")),
                u16::to_le_bytes,
            ),
        ),
        (
            "utf-16be",
            utf16(format!("\u{feff}{text}"), u16::to_be_bytes),
        ),
        ("cr", text.replace('\n', "\r").into()),
        (
            "zeros",
            format!(
                "{}{}\0\0",
                "\0".repeat(3 << 20),
                text.replacen('\n', "\n\0\0\0", 5)
            )
            .into(),
        ),
        (
            "banner",
            format!("=== traces of \"prod\" ===\nby {{ops}}\n{text}").into(),
        ),
        (
            "timestamp",
            prefixed("2026-03-02T08:00:00Z stdout F ").into(),
        ),
        ("kubelet parts", in_kubelet_parts(&text).into()),
        ("log", logged.into()),
        (
            "docker",
            text.lines()
                .map(|line| format!("{}\n", json!({"log": line})))
                .collect::<String>()
                .into(),
        ),
    ]);
}

fn in_kubelet_parts(text: &str) -> String {
    let parts = text
        .split_inclusive('\n')
        .flat_map(|line| line.as_bytes().chunks(500));
    let logged = |part| {
        let part = str::from_utf8(part).unwrap();
        match part.strip_suffix('\n') {
            Some(last) => format!("2026-03-02T08:00:00Z stdout F {last}\n"),
            None => format!("2026-03-02T08:00:00Z stdout P {part}\n"),
        }
    };
    parts.map(logged).collect()
}

#[test]
fn a_line_that_the_kubelet_cut_up_has_the_number_of_its_first_part() {
    let sandbox = Sandbox::new();
    let first = in_kubelet_parts(&lines_taking_ms([1]));
    sandbox.write(
        "0.log",
        first.clone() + &in_kubelet_parts(&lines_taking_ms([9])),
    );
    assert_eq!(
        sandbox.json(&["0.log"])["slowest"][0]["line"],
        first.lines().count() + 1
    );
}

#[test]
fn layouts_of_json() {
    let text = clean();
    let all = Value::from(values(&text));
    let resources: Vec<_> = list(&all)
        .iter()
        .map(|request| &request["resourceSpans"][0])
        .collect();
    let extra = text.replace("{\"name\"", "{\"more\":[{\"name\":null}],\"name\"");
    check(vec![
        (
            "sorted",
            each(&text, |request| format!("{request}\n")).into(),
        ),
        ("extra keys", extra.into()),
        ("pretty", each(&text, pretty).into()),
        (
            "pretty crlf",
            each(&text, pretty).replace('\n', "\r\n").into(),
        ),
        (
            "pretty with no indent",
            each(&text, pretty).replace("  ", "").into(),
        ),
        ("array", pretty(&all).into()),
        ("compact array", all.to_string().into()),
        (
            "array of lines",
            format!("[\n{}\n]\n", text.trim_end().replace('\n', ",\n")).into(),
        ),
        ("run together", text.replace('\n', "").into()),
        (
            "one document",
            pretty(&json!({"resourceSpans": resources})).into(),
        ),
    ]);
}

fn snake_case(camel_case: &str) -> String {
    let mut snake = String::new();
    for character in camel_case.chars() {
        if character.is_ascii_uppercase() {
            snake.push('_');
        }
        snake.push(character.to_ascii_lowercase());
    }
    snake
}

#[test]
fn spellings_of_otlp() {
    let text = clean();
    let snake = |key: &str, value| (snake_case(key), value);
    let base64 = |key: &str, value: Value| match value.as_str().filter(|_| key == "traceId") {
        Some(hex) => {
            let bytes = u128::from_str_radix(hex, 16).unwrap().to_be_bytes();
            (
                key.to_owned(),
                base64::prelude::BASE64_STANDARD.encode(bytes).into(),
            )
        }
        None => (key.to_owned(), value),
    };
    let nameless = |key: &str, value| (if key == "name" { "x" } else { key }.to_owned(), value);
    check(vec![
        ("batches", text.replace("resourceSpans", "batches").into()),
        (
            "library",
            text.replace("scopeSpans", "instrumentationLibrarySpans")
                .into(),
        ),
        (
            "result",
            each(&text, |request| format!("{}\n", json!({"result": request}))).into(),
        ),
        (
            "snake",
            each(&text, |request| format!("{}\n", rewrite(request, &snake))).into(),
        ),
        (
            "base64",
            each(&text, |request| format!("{}\n", rewrite(request, &base64))).into(),
        ),
        (
            "enum names",
            text.replace("\"kind\":1", "\"kind\":\"SPAN_KIND_INTERNAL\"")
                .into(),
        ),
        (
            "codes only",
            each(&text, |request| {
                format!("{}\n", rewrite(request, &nameless))
            })
            .into(),
        ),
        (
            "names only",
            text.replace("seatunnel.stage_code", "other").into(),
        ),
        ("integers", with_times(&text, |ns| ns.into()).into()),
        ("floats", with_times(&text, |ns| (ns as f64).into()).into()),
        (
            "floats in full",
            with_times(&text, |ns| (ns as f64 as u64).into()).into(),
        ),
        (
            "floats to 17 digits",
            with_times(&text, |ns| ((ns as f64 as u64 + 50) / 100 * 100).into()).into(),
        ),
    ]);
}

#[test]
fn compression_and_archives() {
    let text = clean();
    let (head, tail) = text.split_at(text[..9_000].rfind('\n').unwrap() + 1);
    let long_name = format!("{}/a.jsonl", "deep/".repeat(40).trim_end_matches('/'));
    let members: [(&str, &[u8]); 5] = [
        ("x/README", b"Traces from Monday.\n"),
        (&long_name, head.as_bytes()),
        ("x/._b.jsonl", b"\0\x05\x16\x07"),
        ("x/_SUCCESS", b""),
        ("x/b", &gzip(tail)),
    ];
    check(vec![
        ("zstd", [zstd(head), zstd(tail)].concat()),
        (
            "collector",
            text.lines()
                .flat_map(|line| with_length(zstd(line)))
                .collect(),
        ),
        (
            "collector plain",
            text.lines()
                .flat_map(|line| with_length(line.into()))
                .collect(),
        ),
        ("twice", gzip(zstd(&text))),
        ("tar", tar(&members)),
        ("tar.gz", gzip(tar(&members))),
        ("zip", zip(&members)),
        ("zip in tar", tar(&[("inner.zip", &zip(&members))])),
    ]);
}

#[test]
fn lines_are_numbered_in_values_that_span_them_and_in_members() {
    let sandbox = Sandbox::new();
    let text = lines_taking_ms((1..=6_000).map(|index| if index == 5_900 { 900 } else { 1 }));
    let line_of_slowest =
        |name: &str| sandbox.json(&[name, "--threads", "3"])["slowest"][0]["line"].clone();
    let spread = each(&text, pretty);
    let array = pretty(&values(&text).into());
    assert!(spread.len() > 17 << 20);
    let lines_each = spread.lines().count() / 6_000;
    sandbox.write("pretty", format!("{}\n{spread}", values(&text)[0]));
    sandbox.write("array", array);
    sandbox.write("together", format!("\n{}", text.replace('\n', "")));
    assert_eq!(line_of_slowest("pretty"), 5_899 * lines_each + 2);
    assert_eq!(line_of_slowest("array"), 5_899 * lines_each + 2);
    assert_eq!(line_of_slowest("together"), 2);

    sandbox.write(
        "in/sent.zip",
        zip(&[("traces/j/2026-03-01/a.jsonl", text.as_bytes())]),
    );
    let slowest = &sandbox.json(&["in", "--date", "2026-03-01"])["slowest"][0];
    assert_eq!(
        [&slowest["file"], &slowest["line"]],
        [
            &json!("in/sent.zip!/traces/j/2026-03-01/a.jsonl"),
            &json!(5_900)
        ]
    );
    sandbox.write("in/traces/j/2026-03-01/a.jsonl", &text);
    assert_eq!(
        sandbox.json(&["in"])["records"],
        6_000,
        "an archive that was unpacked in place counts once"
    );
}

#[test]
fn a_torn_value_costs_only_itself_in_every_layout() {
    let sandbox = Sandbox::new();
    let line = lines_taking_ms([4]);
    let spread = each(&line, pretty);
    let torn_spread = &spread[..spread[..900].rfind(",\n").unwrap() + 2];
    let forms = [
        format!("{line}{}{line}", &line[..700]),
        format!(
            "{line}{}\n{line}",
            &line[..line.find(",\"kind").unwrap() + 1]
        ),
        format!("{}{line}{line}", &line[700..]),
        format!("{spread}{torn_spread}{spread}"),
        format!(
            "{spread}{}{spread}",
            spread.replacen("\"name\":", "oops", 1)
        ),
        format!("[{line},{{\"resourceSpans\":7}},{line}]"),
        format!("I {line}I {}\nI {line}", &line[..700]),
    ];
    for text in forms {
        let report = sandbox
            .pipe(text.as_bytes(), &["report", "-", "--json", "-"])
            .json();
        assert_eq!([&report["records"], &report["skipped"]], [2, 1], "{text}");
    }
}

#[test]
fn what_is_cut_off_gives_what_it_holds() {
    let sandbox = Sandbox::new();
    let text = lines_taking_ms(0..2_000);
    let member = [("a.jsonl", text.as_bytes())];
    let records = text
        .lines()
        .flat_map(|line| with_length(zstd(line)))
        .collect();
    for whole in [
        zstd(&text),
        records,
        tar(&member),
        gzip(tar(&member)),
        zip(&member),
    ] {
        sandbox.write("cut", &whole[..whole.len() / 2 + 1]);
        let report = sandbox.json(&["cut"]);
        assert!(
            (700..1_200).contains(&report["records"].as_u64().unwrap()),
            "{}",
            report["records"]
        );
        assert_eq!(report["skipped"], 1, "{}", report["input"]);
        assert_has(&report["input"]["damage"].to_string(), &["cut off"]);
    }
}

#[test]
fn a_record_from_another_year_leaves_the_charts_alone() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.jsonl",
        clean() + &lines_taking_ms([4]).replace("\"177", "\"377"),
    );
    let report = sandbox.json(&["a.jsonl", "-o", "r.html"]);
    assert_eq!(report["records"], 301);
    assert_has(&report["notes"].to_string(), &["far_in_time"]);
    assert_has(&sandbox.read("r.html"), &[">08:02</text>"]);
}
