use std::sync::LazyLock;
use std::time::{Instant, SystemTime, UNIX_EPOCH};

pub(crate) const SECOND_NS: u64 = 1_000_000_000;

/// The wall clock is read once for the process and a monotonic clock from then on, so that setting the system's time
/// cannot turn stamps back.
static ANCHOR: LazyLock<Anchor> = LazyLock::new(|| {
    let since_epoch = SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .unwrap_or_default();
    Anchor {
        instant: Instant::now(),
        time_ns: since_epoch.as_nanos() as u64,
    }
});

/// One moment, on both clocks.
struct Anchor {
    instant: Instant,
    time_ns: u64,
}

pub(crate) enum Clock {
    System,
    Injected(Box<dyn Fn() -> u64 + Send + Sync>),
}

impl Clock {
    /// Nanoseconds since the Unix epoch.
    #[inline]
    pub(crate) fn now_ns(&self) -> u64 {
        match self {
            Self::System => ANCHOR.time_ns + ANCHOR.instant.elapsed().as_nanos() as u64,
            Self::Injected(now_ns) => now_ns(),
        }
    }
}
