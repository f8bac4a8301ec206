use std::fmt;

/// A point in a row's journey. The analyzer names each stage after the stamp that ends it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Stamp(u8);

macro_rules! stamps {
    ($($(#[$doc:meta])* $name:ident = $code:literal,)*) => {
        impl Stamp {
            $(
                $(#[$doc])*
                #[doc = concat!("Stage code ", $code, ".")]
                pub const $name: Self = Self($code);
            )*

            pub(crate) fn known_name(self) -> Option<&'static str> {
                match self.0 {
                    $($code => Some(stringify!($name)),)*
                    _ => None,
                }
            }
        }
    };
}

stamps! {
    /// The source has read the row. [`Sampler::sample`](crate::Sampler::sample) stamps this.
    SOURCE_EMIT = 1,
    /// Before putting the row into a queue, so that the wait for room counts as queue time.
    QUEUE_IN = 2,
    /// The consumer has taken the row from the queue.
    QUEUE_OUT = 3,
    /// Before a transform, or a chain of them.
    TRANSFORM_IN = 4,
    /// After the transform.
    TRANSFORM_OUT = 5,
    /// The sink has written the row. [`Trace::finish`](crate::Trace::finish) stamps this.
    SINK_WRITE_DONE = 6,
    /// What [`Outcome::Routed`] stamps.
    SINK_ERROR_ROUTED = 221,
    /// What [`Outcome::Dropped`] stamps.
    SINK_ERROR_DROPPED = 222,
    SOURCE_READ_END = 101,
    QUEUE_OFFER_START = 102,
    QUEUE_DESERIALIZE_END = 103,
    TRANSFORM_EXECUTE_START = 104,
    TRANSFORM_EXECUTE_END = 105,
    SINK_BATCH_AGGREGATE_END = 106,
    SINK_FORMAT_END = 107,
    SINK_WRITE_START = 108,
    SINK_WRITE_END = 109,
    SINK_COMMIT_END = 110,
    SOURCE_READ_START = 201,
    SOURCE_SERIALIZE_START = 202,
    SOURCE_SERIALIZE_END = 203,
    QUEUE_DESERIALIZE_START = 204,
    TRANSFORM_PARSE_START = 205,
    TRANSFORM_PARSE_END = 206,
    TRANSFORM_BUILD_START = 207,
    TRANSFORM_BUILD_END = 208,
    SINK_RECEIVE = 209,
    SINK_BATCH_AGGREGATE_START = 210,
    SINK_FORMAT_START = 211,
    SINK_COMMIT_START = 212,
    CHECKPOINT_SNAPSHOT_START = 213,
    CHECKPOINT_SNAPSHOT_END = 214,
    CHECKPOINT_BARRIER_EMIT = 215,
    CHECKPOINT_BARRIER_RECEIVE = 216,
    RECORD_SERIALIZE_START = 217,
    RECORD_SERIALIZE_END = 218,
    RECORD_DESERIALIZE_START = 219,
    RECORD_DESERIALIZE_END = 220,
    FLOW_CONTROL_AUDIT_START = 226,
    FLOW_CONTROL_AUDIT_END = 227,
}

impl Stamp {
    /// The stamp with this stage code. One that StainTrace does not define is written as `STAGE_<code>`, unless
    /// [`Builder::name_stage`](crate::Builder::name_stage) gives it a name.
    pub const fn from_code(code: u8) -> Self {
        Self(code)
    }

    /// StainTrace's stage code.
    pub const fn code(self) -> u8 {
        self.0
    }
}

impl fmt::Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.known_name() {
            Some(name) => f.write_str(name),
            None => write!(f, "STAGE_{}", self.0),
        }
    }
}

impl fmt::Debug for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// How a row's journey ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The sink wrote the row.
    Written,
    /// The sink failed, and sent the row to a destination for errors.
    Routed,
    /// The sink failed, and discarded the row.
    Dropped,
}

impl Outcome {
    pub(crate) fn stamp(self) -> Stamp {
        match self {
            Self::Written => Stamp::SINK_WRITE_DONE,
            Self::Routed => Stamp::SINK_ERROR_ROUTED,
            Self::Dropped => Stamp::SINK_ERROR_DROPPED,
        }
    }
}

/// One stamp on one trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// Which stamp.
    pub stamp: Stamp,
    /// The task that stamped it.
    pub task: i64,
    /// Nanoseconds since the Unix epoch.
    pub time_ns: u64,
}
