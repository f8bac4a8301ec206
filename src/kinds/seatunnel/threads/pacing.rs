//! Follows a lane's waits, at one moment, to the thread that its rows then depend on.

use super::moment::LaneId;
use super::{Doing, Moment, Role, Thread};
use crate::model::MILLISECOND_NS;

#[derive(Clone, Copy, Debug)]
pub struct Pacer<'a> {
    pub lane: LaneId,
    /// The lane's first, which waits for `thread` or is it.
    own: &'a Thread,
    pub thread: &'a Thread,
    /// The thread's own, unless the rest of the job shows that it has nothing to wait for.
    pub doing: Doing,
    /// The source cannot get rid of its rows.
    pub is_held_back: bool,
}

impl Pacer<'_> {
    /// Without CPU times, only another call shows that.
    pub fn has_worked_since(&self, earlier: &Moment) -> bool {
        let is_another_call = || {
            earlier.pacers().all(|before| {
                before.lane != self.lane || before.thread.stack.call() != self.thread.stack.call()
            })
        };
        self.doing >= Doing::Read
            && !self.has_rested_since(earlier)
            && (self.thread.cpu_ns.is_some() || is_another_call())
    }

    fn has_rested_since(&self, earlier: &Moment) -> bool {
        self.thread.has_rested_since(earlier)
            && (!self.thread.is_shared || self.own.has_rested_since(earlier))
    }
}

impl Moment {
    /// One for each lane.
    pub fn pacers(&self) -> impl Iterator<Item = Pacer<'_>> {
        let lanes = self.threads.chunk_by(|one, next| one.lane == next.lane);
        let lanes = lanes.filter(|lane| lane[0].lane.is_some()).enumerate();
        lanes.filter_map(|(position, lane)| self.pacer_of(lane, position))
    }

    fn pacer_of<'a>(&'a self, lane: &'a [Thread], position: usize) -> Option<Pacer<'a>> {
        let (source, sink) = (busiest(lane, Role::Source), busiest(lane, Role::Sink));
        let fetcher = busiest(lane, Role::Fetcher);
        let or_its_reader = |thread: &'a Thread| {
            let reader = thread
                .has_a_reader()
                .then(|| self.helper(Role::Reader, thread, position));
            reader.flatten().unwrap_or(thread)
        };
        let own = source.map(or_its_reader).or(sink).or(fetcher)?;
        let writer = || self.helper(Role::Writer, own, position);
        let behind = |sink: Option<&'a Thread>| match sink?.stack.doing {
            Doing::AwaitsWriter => writer().or(sink),
            doing => sink.filter(|_| doing > Doing::AwaitsWriter),
        };
        let thread = match own.stack.doing {
            Doing::Blocked => behind(sink).or_else(writer),
            // The sinks behind a shuffle have lanes of their own.
            Doing::Shuffle => behind(busiest(&self.threads, Role::Sink)),
            Doing::Poll => behind(sink).or(fetcher
                .filter(|fetcher| fetcher.stack.doing != Doing::Idle)
                .map(or_its_reader)),
            Doing::Idle | Doing::Closing | Doing::AwaitsWriter => behind(sink),
            _ => None,
        };
        let has_no_split = own.stack.doing == Doing::Poll
            && fetcher.is_none()
            && busiest(&self.threads, Role::Fetcher).is_some();
        Some(Pacer {
            lane: lane[0].lane?,
            own,
            thread: thread.unwrap_or(own),
            doing: match thread {
                None if has_no_split => Doing::Idle,
                _ => thread.unwrap_or(own).stack.doing,
            },
            is_held_back: matches!(own.stack.doing, Doing::Blocked | Doing::Shuffle),
        })
    }

    /// Nothing shows which lane a helper works for. It is one of the job's own if any is busy, and likely one that ran
    /// if the lane did. Those that are left take turns.
    fn helper(&self, role: Role, waiter: &Thread, position: usize) -> Option<&Thread> {
        let busy = self
            .threads
            .iter()
            .filter(|thread| thread.role == role && thread.stack.doing != Doing::AwaitsWriter);
        let doubt = |thread: &Thread| (thread.is_shared, thread.has_rested != waiter.has_rested);
        let least = busy.clone().map(doubt).min()?;
        let likely = Vec::from_iter(busy.filter(|thread| doubt(thread) == least));
        let turn = position + (self.time_ns / MILLISECOND_NS) as usize;
        Some(likely[turn % likely.len()])
    }
}

fn busiest(threads: &[Thread], role: Role) -> Option<&Thread> {
    threads
        .iter()
        .filter(|thread| thread.role == role)
        .max_by_key(|thread| thread.stack.doing)
}

/// Neighbouring moments between which no thread that a lane depends on has run.
#[derive(Clone, Copy, Debug)]
pub struct Frozen<'a> {
    pub first: &'a Moment,
    pub last: &'a Moment,
}

impl<'a> Frozen<'a> {
    /// In the order of time.
    pub fn all_in(moments: &'a [Moment]) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        for (before, moment) in moments.iter().zip(moments.iter().skip(1)) {
            match all.last_mut() {
                Some(run) if std::ptr::eq(run.last, before) && has_not_run(run.first, moment) => {
                    run.last = moment
                }
                _ if has_not_run(before, moment) => all.push(Self {
                    first: before,
                    last: moment,
                }),
                _ => {}
            }
        }
        all
    }

    pub fn ns(&self) -> u64 {
        self.last.time_ns - self.first.time_ns
    }
}

fn has_not_run(earlier: &Moment, later: &Moment) -> bool {
    let at_work = |pacer: &Pacer<'_>| pacer.doing != Doing::Idle;
    later.pacers().any(|pacer| at_work(&pacer))
        && later
            .pacers()
            .filter(at_work)
            .all(|pacer| pacer.has_rested_since(earlier))
}
