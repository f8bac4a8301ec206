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
