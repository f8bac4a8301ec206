//! Compresses on every thread. The result is several gzip members, which any reader of gzip takes as one text.

use std::io::{self, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use rayon::prelude::*;

const MEMBER_BYTES: usize = 256 << 10;
const MEMBERS_AT_ONCE: usize = 16;

/// What is not [flushed](Write::flush) is lost.
pub struct ParallelGzip<W> {
    out: W,
    level: Compression,
    waiting: Vec<u8>,
}

impl<W: Write> ParallelGzip<W> {
    pub fn new(out: W, level: Compression) -> Self {
        Self {
            out,
            level,
            waiting: Vec::new(),
        }
    }
}

impl<W: Write> Write for ParallelGzip<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.waiting.len() >= MEMBERS_AT_ONCE * MEMBER_BYTES {
            self.flush()?;
        }
        self.waiting.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        let level = self.level;
        let members = self.waiting.par_chunks(MEMBER_BYTES).map(|text| {
            let mut member = GzEncoder::new(Vec::new(), level);
            member.write_all(text)?;
            member.finish()
        });
        for member in members.collect::<io::Result<Vec<_>>>()? {
            self.out.write_all(&member)?;
        }
        self.waiting.clear();
        self.out.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_members_unpack_as_one_text() {
        let lines = Vec::from_iter((0..1_300_000).map(|number| format!("{number}\n")));
        let mut packed = Vec::new();
        let mut out = ParallelGzip::new(&mut packed, Compression::fast());
        for line in &lines {
            out.write_all(line.as_bytes()).unwrap();
        }
        out.flush().unwrap();
        let text = io::read_to_string(flate2::read::MultiGzDecoder::new(&packed[..])).unwrap();
        assert!(text.len() > 2 * MEMBERS_AT_ONCE * MEMBER_BYTES && text == lines.concat());
    }
}
