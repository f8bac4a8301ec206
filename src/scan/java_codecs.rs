//! The framings that Spark's Java libraries put around LZ4, Snappy and LZF blocks. None is the codec's own file format.

use std::io::{self, BufRead};

use xxhash_rust::xxh32::xxh32;

use super::codecs::{bytes, copy, corrupt, frame_length};

pub const LZ4_MAGIC: &[u8] = b"LZ4Block";
pub const SNAPPY_MAGIC: &[u8] = b"\x82SNAPPY\0";
const LZ4_UNCOMPRESSED: u8 = 1;
const LZ4_CHECKSUM_SEED: u32 = 0x9747_b28c;

fn block(packed: &mut dyn BufRead, length: usize) -> io::Result<Vec<u8>> {
    let mut block = Vec::new();
    copy(packed, length, &mut block).map(|()| block)
}

/// lz4-java's `LZ4BlockOutputStream`.
pub fn lz4_block(packed: &mut dyn BufRead, out: &mut Vec<u8>) -> io::Result<()> {
    if bytes::<8>(packed)? != LZ4_MAGIC {
        return Err(corrupt("an LZ4 block lacks its mark"));
    }
    let [method] = bytes(packed)?;
    let mut word = || bytes(packed).map(u32::from_le_bytes);
    let packed_length = word()? as usize;
    let length = frame_length(word()? as usize)?;
    let checksum = word()?;
    let block = block(packed, packed_length)?;
    let contents = if method >> 4 == LZ4_UNCOMPRESSED {
        block
    } else {
        lz4_flex::decompress(&block, length.min(256 * block.len())).map_err(corrupt)?
    };
    if length > 0 && xxh32(&contents, LZ4_CHECKSUM_SEED) & 0x0fff_ffff != checksum {
        return Err(corrupt("an LZ4 block fails its checksum"));
    }
    *out = contents;
    Ok(())
}

/// xerial's `SnappyOutputStream`. Its header comes again where two streams were joined.
pub fn snappy_block(packed: &mut dyn BufRead, out: &mut Vec<u8>) -> io::Result<()> {
    let start: [u8; 4] = bytes(packed)?;
    if SNAPPY_MAGIC.starts_with(&start) {
        return bytes::<12>(packed).map(drop);
    }
    let block = block(packed, u32::from_be_bytes(start) as usize)?;
    frame_length(snap::raw::decompress_len(&block).map_err(corrupt)?)?;
    *out = snap::raw::Decoder::new()
        .decompress_vec(&block)
        .map_err(corrupt)?;
    Ok(())
}

/// Ning's `LZFOutputStream`.
pub fn lzf_block(packed: &mut dyn BufRead, out: &mut Vec<u8>) -> io::Result<()> {
    let length = |packed: &mut dyn BufRead| bytes(packed).map(u16::from_be_bytes).map(usize::from);
    let mark = bytes(packed)?;
    let packed_length = length(packed)?;
    match &mark {
        b"ZV\0" => copy(packed, packed_length, out),
        b"ZV\x01" => {
            let length = length(packed)?;
            *out = lzf::decompress(&block(packed, packed_length)?, length).map_err(corrupt)?;
            Ok(())
        }
        _ => Err(corrupt("an LZF block lacks its mark")),
    }
}
