//! All that is particular to one producer of records.

pub mod openlineage;
pub mod otlp;
pub mod seatunnel;
pub mod spark;
