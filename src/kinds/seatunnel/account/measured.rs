//! What a tally of stacks means for the account: each one's use and part, and the limit.

use crate::diagnosis::{Limit, TimeUse, Use};
use crate::kinds::seatunnel::Facts;
use crate::kinds::seatunnel::rates::length_ns;
use crate::kinds::seatunnel::threads::{Doing, Paced, Role, Tally, Timeline};
use crate::model::SECOND_NS;

/// Fewer name a limit only where [`FEWEST_ALIKE`] all agree, or twice as many nearly all.
pub const ENOUGH_SAMPLES: u64 = 10;
const FEWEST_ALIKE: u64 = 3;
/// Collections and checkpoints move no row, so they are the limit from this part of the time on.
const TOO_MUCH_OVERHEAD: f64 = 1.0 / 3.0;

/// A tally, with each stack's use settled.
pub struct Measured<'a> {
    pub tally: Tally<'a>,
    /// So its polls wait for input, and not for a slow link.
    has_caught_up: bool,
    takes_checkpoints: bool,
    checkpoints_force_flushes: bool,
}

impl<'a> Measured<'a> {
    pub fn of(
        tally: Tally<'a>,
        timeline: &Timeline<'_>,
        has_caught_up: bool,
        facts: &Facts<'_, '_>,
    ) -> Self {
        let own_share = tally.share_of(Doing::Checkpoint);
        let by_config = facts
            .files
            .config
            .and_then(|config| config.has_checkpoints());
        Self {
            takes_checkpoints: by_config
                .unwrap_or(own_share > 0.0 || timeline.job.checkpoints.phases().is_some()),
            // Otherwise the sink is slow, and a checkpoint only happens to be what empties its batch.
            checkpoints_force_flushes: own_share >= tally.share_of(Doing::ForcedFlush),
            has_caught_up,
            tally,
        }
    }

    /// Another tally of the same job, whose stacks mean the same.
    pub fn of_another(&self, tally: Tally<'a>) -> Self {
        Self { tally, ..*self }
    }

    pub fn use_of(&self, paced: &Paced<'_>) -> Use {
        match paced.doing {
            Doing::Idle | Doing::NoSplit => Use::Idle,
            Doing::Closing | Doing::Unseen => Use::Unseen,
            Doing::Opening => Use::Starting,
            Doing::Poll | Doing::PollChanges if self.has_caught_up => Use::Idle,
            Doing::Poll | Doing::PollChanges | Doing::Read | Doing::Snapshot => Use::Read,
            Doing::Limiter => Use::Limiter,
            Doing::Transform => Use::Transform,
            Doing::Blocked => Use::Blocked,
            // A job that takes none still ends with one, which is only its last write.
            Doing::Checkpoint | Doing::OpensFile if self.takes_checkpoints => Use::Checkpoint,
            Doing::ForcedFlush if self.takes_checkpoints && self.checkpoints_force_flushes => {
                Use::Checkpoint
            }
            Doing::AwaitsWriter
            | Doing::Shuffle
            | Doing::Write
            | Doing::OpensFile
            | Doing::Checkpoint
            | Doing::ForcedFlush => Use::Write,
        }
    }

    /// What the time in that stack is charged to.
    pub fn part_of(&self, paced: &Paced<'_>) -> Option<Limit> {
        match (paced.doing, paced.thread.role) {
            (Doing::Opening, Role::Sink) => Some(Limit::Sink),
            (
                Doing::Opening | Doing::NoSplit | Doing::Closing | Doing::Poll | Doing::PollChanges,
                _,
            ) => Some(Limit::Source),
            _ => self.use_of(paced).charged_to(),
        }
    }

    pub fn gc_share(&self) -> f64 {
        self.tally.gauges.gc_share.unwrap_or(0.0)
    }

    /// No sample is taken during a pause, so the stacks share out what the collector leaves.
    pub fn time(&self) -> TimeUse {
        let uses = self
            .tally
            .paced
            .iter()
            .map(|paced| (self.use_of(paced), paced.share * (1.0 - self.gc_share())));
        // Taking a dump is a pause too.
        uses.chain(
            [(Use::Gc, self.gc_share())]
                .into_iter()
                .filter(|&(_, share)| share >= 0.01),
        )
        .collect()
    }

    pub fn share_of(&self, part: Option<Limit>) -> f64 {
        self.tally.share_where(|paced| self.part_of(paced) == part)
    }

    /// `None` where most of the time is idle or unseen.
    pub fn largest_part(&self) -> Option<Limit> {
        let parts = [
            Limit::Source,
            Limit::Throttle,
            Limit::Transform,
            Limit::Sink,
            Limit::Checkpoint,
        ]
        .map(Some);
        let parts = [None].into_iter().chain(parts);
        parts.max_by(|&one, &other| self.share_of(one).total_cmp(&self.share_of(other)))?
    }

    pub fn limit(&self) -> Option<Limit> {
        let (tally, largest) = (&self.tally, self.largest_part());
        let on_cpu = tally.share_where(|paced| paced.thread.stack.waits_on.is_none());
        // Two dumps are enough for that: it is the difference of two clocks.
        if self.gc_share() >= TOO_MUCH_OVERHEAD && length_ns(&tally.time_ns) >= 2 * SECOND_NS {
            Some(Limit::Gc)
        } else if tally.samples < ENOUGH_SAMPLES {
            let least_share = if tally.samples >= 2 * FEWEST_ALIKE {
                0.8
            } else {
                0.99
            };
            largest
                .filter(|_| tally.samples >= FEWEST_ALIKE && self.share_of(largest) > least_share)
        } else if self.share_of(Some(Limit::Checkpoint)) >= TOO_MUCH_OVERHEAD {
            Some(Limit::Checkpoint)
        } else if on_cpu >= 0.5 && tally.gauges.are_cores_full() {
            Some(Limit::Cpu)
        } else {
            largest
        }
    }

    /// What most of that part's time goes to: a transform by its name, and anything else by its call. `None` is any part.
    pub fn main_call(&self, part: Option<Limit>) -> Option<Paced<'a>> {
        let own = self.tally.paced.iter().filter(|paced| match part {
            Some(Limit::Cpu) => paced.thread.stack.waits_on.is_none(),
            Some(_) => self.part_of(paced) == part,
            None => paced.doing != Doing::Idle,
        });
        let groups = Paced::grouped(own.copied(), |paced| {
            match (paced.transform(), paced.doing) {
                (Some(name), _) => (name, None),
                (None, Doing::Poll | Doing::PollChanges | Doing::Shuffle) => {
                    ("", Some(paced.doing))
                }
                (None, _) => (paced.thread.stack.call(), None),
            }
        });
        groups.first().copied()
    }

    /// Whether it tells that limit, or one that lies within it.
    pub fn explains(&self, limit: Limit) -> bool {
        match limit {
            Limit::Gc | Limit::Cpu | Limit::Checkpoint if self.limit() == Some(limit) => true,
            _ => self.largest_part() == Some(limit),
        }
    }
}
