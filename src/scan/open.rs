//! Opens a file, undoes its compression, and tells by its first bytes what it holds.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use flate2::bufread::MultiGzDecoder;

use super::progress::Progress;
use super::{InputFile, STDIN_PATH};

pub const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const SUMMARY_MAGIC: &[u8] = b"{\"staintrace_summary\":";
const HEAD_BYTES: u64 = 4 << 10;

pub type Reader<'a> = Box<dyn Read + Send + 'a>;

/// A pipe whose first bytes have been looked at, with those bytes put back in front.
#[derive(Default)]
pub struct Peeked(Mutex<Option<Reader<'static>>>);

fn open_raw(file: &InputFile) -> io::Result<Reader<'static>> {
    Ok(match file.peeked.0.lock().unwrap_or_else(PoisonError::into_inner).take() {
        Some(reader) => reader,
        None if file.path.as_os_str() == STDIN_PATH => Box::new(io::stdin()),
        None => Box::new(File::open(&file.path)?),
    })
}

/// As many of the first bytes as can be read.
pub fn head_of(reader: impl Read, bytes: u64) -> Vec<u8> {
    let mut head = Vec::new();
    _ = reader.take(bytes).read_to_end(&mut head);
    head
}

fn decompressed<'a>(mut raw: impl Read + Send + 'a) -> io::Result<Reader<'a>> {
    let mut magic = Vec::new();
    raw.by_ref().take(GZIP_MAGIC.len() as u64).read_to_end(&mut magic)?;
    let (is_gzip, whole) = (magic == GZIP_MAGIC, Cursor::new(magic).chain(raw));
    Ok(if is_gzip { Box::new(MultiGzDecoder::new(BufReader::with_capacity(32 << 10, whole))) } else { Box::new(whole) })
}

pub fn open_watched<'a>(file: &InputFile, progress: &'a Progress) -> io::Result<Reader<'a>> {
    decompressed(progress.watch(open_raw(file)?))
}

pub fn open_whole(file: &InputFile) -> io::Result<Reader<'static>> {
    decompressed(open_raw(file)?)
}

/// The start of the contents. A pipe loses nothing by it.
fn peek(file: &InputFile) -> Vec<u8> {
    let Ok(mut raw) = open_raw(file) else { return Vec::new() };
    let raw_head = head_of(&mut raw, HEAD_BYTES);
    let head = decompressed(&raw_head[..]).map(|contents| head_of(contents, HEAD_BYTES)).unwrap_or_default();
    if file.size.is_none() {
        *file.peeked.0.lock().unwrap_or_else(PoisonError::into_inner) =
            Some(Box::new(Cursor::new(raw_head).chain(raw)));
    }
    head
}

pub fn holds_summary(file: &InputFile) -> bool {
    peek(file).starts_with(SUMMARY_MAGIC)
}

/// Whether the file starts like a trace export.
pub fn holds_traces(path: &Path) -> bool {
    memchr::memmem::find(&peek(&InputFile::new(path.to_owned(), Some(0), None)), b"\"resourceSpans\"").is_some()
}
