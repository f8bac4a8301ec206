//! The account in sentences: the job's state, its rate, its limit, and where its time went.

use super::account::{Account, Load, Sampled, Waits};
use super::job_files::{Ended, Ending};
use super::rates::{Doubt, Lanes, Logged};
use super::{Facts, JobConfig, JobLog, Limit, Stamper, cause};
use crate::analysis::Queue;
use crate::diagnosis::{Basis, Pressure, State};
use crate::language::{Message, message, tasks, units};
use crate::model::{Component, zone};

/// The finding that leads.
pub struct Lead {
    pub clause: Message,
    /// It is the reason for the limit, and not something that happened besides.
    pub explains_limit: bool,
}

/// With its date. A log's times are in the client's zone, which only `--tz` can name.
pub fn moment(time_ns: u64, basis: Basis) -> String {
    match basis {
        // A dump that is pasted without its date has only the JVM's age.
        _ if !zone::is_dated(time_ns) => format!("+{}", units::rough_duration(time_ns)),
        Basis::Log if zone::is_utc() => zone::civil(time_ns).strftime("%F %T").to_string(),
        _ => units::time(time_ns),
    }
}

/// What the job is doing, and since when.
fn state(account: &Account<'_>) -> Message {
    let at = |time_ns| moment(time_ns, account.basis());
    let (start, end) = (at(account.time_ns.start), at(account.time_ns.end));
    let since = match account.standstill().map(|loss| loss.time_ns.start) {
        Some(time_ns) if time_ns > account.time_ns.start => Message::verbatim(at(time_ns)),
        _ => message!("time-or-earlier", time = &*start),
    };
    match (account.state(), account.ending) {
        (Some(State::Stuck), _) => message!("state-stuck", since = since),
        (_, Some(ending)) => ended(ending, account.basis()),
        (Some(State::Quiet), _) => message!("state-quiet", since = since),
        (Some(State::Idle), _) => message!("state-idle", since = since),
        (Some(State::NeverStarted), _) => message!("state-never-started", since = start),
        (Some(_), None) if !account.has_rate() => message!("state-moving-at", time = end),
        (Some(_), None) => message!("state-moving", since = start),
        (None, None) if account.lanes.is_some() => message!("state-traces-end", time = end),
        (None, None) if !zone::is_dated(account.time_ns.start) => message!("state-unknown"),
        (None, None)
            if account
                .sampled
                .as_ref()
                .is_some_and(Sampled::outlived_the_job) =>
        {
            message!("state-threads-gone", time = end)
        }
        (None, None) => message!("state-one-reply", time = end),
    }
}

fn ended(ending: Ending, basis: Basis) -> Message {
    let time = match ending.time_ns {
        0 => message!("unknown-time"),
        time_ns => Message::verbatim(moment(time_ns, basis)),
    };
    match ending.how {
        Ended::Finished => message!("state-finished", time = time),
        Ended::Canceled => message!("state-canceled", time = time),
        Ended::Failed => message!("state-failed", time = time),
        Ended::Somehow => message!("state-ended", time = time),
        Ended::OutOfReach => message!("state-out-of-reach", time = time),
    }
}

/// For a log that counts no rows.
fn without_counts(log: &JobLog) -> Message {
    let state = match (log.last_ending(), log.submits_ns.last()) {
        (Some(ending), _) => ended(ending, Basis::Log),
        (None, Some(&time_ns)) => message!("state-submitted", time = moment(time_ns, Basis::Log)),
        (None, None) => message!("state-unknown"),
    };
    match log.has_expired_checkpoint {
        true => message!(
            "headline-of-state",
            state = state,
            finding = message!("checkpoint-expired")
        ),
        false => message!("headline-without-counts", state = state),
    }
}

/// `key` is the first to try.
pub fn headline(
    account: &Account<'_>,
    finding: Option<Lead>,
    key: Option<&str>,
    facts: &Facts<'_, '_>,
) -> Message {
    let config = facts.files.config;
    match (&account.waits, facts.files.log) {
        _ if account.has_rate() || account.sampled.is_some() => {}
        (Some(waits), _) => return without_rate(waits, finding, facts),
        (None, log) => return without_counts(log.unwrap_or(&JobLog::default())),
    }
    let state = state(account);
    let doing = cause::what_it_does(account);
    // A rate would hide that it has none.
    if let Some(standing) = account.state().filter(|state| state.stands_still()) {
        let length = account.standstill().map_or(account.ns, |loss| loss.ns);
        return match (doing, finding) {
            _ if standing == State::Idle => message!("headline-idle", state = state),
            (Some(doing), _) => message!(
                "headline-standing",
                state = state,
                length = units::rough_duration(length),
                doing = doing
            ),
            (None, Some(finding)) => {
                message!("headline-of-state", state = state, finding = finding.clause)
            }
            (None, None) => message!(
                "headline-of-state",
                state = state,
                finding = message!("no-row-yet")
            ),
        };
    }
    let rate = units::rough_count(account.rows_per_s());
    let lead = match account.rows_passed_on() {
        _ if !account.has_rate() => state,
        Some(share) => message!(
            "state-and-two-rates",
            state = state,
            rate = rate,
            written = units::rough_count(share * account.rows_per_s())
        ),
        None => message!("state-and-rate", state = state, rate = rate),
    };
    if account.keeps_up() == Some(true) {
        return match account.ending {
            Some(_) => message!("headline-kept-up", lead = lead),
            None => message!("headline-keeps-up", lead = lead),
        };
    }
    let Some(limit) = account.limit() else {
        if let Some(doing) = doing.filter(|_| finding.is_none()) {
            return message!("headline-with-glimpse", lead = lead, doing = doing);
        }
        return match finding {
            Some(finding) => message!("headline-of-state", state = lead, finding = finding.clause),
            None => message!("headline-without-limit", lead = lead),
        };
    };
    let (limit, finding, explains_limit) = match finding {
        Some(finding) => (
            cause::of_limit(limit, account).unwrap_or(limit.noun()),
            finding.clause,
            finding.explains_limit,
        ),
        None => {
            let limit =
                cause::of_limit(limit, account).unwrap_or_else(|| reason(limit, account, config));
            return match key {
                Some(key) => message!("headline-with-key", lead = lead, limit = limit, key = key),
                None => message!("headline", lead = lead, limit = limit),
            };
        }
    };
    match key {
        _ if !explains_limit => message!(
            "headline-with-other-finding",
            lead = lead,
            limit = limit,
            finding = finding
        ),
        Some(key) => message!(
            "headline-with-finding-and-key",
            lead = lead,
            limit = limit,
            finding = finding,
            key = key
        ),
        None => message!(
            "headline-with-finding",
            lead = lead,
            limit = limit,
            finding = finding
        ),
    }
}

/// With no rate, only the latency can be explained.
fn without_rate(waits: &Waits, finding: Option<Lead>, facts: &Facts<'_, '_>) -> Message {
    let Some(who) = waits.component().map(tasks::component) else {
        return match finding {
            _ if facts.scope.end_to_end.is_none() => message!("nothing-timed"),
            Some(finding) => message!("no-stage-limits-but", reason = finding.clause),
            None => message!("no-stage-limits"),
        };
    };
    let mean_ns = waits
        .limit
        .as_ref()
        .map_or(0.0, |stage| stage.latency.mean_ns);
    let mean = units::mean(mean_ns, facts.scope.clock);
    let reason = match &waits.backlog {
        None => message!("takes-time-a-row", mean = mean),
        Some(queue) if queue.pressure != Pressure::Chronic => message!(
            "rows-met-a-backlog",
            rows = units::percent(queue.backlogged_share)
        ),
        Some(_) if waits.is_behind_a_buffer() => message!("flushes-cannot-keep-up"),
        Some(_) => message!("cannot-keep-up", mean = mean),
    };
    let reason = match finding {
        Some(finding) if finding.explains_limit => finding.clause,
        Some(finding) => message!(
            "reason-and-finding",
            reason = reason,
            finding = finding.clause
        ),
        None => reason,
    };
    match waits.pressure() {
        Pressure::Chronic => message!("is-the-bottleneck", who = who, reason = reason),
        Pressure::Partial => message!("holds-rows-back", who = who, reason = reason),
        Pressure::None => message!("adds-latency", who = who, reason = reason),
    }
}

/// The limit, with the main reason for naming it: "the transform, which is busy 95% of the time".
fn reason(limit: Limit, account: &Account<'_>, config: Option<&JobConfig>) -> Message {
    let load = account.load.as_ref();
    let busy = load.and_then(|load| load.part(limit.component()?)?.busy);
    match limit {
        _ if !account.is_limited_by_its_pace() || limit.is_overhead() => limit.noun(),
        Limit::Throttle => rate_limit(config, load),
        Limit::SourceOrTransform if config.is_none_or(|config| !config.transforms.is_empty()) => {
            message!("limit-source-or-transform")
        }
        Limit::Source | Limit::SourceOrTransform => message!("limit-source"),
        Limit::Sink if load.is_none_or(|load| load.backlog.is_mostly_full()) => {
            message!("limit-backed-up-sink")
        }
        _ => message!(
            "limit-busy",
            part = limit.noun(),
            busy = units::whole_percent(busy.unwrap_or(1.0))
        ),
    }
}

fn rate_limit(config: Option<&JobConfig>, load: Option<&Load>) -> Message {
    let only_on_rows = config.filter(|config| config.bytes_per_second.value().is_none());
    let waits = load
        .and_then(|load| load.limiter_waits)
        .filter(|waits| waits.share > 0.0);
    match (
        only_on_rows.and_then(|config| config.rows_per_second.value()),
        waits,
    ) {
        (Some(limit), _) => message!("limit-rows-a-lane", rows = units::count(limit)),
        (None, Some(waits)) => message!(
            "limit-seen-limiter",
            share = units::whole_percent(waits.share)
        ),
        (None, None) => Limit::Throttle.noun(),
    }
}

/// Whole sentences.
pub fn evidence(account: &Account<'_>, facts: &Facts<'_, '_>) -> Vec<Message> {
    let files = facts.files;
    let canceled = account
        .ending
        .filter(|_| account.state() == Some(State::Stuck));
    let canceled =
        canceled.map(|ending| message!("sentence", clause = ended(ending, account.basis())));
    let mut evidence = Vec::from_iter(canceled);
    if account.rows_read > 0 {
        evidence.extend(rows_and_time(account));
        match (&account.lanes, &account.load, &account.logged) {
            _ if !account.is_limited_by_its_pace() => {}
            _ if account.budget.is_measured => {}
            (Some(lanes), Some(load), _) => evidence.extend(of_traces(account, load, lanes, facts)),
            (_, _, Some(logged)) if !logged.is_agents => {
                evidence.extend(of_log(logged, files.config))
            }
            _ => {}
        }
    }
    evidence.extend(cause::evidence(account));
    evidence.extend(
        account
            .waits
            .iter()
            .flat_map(|waits| of_waits(waits, facts)),
    );
    // A stream that has nothing to read, one whose reads are slow and one whose reader has died all leave the queue empty.
    let may_be_stream = match &account.sampled {
        Some(sampled) => sampled.may_lack_input(files.is_streaming()),
        None => files.is_streaming() != Some(false),
    };
    let is_source = matches!(
        account.limit(),
        Some(Limit::Source | Limit::SourceOrTransform)
    );
    let has_ended = account.ending.is_some();
    evidence.extend(
        (may_be_stream
            && is_source
            && !has_ended
            && (account.has_rate() || account.sampled.is_some()))
        .then(|| message!("stream-idle-or-behind")),
    );
    let lanes = account.lanes.iter().flat_map(|lanes| &lanes.lanes);
    let restarts = lanes
        .map(|lane| lane.slowest_route().restarts)
        .chain(files.samples.map(|samples| samples.restarts))
        .max()
        .filter(|&restarts| restarts > 0);
    evidence.extend(restarts.map(|restarts| message!("restarted", times = restarts)));
    if account.lanes.is_some() {
        evidence.extend(files.is_filtered.then(|| message!("filtered")));
        evidence.extend(
            (files.log.is_none() && account.state().is_none())
                .then(|| message!("traces-hide-the-end")),
        );
    }
    evidence
}

fn rows_and_time(account: &Account<'_>) -> Vec<Message> {
    let (read, time) = (
        units::count(account.rows_read),
        units::rough_duration(account.ns),
    );
    let rate = units::rough_count(account.rows_per_s());
    let mut sentences = vec![match account.rows_written {
        Some(written) => message!(
            "rows-read-and-written",
            read = read,
            written = units::count(written),
            time = time
        ),
        None => message!("rows-in-time", read = read, time = time),
    }];
    if account.losses.iter().any(|loss| account.is_notable(loss)) && account.moving_ns() > 0 {
        let moving = units::rough_count(account.moving_rows_per_s());
        sentences.push(message!("rate-while-moving", rate = rate, moving = moving));
    }
    let large = account
        .time()
        .0
        .into_iter()
        .filter(|&(_, share)| share >= 0.05)
        .take(3);
    let uses = large.map(|(used, share)| message!("use-and-share", use = used.noun(), share = units::whole_percent(share)));
    let uses = Vec::from_iter(uses);
    sentences.extend(
        (!uses.is_empty()).then(|| message!("time-by-use", uses = Message::first_few(uses))),
    );
    sentences
}

fn of_traces(
    account: &Account<'_>,
    load: &Load,
    lanes: &Lanes<'_>,
    facts: &Facts<'_, '_>,
) -> Vec<Message> {
    let (limit, files, is_agents) = (
        account.budget.limit,
        facts.files,
        facts.stamper == Stamper::Agent,
    );
    let rows =
        units::rough_count(load.backlog.rows * account.rows_passed_on().unwrap_or(1.0).min(1.0));
    let mut evidence = vec![match load.consumer_segment {
        None => message!("no-queue"),
        Some(_) if limit.is_none() => message!("neither-waits", rows = rows),
        Some(_) if account.is_backed_up() => message!("queue-backed-up", rows = rows),
        Some(_) if load.backlog.rows < 2.0 => message!("queue-empty"),
        Some(_) => message!("queue-keeps-up", rows = rows),
    }];
    if let Some(transform) = load.part(Component::Transform) {
        let time = units::rough_duration(transform.row_ns as u64);
        let busy = units::whole_percent(transform.busy.unwrap_or(0.0));
        evidence.push(match transform.write_ns {
            Some(_) => message!("transform-busy", time = time, busy = busy),
            None => message!("transform-unseen"),
        });
    }
    if limit == Some(Limit::Source)
        && load
            .limiter_waits
            .is_some_and(|waits| waits.show_no_limit())
    {
        evidence.push(message!("no-limiter-waits"));
    }
    if limit == Some(Limit::Sink)
        && account.sampled.is_none()
        && files.config.and_then(JobConfig::has_checkpoints) == Some(true)
    {
        evidence.push(message!("checkpoints-unseen"));
    }
    if lanes.hides_lanes(files.config.and_then(JobConfig::lanes)) {
        let key = if is_agents {
            "stain-trace-sample-interval"
        } else {
            "sample_interval"
        };
        evidence.push(message!("cap-hides-lanes", key = key));
    }
    evidence
}

fn of_waits(waits: &Waits, facts: &Facts<'_, '_>) -> Vec<Message> {
    let measured = |ns| units::measured(ns, facts.scope.clock);
    let mut evidence = vec![match &waits.backlog {
        Some(Queue {
            stage,
            backlogged_share,
            ..
        }) => message!(
            "back-pressure",
            pressure = if waits.pressure() == Pressure::Chronic {
                "chronic"
            } else {
                "partial"
            },
            rows = units::percent(*backlogged_share),
            median = measured(stage.latency.p50_ns),
            longest = measured(stage.latency.max_ns),
            stage = stage.id
        ),
        None if facts.pipeline.queues.is_empty() => message!("back-pressure-unseen"),
        None => message!("no-back-pressure"),
    }];
    evidence.extend(waits.limit.as_ref().map(|stage| {
        let spent = units::percent(facts.share_of_latency(stage.sum_ns));
        let caused = units::percent(waits.caused_shares.of(stage.id));
        message!(
            "stage-causes",
            stage = stage.id,
            spent = spent,
            caused = caused
        )
    }));
    evidence.extend(
        waits
            .backlog
            .is_none()
            .then(|| message!("source-reads-not-traced")),
    );
    evidence
}

fn of_log(logged: &Logged, config: Option<&JobConfig>) -> Vec<Message> {
    let rows = units::rough_count(logged.rows_queued.unwrap_or(0.0).max(0.0));
    let mut evidence = vec![match logged.doubt {
        Some(Doubt::OnlyTotals) => message!("log-has-only-totals"),
        Some(Doubt::SeveralSinks) => message!("log-has-several-sinks"),
        Some(Doubt::CountsDiverge) => message!("log-counts-diverge"),
        None if logged.is_half_full => message!("neither-waits", rows = rows),
        None if logged.is_backed_up() => {
            message!("log-backed-up", rows = rows, lanes = logged.full_lanes())
        }
        None if config.is_none() => message!("log-keeps-up-with-one-sink"),
        None => message!("log-keeps-up"),
    }];
    let with_room = logged.lanes_with_room(config);
    evidence.extend(with_room.map(|lanes| message!("log-lanes-with-room", lanes = lanes)));
    evidence.push(
        match config.is_some_and(|config| config.transforms.is_empty()) {
            true => message!("log-cannot-show"),
            false => message!("log-cannot-tell"),
        },
    );
    evidence
}
