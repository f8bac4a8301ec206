//! The known rows on the way from one source task to one sink task, and the steps between them.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{
    ENGINE_QUEUE_ROWS, LEAST_LOST_NS, LEAST_RATIO_TO_PAUSES, length_ns, ns_for, per_second, rows_by,
};
use crate::kinds::seatunnel::progress::{Mark, RouteId};
use crate::model::{SECOND_NS, overlap};

/// `MultiTableSinkWriter` holds this many rows after their last stamp.
const HIDDEN_QUEUE_ROWS: u64 = 1_024;
/// The two queues take this many rows before the sink holds any back.
pub const START_UP_ROWS: u64 = 3_072;
pub const LONGEST_START_UP_NS: u64 = 10 * SECOND_NS;

/// A sampled row whose times are known.
#[derive(Clone, Copy, Debug)]
pub struct Point<'a> {
    pub emit_ns: u64,
    /// When it and all rows before it had left the pipeline.
    pub done_ns: u64,
    pub latency_ns: u64,
    /// Its number since its task last started.
    pub row: u64,
    /// With the rows of the task's earlier runs.
    pub total: u64,
    /// Only the records in the summary's sample still have theirs.
    pub table: Option<&'a str>,
}

/// From one point to the next of the same run, or from one count of a log to the next. It is the account's cell.
#[derive(Clone, Debug)]
pub struct Step<'a> {
    /// Between the times at which the two were done. The source's own times would show it filling the queues.
    pub time_ns: Range<u64>,
    pub rows: u64,
    /// The mean of the two points'.
    pub latency_ns: u64,
    /// How much of the step its last row spent in the pipeline. For the rest, the source had not emitted it yet.
    pub waiting_ns: u64,
    /// The table that the time went to. `None` unless the tables take turns.
    pub table: Option<&'a str>,
    pub is_start_up: bool,
}

#[derive(Debug)]
pub struct Route<'a> {
    pub id: RouteId,
    /// At least one, in the order of time.
    pub points: Vec<Point<'a>>,
    pub steps: Vec<Step<'a>>,
    pub restarts: usize,
    /// From its last row before each restart until it began to read again.
    pub pauses_ns: Vec<Range<u64>>,
}

impl Step<'_> {
    pub fn ns(&self) -> u64 {
        length_ns(&self.time_ns)
    }

    /// Whether its rows were in the pipeline during any of these stalls.
    pub fn meets_any(&self, stalls_ns: &[Range<u64>]) -> bool {
        let in_pipeline_ns =
            self.time_ns.start.saturating_sub(self.latency_ns)..self.time_ns.end + 1;
        stalls_ns
            .iter()
            .any(|stall_ns| overlap(stall_ns, &in_pipeline_ns))
    }

    /// How far its last row is from those that its time went to. A row that waits for room in the hidden queue waits for
    /// the writing of the rows at that queue's far end. The pause lies somewhere within the step: in a short one it is
    /// put at the start, which keeps a table's last batch with that table, and in a long one within half a queue of the end.
    fn rows_until_written(&self) -> u64 {
        let is_waiting = self.waiting_ns > self.ns() / 2;
        if is_waiting {
            HIDDEN_QUEUE_ROWS + self.rows.min(HIDDEN_QUEUE_ROWS / 2)
        } else {
            0
        }
    }
}

impl<'a> Step<'a> {
    /// In a long run, hours lie between two known rows. If one of them waited far longer than the other, that tells only
    /// of the rows that the queue held meanwhile. Returns the step up to that wait, and leaves this one as the wait itself.
    fn split_at_long_wait(&mut self, from: &Point<'_>, to: &Point<'_>) -> Option<Self> {
        let usual_ns = from.latency_ns.min(to.latency_ns);
        let longer_ns = from.latency_ns.max(to.latency_ns);
        let least_ns = LEAST_LOST_NS.max((LEAST_RATIO_TO_PAUSES * usual_ns as f64) as u64);
        if self.rows <= START_UP_ROWS || longer_ns < least_ns || to.emit_ns <= from.done_ns {
            return None;
        }
        self.latency_ns = usual_ns;
        if to.latency_ns < longer_ns {
            return None;
        }
        let before = Self {
            time_ns: from.done_ns..to.emit_ns,
            rows: self.rows - ENGINE_QUEUE_ROWS as u64,
            waiting_ns: 0,
            ..self.clone()
        };
        self.time_ns.start = to.emit_ns;
        self.rows -= before.rows;
        self.latency_ns = longer_ns;
        Some(before)
    }
}

impl<'a> Route<'a> {
    /// `None` where the rows are not those of one counter, as when two samplers share a task id.
    pub fn new(
        id: RouteId,
        mut marks: Vec<(Mark, Option<&'a str>)>,
        has_hidden_queue: bool,
    ) -> Option<Self> {
        // A failover repeats lines, and the sample repeats marks. The copy with a table stays.
        marks.sort_unstable_by_key(|&(mark, table)| {
            (mark.emit_ns, mark.row, table.is_none(), mark, table)
        });
        marks.dedup_by_key(|(mark, _)| (mark.emit_ns, mark.row));

        let mut route = Self {
            id,
            points: Vec::new(),
            steps: Vec::new(),
            restarts: 0,
            pauses_ns: Vec::new(),
        };
        let rows_per_s = rough_rate(&marks);
        for &(mark, table) in &marks {
            route.add_point(mark, table, rows_per_s);
        }
        // A true run has several known rows.
        let irregular = marks.len() - route.points.len() + route.restarts / 4;
        if route.points.is_empty() || irregular > 3 + marks.len() / 10 {
            return None;
        }
        route.steps = route.find_steps(has_hidden_queue);
        Some(route)
    }

    fn add_point(&mut self, mark: Mark, table: Option<&'a str>, rows_per_s: f64) {
        let Mark {
            emit_ns,
            row,
            latency_ns,
        } = mark;
        let mut point = Point {
            emit_ns,
            done_ns: emit_ns + latency_ns,
            latency_ns,
            row,
            total: row,
            table,
        };
        if let Some(previous) = self.points.last() {
            point.done_ns = point.done_ns.max(previous.done_ns);
            if row > previous.row {
                point.total = previous.total + (row - previous.row);
            } else if could_be_read(row, emit_ns - previous.emit_ns, rows_per_s) {
                point.total = previous.total + row;
                self.restarts += 1;
                let began_ns = emit_ns.saturating_sub(ns_for(row as f64, rows_per_s));
                self.pauses_ns
                    .push(previous.done_ns..began_ns.max(previous.done_ns));
            } else {
                // Not a restart, but a clock that was set back.
                return;
            }
        }
        self.points.push(point);
    }

    pub fn first(&self) -> &Point<'a> {
        &self.points[0]
    }

    pub fn last(&self) -> &Point<'a> {
        &self.points[self.points.len() - 1]
    }

    /// Each from one start of the task.
    pub fn runs(&self) -> impl Iterator<Item = &[Point<'a>]> {
        self.points.chunk_by(|before, after| after.row > before.row)
    }

    fn find_steps(&self, has_hidden_queue: bool) -> Vec<Step<'a>> {
        let turns = self.turns_where(|long, _| long > 0);
        let table_at = |total: u64| {
            let begun = turns.partition_point(|turn| turn.first_total <= total);
            turns.get(begun.saturating_sub(1)).map(|turn| turn.table)
        };
        let mut steps = Vec::new();
        for run in self.runs() {
            let run_ns = run[run.len() - 1].done_ns - run[0].emit_ns;
            let started_ns = run[0].emit_ns + LONGEST_START_UP_NS.min(run_ns / 5);
            for (from, to) in run.iter().zip(&run[1..]) {
                let mut step = Step {
                    time_ns: from.done_ns..to.done_ns,
                    rows: to.row - from.row,
                    latency_ns: from.latency_ns.midpoint(to.latency_ns),
                    waiting_ns: to.latency_ns.min(to.done_ns - from.done_ns),
                    table: None,
                    is_start_up: from.row < START_UP_ROWS && from.emit_ns < started_ns,
                };
                let lag_rows = if has_hidden_queue {
                    step.rows_until_written()
                } else {
                    0
                };
                step.table = table_at(to.total.saturating_sub(lag_rows));
                if has_hidden_queue {
                    steps.extend(step.split_at_long_wait(from, to));
                }
                steps.push(step);
            }
        }
        steps
    }

    /// Empty where the tables' rows are mixed.
    pub fn turns(&self) -> Vec<Turn<'a>> {
        self.turns_where(|long, all| long * 2 >= all)
    }

    /// `are_enough` gets how many points lie in long turns, and how many have a table. Among thousands of tables most
    /// have one point or none: then a long turn can still be timed, but the rows cannot be shared out.
    fn turns_where(&self, are_enough: impl Fn(usize, usize) -> bool) -> Vec<Turn<'a>> {
        const FEWEST_POINTS: usize = 3;
        // Each point with a table is a turn, until its neighbours of the same table are joined to it.
        let named: Vec<Turn<'a>> = self
            .points
            .iter()
            .filter_map(|point| {
                Some(Turn {
                    table: point.table?,
                    first_total: point.total,
                })
            })
            .collect();
        let groups = named.chunk_by(|before, after| before.table == after.table);
        let turns: Vec<Turn<'a>> = groups.clone().map(|group| group[0]).collect();
        let in_long_turns: usize = groups
            .map(|group| group.len())
            .filter(|&count| count >= FEWEST_POINTS)
            .sum();
        let tables: BTreeSet<&str> = turns.iter().map(|turn| turn.table).collect();
        let has_one_turn_each = turns.len() <= tables.len() * (1 + self.restarts);
        if turns.len() <= 1 || (has_one_turn_each && are_enough(in_long_turns, named.len())) {
            turns
        } else {
            Vec::new()
        }
    }

    /// The steps after start-up, or all of them in a run too short to have any.
    pub fn steady_steps(&self) -> impl Iterator<Item = &Step<'a>> + Clone {
        let has_steady_steps = self
            .steps
            .iter()
            .any(|step| !step.is_start_up && step.ns() > 0);
        self.steps
            .iter()
            .filter(move |step| !(has_steady_steps && step.is_start_up))
    }

    /// How many rows had been emitted after this one by the time that it was done.
    pub fn rows_behind(&self, point: &Point<'_>) -> f64 {
        (self.total_at(point.done_ns) - point.total as f64).max(0.0)
    }

    /// How many rows had been emitted by then, as far as the known ones show.
    pub fn total_at(&self, time_ns: u64) -> f64 {
        rows_by(&self.points, time_ns, |point| (point.emit_ns, point.total))
    }
}

/// A stretch of a lane's rows that are all of one table.
#[derive(Clone, Copy, Debug)]
pub struct Turn<'a> {
    pub table: &'a str,
    /// Of its first known row.
    pub first_total: u64,
}

/// The rows that the counter rose by, over the time in which it rose.
fn rough_rate(marks: &[(Mark, Option<&str>)]) -> f64 {
    let mut rows = 0.0;
    let mut ns = 0;
    for ((from, _), (to, _)) in marks.iter().zip(marks.iter().skip(1)) {
        if to.row > from.row {
            rows += (to.row - from.row) as f64;
            ns += to.emit_ns - from.emit_ns;
        }
    }
    per_second(rows, ns)
}

/// Whether a task that started this long ago could have got to this row. It is generous: a start is a burst.
fn could_be_read(row: u64, since_ns: u64, rows_per_s: f64) -> bool {
    let seconds = since_ns as f64 / SECOND_NS as f64;
    rows_per_s == 0.0 || row as f64 <= START_UP_ROWS as f64 + 10.0 * rows_per_s * seconds
}
