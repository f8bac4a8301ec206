//! A finished trace as a line of OTLP/JSON, in exactly the engine's bytes: the analyzer has a fast path for them.

use std::io::{self, Write};

use crate::FinishedTrace;

impl FinishedTrace {
    /// Appends the trace as the line that the built-in sinks write, with its line ending.
    pub fn append_line(&self, line: &mut Vec<u8>) {
        // Writing to a vector cannot fail.
        _ = self.write_line(line);
    }

    fn write_line(&self, out: &mut Vec<u8>) -> io::Result<()> {
        let times_ns = self.entries.iter().map(|entry| entry.time_ns);
        let start_ns = times_ns.clone().min().unwrap_or(self.finished_ns);
        let end_ns = times_ns.max().unwrap_or(self.finished_ns);
        // The span id is the sink task's, but OTLP forbids an id of all zeros.
        let span_id = if self.sink_task == 0 {
            i64::MIN
        } else {
            self.sink_task
        };

        out.write_all(br#"{"resourceSpans":[{"resource":{"attributes":[{"key":"service.name","value":{"stringValue":"seatunnel"}},{"key":"seatunnel.job_id","value":{"stringValue":"#)?;
        json(out, self.job_id())?;
        out.write_all(
            br#"}}]},"scopeSpans":[{"scope":{"name":"seatunnel.stain_trace"},"spans":[{"traceId":"0000000000000000"#,
        )?;
        write!(out, r#"{:016x}","spanId":"{span_id:016x}"#, self.id())?;
        out.write_all(
            br#"","parentSpanId":"","name":"seatunnel.record","kind":1,"startTimeUnixNano":""#,
        )?;
        json(out, &start_ns)?;
        out.write_all(br#"","endTimeUnixNano":""#)?;
        json(out, &end_ns)?;
        out.write_all(br#"","attributes":[{"key":"seatunnel.table_id","value":{"stringValue":"#)?;
        json(out, &self.table)?;
        out.write_all(br#"}},{"key":"seatunnel.sink_task_id","value":{"intValue":""#)?;
        json(out, &self.sink_task)?;
        out.write_all(br#""}}"#)?;
        for (key, value) in &self.attributes {
            out.write_all(br#",{"key":"#)?;
            json(out, key)?;
            out.write_all(br#","value":{"stringValue":"#)?;
            json(out, value)?;
            out.write_all(b"}}")?;
        }
        out.write_all(br#"],"events":["#)?;
        for (index, entry) in self.entries.iter().enumerate() {
            out.write_all(if index == 0 {
                br#"{"name":""#
            } else {
                br#",{"name":""#
            })?;
            match self.stage_names.of(entry.stamp) {
                Some(name) => out.write_all(name.as_bytes())?,
                None => write!(out, "{}", entry.stamp)?,
            }
            out.write_all(br#"","timeUnixNano":""#)?;
            json(out, &entry.time_ns)?;
            out.write_all(
                br#"","attributes":[{"key":"seatunnel.stage_code","value":{"intValue":""#,
            )?;
            json(out, &entry.stamp.code())?;
            out.write_all(br#""}},{"key":"seatunnel.task_id","value":{"intValue":""#)?;
            json(out, &entry.task)?;
            out.write_all(br#""}}]}"#)?;
        }
        out.write_all(b"],\"status\":{\"code\":1}}]}]}]}\n")
    }
}

fn json(out: &mut Vec<u8>, value: &(impl serde::Serialize + ?Sized)) -> io::Result<()> {
    Ok(serde_json::to_writer(out, value)?)
}
