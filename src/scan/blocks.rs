//! Cuts a stream of bytes into blocks of whole lines.
//!
//! Trace files are written while they are read, so they are not mapped: a mapping faults when its file shrinks.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;

/// Small enough to be parsed while it is still in the core's own cache. Chosen with `cargo bench --bench analyzer`.
const BLOCK_BYTES: usize = 128 << 10;
const MAX_LINE_BYTES: usize = 128 << 20;

pub enum Block<'a> {
    /// Whole lines. Only the last line of a stream may lack its line ending.
    Lines(&'a [u8]),
    /// One line that could not be read, and why.
    Lost(String),
}

pub struct Blocks<R> {
    reader: R,
    /// The start of a line whose end has not been read yet.
    unfinished: Vec<u8>,
    /// Held back until the lines before it have been handed over.
    failure: Option<io::Error>,
    ended: bool,
}

impl<R: Read> Blocks<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, unfinished: Vec::new(), failure: None, ended: false }
    }

    /// The buffer is the caller's, so that several threads can take turns at one stream.
    pub fn next<'a>(&mut self, buffer: &'a mut Vec<u8>) -> Option<Block<'a>> {
        if self.ended {
            return self.failure.take().map(|error| Block::Lost(describe(&error)));
        }
        let mut filled = self.unfinished.len();
        buffer.resize(filled.next_multiple_of(BLOCK_BYTES).max(BLOCK_BYTES) + BLOCK_BYTES / 8, 0);
        buffer.shrink_to(4 * buffer.len());
        buffer[..filled].copy_from_slice(&self.unfinished);
        self.unfinished.clear();
        let mut searched = 0;
        loop {
            filled += self.fill(&mut buffer[filled..]);
            if self.ended && self.failure.is_none() {
                return (filled > 0).then(|| Block::Lines(&buffer[..filled]));
            }
            if let Some(newline) = memchr::memrchr(b'\n', &buffer[searched..filled]) {
                let (lines, rest) = buffer[..filled].split_at(searched + newline + 1);
                self.unfinished.extend_from_slice(rest);
                return Some(Block::Lines(lines));
            }
            if self.ended {
                return self.next(buffer);
            }
            if filled > MAX_LINE_BYTES {
                self.skip_line(&mut buffer[..BLOCK_BYTES]);
                return Some(Block::Lost(format!("the line is longer than the limit of {} MiB", MAX_LINE_BYTES >> 20)));
            }
            searched = filled;
            buffer.resize(filled + BLOCK_BYTES, 0);
        }
    }

    /// Fills all of `space` unless the stream ends, so that blocks do not depend on how a pipe delivers its bytes.
    fn fill(&mut self, space: &mut [u8]) -> usize {
        let mut filled = 0;
        while filled < space.len() && !self.ended {
            match self.reader.read(&mut space[filled..]) {
                Ok(0) => self.ended = true,
                Ok(count) => filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => (self.ended, self.failure) = (true, Some(error)),
            }
        }
        filled
    }

    fn skip_line(&mut self, scratch: &mut [u8]) {
        while !self.ended {
            let filled = self.fill(scratch);
            if let Some(newline) = memchr::memchr(b'\n', &scratch[..filled]) {
                self.unfinished.extend_from_slice(&scratch[newline + 1..filled]);
                // What follows the long line is still to be handed over. The next read meets the end again.
                self.ended = self.failure.is_some();
                return;
            }
        }
    }
}

fn describe(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => "the compressed data is cut off here".to_owned(),
        // A checksum comes after the data that it covers, so those records have been counted by now.
        io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => {
            format!("the compressed data is corrupt, so the records before this line may be wrong too: {error}")
        }
        _ => format!("the file cannot be read from here on: {error}"),
    }
}

/// The lines of a file that start within `range`. Neighbouring ranges share no line and miss none.
pub fn lines_starting_in(mut file: File, range: Range<u64>) -> io::Result<impl Read> {
    let start = if range.start == 0 { 0 } else { next_line_start(&mut file, range.start, range.end - range.start)? };
    let end = if start < range.end { next_line_start(&mut file, range.end, u64::MAX)? } else { start };
    file.seek(SeekFrom::Start(start))?;
    Ok(file.take(end - start))
}

/// The first offset from `offset` on that follows a line ending, looking at no more than `limit` bytes past it.
fn next_line_start(file: &mut File, offset: u64, limit: u64) -> io::Result<u64> {
    file.seek(SeekFrom::Start(offset - 1))?;
    let skipped = BufReader::new(file.take(limit.saturating_add(1))).skip_until(b'\n')?;
    Ok(offset - 1 + skipped as u64)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn blocks_of(reader: impl Read) -> Vec<Result<Vec<u8>, String>> {
        let (mut blocks, mut buffer, mut all) = (Blocks::new(reader), Vec::new(), Vec::new());
        while let Some(block) = blocks.next(&mut buffer) {
            all.push(match block {
                Block::Lines(lines) => Ok(lines.to_vec()),
                Block::Lost(cause) => Err(cause),
            });
        }
        all
    }

    #[test]
    fn blocks_end_at_line_endings_and_lose_nothing() {
        let lengths = [0, 1, BLOCK_BYTES - 3, 5, 3 * BLOCK_BYTES, 0, BLOCK_BYTES, 1_700, 2 * BLOCK_BYTES];
        let text = lengths.map(|length| "x".repeat(length)).join("\n").into_bytes();
        let blocks: Vec<_> = blocks_of(&text[..]).into_iter().map(Result::unwrap).collect();
        assert!(blocks[..blocks.len() - 1].iter().all(|block| block.ends_with(b"\n")));
        assert_eq!(blocks.concat(), text);
    }

    #[test]
    fn a_line_past_the_limit_costs_only_itself() {
        let long = io::repeat(b'x').take((MAX_LINE_BYTES + 2 * BLOCK_BYTES) as u64);
        let blocks = blocks_of(b"before\n".chain(long).chain(&b"\nafter\n"[..]));
        let refusal = "the line is longer than the limit of 128 MiB".to_owned();
        assert_eq!(blocks, [Ok(b"before\n".to_vec()), Err(refusal), Ok(b"after\n".to_vec())]);
    }

    #[test]
    fn ranges_of_any_size_cover_each_line_once() {
        let text = "a\n\nbcd\nefghijklmnop\nq\r\nlast";
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(text.as_bytes()).unwrap();
        for size in 1..=text.len() as u64 {
            let parts = (0..text.len() as u64).step_by(size as usize).map(|start| {
                io::read_to_string(lines_starting_in(file.reopen().unwrap(), start..start + size).unwrap()).unwrap()
            });
            let parts: Vec<_> = parts.filter(|part| !part.is_empty()).collect();
            assert!(parts[..parts.len() - 1].iter().all(|part| part.ends_with('\n')), "{size}: {parts:?}");
            assert_eq!(parts.concat(), text, "ranges of {size}");
        }
    }
}
