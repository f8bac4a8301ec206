//! All that is particular to one producer of records, and the list of them, which is handed down to the layers below.
//!
//! A new kind takes a folder, its messages, a `Kind`, its keys in `formats/signature.rs` and a line here. One whose records
//! are trees of spans implements `spans::HasSpans`, which gives it `Summarizes` and `DescribesRecords`.

mod diagnosing;
pub mod record;
#[cfg(feature = "collect")]
pub mod validation;

mod openlineage;
mod otlp;
mod seatunnel;
mod spark;

pub use diagnosing::Diagnoses;
pub use record::DescribesRecords;
pub use seatunnel::{Dossier, GatheredFiles, apply_changes};

use crate::analysis::Analysis;
use crate::ingest::reads::{Producers, Reads};
use crate::model::Kind;
use crate::summary::{Summarizes, Summary};

/// All that the rest of the program asks of a kind.
pub trait Producer: Reads + Summarizes + DescribesRecords + Diagnoses {}

impl<K: Reads + Summarizes + DescribesRecords + Diagnoses> Producer for K {}

pub fn producer(kind: Kind) -> &'static dyn Producer {
    match kind {
        Kind::Rows => &seatunnel::SeaTunnel,
        Kind::Spark => &spark::Spark,
        Kind::Otlp => &otlp::Otlp,
        Kind::OpenLineage => &openlineage::OpenLineage,
    }
}

pub const PRODUCERS: Producers = Producers {
    reads: |kind| producer(kind),
    summarizers: |kind| producer(kind),
};

pub fn new_summary() -> Summary {
    Summary::new(PRODUCERS.summarizers)
}

pub fn analyze<'a>(summary: &'a Summary, dossier: &'a Dossier) -> Analysis<'a> {
    let producer = producer(summary.context.kind);
    let notes = producer.notes_on_context(&summary.context);
    Analysis::of(summary, &dossier.workers, notes, &|job| {
        producer.diagnose(job, dossier)
    })
}
