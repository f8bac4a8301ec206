//! Says what a file that is of no use looks like, from its first bytes.

use super::Undecoded;

#[derive(Debug, PartialEq)]
pub struct Appearance {
    pub description: String,
    /// It is packed in a way that is not read here, so it may hold anything.
    pub is_sealed: bool,
}

impl Appearance {
    pub(super) fn of_no_use(description: impl Into<String>) -> Self {
        Self {
            description: description.into(),
            is_sealed: false,
        }
    }
}

/// `None` for what may be lines of text. A few stray bytes do not make a file binary.
pub fn describe_non_text(head: &[u8]) -> Option<Appearance> {
    let start = head.trim_ascii_start();
    let starts_with = |text: &[u8]| {
        start
            .get(..text.len())
            .is_some_and(|prefix| prefix.eq_ignore_ascii_case(text))
    };
    if starts_with(b"<!doctype html") || starts_with(b"<html") {
        return Some(Appearance::of_no_use("an HTML page"));
    }
    if !is_binary(head) && !head.starts_with(b"%PDF") || start.starts_with(b"{") {
        return None;
    }
    let known = [
        (&b"PAR1"[..], "a Parquet file"),
        (b"ORC", "an ORC file"),
        (b"Obj\x01", "an Avro file"),
    ];
    if let Some((_, name)) = known.into_iter().find(|(magic, _)| head.starts_with(magic)) {
        return Some(Appearance::of_no_use(name));
    }
    infer::get(head).map(|kind| match kind.extension() {
        codec @ ("bz2" | "xz" | "lz4" | "7z" | "rar" | "lz" | "Z") => Appearance {
            description: format!("{codec} data, which has to be unpacked first"),
            is_sealed: true,
        },
        extension => Appearance::of_no_use(format!(
            "a {} file ({})",
            extension.to_uppercase(),
            kind.mime_type()
        )),
    })
}

/// Zeros at either end are left out, since log rotation pads text with them.
pub fn is_binary(head: &[u8]) -> bool {
    const MOST_STRAY_BYTES_ONE_IN: usize = 50;
    let mut runs: usize = 0;
    let mut length = 0;
    for run in head.split(|&byte| byte == 0).filter(|run| !run.is_empty()) {
        runs += 1;
        length += run.len();
    }
    let is_control = |byte: &&u8| matches!(byte, 1..=8 | 14..=26 | 28..=31);
    let controls = head.iter().filter(is_control).count();
    let gaps_of_zeros = runs.saturating_sub(1);
    (controls + gaps_of_zeros) * MOST_STRAY_BYTES_ONE_IN > length
}

/// Whether the first two lines have the separator equally often.
fn is_table(head: &[u8], separator: u8) -> bool {
    let mut counts = head
        .split(|&byte| byte == b'\n')
        .filter(|line| !line.trim_ascii().is_empty())
        .map(|line| memchr::memchr_iter(separator, line).count());
    let first = counts.next().unwrap_or(0);
    first > 0 && counts.next() == Some(first)
}

/// For text in which no value of a known format was found.
pub fn describe_text(text: &[u8]) -> &'static str {
    let head = &text[..text.len().min(4 << 10)];
    let head = head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(head);
    let has = |part: &[u8]| memchr::memmem::find(head, part).is_some();
    match head.trim_ascii_start() {
        _ if Undecoded::in_json(head).is_some() => "protobuf of another kind",
        _ if is_binary(head) => "binary data",
        _ if has(b"Read Count So Far") || has(b"seatunnel.home is") => {
            "a SeaTunnel log, which can only be a PATH or a --job-log of `report`"
        }
        [b'<', ..] => "XML or HTML",
        [b'{', b'\'', ..] | [b'[', b'{', b'\'', ..] => {
            "a printed Python dictionary; write it with json.dumps"
        }
        [b'{', ..] if has(b"\"tail_share\"") || has(b"\"end_to_end\"") => {
            "a JSON report by staintrace"
        }
        [b'{', ..] if has(b"\"resourceMetrics\"") || has(b"\"resourceLogs\"") => {
            "OTLP's metrics or logs"
        }
        [b'[', ..] if has(b"\"localEndpoint\"") => "Zipkin's JSON; have it written as OTLP",
        [b'{', ..] | [b'[', b'{' | b'[' | b']' | b'"' | b'\n' | b'\r', ..] => {
            "JSON of another kind"
        }
        [b'#', ..] => "Markdown, or text with comments",
        _ if is_table(head, b',') || is_table(head, b';') => "CSV",
        _ if is_table(head, b'\t') => "tab-separated values",
        _ => "plain text",
    }
}
