use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use staintrace_simulator::{Job, Row, Stamp, write_job, write_rows};

pub const BINARY: &str = env!("CARGO_BIN_EXE_staintrace");
pub const MS: u64 = 1_000_000;

pub fn testdata(path: &str) -> String {
    format!("{}/testdata/{path}", env!("CARGO_MANIFEST_DIR"))
}

/// A directory of its own, which is the working directory of the commands.
pub struct Sandbox(tempfile::TempDir);

#[derive(Debug)]
pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.path("")).unwrap();
        let mut names: Vec<_> = entries
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    /// Simulates a job into `base`, in the engine's layout.
    pub fn add_job(&self, base: &str, job: &Job) -> Vec<Row> {
        let rows = job.simulate();
        write_job(&self.path(base), job, &rows, 1_000).unwrap();
        rows
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.path(""));
        command.env_remove("COLUMNS").env_remove("CLICOLOR_FORCE");
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Outcome {
        self.pipe(b"", arguments)
    }

    pub fn pipe(&self, input: &[u8], arguments: &[&str]) -> Outcome {
        finish(self.command(BINARY).args(arguments), input)
    }

    /// The exit code of `check ARGUMENTS`, and its JSON.
    pub fn check(&self, arguments: &[&str]) -> (i32, Value) {
        let outcome = self.run(&[&["check", "--json", "-"], arguments].concat());
        let json = serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{outcome:?}"));
        (outcome.code, json)
    }

    /// `report ARGUMENTS --json -`
    pub fn json(&self, arguments: &[&str]) -> Value {
        self.run(&[&["report", "--json", "-"], arguments].concat())
            .json()
    }
}

pub fn finish(command: &mut Command, input: &[u8]) -> Outcome {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    });
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Outcome {
        code: output.status.code().unwrap(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

impl Outcome {
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.code, 0, "{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok().stdout).unwrap()
    }

    #[track_caller]
    pub fn refused(self, reasons: &[&str]) {
        assert_eq!((self.code, &*self.stdout), (2, ""), "{}", self.stderr);
        assert_has(&self.stderr, reasons);
    }
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text:.4000}");
    }
}

pub fn short_job(id: &str) -> Job {
    Job {
        id: id.to_owned(),
        duration_s: 10.0,
        sample_interval: 20,
        ..Job::default()
    }
}

/// A record that starts `start_ms` into the default job, with these times in its enqueue, queue and sink stages.
pub fn row(start_ms: u64, stages_ns: [u64; 3]) -> Row {
    let job = Job::default();
    let mut time_ns = job.start_ns + start_ms * MS;
    let mut stamp = |code, task, after_ns| {
        time_ns += after_ns;
        Stamp {
            code,
            task: job.task_id(0, task),
            time_ns,
        }
    };
    let [enqueue_ns, queue_ns, sink_ns] = stages_ns;
    let stamps = vec![
        stamp(1, 0, 0),
        stamp(2, 0, enqueue_ns),
        stamp(3, 1, queue_ns),
        stamp(6, 1, sink_ns),
    ];
    Row {
        trace_id: start_ms + 1,
        table: 0,
        stamps,
    }
}

pub fn lines(job: &Job, rows: &[Row]) -> String {
    let mut text = Vec::new();
    write_rows(job, rows, &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

/// A record for each latency, one a second, with all of the time in the sink.
pub fn lines_taking_ms(latencies_ms: impl IntoIterator<Item = u64>) -> String {
    let rows: Vec<Row> = (0..)
        .zip(latencies_ms)
        .map(|(second, ms)| row(second * 1_000, [0, 0, ms * MS]))
        .collect();
    lines(&Job::default(), &rows)
}

pub fn json_lines<'a>(values: impl IntoIterator<Item = &'a Value>) -> String {
    values
        .into_iter()
        .map(|value| format!("{value}\n"))
        .collect()
}

pub fn gzip(contents: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(contents.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

pub fn named<'a>(values: &'a Value, name: &str) -> &'a Value {
    list(values)
        .iter()
        .find(|value| value["name"] == name)
        .unwrap_or_else(|| panic!("no {name} in {values}"))
}

pub fn zstd(text: &str) -> Vec<u8> {
    zstd::encode_all(text.as_bytes(), 1).unwrap()
}

/// With these names and contents.
pub fn tar_of(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, contents) in members {
        let mut header = tar::Header::new_ustar();
        header.set_size(contents.len() as u64);
        archive.append_data(&mut header, name, *contents).unwrap();
    }
    archive.into_inner().unwrap()
}

/// A record for each of these tenths of a second, with a little over `latency_ms` in the sink.
pub fn lines_at(tenths: std::ops::Range<u64>, latency_ms: u64) -> String {
    let rows = tenths.map(|tenth| row(tenth * 100, [0, 0, (latency_ms + tenth % 3) * MS]));
    lines(&Job::default(), &Vec::from_iter(rows))
}
