//! A collector and a forwarding target, both on loopback.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::AtomicU16;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::{BINARY, Sandbox};

pub const JSON: (&str, &str) = ("Content-Type", "application/json");
pub const GZIP: (&str, &str) = ("Content-Encoding", "gzip");

/// It writes to `out` in its sandbox, and its standard output to `log`.
pub struct Collector {
    pub sandbox: Sandbox,
    pub address: String,
    process: Child,
    agent: ureq::Agent,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub body: String,
    pub has_retry_after: bool,
}

#[derive(Debug)]
pub struct File {
    pub path: String,
    pub text: String,
}

impl Collector {
    pub fn start(flags: &[&str]) -> Self {
        Self::start_in(Sandbox::new(), "", flags)
    }

    /// `before` is a shell command to run first, with its semicolon.
    pub fn start_in(sandbox: Sandbox, before: &str, flags: &[&str]) -> Self {
        let mut command = sandbox.command("sh");
        command.args([
            "-c",
            &format!("{before} exec \"$0\" collect --dir out --listen 127.0.0.1:0 \"$@\" >log"),
            BINARY,
        ]);
        let mut process = command
            .args(flags)
            .env_remove("STAINTRACE_TOKEN")
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(process.stderr.take().unwrap()).lines();
        let first = lines.next().unwrap().unwrap();
        thread::spawn(move || lines.count());
        let address = first
            .strip_prefix("Listening on http://")
            .expect(&first)
            .to_owned();
        let agent = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .proxy(None)
            .build()
            .into();
        Self {
            sandbox,
            address,
            process,
            agent,
        }
    }

    pub fn try_post(
        &self,
        path: &str,
        headers: &[(&str, &str)],
        body: impl AsRef<[u8]>,
    ) -> Result<Reply, ureq::Error> {
        let mut request = self.agent.post(format!("http://{}{path}", self.address));
        for &(name, value) in headers {
            request = request.header(name, value);
        }
        let mut reply = request.send(body.as_ref())?;
        let body = String::from_utf8_lossy(&reply.body_mut().read_to_vec()?).into_owned();
        Ok(Reply {
            status: reply.status().as_u16(),
            body,
            has_retry_after: reply.headers().contains_key("Retry-After"),
        })
    }

    pub fn post(&self, path: &str, body: impl AsRef<[u8]>) -> Reply {
        self.try_post(path, &[JSON], body).unwrap()
    }

    pub fn post_event(&self, number: u64) -> Reply {
        self.post("/api/lineage", event(number).to_string())
    }

    pub fn post_events(&self, events: impl IntoIterator<Item = Value>) -> Reply {
        let body = Value::from_iter(events).to_string();
        self.post("/api/v1/lineage/batch", body)
    }

    pub fn post_spans(&self, body: impl AsRef<[u8]>) -> Reply {
        self.post("/v1/traces", body)
    }

    pub fn health(&self) -> (u16, String) {
        let url = format!("http://{}/health", self.address);
        let mut reply = self.agent.get(url).call().unwrap();
        (
            reply.status().as_u16(),
            reply.body_mut().read_to_string().unwrap(),
        )
    }

    pub fn metric(&self, name: &str) -> u64 {
        let text = self
            .agent
            .get(format!("http://{}/metrics", self.address))
            .call()
            .unwrap()
            .body_mut()
            .read_to_string()
            .unwrap();
        text.lines()
            .find_map(|line| line.strip_prefix(&format!("staintrace_{name} ")))
            .expect(&text)
            .parse()
            .unwrap()
    }

    /// Those under `out`.
    pub fn files(&self) -> Vec<File> {
        let entries = walkdir::WalkDir::new(self.sandbox.path("out")).sort_by_file_name();
        let mut files = Vec::new();
        for entry in entries.into_iter().flatten() {
            if entry.file_type().is_file() {
                let relative = entry.path().strip_prefix(self.sandbox.path("")).unwrap();
                let path = relative.display().to_string();
                let text = self.sandbox.read(&path);
                files.push(File { path, text });
            }
        }
        files
    }

    pub fn stored(&self) -> String {
        self.files().into_iter().map(|file| file.text).collect()
    }

    pub fn signal(&self, name: &str) {
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill -s {name} {}", self.process.id())])
                .status()
                .unwrap()
                .success()
        );
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        self.process.wait().unwrap().code()
    }
}

impl Drop for Collector {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

pub fn span(name: &str, attributes: Value) -> Value {
    json!({"traceId": "ab".repeat(16), "spanId": "cd".repeat(8), "name": name, "attributes": attributes,
        "startTimeUnixNano": "1772438400000000000", "endTimeUnixNano": "1772438400007000000"})
}

pub fn pair(key: &str, value: &str) -> Value {
    json!({"key": key, "value": {"stringValue": value}})
}

pub fn export(service: &str, spans: &[Value]) -> String {
    let resource = json!({"attributes": [pair("service.name", service)]});
    json!({"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": spans}]}]}).to_string()
}

/// With only the required fields.
pub fn event(number: u64) -> Value {
    json!({
        "eventType": "START", "eventTime": "2026-03-02T08:00:00Z", "producer": "test", "schemaURL": "test",
        "run": {"runId": format!("0190a000-0000-7000-8000-{number:012}")}, "job": {"namespace": "etl", "name": "daily"},
    })
}

/// Those of the whole events in the text. None may come twice.
pub fn numbers(text: &str) -> BTreeSet<u64> {
    let events = text
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let numbers: Vec<u64> = events
        .filter_map(|event| event["run"]["runId"].as_str()?[24..].parse().ok())
        .collect();
    let distinct = BTreeSet::from_iter(numbers.clone());
    assert_eq!(distinct.len(), numbers.len(), "an event came twice");
    distinct
}

#[track_caller]
pub fn eventually(holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(
            start.elapsed() < Duration::from_secs(60),
            "it never came to hold"
        );
        thread::sleep(Duration::from_millis(10));
    }
}

/// It replies with `status`, and holds its replies back while that is 0.
#[derive(Clone)]
pub struct Target {
    pub url: String,
    status: Arc<AtomicU16>,
    /// Of each reply: further headers, an empty line, and the body.
    rest_of_reply: &'static str,
    requests: Arc<Mutex<Vec<Request>>>,
}

#[derive(Clone)]
pub struct Request {
    pub head: String,
    pub body: String,
    pub arrived: jiff::Timestamp,
}

impl Target {
    pub fn start(status: u16) -> Self {
        Self::saying(status, "Content-Length: 0\r\n\r\n")
    }

    pub fn saying(status: u16, rest_of_reply: &'static str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let target = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            status: Arc::new(status.into()),
            rest_of_reply,
            requests: Arc::default(),
        };
        let own = target.clone();
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten().map(BufReader::new) {
                let mut head = String::new();
                while stream.read_line(&mut head).is_ok_and(|length| length > 2) {}
                let length = head
                    .to_lowercase()
                    .lines()
                    .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
                let mut body = String::new();
                _ = stream
                    .by_ref()
                    .take(length.unwrap_or(0))
                    .read_to_string(&mut body);
                own.requests.lock().unwrap().push(Request {
                    head,
                    body,
                    arrived: jiff::Timestamp::now(),
                });
                eventually(|| own.status.load(SeqCst) != 0);
                _ = write!(
                    stream.get_mut(),
                    "HTTP/1.1 {} X\r\nConnection: close\r\n{}",
                    own.status.load(SeqCst),
                    own.rest_of_reply
                );
            }
        });
        target
    }

    pub fn reply_with(&self, status: u16) {
        self.status.store(status, SeqCst);
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    pub fn bodies(&self) -> String {
        self.requests()
            .into_iter()
            .map(|request| request.body + "\n")
            .collect()
    }
}
