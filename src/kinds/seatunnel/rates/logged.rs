//! What the engine's own counts of rows show.
//!
//! The rows that are read and not yet written give the limit: a full queue's worth is the sink, and few are the source or a
//! transform. Where they keep growing, or are few in a job with several sinks, the log cannot tell.

use std::ops::Range;

use super::over_time::Count;
use super::{ENGINE_QUEUE_ROWS, Lanes, MOSTLY_FULL, Step, length_ns, ns_for, per_second};
use crate::diagnosis::OverTime;
use crate::kinds::seatunnel::job_files::{Ending, ProgressTable};
use crate::kinds::seatunnel::{JobConfig, JobLog};
use crate::model::{MINUTE_NS, SECOND_NS, zone};
use crate::stats::upper_median;

/// Rows read and not yet written, in a lane whose sink is the limit: the queue's, and one at each end.
const FULL_LANE_ROWS: f64 = ENGINE_QUEUE_ROWS + 2.0;
/// The two counts are not taken at one instant, so a fast job's can differ by more than its queues hold.
const SLACK: f64 = 1.5;

/// Why the log cannot say whether the sink is the limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    OnlyTotals,
    SeveralSinks,
    /// More rows are read than written, or the other way round, and no queue explains it.
    CountsDiverge,
}

/// The engine's two counts at one time. Where a restart sets the engine's back, these go on rising.
#[derive(Clone, Copy, Debug)]
pub struct Counts {
    pub time_ns: u64,
    pub read: u64,
    pub written: u64,
    /// The difference of the engine's own two.
    pub unwritten: f64,
    origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    /// The job was submitted. The time since the reading before is no part of its own.
    Start,
    /// Worked out from the rate in the table after it.
    Inferred,
    Table,
    Totals,
}

#[derive(Clone, Debug)]
pub struct Logged {
    /// At least one, in the order of time.
    pub readings: Vec<Counts>,
    pub ending: Option<Ending>,
    /// The median of the rows read and not yet written, while rows moved.
    pub rows_queued: Option<f64>,
    pub doubt: Option<Doubt>,
    /// Its tables show a backed-up queue about as often as not.
    pub is_half_full: bool,
    /// One reply of a running job shows how far it has got, and not whether it still moves.
    pub is_one_reply: bool,
    pub is_agents: bool,
    /// What was added to the log's own times.
    pub offset_ns: i64,
    most_lanes: Option<usize>,
}

impl Logged {
    /// `None` for a log with no counts.
    pub fn of(log: &JobLog, config: Option<&JobConfig>) -> Option<Self> {
        let mut logged = Self {
            readings: log.has_counts().then(|| readings(log))?,
            ending: log.last_ending(),
            rows_queued: None,
            doubt: None,
            is_half_full: false,
            is_agents: log.is_agents,
            offset_ns: 0,
            is_one_reply: matches!(log.progress[..], [only] if only.previous_ns.is_none()),
            most_lanes: config
                .and_then(|config| Some(config.lanes()? * config.sources.len().max(1))),
        };
        let moving = logged.tables_while_moving();
        logged.rows_queued = upper_median(moving.iter().map(|table| table.unwritten));
        logged.doubt = logged.doubt_about(&moving, config);
        let backed_up = moving
            .iter()
            .filter(|table| logged.is_backed_up_at(table))
            .count();
        logged.is_half_full = 3 * backed_up.min(moving.len() - backed_up) > moving.len();
        Some(logged)
    }

    /// On the clock of the traces. The log's times have no zone, but both show when some count of rows was reached.
    pub fn beside(log: &JobLog, config: Option<&JobConfig>, lanes: &Lanes<'_>) -> Option<Self> {
        let logged = Self::of(log, config)?;
        let mut shifted = log.clone();
        let offset_ns = if log.is_agents {
            0
        } else {
            logged.offset_to(lanes)
        };
        shifted.shift(offset_ns);
        Some(Self {
            offset_ns,
            ..Self::of(&shifted, config)?
        })
    }

    fn offset_to(&self, lanes: &Lanes<'_>) -> i64 {
        const LATEST_RUNS: usize = 16;
        let Range { start, end } = lanes.time_ns;
        let known_rows = lanes.total_at(start)..lanes.total_at(end);
        // The log of a resumed job counts from that run's start, and the traces may begin with an earlier run.
        let resumed = Vec::from_iter(lanes.outages_ns())
            .into_iter()
            .rev()
            .take(LATEST_RUNS);
        let rows_before = resumed
            .map(|pause_ns| lanes.total_at(pause_ns.start))
            .chain([0.0]);
        let offsets = rows_before.filter_map(|before| {
            let (_, shared) = self.intervals().find(|(from, to)| {
                to.read > from.read
                    && before + to.read as f64 >= known_rows.start
                    && before + (from.read as f64) < known_rows.end
            })?;
            let traced_ns = lanes.time_of_total(before + shared.read as f64);
            let offset_ns = zone::offset_between(shared.time_ns, traced_ns);
            let error_ns = shared
                .time_ns
                .saturating_add_signed(offset_ns)
                .abs_diff(traced_ns);
            Some((error_ns / MINUTE_NS, offset_ns.abs(), offset_ns))
        });
        // With no count in common, the counts still tell which comes first.
        let Range {
            start: first_ns,
            end: last_ns,
        } = self.time_ns();
        let is_later = self.readings[0].read as f64 >= known_rows.end;
        match offsets.min() {
            Some((_, _, offset_ns)) => offset_ns,
            None if is_later && last_ns < end => {
                zone::offset_between(last_ns, end + zone::LEAST_OFFSET_NS / 2)
            }
            None if !is_later && last_ns > end => {
                zone::offset_between(first_ns, start.saturating_sub(zone::LEAST_OFFSET_NS / 2))
            }
            None => 0,
        }
    }

    pub fn last(&self) -> &Counts {
        &self.readings[self.readings.len() - 1]
    }

    pub fn time_ns(&self) -> Range<u64> {
        self.readings[0].time_ns..self.last().time_ns
    }

    pub fn is_from_the_start(&self) -> bool {
        self.readings[0].read == 0
    }

    /// Each two neighbouring readings of one run.
    fn intervals(&self) -> impl DoubleEndedIterator<Item = (&Counts, &Counts)> + Clone {
        let pairs = self.readings.iter().zip(&self.readings[1..]);
        pairs.filter(|(_, to)| to.origin != Origin::Start)
    }

    /// From each end of a run to the next start.
    pub fn breaks_ns(&self) -> impl Iterator<Item = Range<u64>> {
        let pairs = self
            .readings
            .windows(2)
            .filter(|pair| pair[1].origin == Origin::Start);
        pairs.map(|pair| pair[0].time_ns..pair[1].time_ns)
    }

    /// From the last reading before any row moved, to the first after all had. `None` where none did.
    pub fn moving_ns(&self) -> Option<Range<u64>> {
        let mut moves = self.intervals().filter(|(from, to)| to.differs_from(from));
        let start_ns = moves.clone().next()?.0.time_ns;
        Some(start_ns..moves.next_back()?.1.time_ns)
    }

    /// The time of the nearest readings before and after this one.
    pub fn interval_around(&self, time_ns: u64) -> Range<u64> {
        let next = self
            .readings
            .partition_point(|reading| reading.time_ns < time_ns);
        let at = |index: usize| self.readings[index.min(self.readings.len() - 1)].time_ns;
        at(next.saturating_sub(1))..at(next)
    }

    /// Those that are no longer in a queue: the written ones, or where a transform drops rows, the read ones.
    pub fn rows_done(&self, reading: &Counts) -> u64 {
        match self.doubt {
            None => reading.written.min(reading.read),
            Some(_) => reading.read,
        }
    }

    /// Whether rows waited for the sink then.
    pub fn is_backed_up_at(&self, reading: &Counts) -> bool {
        self.doubt.is_none() && reading.unwritten >= MOSTLY_FULL * FULL_LANE_ROWS
    }

    pub fn is_backed_up(&self) -> bool {
        self.doubt.is_none() && self.rows_queued >= Some(MOSTLY_FULL * FULL_LANE_ROWS)
    }

    /// Between the first row and the last. Behind full queues they are of one lane, so that lanes which finish do not
    /// look like a slowdown.
    pub fn steps(&self) -> Vec<Step<'static>> {
        let moving_ns = self.moving_ns().unwrap_or_default();
        let whole = self
            .intervals()
            .filter(|(from, to)| moving_ns.contains(&from.time_ns) && to.origin == Origin::Table);
        let step = |(from, to): (&Counts, &Counts)| {
            let time_ns = from.time_ns..to.time_ns;
            let ns = length_ns(&time_ns);
            let rows = self.rows_done(to).saturating_sub(self.rows_done(from));
            let lanes = match self.is_backed_up() {
                true => self.lanes_filled_by(from.unwritten.min(to.unwritten)),
                false => 1,
            };
            Step {
                time_ns,
                rows: rows.div_ceil(lanes as u64),
                latency_ns: ns_for(to.unwritten, per_second(rows.max(1) as f64, ns)),
                waiting_ns: if self.is_backed_up_at(to) { ns } else { 0 },
                table: None,
                is_start_up: from.read == 0,
            }
        };
        whole.map(step).collect()
    }

    pub fn rates(&self) -> Vec<f64> {
        let intervals = self.intervals().filter(|(from, to)| to.differs_from(from));
        let rate = |(from, to): (&Counts, &Counts)| {
            per_second((to.read - from.read) as f64, to.time_ns - from.time_ns)
        };
        intervals.map(rate).collect()
    }

    pub fn over_time(&self) -> OverTime {
        self.added_to(OverTime::new(&self.time_ns(), self.readings.len() - 1))
    }

    pub fn added_to(&self, mut over_time: OverTime) -> OverTime {
        let counts = self.readings.iter().map(|reading| Count {
            time_ns: reading.time_ns,
            rows: match self.doubt {
                Some(_) => reading.read,
                None => reading.written,
            },
        });
        over_time.add_line(&Vec::from_iter(counts));
        over_time
    }

    /// Of the lanes in the config, where the sink holds back only some.
    pub fn lanes_with_room(&self, config: Option<&JobConfig>) -> Option<usize> {
        let lanes = config?.lanes().filter(|_| self.is_backed_up())?;
        (self.full_lanes() * 2 <= lanes).then(|| lanes - self.full_lanes())
    }

    pub fn full_lanes(&self) -> usize {
        self.lanes_filled_by(self.rows_queued.unwrap_or(0.0))
    }

    fn lanes_filled_by(&self, rows: f64) -> usize {
        ((rows / FULL_LANE_ROWS).round() as usize).clamp(1, self.most_lanes.unwrap_or(usize::MAX))
    }

    /// Without those from before the first row, from a standstill, and from after the last was written.
    fn tables_while_moving(&self) -> Vec<Counts> {
        let last = self.last();
        let is_done = |table: &Counts| last.origin == Origin::Totals && !table.differs_from(last);
        let mut tables = self.readings.clone();
        tables.retain(|table| table.origin == Origin::Table && table.read > 0 && !is_done(table));
        tables.dedup_by(|later, earlier| !later.differs_from(earlier));
        tables
    }

    fn doubt_about(&self, tables: &[Counts], config: Option<&JobConfig>) -> Option<Doubt> {
        let Some(rows_queued) = self.rows_queued else {
            return Some(Doubt::OnlyTotals);
        };
        let is_too_many = match self.most_lanes {
            // The rows that were queued when a task failed stay in the difference for good, but do not add to it.
            Some(lanes) => {
                rows_queued > SLACK * FULL_LANE_ROWS * lanes as f64 && !has_levelled_off(tables)
            }
            None => keeps_growing(tables),
        };
        // The few rows that a filter drops can add up to what a queue holds.
        let may_be_filtered = config.is_some_and(|config| !config.transforms.is_empty())
            && matches!(tables, [_, _, .., last] if last.unwritten >= MOSTLY_FULL * FULL_LANE_ROWS)
            && tables
                .windows(2)
                .all(|pair| pair[1].unwritten > pair[0].unwritten + 2.0);
        let diverges = is_too_many || may_be_filtered || rows_queued < -FULL_LANE_ROWS;
        if config.is_some_and(|config| config.sinks.len() > 1) {
            (diverges || rows_queued < MOSTLY_FULL * FULL_LANE_ROWS).then_some(Doubt::SeveralSinks)
        } else {
            diverges.then_some(Doubt::CountsDiverge)
        }
    }
}

impl Counts {
    fn new(origin: Origin, time_ns: u64, read: u64, written: u64) -> Self {
        Self {
            time_ns,
            read,
            written,
            unwritten: read as f64 - written as f64,
            origin,
        }
    }

    fn differs_from(&self, other: &Self) -> bool {
        (self.read, self.written) != (other.read, other.written)
    }
}

fn readings(log: &JobLog) -> Vec<Counts> {
    let starts_ns = log
        .totals
        .iter()
        .map(|totals| totals.start_ns)
        .chain(log.submits_ns.iter().copied());
    let mut all =
        Vec::from_iter(starts_ns.map(|time_ns| Counts::new(Origin::Start, time_ns, 0, 0)));
    all.extend(
        log.progress
            .iter()
            .map(|at| Counts::new(Origin::Table, at.time_ns, at.read, at.written)),
    );
    all.extend(
        log.totals
            .iter()
            .map(|at| Counts::new(Origin::Totals, at.end_ns, at.read, at.written)),
    );
    // A fragment has no start, or one that lies far back.
    let before_first = log.progress.first().and_then(reading_before);
    all.extend(before_first);
    all.sort_by_key(|reading| (reading.time_ns, reading.origin));
    // Two lines tell of each start, and the last table can be of the same second as the totals.
    all.dedup_by(|later, earlier| {
        let is_one_start =
            earlier.origin == Origin::Start && later.origin <= Origin::Inferred && later.read == 0;
        let is_replaced = later.origin == Origin::Totals && later.time_ns == earlier.time_ns;
        if is_replaced {
            *earlier = *later;
        }
        is_one_start || is_replaced
    });

    let mut sums = [Sum::default(); 2];
    for reading in &mut all {
        reading.read = sums[0].with(reading.read);
        reading.written = sums[1].with(reading.written);
    }
    all
}

/// Of one count, over all the times that it began again.
#[derive(Clone, Copy, Default)]
struct Sum {
    of_earlier_runs: u64,
    of_this_run: u64,
}

impl Sum {
    /// A small fall is a task whose count was missed.
    fn with(&mut self, count: u64) -> u64 {
        if count <= self.of_this_run / 2 {
            self.of_earlier_runs = self.of_earlier_runs.saturating_add(self.of_this_run);
            self.of_this_run = 0;
        }
        self.of_this_run = self.of_this_run.max(count);
        self.of_earlier_runs.saturating_add(self.of_this_run)
    }
}

/// The counts at the time of the table before this one.
fn reading_before(table: &ProgressTable) -> Option<Counts> {
    let time_ns = table.previous_ns?;
    let seconds = (table.time_ns - time_ns) / SECOND_NS;
    let read_per_s = table.read_per_s?;
    // The engine rounds its rate down, and its seconds too. So a first table can seem to follow a few rows.
    let is_first = table.read <= read_per_s.saturating_add(1).saturating_mul(seconds + 1);
    let since = if is_first {
        table.read.max(table.written)
    } else {
        read_per_s.saturating_mul(seconds)
    };
    let [read, written] = [table.read, table.written].map(|count| count.saturating_sub(since));
    Some(Counts::new(Origin::Inferred, time_ns, read, written))
}

fn has_levelled_off(tables: &[Counts]) -> bool {
    let [.., before, last] = tables else {
        return false;
    };
    (last.unwritten - before.unwritten).abs() < FULL_LANE_ROWS / 10.0
}

/// Whether the difference between the counts is not a queue's, but rows that a transform filters out.
fn keeps_growing(tables: &[Counts]) -> bool {
    const MOST_LIKELY_LANES: f64 = 64.0;
    let gaps = Vec::from_iter(tables.iter().map(|table| table.unwritten));
    let [.., before, last] = gaps[..] else {
        return gaps
            .iter()
            .any(|&gap| gap > MOST_LIKELY_LANES * FULL_LANE_ROWS);
    };
    let always_rises = gaps.windows(2).all(|pair| pair[1] > pair[0]);
    let outgrows_any_queues = last > MOST_LIKELY_LANES * FULL_LANE_ROWS && last > before;
    let grows_steadily = always_rises && last - gaps[0] > FULL_LANE_ROWS;
    outgrows_any_queues || grows_steadily
}
