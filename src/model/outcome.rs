//! How a record ended.

use super::StampKind;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Outcome {
    Written,
    Routed,
    Dropped,
    /// No final sink stamp: the record was cut at the stamp limit.
    #[default]
    Truncated,
    /// These two are for records that are not rows.
    Completed,
    Failed,
}

impl Outcome {
    #[inline]
    pub(super) fn ended_by(kind: StampKind) -> Option<Self> {
        match kind {
            StampKind::SINK_WRITE_DONE => Some(Self::Written),
            StampKind::SINK_ERROR_ROUTED => Some(Self::Routed),
            StampKind::SINK_ERROR_DROPPED => Some(Self::Dropped),
            _ => None,
        }
    }

    #[inline]
    pub fn is_error(self) -> bool {
        matches!(self, Self::Routed | Self::Dropped | Self::Failed)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Written => "written",
            Self::Routed => "error_routed",
            Self::Dropped => "error_dropped",
            Self::Truncated => "truncated",
            Self::Completed => "completed",
            Self::Failed => "failed",
        }
    }
}
