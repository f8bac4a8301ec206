//! A trace as bytes: a version, a truncation flag, the id, the number of entries, then each entry's code, task and
//! time. Numbers are big-endian. Processes of different releases exchange these, so a version is never changed.

use std::num::NonZeroU64;

use crate::{Entry, Error, Stamp};

const VERSION: u8 = 1;
const ENTRY_BYTES: usize = 17;

pub(crate) fn encode(id: NonZeroU64, entries: &[Entry], truncated: bool) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(12 + ENTRY_BYTES * entries.len());
    bytes.extend([VERSION, u8::from(truncated)]);
    bytes.extend(id.get().to_be_bytes());
    bytes.extend((entries.len() as u16).to_be_bytes());
    for entry in entries {
        bytes.push(entry.stamp.code());
        bytes.extend(entry.task.to_be_bytes());
        bytes.extend(entry.time_ns.to_be_bytes());
    }
    bytes
}

pub(crate) struct Decoded {
    pub id: NonZeroU64,
    pub entries: Vec<Entry>,
    pub truncated: bool,
}

pub(crate) fn decode(mut bytes: &[u8]) -> Result<Decoded, Error> {
    let [version, truncated] = take(&mut bytes)?;
    if version != VERSION {
        return Err(Error::InvalidBytes(
            "the bytes are not a trace, or come from a newer version",
        ));
    }
    let id = NonZeroU64::new(u64::from_be_bytes(take(&mut bytes)?))
        .ok_or(Error::InvalidBytes("its id is 0"))?;
    let entries = (0..u16::from_be_bytes(take(&mut bytes)?)).map(|_| {
        let stamp = Stamp::from_code(u8::from_be_bytes(take(&mut bytes)?));
        Ok(Entry {
            stamp,
            task: i64::from_be_bytes(take(&mut bytes)?),
            time_ns: u64::from_be_bytes(take(&mut bytes)?),
        })
    });
    let entries = entries.collect::<Result<_, Error>>()?;
    if bytes.is_empty() {
        Ok(Decoded {
            id,
            entries,
            truncated: truncated != 0,
        })
    } else {
        Err(Error::InvalidBytes("other bytes follow it"))
    }
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], Error> {
    let (head, rest) = bytes
        .split_first_chunk()
        .ok_or(Error::InvalidBytes("it is cut off"))?;
    *bytes = rest;
    Ok(*head)
}
