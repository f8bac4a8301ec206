use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use staintrace_writer::{EngineSettings, FinishedTrace, JobSettings, Outcome, Sink, Tracer};

/// Only a broken test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(60);
/// 2026-03-02 08:00:00 UTC
pub const START_NS: u64 = 1_772_438_400_000_000_000;

/// Switched on, with no rate cap and no files.
pub fn settings(change: impl FnOnce(&mut EngineSettings)) -> EngineSettings {
    let mut settings = EngineSettings::default();
    settings.enabled = true;
    settings.max_traces_per_second_per_worker = u32::MAX;
    change(&mut settings);
    settings
}

pub fn every_row(change: impl FnOnce(&mut EngineSettings)) -> staintrace_writer::Builder {
    Tracer::builder("job", settings(change), JobSettings::every(1))
}

pub fn finish_traces(tracer: &Tracer, count: usize) {
    let mut sampler = tracer.sampler(1);
    (0..count).for_each(|_| sampler.sample().finish(Outcome::Written, "t", 2));
}

pub fn wait_until(holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE);
        std::thread::sleep(Duration::from_millis(2));
    }
}

pub struct Calls<F>(pub F);

impl<F: FnMut(&FinishedTrace) -> io::Result<()> + Send + 'static> Sink<FinishedTrace> for Calls<F> {
    fn write(&mut self, trace: &FinishedTrace) -> io::Result<()> {
        self.0(trace)
    }
}

#[derive(Clone, Default)]
pub struct Memory(Arc<Mutex<Vec<FinishedTrace>>>);

impl Memory {
    pub fn traces(&self) -> Vec<FinishedTrace> {
        self.0.lock().unwrap().clone()
    }

    /// Each trace as its stamps' codes.
    pub fn codes(&self) -> Vec<Vec<u8>> {
        self.traces()
            .iter()
            .map(|trace| {
                trace
                    .entries
                    .iter()
                    .map(|entry| entry.stamp.code())
                    .collect()
            })
            .collect()
    }
}

impl Sink<FinishedTrace> for Memory {
    fn write(&mut self, trace: &FinishedTrace) -> io::Result<()> {
        self.0.lock().unwrap().push(trace.clone());
        Ok(())
    }
}

/// Relative paths and contents, by path.
pub fn files_under(base: &Path) -> Vec<(PathBuf, String)> {
    let entries = walkdir::WalkDir::new(base)
        .sort_by_file_name()
        .into_iter()
        .flatten();
    let files = entries
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path);
    files
        .map(|path| (path.strip_prefix(base).unwrap().to_owned(), text_of(&path)))
        .collect()
}

fn text_of(path: &Path) -> String {
    let file = std::fs::File::open(path).unwrap();
    match path.extension() {
        Some(ending) if ending == "gz" => {
            std::io::read_to_string(flate2::read::GzDecoder::new(file))
        }
        _ => std::io::read_to_string(file),
    }
    .unwrap()
}

/// Parses every line with the OpenTelemetry project's own types, and returns how many there are.
pub fn count_valid_lines(text: &str) -> u64 {
    use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
    for line in text.lines() {
        let request: ExportTraceServiceRequest = serde_json::from_str(line).unwrap();
        let span = &request.resource_spans[0].scope_spans[0].spans[0];
        assert_eq!((span.trace_id.len(), span.span_id.len()), (16, 8));
        assert!(span.trace_id != [0; 16] && span.span_id != [0; 8] && !span.events.is_empty());
    }
    text.lines().count() as u64
}
