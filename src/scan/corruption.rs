//! Keeps data that is known to be corrupt from being counted.
//!
//! A checksum comes after the data that it covers, and by then those records are folded. So one scan notes how far each
//! stream is sound, and the next stops there.

use std::io::{self, BufRead, Read};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use flate2::bufread::GzDecoder;
use zstd::stream::raw::{self, Operation};

use super::codecs::corrupt;
use crate::model::Map;

/// A document's id, and which of the layers around it.
type Stream = (u64, usize);

/// How many bytes of each corrupt stream are sound.
#[derive(Clone, Default)]
pub struct Corruption(Arc<Mutex<Map<Stream, u64>>>);

/// A decoder that hands over data before it has checked it.
pub trait Checks: Read {
    /// How many of the bytes so far have passed their checks.
    fn sound_bytes(&self) -> u64;
}

impl Corruption {
    pub fn streams(&self) -> usize {
        self.lock().len()
    }

    pub fn guard<R: Checks>(&self, document: u64, layer: usize, decoder: R) -> Guarded<R> {
        let stream = (document, layer);
        Guarded {
            decoder,
            sound_bytes: self.lock().get(&stream).copied(),
            delivered: 0,
            stream,
            corruption: self.clone(),
        }
    }

    fn lock(&self) -> MutexGuard<'_, Map<Stream, u64>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Guarded<R> {
    decoder: R,
    /// As an earlier scan found.
    sound_bytes: Option<u64>,
    delivered: u64,
    stream: Stream,
    corruption: Corruption,
}

impl<R: Checks> Read for Guarded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let room = match self.sound_bytes.map(|sound| sound - self.delivered) {
            Some(0) => return Err(corrupt("it fails its checksum, or cannot be unpacked")),
            Some(left) => left.min(buffer.len() as u64) as usize,
            None => buffer.len(),
        };
        let read = self.decoder.read(&mut buffer[..room]);
        match &read {
            Ok(count) => self.delivered += *count as u64,
            Err(error) if is_corruption(error) && self.decoder.sound_bytes() < self.delivered => {
                let sound_bytes = self.decoder.sound_bytes();
                self.corruption.lock().insert(self.stream, sound_bytes);
            }
            Err(_) => {}
        }
        read
    }
}

pub fn is_corruption(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData
    )
}

/// It has one checksum, at its end.
pub struct ZipMember<R>(pub R);

impl<R: Read> Read for ZipMember<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl<R: Read> Checks for ZipMember<R> {
    fn sound_bytes(&self) -> u64 {
        0
    }
}

/// Any number of members, one after another. flate2's own reader of those does not tell where each ends.
pub struct GzipMembers<R> {
    /// `None` after the last.
    member: Option<GzDecoder<R>>,
    unpacked_bytes: u64,
    pub sound_bytes: u64,
}

impl<R: BufRead> GzipMembers<R> {
    pub fn new(packed: R) -> Self {
        Self {
            member: Some(GzDecoder::new(packed)),
            unpacked_bytes: 0,
            sound_bytes: 0,
        }
    }
}

impl<R: BufRead> Read for GzipMembers<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.member {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                self.unpacked_bytes += count as u64;
                return Ok(count);
            }
            self.sound_bytes = self.unpacked_bytes;
            let has_more = !member.get_mut().fill_buf()?.is_empty();
            let ended = self.member.take().filter(|_| has_more);
            self.member = ended.map(|ended| GzDecoder::new(ended.into_inner()));
        }
        Ok(0)
    }
}

/// Any number of frames, one after another. The library's own reader does not tell where each ends either.
pub struct ZstdFrames<R> {
    packed: R,
    decoder: raw::Decoder<'static>,
    is_in_frame: bool,
    unpacked_bytes: u64,
    pub sound_bytes: u64,
}

impl<R: BufRead> ZstdFrames<R> {
    pub fn new(packed: R) -> io::Result<Self> {
        Ok(Self {
            packed,
            decoder: raw::Decoder::new()?,
            is_in_frame: false,
            unpacked_bytes: 0,
            sound_bytes: 0,
        })
    }
}

impl<R: BufRead> Read for ZstdFrames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let input = self.packed.fill_buf()?;
            let has_input = !input.is_empty();
            if buffer.is_empty() || !has_input && !self.is_in_frame {
                return Ok(0);
            }
            let step = self
                .decoder
                .run_on_buffers(input, buffer)
                .map_err(corrupt)?;
            self.packed.consume(step.bytes_read);
            self.unpacked_bytes += step.bytes_written as u64;
            self.is_in_frame = step.remaining > 0;
            if !self.is_in_frame {
                self.sound_bytes = self.unpacked_bytes;
            }
            if step.bytes_written > 0 {
                return Ok(step.bytes_written);
            }
            if !has_input && self.is_in_frame {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
    }
}
