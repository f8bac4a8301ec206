//! The collector under load on loopback: one event to a request, against its health route.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use serde_json::json;
use wait4::Wait4;

use crate::data::scratch;
use crate::measure::{Scoreboard, compare};

const CONNECTIONS: usize = 16;
const ROUND: Duration = Duration::from_secs(1);

fn start(flags: &[&str]) -> Result<(Child, String)> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_staintrace"));
    command
        .args(["collect", "--listen", "127.0.0.1:0", "--dir"])
        .arg(scratch("collected"))
        .args(flags);
    let mut collector = command.stderr(Stdio::piped()).spawn()?;
    let mut line = String::new();
    BufReader::new(collector.stderr.as_mut().context("no standard error")?).read_line(&mut line)?;
    Ok((
        collector,
        line.trim()
            .strip_prefix("Listening on http://")
            .context(line.clone())?
            .to_owned(),
    ))
}

fn peak_mb(mut collector: Child) -> Result<f64> {
    collector.kill()?;
    let usage = collector.wait4()?;
    fs::remove_dir_all(scratch("collected"))?;
    Ok(usage.rusage.maxrss as f64 / 1e6)
}

fn post(padding_bytes: usize) -> String {
    let dataset = |name| json!([{"namespace": "postgres://db:5432", "name": name}]);
    let event = json!({
        "eventType": "COMPLETE", "eventTime": "2026-03-02T08:00:00.123Z", "producer": "https://example.org/producer/1.0",
        "schemaURL": "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent",
        "run": {"runId": "0190a000-0000-7000-8000-000000000001", "facets": {"notes": {"text": "x".repeat(padding_bytes)}}},
        "job": {"namespace": "etl", "name": "daily"}, "inputs": dataset("shop.raw"), "outputs": dataset("shop.clean"),
    });
    let body = event.to_string();
    format!(
        "POST /api/lineage HTTP/1.1\r\nHost: x\r\nContent-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )
}

/// Each connection waits for a reply before it sends again. Every status has to be among those expected.
fn requests_a_second(
    address: &str,
    request: &str,
    connections: usize,
    expected: &[&str],
) -> Result<f64> {
    let client = || {
        let mut stream = BufReader::new(TcpStream::connect(address)?);
        let mut line = String::new();
        let start = Instant::now();
        let mut count = 0;
        stream.get_ref().set_nodelay(true)?;
        while start.elapsed() < ROUND {
            stream.get_mut().write_all(request.as_bytes())?;
            line.clear();
            while stream.read_line(&mut line)? > 2 {}
            ensure!(
                line.get(9..12)
                    .is_some_and(|status| expected.contains(&status)),
                "{line}"
            );
            let length = line
                .lines()
                .find_map(|header| header.strip_prefix("content-length: ")?.parse().ok());
            stream.read_exact(&mut vec![0; length.unwrap_or(0)])?;
            count += 1;
        }
        Ok(f64::from(count) / start.elapsed().as_secs_f64())
    };
    thread::scope(|scope| {
        let clients: Vec<_> = (0..connections).map(|_| scope.spawn(client)).collect();
        clients
            .into_iter()
            .map(|client| client.join().ok().context("a client panicked")?)
            .sum()
    })
}

pub fn under_load(scoreboard: &mut Scoreboard) -> Result<()> {
    let (collector, address) = start(&[])?;
    let event = post(600);
    for connections in [1, 4, CONNECTIONS] {
        let rate =
            |request: &str| requests_a_second(&address, request, connections, &["200", "201"]);
        let health = "GET /health HTTP/1.1\r\nHost: x\r\n\r\n";
        let rates = compare(9, || rate(health), || rate(&event))?;
        scoreboard.figure(
            &format!("{connections} connections: events a second"),
            rates.median_ours,
        );
        scoreboard.at_least(
            &format!("{connections} connections: against the health route"),
            rates.median_ratio,
            0.5,
        );
    }
    scoreboard.at_most("peak, MB", peak_mb(collector)?, 100.0);

    let stalled = TcpListener::bind("127.0.0.1:0")?;
    let (collector, address) = start(&["--forward", &format!("http://{}", stalled.local_addr()?)])?;
    (0..5).try_for_each(|_| {
        requests_a_second(&address, &post(100_000), CONNECTIONS, &["201", "429"]).map(drop)
    })?;
    scoreboard.at_most(
        "peak with a stalled target and 100 kB events, MB",
        peak_mb(collector)?,
        100.0,
    );
    Ok(())
}
