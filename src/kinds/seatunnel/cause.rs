//! Why, as the samples show it: the calls behind the limit, in words and as data.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::Limit;
use super::account::{Account, Lag, Measured, Sampled};
use super::rates::length_ns;
use super::threads::{Doing, Gauges, Paced, Role, Thread};
use crate::diagnosis::{Call, Flame, Milliseconds, State, Use, WaitsOn, rounded};
use crate::language::{Message, message, text, units};
use crate::model::Component;

const MOST_CALLS: usize = 10;

/// A share of the samples as one of the job's time. The samples miss its start and its outages, and a call must not seem
/// to take more than its use does in the account.
fn of_the_whole(share: f64, used: Use, account: &Account<'_>, present: &Measured<'_>) -> f64 {
    let is_of_the_whole =
        account.budget.is_measured && !account.state().is_some_and(State::stands_still);
    let (whole, sampled) = (account.time().share_of(used), present.time().share_of(used));
    match is_of_the_whole && whole > 0.0 && whole < sampled {
        true => share * whole / sampled,
        false => share,
    }
}

/// The job's. Empty without samples.
pub fn calls(account: &Account<'_>) -> Vec<Call> {
    let Some(Sampled { present, .. }) = &account.sampled else {
        return Vec::new();
    };
    let mut calls = calls_in(present);
    for call in &mut calls {
        call.share = call
            .share
            .map(|share| of_the_whole(share, call.used, account, present));
    }
    calls.sort_by(|one, other| {
        other
            .share
            .unwrap_or(0.0)
            .total_cmp(&one.share.unwrap_or(0.0))
    });
    calls
}

pub fn calls_in(present: &Measured<'_>) -> Vec<Call> {
    let working = present
        .tally
        .paced
        .iter()
        .filter(|paced| paced.doing != Doing::Idle);
    let groups = Paced::grouped(working.copied(), |paced| {
        (
            paced.thread.stack.call(),
            paced.thread.stack.waits_on,
            present.use_of(paced),
        )
    });
    let call = |paced: &Paced<'_>| Call {
        frame: paced.thread.stack.call().to_owned(),
        share: (present.tally.samples > 1).then_some(paced.share * (1.0 - present.gc_share())),
        waits_on: paced.thread.stack.waits_on,
        used: present.use_of(paced),
        transform: paced.transform().map(String::from),
        is_shared: paced.thread.is_shared,
    };
    groups.iter().take(MOST_CALLS).map(call).collect()
}

fn subject(paced: &Paced<'_>, present: &Measured<'_>) -> Message {
    match (paced.transform(), present.part_of(paced), paced.thread.role) {
        (Some(name), ..) => message!("the-named-transform", name = name),
        (_, Some(Limit::Transform), _) => Limit::Transform.noun(),
        (_, Some(Limit::Sink), _) => Limit::Sink.noun(),
        (.., Role::Sink | Role::Writer) => Limit::Sink.noun(),
        _ => Limit::Source.noun(),
    }
}

/// "waits for PostgreSQL to answer executeBatch"
fn predicate(paced: &Paced<'_>) -> Message {
    let stack = &paced.thread.stack;
    let call = stack.short_call();
    let doing = match (paced.doing, stack.waits_on, stack.request()) {
        (Doing::NoSplit, ..) => message!("doing-no-split"),
        (Doing::Blocked, ..) => message!("doing-blocked"),
        (Doing::Shuffle, ..) => message!("doing-shuffle"),
        (Doing::PollChanges, ..) => message!("doing-poll-changes"),
        (Doing::Poll, _, Some((peer, _))) => message!("doing-poll-peer", peer = peer),
        (Doing::Poll, ..) => message!("doing-poll", call = call),
        (Doing::Snapshot, Some(WaitsOn::Sleep), None) => message!("doing-snapshot"),
        (_, Some(WaitsOn::Network), Some((peer, "next"))) => message!("doing-fetch", peer = peer),
        (_, Some(WaitsOn::Network), Some((peer, request))) => {
            message!("doing-request", peer = peer, request = request)
        }
        (.., Some((peer, request))) if stack.awaits_kafkas_producer() => {
            message!("doing-request", peer = peer, request = request)
        }
        (_, Some(WaitsOn::Network), None) => message!("doing-network", call = call),
        (Doing::OpensFile, ..) => message!("doing-opens-files", call = call),
        (Doing::Snapshot, Some(WaitsOn::Lock), _) if stack.has("ChangeEventQueue.enqueue") => {
            message!("doing-debeziums-queue")
        }
        (_, Some(WaitsOn::Lock), _) => message!("doing-lock", call = call),
        (_, Some(WaitsOn::Sleep), _) => message!("doing-sleep", call = call),
        (_, None, _) => message!("doing-cpu", call = call),
    };
    match paced.thread.is_shared {
        true => message!("doing-in-shared-thread", doing = doing),
        false => doing,
    }
}

/// A clause: "the sink waits for PostgreSQL to answer executeBatch".
pub fn what_it_does(account: &Account<'_>) -> Option<Message> {
    let present = &account.sampled.as_ref()?.present;
    if account.limit() == Some(Limit::Gc) {
        return Some(message!(
            "jvm-collects",
            share = units::whole_percent(present.gc_share())
        ));
    }
    let paced = present.main_call(present.largest_part())?;
    Some(message!(
        "subject-does",
        subject = subject(&paced, present),
        doing = predicate(&paced)
    ))
}

/// The limit with its reason: "the sink, which waits for PostgreSQL to answer executeBatch 96% of the time".
pub fn of_limit(limit: Limit, account: &Account<'_>) -> Option<Message> {
    let present = &account.sampled.as_ref()?.present;
    let percent =
        |share: f64, used| units::whole_percent(of_the_whole(share, used, account, present));
    let of_use = |used| percent(present.time().share_of(used), used);
    if !present.explains(limit) || present.tally.samples < 2 {
        return None;
    } else if limit == Limit::Gc {
        return Some(message!("limit-gc", share = of_use(Use::Gc)));
    }
    let paced = present.main_call(Some(limit))?;
    let stack = &paced.thread.stack;
    // A snapshot's time is spread over many calls, so that the largest says little.
    let in_snapshot = present.tally.share_of(Doing::Snapshot);
    if limit == Limit::Source && in_snapshot > 2.0 * paced.share {
        return Some(message!(
            "limit-doing",
            subject = limit.noun(),
            doing = message!("doing-reads-snapshot"),
            share = percent(in_snapshot * (1.0 - present.gc_share()), Use::Read)
        ));
    }
    let name = match paced.transform() {
        Some(name) => message!("the-named-transform", name = name),
        None => Message::verbatim(stack.short_call()),
    };
    // Where it is one call, it has that call's share in the list.
    let is_listed = |call: &Call| {
        (&*call.frame, call.waits_on) == (stack.call(), stack.waits_on)
            && paced.transform().is_none()
            && !matches!(
                paced.doing,
                Doing::Poll | Doing::PollChanges | Doing::Shuffle
            )
    };
    let listed = calls(account).into_iter().find(is_listed);
    let share = (listed.and_then(|call| call.share)).map_or(
        percent(
            paced.share * (1.0 - present.gc_share()),
            present.use_of(&paced),
        ),
        units::whole_percent,
    );
    match limit {
        Limit::Throttle => None,
        Limit::Cpu => Some(message!(
            "limit-cpu",
            cores = present.tally.gauges.cores?,
            share = share,
            name = name
        )),
        Limit::Checkpoint => Some(message!(
            "limit-checkpoint",
            share = of_use(Use::Checkpoint)
        )),
        _ => Some(message!(
            "limit-doing",
            subject = subject(&paced, present),
            doing = predicate(&paced),
            share = share
        )),
    }
}

/// Whole sentences.
pub fn evidence(account: &Account<'_>) -> Vec<Message> {
    let Some(sampled) = &account.sampled else {
        return Vec::new();
    };
    let (present, job) = (&sampled.present, sampled.timeline.job);
    let (tally, gauges) = (&present.tally, &present.tally.gauges);
    let mut calls = calls(account);
    let Some(first) = calls.first() else {
        return vec![message!("threads-idle")];
    };
    if first.share.is_none() {
        return vec![message!("one-dump-frame", frame = first.frame.as_str())];
    }
    let mut frames = BTreeSet::new();
    calls.retain(|call| frames.insert(call.frame.clone()));
    let large = calls.iter().filter(|call| call.share >= Some(0.05)).take(3).map(|call| {
                message!("use-and-share", use = Message::verbatim(Call::short_name(&call.frame)), share = units::whole_percent(call.share.unwrap_or(0.0)))
    });
    let large = Vec::from_iter(large);
    let time = units::rough_duration(length_ns(&tally.time_ns));
    let mut sentences = Vec::from_iter((!large.is_empty()).then(|| {
        message!(
            "samples-show-calls",
            samples = units::count(tally.samples),
            time = time,
            calls = Message::first_few(large)
        )
    }));
    sentences.push(match gauges.cores_busy.zip(gauges.cores) {
        // The headline has the collections.
        Some((busy, cores)) if account.limit() == Some(Limit::Gc) => {
            message!("jvm-cores", busy = format!("{busy:.1}"), cores = cores)
        }
        Some((busy, cores)) => message!(
            "jvm-load",
            busy = format!("{busy:.1}"),
            cores = cores,
            gc = units::whole_percent(present.gc_share())
        ),
        None => message!("dumps-have-no-cpu"),
    });
    if let Some((least, most)) = gauges.full_heap() {
        sentences.push(message!(
            "heap-stays-full",
            least = units::bytes(least),
            most = units::bytes(most)
        ));
    }
    // Of a job that has ended, it may be the lag of an earlier time.
    let when = if account.ending.is_some() {
        "once"
    } else {
        "lately"
    };
    sentences.extend(sampled.lag.map(|lag| match lag {
        Lag::Messages {
            count: messages, ..
        } => message!(
            "lag-messages",
            messages = units::count(messages),
            when = when
        ),
        Lag::Ns(ns) => message!("lag-time", time = units::rough_duration(ns), when = when),
        Lag::InSnapshot => message!("lag-snapshot", when = when),
    }));
    let has_checkpoint_time = present
        .time()
        .0
        .iter()
        .any(|&(used, share)| used == Use::Checkpoint && share >= 0.05);
    sentences.extend(
        job.checkpoints
            .phases()
            .filter(|_| has_checkpoint_time)
            .map(|phases| {
                message!(
                    "checkpoint-phases",
                    reach = units::rough_duration(phases.to_the_sinks_ns),
                    sinks = units::rough_duration(phases.in_the_sinks_ns),
                    commit = units::rough_duration(phases.commit_ns)
                )
            }),
    );
    let other_jobs = job
        .moments()
        .map(|moment| moment.other_jobs)
        .max()
        .filter(|&jobs| jobs > 0);
    sentences.extend(other_jobs.map(|jobs| message!("server-is-shared", jobs = jobs)));
    sentences
}

pub fn flames(sampled: &Sampled<'_>) -> Vec<Flame> {
    let mut flames = [Component::Source, Component::Transform, Component::Sink].map(|part| Flame {
        part,
        stacks: BTreeMap::new(),
    });
    for moment in sampled.timeline.job.moments() {
        // A wait for another of the job's threads is that thread's time.
        let has = |role| moment.threads.iter().any(|thread| thread.role == role);
        let is_its_own = |thread: &&Thread| {
            !thread.is_shared || moment.pacers().any(|pacer| pacer.thread.id == thread.id)
        };
        for thread in moment.threads.iter().filter(is_its_own) {
            let flame = match (thread.stack.doing, thread.role) {
                (Doing::Idle | Doing::Blocked, _) => continue,
                (Doing::AwaitsWriter, _) if has(Role::Writer) => continue,
                (Doing::Poll, Role::Source) if has(Role::Fetcher) || has(Role::Reader) => continue,
                (Doing::Transform, _) => &mut flames[1],
                (Doing::Shuffle, _) | (_, Role::Sink | Role::Writer) => &mut flames[2],
                _ => &mut flames[0],
            };
            *flame
                .stacks
                .entry(thread.stack.telling_frames().cloned().collect())
                .or_default() += moment.weight;
        }
    }
    flames.sort_by_key(|flame| Reverse(flame.stacks.values().sum::<u64>()));
    flames
        .into_iter()
        .filter(|flame| !flame.stacks.is_empty())
        .collect()
}

/// The job's key `samples` in the JSON.
pub fn keys(sampled: &Sampled<'_>) -> Value {
    let job = sampled.timeline.job;
    let workers = job.jvms.values().map(|jvm| {
        let gauges = Gauges::of(jvm, &[&jvm.moments]);
        json!({
            "name": jvm.worker.as_deref().map(text::printable),
            "samples": jvm.moments.iter().map(|moment| moment.weight).sum::<u64>(),
            "cores": gauges.cores,
            "cores_busy": gauges.cores_busy.map(rounded),
            "gc_share": gauges.gc_share.map(rounded),
            "least_heap_bytes": gauges.least_heap_bytes,
            "most_heap_bytes": gauges.most_heap_bytes,
        })
    });
    let lag = sampled.lag.map(|lag| match lag {
        Lag::Messages {
            count: messages, ..
        } => json!({"messages": messages}),
        Lag::Ns(ns) => json!({"phase": "changes", "ms": Milliseconds::of(ns)}),
        Lag::InSnapshot => json!({"phase": "snapshot"}),
    });
    let checkpoints = job.checkpoints.phases().map(|phases| {
        json!({
            "count": phases.count,
            "to_the_sinks_ms": Milliseconds::of(phases.to_the_sinks_ns),
            "in_the_sinks_ms": Milliseconds::of(phases.in_the_sinks_ns),
            "commit_ms": Milliseconds::of(phases.commit_ns),
        })
    });
    json!({
        "workers": Vec::from_iter(workers),
        "lag": lag,
        "checkpoints": checkpoints,
        "queue_rows": job.queue_rows,
        "restarts": job.restarts,
    })
}
