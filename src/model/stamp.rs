//! The stamps that StainTrace defines, and the stage that each one ends.

use std::sync::{LazyLock, PoisonError, RwLock};

use super::Map;
use super::stage::BASIC_STAGES;
use super::symbol::Symbol;

/// Code and name. The first eight are the ones that the engine stamps, in the order of the constants below.
pub const CATALOG: [(i64, &str); 40] = [
    (1, "SOURCE_EMIT"),
    (4, "TRANSFORM_IN"),
    (5, "TRANSFORM_OUT"),
    (2, "QUEUE_IN"),
    (3, "QUEUE_OUT"),
    (6, "SINK_WRITE_DONE"),
    (221, "SINK_ERROR_ROUTED"),
    (222, "SINK_ERROR_DROPPED"),
    (101, "SOURCE_READ_END"),
    (102, "QUEUE_OFFER_START"),
    (103, "QUEUE_DESERIALIZE_END"),
    (104, "TRANSFORM_EXECUTE_START"),
    (105, "TRANSFORM_EXECUTE_END"),
    (106, "SINK_BATCH_AGGREGATE_END"),
    (107, "SINK_FORMAT_END"),
    (108, "SINK_WRITE_START"),
    (109, "SINK_WRITE_END"),
    (110, "SINK_COMMIT_END"),
    (201, "SOURCE_READ_START"),
    (202, "SOURCE_SERIALIZE_START"),
    (203, "SOURCE_SERIALIZE_END"),
    (204, "QUEUE_DESERIALIZE_START"),
    (205, "TRANSFORM_PARSE_START"),
    (206, "TRANSFORM_PARSE_END"),
    (207, "TRANSFORM_BUILD_START"),
    (208, "TRANSFORM_BUILD_END"),
    (209, "SINK_RECEIVE"),
    (210, "SINK_BATCH_AGGREGATE_START"),
    (211, "SINK_FORMAT_START"),
    (212, "SINK_COMMIT_START"),
    (213, "CHECKPOINT_SNAPSHOT_START"),
    (214, "CHECKPOINT_SNAPSHOT_END"),
    (215, "CHECKPOINT_BARRIER_EMIT"),
    (216, "CHECKPOINT_BARRIER_RECEIVE"),
    (217, "RECORD_SERIALIZE_START"),
    (218, "RECORD_SERIALIZE_END"),
    (219, "RECORD_DESERIALIZE_START"),
    (220, "RECORD_DESERIALIZE_END"),
    (226, "FLOW_CONTROL_AUDIT_START"),
    (227, "FLOW_CONTROL_AUDIT_END"),
];

/// The names that are interned before any other, so that their symbols are constants: the basic stages, the
/// catalog, and the catalog in lower case.
pub(super) fn predefined_names() -> impl Iterator<Item = &'static str> {
    let stamps = CATALOG.iter().map(|&(_, name)| name);
    BASIC_STAGES
        .into_iter()
        .chain(stamps.clone())
        .chain(stamps.map(|name| &*name.to_lowercase().leak()))
}

/// Which stamp this is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StampKind {
    name: Symbol,
    pub(super) stage: Symbol,
}

impl StampKind {
    pub const SOURCE_EMIT: Self = Self::at(0);
    pub const TRANSFORM_IN: Self = Self::at(1);
    pub const TRANSFORM_OUT: Self = Self::at(2);
    pub const QUEUE_IN: Self = Self::at(3);
    pub const QUEUE_OUT: Self = Self::at(4);
    pub const SINK_WRITE_DONE: Self = Self::at(5);
    pub const SINK_ERROR_ROUTED: Self = Self::at(6);
    pub const SINK_ERROR_DROPPED: Self = Self::at(7);
    pub const SOURCE_READ_END: Self = Self::at(8);
    pub const SINK_WRITE_START: Self = Self::at(15);
    pub const SINK_WRITE_END: Self = Self::at(16);
    pub const FLOW_CONTROL_AUDIT_START: Self = Self::at(38);
    pub const FLOW_CONTROL_AUDIT_END: Self = Self::at(39);

    /// For the stages of a record that has no stamps. No timeline's `stamps` holds it.
    pub const NONE: Self = Self {
        name: Symbol::NONE,
        stage: Symbol::NONE,
    };

    /// The one with that [`catalog_index`](Self::catalog_index).
    pub const fn at(index: usize) -> Self {
        // The symbols are in the order of `predefined_names`. TRANSFORM_IN to SINK_WRITE_DONE end the five basic stages,
        // the two errors end `sink` too, and any other stamp ends a stage with its own name in lower case.
        let stage = match index {
            1..=5 => index - 1,
            6 | 7 => BASIC_STAGES.len() - 1,
            _ => BASIC_STAGES.len() + CATALOG.len() + index,
        };
        Self {
            name: Symbol((BASIC_STAGES.len() + index) as u32),
            stage: Symbol(stage as u32),
        }
    }

    pub fn from_name(name: &[u8]) -> Option<Self> {
        CATALOG
            .iter()
            .position(|(_, known)| known.as_bytes() == name)
            .map(Self::at)
    }

    pub fn named(name: &str) -> Self {
        Self::from_name(name.as_bytes()).unwrap_or_else(|| Self::unknown(name))
    }

    pub fn from_code(code: i64) -> Option<Self> {
        CATALOG
            .iter()
            .position(|&(known, _)| known == code)
            .map(Self::at)
    }

    /// A stamp outside the catalog. It ends a stage with its own name in lower case, and with `_` for `#`, which
    /// numbers the occurrences of a stage.
    pub fn unknown(name: &str) -> Self {
        Self {
            name: Symbol::intern(name),
            stage: Symbol::intern(&name.to_lowercase().replace('#', "_")),
        }
    }

    /// As [`unknown`](Self::unknown), for names from a trace: each costs memory in every window of time.
    pub fn unknown_within_limit(name: &str) -> Result<Self, TooManyStampNames> {
        let known = UNKNOWN_STAMPS
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(name)
            .copied();
        if let Some(kind) = known {
            return Ok(kind);
        }
        Self::check_number_of_names()?;
        let kind = Self::unknown(name);
        UNKNOWN_STAMPS
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(kind.name(), kind);
        Ok(kind)
    }

    /// Which names came too late depends on the threads' order. So an input that has passed the limit is refused whole.
    pub fn check_number_of_names() -> Result<(), TooManyStampNames> {
        let names = UNKNOWN_STAMPS
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .len();
        if names > MOST_NAMES {
            return Err(TooManyStampNames);
        }
        Ok(())
    }

    /// Past the end of the catalog for an unknown stamp.
    #[inline]
    pub fn catalog_index(self) -> usize {
        (self.name.0 as usize).wrapping_sub(BASIC_STAGES.len())
    }

    /// Whether it says that the sink is done with the row, well or badly.
    #[inline]
    pub fn is_final(self) -> bool {
        matches!(
            self,
            Self::SINK_WRITE_DONE | Self::SINK_ERROR_ROUTED | Self::SINK_ERROR_DROPPED
        )
    }

    pub fn code(self) -> Option<i64> {
        CATALOG.get(self.catalog_index()).map(|&(code, _)| code)
    }

    /// The emit comes first, and so ends none.
    pub fn stage_ended(self) -> Option<&'static str> {
        (self != Self::SOURCE_EMIT).then(|| self.stage.as_str())
    }

    pub fn name(self) -> &'static str {
        self.name.as_str()
    }
}

const MOST_NAMES: usize = 10_000;

/// Those that traces have had.
static UNKNOWN_STAMPS: LazyLock<RwLock<Map<&'static str, StampKind>>> =
    LazyLock::new(RwLock::default);

#[derive(Debug, thiserror::Error)]
#[error(
    "the input has more than the limit of {MOST_NAMES} different stamp names; a stamp's name should not hold an id"
)]
pub struct TooManyStampNames;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stamps_name_cannot_pass_for_a_second_occurrence() {
        assert_eq!(StampKind::unknown("QUEUE#2").stage_ended(), Some("queue_2"));
    }

    #[test]
    fn the_constants_have_their_codes() {
        let codes = [
            StampKind::SINK_WRITE_START,
            StampKind::SINK_WRITE_END,
            StampKind::FLOW_CONTROL_AUDIT_END,
        ];
        assert_eq!(
            codes.map(StampKind::code),
            [Some(108), Some(109), Some(227)]
        );
    }

    #[test]
    fn every_catalog_entry_has_its_own_name_and_stage() {
        for (index, (code, name)) in CATALOG.into_iter().enumerate() {
            let kind = StampKind::from_code(code).unwrap();
            assert_eq!(kind.name(), name);
            assert_eq!(StampKind::from_name(name.as_bytes()), Some(kind));
            let basic = [
                "source_emit",
                "dispatch",
                "transform",
                "enqueue",
                "queue",
                "sink",
                "sink",
                "sink",
            ];
            assert_eq!(
                kind.stage.as_str(),
                basic
                    .get(index)
                    .map_or(name.to_lowercase(), |stage| stage.to_string())
            );
        }
    }
}
