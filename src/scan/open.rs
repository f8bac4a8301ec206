//! Opens a file, undoes its compression, and tells by its first bytes what it holds.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use super::appearance::{Appearance, describe_non_text, is_binary};
use super::codecs::Codec;
use super::corruption::Corruption;
use super::expansion::Expansion;
use super::{Expectation, InputFile, STDIN_PATH};

const SUMMARY_MAGIC: &[u8] = b"{\"staintrace_summary\":";
/// A tar header, which is the longest thing to recognize.
const HEAD_BYTES: u64 = 512;
const PEEKED_BYTES: u64 = 16 << 10;
/// Of compression, encoding and archives together.
pub const MOST_LAYERS: usize = 8;

pub type Reader<'a> = Box<dyn Read + 'a>;
pub type SharedReader<'a> = Box<dyn Read + Send + 'a>;

/// A pipe whose first bytes have been looked at, with those bytes put back in front.
#[derive(Default)]
pub struct Peeked(Mutex<Option<SharedReader<'static>>>);

impl Peeked {
    fn take(&self) -> Option<SharedReader<'static>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    fn put_back(&self, reader: SharedReader<'static>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(reader);
    }
}

#[derive(Debug, PartialEq)]
pub enum Content {
    Text,
    Tar,
    Zip,
    Summary,
    Foreign(Appearance),
}

impl Content {
    fn of(head: &[u8], expectation: Expectation) -> Self {
        if head.starts_with(SUMMARY_MAGIC) {
            Self::Summary
        } else if head.starts_with(b"PK\x03\x04") {
            Self::Zip
        } else if head.get(257..262) == Some(b"ustar") && head.contains(&0) {
            Self::Tar
        } else if let Some(appearance) = describe_non_text(head) {
            Self::Foreign(appearance)
        } else if expectation == Expectation::Anything && is_binary(head) {
            // Where traces are expected, they are looked for behind any garbage.
            Self::Foreign(Appearance::of_no_use("binary data"))
        } else {
            Self::Text
        }
    }
}

pub fn open_raw(file: &InputFile) -> io::Result<SharedReader<'static>> {
    if let Some(contents) = &file.contents {
        return Ok(Box::new(Cursor::new(contents.clone())));
    }
    Ok(match file.peeked.take() {
        Some(reader) => reader,
        None if file.path.as_os_str() == STDIN_PATH => Box::new(io::stdin()),
        // The agent and the writer compress a file once it is full, which may be since it was listed.
        None => Box::new(File::open(&file.path).or_else(|error| {
            let mut packed = file.path.clone().into_os_string();
            packed.push(".gz");
            File::open(packed)
                .ok()
                .filter(|_| error.kind() == io::ErrorKind::NotFound)
                .ok_or(error)
        })?),
    })
}

/// As many of the first bytes as can be read.
pub fn head_of(reader: impl Read, bytes: u64) -> Vec<u8> {
    let mut head = Vec::with_capacity(bytes as usize);
    _ = reader.take(bytes).read_to_end(&mut head);
    head
}

/// As much as can be read. Whoever parses it finds out if that is not all.
pub fn rest_of(mut reader: impl Read) -> Arc<[u8]> {
    let mut rest = Vec::new();
    _ = reader.read_to_end(&mut rest);
    rest.into()
}

/// The first bytes, and the whole stream again. A failure among them is kept for when the stream gets there.
struct Rewound<R> {
    head: Cursor<Vec<u8>>,
    failure: Option<io::Error>,
    rest: R,
}

impl<R: Read> Rewound<R> {
    fn new(mut rest: R) -> Self {
        let mut head = Vec::with_capacity(HEAD_BYTES as usize);
        let failure = rest.by_ref().take(HEAD_BYTES).read_to_end(&mut head).err();
        Self {
            head: Cursor::new(head),
            failure,
            rest,
        }
    }
}

impl<R: Read> Read for Rewound<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.head.read(buffer)? {
            0 if !buffer.is_empty() => match self.failure.take() {
                Some(failure) => Err(failure),
                None => self.rest.read(buffer),
            },
            count => Ok(count),
        }
    }
}

/// A stream with its codecs undone.
pub struct Unpacked<R> {
    pub content: Content,
    pub reader: R,
    /// How many layers lie around it.
    pub layers: usize,
}

pub fn too_many_layers() -> io::Error {
    io::Error::new(
        io::ErrorKind::FileTooLarge,
        format!("it is packed in more than the limit of {MOST_LAYERS} layers"),
    )
}

/// A file can be passed between threads and a member of an archive cannot, and Rust cannot be generic over that.
macro_rules! unpack {
    ($name:ident, $reader:ident) => {
        pub fn $name<'a>(
            mut reader: $reader<'a>,
            outer_layers: usize,
            expansion: &Expansion,
            expectation: Expectation,
            (document, corruption): (u64, &Corruption),
        ) -> io::Result<Unpacked<$reader<'a>>> {
            let mut is_unwrapped = false;
            for layers in outer_layers..=MOST_LAYERS {
                let rewound = Rewound::new(reader);
                let Some(codec) = Codec::of(rewound.head.get_ref()).filter(|_| !is_unwrapped)
                else {
                    let content = Content::of(rewound.head.get_ref(), expectation);
                    return Ok(Unpacked {
                        content,
                        reader: Box::new(rewound),
                        layers,
                    });
                };
                is_unwrapped = matches!(codec, Codec::ContainerLog);
                let decoder = corruption.guard(document, layers, codec.undo(rewound)?);
                reader = Box::new(expansion.unpacked(decoder));
            }
            Err(too_many_layers())
        }
    };
}
unpack!(unpack_file, SharedReader);
unpack!(unpack_member, Reader);

/// With no bound on how far it expands: the caller sets one.
pub fn open_whole(file: &InputFile) -> io::Result<SharedReader<'static>> {
    let unbounded = Expansion::default();
    unbounded.set_packed_size(u64::from(u32::MAX));
    Ok(unpack_file(
        open_raw(file)?,
        0,
        &unbounded,
        Expectation::Named,
        (0, &Corruption::default()),
    )?
    .reader)
}

/// The start of the contents. A pipe loses nothing by it.
pub fn peek(file: &InputFile) -> Vec<u8> {
    let Ok(mut raw) = open_raw(file) else {
        return Vec::new();
    };
    if file.size.is_some() {
        // A file is unpacked as far as it takes, since zstd gives nothing until it has a whole block.
        return unpacked_head(raw);
    }
    let raw_head = head_of(&mut raw, PEEKED_BYTES);
    let head = unpacked_head(Box::new(&raw_head[..]));
    file.peeked
        .put_back(Box::new(Cursor::new(raw_head).chain(raw)));
    head
}

fn unpacked_head(raw: Reader<'_>) -> Vec<u8> {
    match unpack_member(
        raw,
        0,
        &Expansion::default(),
        Expectation::Named,
        (0, &Corruption::default()),
    ) {
        Ok(unpacked) => head_of(unpacked.reader, PEEKED_BYTES),
        Err(_) => Vec::new(),
    }
}

pub fn holds_summary(file: &InputFile) -> bool {
    peek(file).starts_with(SUMMARY_MAGIC)
}

/// The first few kilobytes of a file, unpacked.
pub fn start_of(path: &Path) -> Vec<u8> {
    peek(&InputFile::named(path))
}
