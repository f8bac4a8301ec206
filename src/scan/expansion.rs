//! Stops a decompression bomb, by comparing all that comes out of a file with what has gone in.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// Traces compress about 30 to 1. Deflate reaches 1,030 to 1 on one repeated byte.
const MOST_RATIO: u64 = 400;
/// More than the largest value, so that one padded value is no bomb.
const ALLOWANCE_BYTES: u64 = 160 << 20;

/// Shared by every layer and member of one file, so that nesting multiplies nothing.
#[derive(Clone, Default)]
pub struct Expansion(Arc<Counts>);

#[derive(Default)]
struct Counts {
    packed: AtomicU64,
    unpacked: AtomicU64,
}

impl Expansion {
    /// For a file that is not read from start to end.
    pub fn set_packed_size(&self, bytes: u64) {
        self.0.packed.store(bytes, Relaxed);
    }

    pub fn packed<R: Read>(&self, reader: R) -> Counted<R> {
        Counted {
            reader,
            expansion: self.clone(),
            is_packed: true,
        }
    }

    pub fn unpacked<R: Read>(&self, reader: R) -> Counted<R> {
        Counted {
            reader,
            expansion: self.clone(),
            is_packed: false,
        }
    }

    pub fn is_bomb(&self) -> bool {
        self.0.unpacked.load(Relaxed) > ALLOWANCE_BYTES + MOST_RATIO * self.0.packed.load(Relaxed)
    }

    pub fn check(&self) -> io::Result<()> {
        if !self.is_bomb() {
            return Ok(());
        }
        let cause = format!(
            "it expands past the limit of {MOST_RATIO} times its size, like a decompression bomb, so the rest is not \
             read; if it is sound, unpack it first"
        );
        Err(io::Error::new(io::ErrorKind::FileTooLarge, cause))
    }
}

pub struct Counted<R> {
    reader: R,
    expansion: Expansion,
    is_packed: bool,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.is_packed {
            self.expansion.check()?;
        }
        let Counts { packed, unpacked } = &*self.expansion.0;
        let total = if self.is_packed { packed } else { unpacked };
        let count = self.reader.read(buffer)?;
        total.fetch_add(count as u64, Relaxed);
        Ok(count)
    }
}
