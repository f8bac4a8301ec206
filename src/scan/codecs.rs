//! Compression and text encodings, each known by its first bytes.
//!
//! On zstd files, half of a scan is the library's own time. The checksum is about an eighth, and is verified so that a
//! corrupt file does not pass unnoticed.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use super::blocks::MAX_VALUE_BYTES;
use super::corruption::{Checks, GzipMembers, ZstdFrames};
use super::fault::FrameTooLong;
use super::java_codecs::{LZ4_MAGIC, SNAPPY_MAGIC, lz4_block, lzf_block, snappy_block};
use super::{container_log, protobuf};

const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];
/// What is put between records: a line ending to JSON, and no field to protobuf, as a line feed alone would be.
pub(super) const RECORD_END: [u8; 2] = *b"\r\n";
/// A frame that holds it.
const ZSTD_RECORD_END: &[u8] = b"\x28\xb5\x2f\xfd\x20\x02\x11\x00\x00\r\n";

#[derive(Clone, Copy)]
pub enum Codec {
    Gzip,
    Zstd,
    /// The OpenTelemetry Collector's file exporter: each record follows its length.
    LengthPrefixed,
    Lz4,
    Snappy,
    Lzf,
    Protobuf,
    ContainerLog,
    Utf16(&'static Encoding),
}

impl Codec {
    pub fn of(head: &[u8]) -> Option<Self> {
        Some(match head {
            [0x1f, 0x8b, ..] => Self::Gzip,
            // The second is a skippable frame, with which pzstd starts.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Self::Zstd,
            [0..=7, _, _, _, 0x28, 0xb5, 0x2f, 0xfd, ..] => Self::LengthPrefixed,
            [0, _, _, _, b'{', b'"', ..] if head[..4] != [0; 4] => Self::LengthPrefixed,
            [0..=7, _, _, _, record @ ..] if protobuf::is_protobuf(record) => Self::LengthPrefixed,
            _ if protobuf::is_protobuf(head) => Self::Protobuf,
            _ if head.starts_with(LZ4_MAGIC) => Self::Lz4,
            _ if head.starts_with(SNAPPY_MAGIC) => Self::Snappy,
            [b'Z', b'V', 0 | 1, ..] => Self::Lzf,
            [0xff, 0xfe, ..] => Self::Utf16(UTF_16LE),
            [0xfe, 0xff, ..] => Self::Utf16(UTF_16BE),
            _ if container_log::is_container_log(head) => Self::ContainerLog,
            _ => return None,
        })
    }

    pub fn undo<R: Read>(self, packed: R) -> io::Result<Decoder<R>> {
        Ok(match self {
            Self::Gzip => {
                let buffered = BufReader::with_capacity(32 << 10, packed);
                Decoder::Gzip(Box::new(GzipMembers::new(buffered)))
            }
            Self::Zstd => {
                let buffered = BufReader::with_capacity(zstd::zstd_safe::DCtx::in_size(), packed);
                Decoder::Zstd(ZstdFrames::new(buffered)?)
            }
            Self::LengthPrefixed => Frames::decoder(packed, length_prefixed_record),
            Self::Lz4 => Frames::decoder(packed, lz4_block),
            Self::Snappy => Frames::decoder(packed, snappy_block),
            Self::Protobuf => Frames::decoder(packed, protobuf::resource_as_line),
            Self::ContainerLog => Frames::decoder(packed, container_log::lines),
            Self::Lzf => Frames::decoder(packed, lzf_block),
            Self::Utf16(encoding) => Decoder::Utf16(
                DecodeReaderBytesBuilder::new()
                    .encoding(Some(encoding))
                    .bom_override(true)
                    .build(packed),
            ),
        })
    }
}

/// An enum and not a box, so that it can be sent to another thread whenever its input can.
pub enum Decoder<R> {
    Gzip(Box<GzipMembers<BufReader<R>>>),
    Zstd(ZstdFrames<BufReader<R>>),
    Frames(Frames<R>),
    Utf16(DecodeReaderBytes<R, Vec<u8>>),
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Gzip(decoder) => decoder.read(buffer),
            Self::Zstd(decoder) => decoder.read(buffer),
            Self::Frames(decoder) => decoder.read(buffer),
            Self::Utf16(decoder) => decoder.read(buffer),
        }
    }
}

impl<R: Read> Checks for Decoder<R> {
    fn sound_bytes(&self) -> u64 {
        match self {
            Self::Gzip(decoder) => decoder.sound_bytes,
            Self::Zstd(decoder) => decoder.sound_bytes,
            // They hand over nothing that they could still find fault with.
            Self::Frames(_) | Self::Utf16(_) => u64::MAX,
        }
    }
}

/// Appends the contents of the next frame. What it appended before an error still counts.
type NextFrame = fn(&mut dyn BufRead, &mut Vec<u8>) -> io::Result<()>;

/// A stream that is decoded one frame at a time.
pub struct Frames<R> {
    packed: BufReader<R>,
    next_frame: NextFrame,
    frame: io::Cursor<Vec<u8>>,
    failure: Option<io::Error>,
}

impl<R: Read> Frames<R> {
    fn decoder(packed: R, next_frame: NextFrame) -> Decoder<R> {
        Decoder::Frames(Self {
            packed: BufReader::new(packed),
            next_frame,
            frame: io::Cursor::default(),
            failure: None,
        })
    }
}

impl<R: Read> Read for Frames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.frame.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            if let Some(failure) = self.failure.take() {
                return Err(failure);
            }
            if self.packed.fill_buf()?.is_empty() {
                return Ok(0);
            }
            self.frame.set_position(0);
            self.frame.get_mut().clear();
            self.failure = (self.next_frame)(&mut self.packed, self.frame.get_mut()).err();
        }
    }
}

pub(super) fn bytes<const N: usize>(packed: &mut dyn BufRead) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    packed.read_exact(&mut bytes).map(|()| bytes)
}

pub(super) fn corrupt(cause: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause.to_string())
}

pub(super) fn frame_length(length: usize) -> io::Result<usize> {
    Some(length)
        .filter(|&length| length <= MAX_VALUE_BYTES)
        .ok_or_else(|| io::Error::new(io::ErrorKind::InvalidData, FrameTooLong))
}

/// Memory grows with what is really there, whatever length is claimed.
pub(super) fn copy(packed: &mut dyn BufRead, length: usize, out: &mut Vec<u8>) -> io::Result<()> {
    let count = packed.take(frame_length(length)? as u64).read_to_end(out)?;
    if count == length {
        Ok(())
    } else {
        Err(io::ErrorKind::UnexpectedEof.into())
    }
}

/// Each record becomes a line. Compressed records stay compressed, so that one decoder can serve them all.
fn length_prefixed_record(packed: &mut dyn BufRead, out: &mut Vec<u8>) -> io::Result<()> {
    let length = u32::from_be_bytes(bytes(packed)?);
    copy(packed, length as usize, out)?;
    if out.starts_with(&ZSTD_MAGIC) {
        out.extend_from_slice(ZSTD_RECORD_END);
    } else {
        out.extend_from_slice(&RECORD_END);
    }
    Ok(())
}
