//! A batch is shown with its progress: its rows, its rates and its state operators.

use super::Spark;
use crate::kinds::record::DescribesRecords;
use crate::model::Timeline;
use crate::report::record::Details;

impl DescribesRecords for Spark {
    fn details(&self, timeline: &Timeline) -> Details {
        Details {
            progress: timeline.batch().cloned(),
            ..Details::default()
        }
    }
}
