//! What the rules ask of the account: whose the time is, what a row costs there, and what the machine has to spare.

use crate::diagnosis::{Block, Finding, Limit, Subject};
use crate::kinds::seatunnel::account::{Account, Measured};
use crate::kinds::seatunnel::config::Plugin;
use crate::kinds::seatunnel::connectors::{Connector, Database};
use crate::kinds::seatunnel::threads::{Doing, Paced};
use crate::kinds::seatunnel::{Facts, JobConfig, JobFiles};
use crate::model::{Component, SECOND_NS};

/// From here on, a lane is taken to fill a core, and its databases another.
const FAST_LANE_ROWS_PER_S: f64 = 50_000.0;

/// That the time is a plugin's own, where the files do not tell it from others of its block.
pub const ODDS_OF_ONE_AMONG_SEVERAL: f64 = 0.7;

pub struct Situation<'a, 'b> {
    pub account: &'b Account<'a>,
    pub files: JobFiles<'a>,
    pub findings: &'b [Finding],
    /// The p99 of the rows' latency.
    pub latency_ns: u64,
    /// With no config, the source and the sink as far as the stacks show them.
    seen: Vec<Plugin>,
}

/// What one plugin costs the job. The shares are of the time in which rows move.
#[derive(Clone, Debug, Default)]
pub struct Cost {
    pub share: f64,
    /// Off the CPU, for what it reads or writes.
    pub waiting: f64,
    /// Of that, before the first row of a split.
    pub opening: f64,
    /// For each of its rows, in one lane.
    pub row_ns: Option<f64>,
    /// That the time is its own.
    pub odds: f64,
    /// `None` where no sample shows how its driver sends a batch.
    pub sends_rows_singly: Option<bool>,
    /// The rows in a typical write, where the stamps show that.
    pub rows_in_a_write: Option<f64>,
}

impl Cost {
    /// Where nothing shows whose the time is.
    pub fn supposed(odds: f64) -> Self {
        Self {
            share: 1.0,
            waiting: 1.0,
            odds,
            ..Self::default()
        }
    }
}

impl<'a, 'b> Situation<'a, 'b> {
    pub fn of(account: &'b Account<'a>, findings: &'b [Finding], facts: &Facts<'a, '_>) -> Self {
        let unknown = account
            .sampled
            .as_ref()
            .filter(|_| facts.files.config.is_none());
        let seen = [Block::Source, Block::Sink]
            .into_iter()
            .filter_map(|block| {
                let (name, database) = main_plugin(&unknown?.present, block)?;
                Some(Plugin::seen(name, block, database))
            });
        Self {
            account,
            files: facts.files,
            findings,
            latency_ns: facts.scope.end_to_end.map_or(0, |latency| latency.p99_ns),
            seen: seen.collect(),
        }
    }

    pub(super) fn config(&self) -> Option<&'a JobConfig> {
        self.files.config
    }

    /// A job that stands still is not tuned, and neither is one whose pace is not what makes it slow.
    pub(super) fn is_tunable(&self) -> bool {
        let account = self.account;
        let shows_what_to_tune = account
            .sampled
            .as_ref()
            .map_or(self.config().is_some(), |sampled| !sampled.may_be_stuck());
        account.is_limited_by_its_pace() && (account.has_rate() || shows_what_to_tune)
    }

    pub(super) fn has_expired_checkpoint(&self) -> bool {
        self.files.log.is_some_and(|log| log.has_expired_checkpoint)
    }

    pub(super) fn has_finding(&self, is_wanted: impl Fn(&Subject) -> bool) -> bool {
        self.findings
            .iter()
            .any(|finding| is_wanted(&finding.subject))
    }

    /// Its source may be waiting for input, which no key changes.
    pub(super) fn may_lack_input(&self) -> bool {
        let is_streaming = self.files.is_streaming();
        matches!(
            self.account.limit(),
            Some(Limit::Source | Limit::SourceOrTransform)
        ) && self
            .account
            .sampled
            .as_ref()
            .map_or(is_streaming == Some(true), |sampled| {
                sampled.may_lack_input(is_streaming)
            })
    }

    /// The samples, where they show the job's pace.
    pub(super) fn measured(&self) -> Option<&'b Measured<'a>> {
        self.account.sampled.as_ref()?.moving.as_ref()
    }

    /// The part of the time that the samples show in such stacks. `None` without samples.
    pub(super) fn share_where(&self, is_wanted: impl Fn(&Paced<'_>) -> bool) -> Option<f64> {
        Some(self.measured()?.tally.share_where(is_wanted))
    }

    /// The part of the time that is charged to the source, the transform or the sink, and the odds of that.
    pub(super) fn share_of(&self, part: Limit) -> (f64, f64) {
        let has_no_transform = self
            .config()
            .is_some_and(|config| config.transforms.is_empty());
        match (self.measured(), self.account.limit(), part) {
            (Some(measured), ..) => (measured.share_of(Some(part)), 1.0),
            (None, Some(Limit::SourceOrTransform), Limit::Source) if has_no_transform => (1.0, 1.0),
            (None, Some(Limit::SourceOrTransform), Limit::Source | Limit::Transform)
                if !has_no_transform =>
            {
                (1.0, 0.6)
            }
            (None, Some(limit), _) => (f64::from(limit == part), 1.0),
            (None, None, _) => (f64::from(part != Limit::Transform), 0.4),
        }
    }

    /// Of the lanes that set the pace.
    pub(super) fn lane_rows_per_s(&self) -> Option<f64> {
        let account = self.account;
        let rate = match (&account.load, &account.logged) {
            // Traces that end while the buffers still fill show more than the whole job did.
            (Some(load), _) => load.lane_rows_per_s.min(account.moving_rows_per_s()),
            (None, Some(logged)) if logged.is_backed_up() => {
                account.moving_rows_per_s() / logged.full_lanes().max(1) as f64
            }
            (None, Some(_)) => {
                account.moving_rows_per_s()
                    / self.config().and_then(JobConfig::working_lanes)? as f64
            }
            (None, None) => return None,
        };
        (rate > 0.0).then_some(rate)
    }

    /// How many times today's work the cores could take.
    pub(super) fn room_on_cores(&self) -> f64 {
        let is_fast = self
            .lane_rows_per_s()
            .is_some_and(|rate| rate >= FAST_LANE_ROWS_PER_S);
        let gauges = self
            .account
            .sampled
            .as_ref()
            .map(|sampled| sampled.present.tally.gauges);
        match gauges.and_then(|gauges| Some(gauges.cores? as f64 / gauges.cores_wanted())) {
            Some(room) => (room / if is_fast { 2.0 } else { 1.0 }).max(1.0),
            None if is_fast => 1.0,
            None => f64::INFINITY,
        }
    }

    pub(super) fn has_heap_to_spare(&self) -> bool {
        self.account
            .sampled
            .as_ref()
            .is_none_or(|sampled| !sampled.present.tally.gauges.is_heap_tight())
    }

    /// Of a block's plugins, those that the files do not clear.
    pub(super) fn suspects(&self, block: Block) -> Vec<&Plugin> {
        let all = self
            .config()
            .into_iter()
            .flat_map(JobConfig::plugins)
            .chain(&self.seen);
        let mut suspects = Vec::from_iter(all.filter(|plugin| plugin.block == block));
        let mut keep = |is_suspect: &dyn Fn(&Plugin) -> bool| {
            if suspects.iter().any(|plugin| is_suspect(plugin)) {
                suspects.retain(|plugin| is_suspect(plugin));
            }
        };
        if let Some(place) = self.place_of_slow_sink().filter(|_| block == Block::Sink) {
            keep(&|plugin| plugin.index == place);
        }
        if let Some((name, database)) = self
            .account
            .sampled
            .as_ref()
            .and_then(|sampled| main_plugin(&sampled.present, block))
        {
            keep(&|plugin| plugin.connector == Connector::named(name));
            keep(&|plugin| plugin.database == database);
        }
        suspects
    }

    /// The engine makes a lane's sink tasks in the order of the config.
    fn place_of_slow_sink(&self) -> Option<usize> {
        let slow = self
            .findings
            .iter()
            .find(|finding| matches!(finding.subject, Subject::SlowSink { .. }))?;
        let mut lanes = self.account.lanes.as_ref()?.lanes.iter();
        lanes.find_map(|lane| {
            lane.routes
                .iter()
                .position(|route| slow.subject.tasks().contains(&route.id.sink))
        })
    }

    pub(super) fn costs(&self) -> impl Iterator<Item = (&Plugin, Cost)> {
        [(Block::Source, Limit::Source), (Block::Sink, Limit::Sink)]
            .into_iter()
            .flat_map(|(block, part)| {
                let (suspects, mut cost) = (self.suspects(block), self.cost_of(part));
                if suspects.len() > 1 {
                    cost.odds *= ODDS_OF_ONE_AMONG_SEVERAL;
                }
                suspects
                    .into_iter()
                    .map(move |plugin| (plugin, cost.clone()))
            })
    }

    fn cost_of(&self, part: Limit) -> Cost {
        let (mut share, odds) = self.share_of(part);
        let own = |is_wanted: &dyn Fn(&Paced<'_>) -> bool| {
            let measured = self.measured()?;
            self.share_where(|paced| measured.part_of(paced) == Some(part) && is_wanted(paced))
        };
        // No key of the plugin shortens these.
        let is_elsewhere =
            |paced: &Paced<'_>| matches!(paced.doing, Doing::Shuffle | Doing::PollChanges);
        share -= own(&is_elsewhere).unwrap_or(0.0);
        let waits =
            |paced: &Paced<'_>| paced.thread.stack.waits_on.is_some() && !is_elsewhere(paced);
        let in_frame = |name: &str| own(&|paced| paced.thread.stack.has(name));
        let passed_on = self
            .account
            .rows_passed_on()
            .filter(|_| part == Limit::Sink)
            .unwrap_or(1.0);
        let rows_per_s = self
            .lane_rows_per_s()
            .map(|rate| rate * passed_on)
            .filter(|&rate| rate > 0.0 && self.account.limit().is_some());
        let sink = self
            .account
            .load
            .as_ref()
            .and_then(|load| load.part(Component::Sink))
            .filter(|sink| part == Limit::Sink && sink.busy.is_some());
        Cost {
            share,
            waiting: own(&waits).unwrap_or(share),
            opening: own(&|paced| waits(paced) && paced.thread.stack.has("JdbcInputFormat.open"))
                .unwrap_or(0.0),
            row_ns: rows_per_s.map(|rate| share * SECOND_NS as f64 / rate),
            odds,
            sends_rows_singly: in_frame("executeBatchSerially")
                .filter(|_| in_frame("com.mysql.") > Some(0.0))
                .map(|singly| singly > share / 2.0),
            rows_in_a_write: sink
                .and_then(|sink| Some(rows_per_s? * sink.write_ns? / SECOND_NS as f64)),
        }
    }
}

/// The connector and the database of the most frequent stack in that block's work.
fn main_plugin(
    measured: &Measured<'_>,
    block: Block,
) -> Option<(&'static str, Option<&'static Database>)> {
    let part = if block == Block::Sink {
        Limit::Sink
    } else {
        Limit::Source
    };
    let own = measured
        .tally
        .paced
        .iter()
        .filter(|paced| measured.part_of(paced) == Some(part) && paced.doing != Doing::Shuffle);
    let mut shares: Vec<(_, f64)> = Vec::new();
    for paced in own {
        let stack = &paced.thread.stack;
        let Some(name) = Connector::name_in(stack.call()) else {
            continue;
        };
        let plugin = (
            name,
            stack
                .request()
                .and_then(|(peer, _)| Database::named(peer))
                .filter(|_| name == "Jdbc"),
        );
        match shares.iter_mut().find(|(other, _)| *other == plugin) {
            Some((_, share)) => *share += paced.share,
            None => shares.push((plugin, paced.share)),
        }
    }
    shares
        .into_iter()
        .max_by(|(_, one), (_, other)| one.total_cmp(other))
        .map(|(plugin, _)| plugin)
}
