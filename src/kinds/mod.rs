//! All that is particular to one producer of records.

pub mod seatunnel;
