//! Rows in the engine's byte and directory layout. It shares no code with the reader, so that each checks the other.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use jiff::Timestamp;

use crate::{Job, Row, codes};

const FILE_BYTES: usize = 10 << 20;
const DAY_NS: u64 = 86_400_000_000_000;

/// One line for each row.
pub fn write_rows(job: &Job, rows: &[Row], out: &mut impl Write) -> io::Result<()> {
    let id = serde_json::Value::from(&*job.id);
    for row in rows {
        let first = row.stamps[0];
        let last = row.stamps[row.stamps.len() - 1];
        let table = serde_json::Value::from(job.table_name(row.table));
        write!(
            out,
            r#"{{"resourceSpans":[{{"resource":{{"attributes":[{{"key":"service.name","value":{{"stringValue":"seatunnel"}}}},{{"key":"seatunnel.job_id","value":{{"stringValue":{id}}}}}]}},"scopeSpans":[{{"scope":{{"name":"seatunnel.stain_trace"}},"spans":[{{"traceId":"{:032x}","spanId":"{:016x}","parentSpanId":"","name":"seatunnel.record","kind":1,"startTimeUnixNano":"{}","endTimeUnixNano":"{}","attributes":[{{"key":"seatunnel.table_id","value":{{"stringValue":{table}}}}},{{"key":"seatunnel.sink_task_id","value":{{"intValue":"{}"}}}}],"events":["#,
            row.trace_id, last.task, first.time_ns, last.time_ns, last.task,
        )?;
        for (index, stamp) in row.stamps.iter().enumerate() {
            write!(
                out,
                r#"{}{{"name":"{}","timeUnixNano":"{}","attributes":[{{"key":"seatunnel.stage_code","value":{{"intValue":"{}"}}}},{{"key":"seatunnel.task_id","value":{{"intValue":"{}"}}}}]}}"#,
                if index == 0 { "" } else { "," },
                codes::name(stamp.code),
                stamp.time_ns,
                stamp.code,
                stamp.task,
            )?;
        }
        out.write_all(b"],\"status\":{\"code\":1}}]}]}]}\n")?;
    }
    Ok(())
}

/// Writes `BASE/traces/JOB/DATE/traces-TIME-ID.jsonl`, rotating at 10 MB, at midnight and after `most_lines`.
pub fn write_job(base: &Path, job: &Job, rows: &[Row], most_lines: usize) -> io::Result<()> {
    let end_ns = |row: &Row| row.stamps[row.stamps.len() - 1].time_ns;
    for mut day in rows.chunk_by(|row, next| end_ns(row) / DAY_NS == end_ns(next) / DAY_NS) {
        while let Some(first) = day.first() {
            let mut contents = Vec::new();
            let mut lines = 0;
            while lines < day.len().min(most_lines) && contents.len() < FILE_BYTES {
                write_rows(job, &day[lines..=lines], &mut contents)?;
                lines += 1;
            }
            let opened =
                Timestamp::from_nanosecond(end_ns(first).into()).map_err(io::Error::other)?;
            let directory = base
                .join("traces")
                .join(&job.id)
                .join(opened.strftime("%F").to_string());
            fs::create_dir_all(&directory)?;
            let name = format!(
                "traces-{}-{:08x}.jsonl",
                opened.strftime("%H-%M-%S"),
                first.trace_id as u32
            );
            fs::write(directory.join(name), contents)?;
            day = &day[lines..];
        }
    }
    Ok(())
}
