//! All that is particular to one producer of records.

mod diagnosing;
pub mod openlineage;
pub mod otlp;
pub mod reading;
mod record;
pub mod seatunnel;
pub mod spark;
#[cfg(feature = "collect")]
pub mod validation;

use clap::ValueEnum;

pub use diagnosing::Diagnoses;
pub use seatunnel::Dossier;

use crate::model::Kind;
use reading::Reads;
use record::DescribesRecords;

/// All that the rest of the program asks of a kind.
pub trait Producer: Reads + DescribesRecords + Diagnoses {}

impl<T: Reads + DescribesRecords + Diagnoses> Producer for T {}

/// The one [`reading::DirectReader`].
pub type Direct = seatunnel::RecordReader;

/// In order of priority: of the kinds that an input holds, the first is timed.
pub fn all() -> impl Iterator<Item = Kind> {
    Kind::value_variants().iter().copied()
}

pub fn of(kind: Kind) -> &'static dyn Producer {
    match kind {
        Kind::Staintrace => &seatunnel::SeaTunnel,
        Kind::Spark => &spark::Spark,
        Kind::Otlp => &otlp::Otlp,
        Kind::Openlineage => &openlineage::OpenLineage,
    }
}
