//! Trace ids, made as SeaTunnel makes them, so that the analyzer can work the row's number out again.

use std::num::NonZeroU64;

const MILLISECOND_NS: u64 = 1_000_000;

/// `row` counts every row of the source task from 1, and `emit_ns` is the time of its `SOURCE_EMIT`.
pub(crate) fn of_row(task: i64, row: u64, emit_ns: u64) -> NonZeroU64 {
    let mut id = (task as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15)
        ^ row.wrapping_mul(0xC2B2_AE3D_27D4_EB4F)
        ^ (emit_ns / MILLISECOND_NS);
    id ^= id >> 33;
    id = id.wrapping_mul(0xFF51_AFD7_ED55_8CCD);
    id ^= id >> 33;
    NonZeroU64::new(id & (u64::MAX >> 1)).unwrap_or(NonZeroU64::MIN)
}
