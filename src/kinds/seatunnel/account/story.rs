//! The account over time, for the job and for each of its lanes.

use std::ops::Range;

use super::{Account, Budget, Load, Lost, Measured};
use crate::diagnosis::{Band, Basis, Call, OverTime, Story, Stretch, TimeUse, Use};
use crate::kinds::seatunnel::rates::{Lane, Lanes, MOST_COLUMNS, length_ns};
use crate::kinds::seatunnel::threads::LaneId;
use crate::kinds::seatunnel::{Facts, cause};
use crate::language::{message, tasks};
use crate::model::{TaskId, overlap};

/// More cannot be told apart on one screen.
const MOST_BANDS: usize = 8;
const CALLS_IN_A_COLUMN: usize = 4;

impl Account<'_> {
    /// `None` where the files show no stretch of the job's time.
    pub fn story(&self, facts: &Facts<'_, '_>) -> Option<Story> {
        let is_timed = self.has_rate() || self.sampled.is_some();
        if !is_timed || length_ns(&self.time_ns) < MOST_COLUMNS as u64 {
            return None;
        }
        let grid = || OverTime::new(&self.time_ns, MOST_COLUMNS);
        // Traces of a small part of the time would leave the rest blank.
        let lanes = self.lanes.as_ref().filter(|lanes| {
            self.logged.is_none() || 2 * length_ns(&lanes.time_ns) >= self.moving_ns()
        });
        let rates = match (lanes, &self.logged) {
            (Some(lanes), _) => grid().with_lanes(lanes),
            (None, Some(logged)) => logged.added_to(grid()),
            (None, None) => grid(),
        };
        let teller = Teller {
            account: self,
            rates: &rates,
            facts,
        };
        let columns = Vec::from_iter((0..rates.total.len()).map(|index| teller.stretch(index)));
        let (mut bands, all_lanes) = match lanes {
            Some(lanes) => (teller.traced_bands(lanes), lanes.lanes.len()),
            None if self.has_rate() => (Vec::new(), 0),
            None => teller.sampled_bands(),
        };
        if bands.is_empty() {
            bands.push(Band {
                name: message!("label-the-job"),
                sinks: Vec::new(),
                rows_per_s: columns.iter().map(|column| column.rows_per_s).collect(),
                time: columns.iter().map(|column| column.time.clone()).collect(),
            });
        }
        let samples = self.sampled.as_ref().map(|sampled| sampled.timeline.job);
        let pauses_ns = self.lanes.iter().flat_map(Lanes::outages_ns);
        let is_agents = samples.is_some_and(|samples| samples.is_agents);
        Some(Story {
            time_ns: self.time_ns.clone(),
            has_local_times: self.basis() == Basis::Log && !is_agents,
            unlisted_lanes: all_lanes.saturating_sub(bands.len()),
            is_measured: samples.is_some(),
            checkpoints_ns: samples
                .map_or_else(Vec::new, |samples| samples.checkpoints.starts_ns()),
            restarts_ns: pauses_ns.map(|pause_ns| pause_ns.end).collect(),
            columns,
            bands,
        })
    }
}

struct Teller<'a, 'b> {
    account: &'b Account<'a>,
    rates: &'b OverTime,
    facts: &'b Facts<'b, 'b>,
}

impl<'a> Teller<'a, '_> {
    fn stretch(&self, index: usize) -> Stretch {
        let column_ns = self.rates.column(index);
        let measured = self.measure(&column_ns, |_| true);
        let calls = measured.iter().flat_map(cause::calls_in);
        let calls = calls.take(CALLS_IN_A_COLUMN).map(|call| {
            let name = Call::short_name(&call.frame).to_owned();
            (name, call.share.unwrap_or(1.0))
        });
        Stretch {
            calls: calls.collect(),
            time: self.time_in(&column_ns, measured, Some(&self.account.budget), true),
            rows_per_s: self.account.has_rate().then(|| self.rates.total[index]),
        }
    }

    fn measure(
        &self,
        column_ns: &Range<u64>,
        is_wanted: impl Fn(LaneId) -> bool,
    ) -> Option<Measured<'a>> {
        let sampled = self.account.sampled.as_ref()?;
        let tally = sampled.timeline.tally_around(column_ns, is_wanted)?;
        Some(sampled.present.of_another(tally))
    }

    /// `budget` is `None` for a lane that does not run then. An outage leaves no samples, so it comes before them.
    fn time_in(
        &self,
        column_ns: &Range<u64>,
        measured: Option<Measured<'_>>,
        budget: Option<&Budget>,
        meets_stalls: bool,
    ) -> TimeUse {
        let account = self.account;
        let middle_ns = column_ns.start.midpoint(column_ns.end);
        let mut losses = account.losses.iter().filter(|loss| match loss.what {
            Lost::Outages { .. } => false,
            Lost::Stall { .. } => meets_stalls && loss.time_ns.contains(&middle_ns),
            Lost::BeforeFirstRow | Lost::AfterLastRow => loss.time_ns.contains(&middle_ns),
        });
        let is_within = |times_ns: &[Range<u64>]| times_ns.iter().any(|ns| ns.contains(&middle_ns));
        match (measured, losses.next(), budget) {
            _ if is_within(&account.breaks_ns) => TimeUse::default(),
            _ if is_within(&account.down_ns) => TimeUse::from_iter([(Use::Down, 1.0)]),
            (_, Some(loss), _) if loss.used == Use::Starting => loss.uses().collect(),
            (Some(measured), ..) => measured.time(),
            (None, Some(loss), _)
                if budget.is_some() || !matches!(loss.what, Lost::AfterLastRow) =>
            {
                loss.uses().collect()
            }
            (None, None, Some(budget)) => budget
                .shares()
                .map(|(used, share, _)| (used, share))
                .collect(),
            (None, ..) => TimeUse::default(),
        }
    }

    /// Of many lanes: the one with the most rows, and the slowest.
    fn traced_bands(&self, lanes: &Lanes<'_>) -> Vec<Band> {
        let mut shown = Vec::from_iter(lanes.lanes.iter().zip(&self.rates.lines));
        let most_rows = lanes.lanes.iter().max_by_key(|lane| lane.rows);
        shown.sort_by_key(|(lane, _)| {
            let is_heaviest = most_rows.is_some_and(|heaviest| heaviest.task == lane.task);
            (!is_heaviest, lane.rows_per_s().unwrap_or(0.0) as u64)
        });
        shown.truncate(MOST_BANDS);
        shown.sort_by_key(|(lane, _)| lane.task);
        let bands = shown.into_iter();
        bands
            .map(|(lane, line)| self.traced_band(lane, line, lanes))
            .collect()
    }

    fn traced_band(&self, lane: &Lane<'_>, rows_per_s: &[Option<f64>], lanes: &Lanes<'_>) -> Band {
        let load = Load::of(&[lane], lanes, &self.account.past_stalls_ns(), self.facts);
        let budget = Budget::of_traces(&load, &self.rates.total, self.facts);
        let time = rows_per_s.iter().enumerate().map(|(index, rate)| {
            let column_ns = self.rates.column(index);
            let has_ended = column_ns.start >= lane.time_ns.end && !lanes.runs_to_the_end(lane);
            if has_ended {
                return TimeUse::default();
            }
            let runs = overlap(&column_ns, &lane.time_ns) || lanes.runs_to_the_end(lane);
            let measured = self.measure(&column_ns, |id| is_of_lane(id, lane.task));
            self.time_in(
                &column_ns,
                measured,
                runs.then_some(&budget),
                *rate < lane.rows_per_s(),
            )
        });
        Band {
            name: lanes.name_of(lane),
            sinks: lane.routes.iter().map(|route| route.id.sink).collect(),
            rows_per_s: rows_per_s.to_vec(),
            time: time.collect(),
        }
    }

    /// With how many lanes there are. One lane is the job.
    fn sampled_bands(&self) -> (Vec<Band>, usize) {
        let sampled = self.account.sampled.iter();
        let lanes = Vec::from_iter(sampled.flat_map(|sampled| sampled.timeline.reading_lanes()));
        let band = |&(id, number): &(LaneId, i64)| {
            let time = (0..self.rates.total.len()).map(|index| {
                let measured = self.measure(&self.rates.column(index), |other| other == id);
                measured.map_or_else(TimeUse::default, |measured| measured.time())
            });
            Band {
                name: tasks::lane_numbered(id.0 as i64, number),
                sinks: Vec::new(),
                rows_per_s: vec![None; self.rates.total.len()],
                time: time.collect(),
            }
        };
        match lanes.len() {
            0 | 1 => (Vec::new(), 0),
            count => (lanes.iter().take(MOST_BANDS).map(band).collect(), count),
        }
    }
}

/// Up to 2.3.8, the last four digits of a group's id are its lane. Later, a task's id has its group.
fn is_of_lane((pipeline, group): LaneId, source: TaskId) -> bool {
    source.parts().is_some_and(|parts| {
        let is_its_group = match group as i64 {
            group @ 10_000.. => group % 10_000 == parts.subtask,
            group => group == parts.group,
        };
        pipeline as i64 == parts.pipeline && is_its_group
    })
}
