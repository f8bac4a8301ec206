//! The logs of containers and of Airflow 3, which wrap every line and so tear a pretty-printed value apart.
//!
//! A line that continues a value loses its wrapping. Any other keeps a prefix, so that the text is still seen as a log.

use std::io::{self, BufRead, Read};

use serde::Deserialize;

use super::blocks::MAX_VALUE_BYTES;

const DOCKER_START: &[u8] = b"{\"log\":\"";
const AIRFLOW_START: &[u8] = b"{\"timestamp\":";
const LONGEST_PREFIX: usize = 300;

pub fn is_container_log(head: &[u8]) -> bool {
    let has = |key: &[u8]| memchr::memmem::find(head, key).is_some();
    let is_airflow = head.starts_with(AIRFLOW_START) && has(b"\"level\":") && has(b"\"event\":");
    head.starts_with(DOCKER_START) || is_airflow || prefix_length(head) > 0
}

/// Of any of `name  | ` (Compose), `[pod/…] ` (kubectl), `2026-03-02T08:00:00.123456789Z ` (`--timestamps`) and
/// `stdout F ` (the kubelet's files).
fn prefix_length(line: &[u8]) -> usize {
    let mut rest = &line[..line.len().min(LONGEST_PREFIX)];
    let whole = rest.len();
    while let Some(space) =
        memchr::memchr2(b' ', b'\n', rest).filter(|&at| at > 0 && rest[at] == b' ')
    {
        let word = &rest[..space];
        let after = &rest[space + 1..];
        let is_name = word
            .iter()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(byte));
        rest = match (word, after) {
            ([b'0'..=b'9', _, _, _, b'-', _, _, b'-', _, _, b'T', ..], _)
                if word.len() >= 20 && !word.contains(&b'"') =>
            {
                after
            }
            ([b'[', b'p', b'o', b'd', b'/', .., b']'], _) => after,
            (b"stdout" | b"stderr", [b'F' | b'P', b' ', after @ ..]) => after,
            _ => match after.trim_ascii_start() {
                [b'|', b' ', after @ ..] if is_name => after,
                _ => break,
            },
        };
    }
    whole - rest.len()
}

pub fn lines(packed: &mut dyn BufRead, out: &mut Vec<u8>) -> io::Result<()> {
    const FRAME_BYTES: usize = 32 << 10;
    let mut line = Vec::new();
    while out.len() < FRAME_BYTES && read_line(packed, &mut line)? {
        let is_unwrapped = (line.starts_with(DOCKER_START) && unwrap_docker(packed, &mut line)?)
            || (line.starts_with(AIRFLOW_START) && unwrap_airflow(&mut line));
        if is_unwrapped {
            out.extend_from_slice(if continues_a_value(&line) { b"" } else { b"| " });
            out.extend_from_slice(&line);
        } else {
            let joined = join_kubelet_parts(packed, &mut line)?;
            let rest = &line[prefix_length(&line)..];
            out.extend_from_slice(if continues_a_value(rest) { rest } else { &line });
            // So that later lines keep their numbers.
            out.resize(out.len() + joined, b'\n');
        }
    }
    Ok(())
}

/// Airflow strips the indent, so that cannot be the only sign.
fn continues_a_value(line: &[u8]) -> bool {
    matches!(line.trim_ascii(), [b'"' | b'}' | b']', ..] | b"{")
        || matches!(line, [b' ', ..] if !line.trim_ascii_start().starts_with(b"at "))
}

fn read_line(packed: &mut dyn BufRead, line: &mut Vec<u8>) -> io::Result<bool> {
    line.clear();
    let mut bounded = packed.take(MAX_VALUE_BYTES as u64);
    Ok(bounded.read_until(b'\n', line)? > 0)
}

/// The kubelet cuts a long line into parts, and marks all but the last with `P`. Returns how many it appended.
fn join_kubelet_parts(packed: &mut dyn BufRead, line: &mut Vec<u8>) -> io::Result<usize> {
    let mut goes_on = KubeletPart::of(line).is_partial;
    let mut next_line = Vec::new();
    let mut joined = 0;
    while goes_on && line.len() < MAX_VALUE_BYTES && read_line(packed, &mut next_line)? {
        let part = KubeletPart::of(&next_line);
        line.pop_if(|byte| *byte == b'\n');
        line.extend_from_slice(part.text);
        goes_on = part.is_partial;
        joined += 1;
    }
    Ok(joined)
}

struct KubeletPart<'a> {
    /// Another part follows.
    is_partial: bool,
    text: &'a [u8],
}

impl<'a> KubeletPart<'a> {
    fn of(line: &'a [u8]) -> Self {
        let mut fields = line.splitn(4, |&byte| byte == b' ').skip(1);
        if let Some(b"stdout" | b"stderr") = fields.next()
            && let Some(tag @ (b"P" | b"F")) = fields.next()
            && let Some(text) = fields.next()
        {
            let is_partial = tag == b"P";
            return Self { is_partial, text };
        }
        Self {
            is_partial: false,
            text: line,
        }
    }
}

/// Docker also cuts a long line into entries of 16 kB. Returns whether it was Docker's.
fn unwrap_docker(packed: &mut dyn BufRead, line: &mut Vec<u8>) -> io::Result<bool> {
    #[derive(Deserialize)]
    struct Entry {
        log: String,
        #[serde(rename = "stream")]
        _stream: serde::de::IgnoredAny,
    }

    let Ok(Entry { log, .. }) = serde_json::from_slice(line) else {
        return Ok(false);
    };
    let mut text = log.into_bytes();
    while !text.ends_with(b"\n") && text.len() < MAX_VALUE_BYTES && read_line(packed, line)? {
        match serde_json::from_slice::<Entry>(line) {
            Ok(entry) => text.extend_from_slice(entry.log.as_bytes()),
            Err(_) => text.extend_from_slice(line),
        }
    }
    *line = text;
    Ok(true)
}

/// A task's log has an entry for each line that its program prints. Returns whether it was one.
fn unwrap_airflow(line: &mut Vec<u8>) -> bool {
    #[derive(Deserialize)]
    struct Entry {
        event: String,
        #[serde(rename = "logger")]
        _logger: serde::de::IgnoredAny,
    }

    let Ok(Entry { event, .. }) = serde_json::from_slice(line) else {
        return false;
    };
    // A whole value may be one event. On one line, it leaves later lines their numbers.
    *line = (event.replace('\n', " ") + "\n").into_bytes();
    true
}
