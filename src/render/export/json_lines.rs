//! A JSON object for each record.

use std::io::{self, BufWriter, Write};

use super::{BUFFER_BYTES, Exporter};
use crate::model::Record;
use crate::report::record::FullRecord;

pub struct JsonLines<W: Write>(BufWriter<W>);

impl<W: Write> JsonLines<W> {
    pub fn new(out: W) -> Self {
        Self(BufWriter::with_capacity(BUFFER_BYTES, out))
    }
}

impl<W: Write + Send> Exporter for JsonLines<W> {
    fn write(&mut self, record: &Record<'_>) -> io::Result<()> {
        let record = FullRecord::of(record);
        serde_json::to_writer(&mut self.0, &record)?;
        self.0.write_all(b"\n")
    }

    fn finish(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
