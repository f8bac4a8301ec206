//! The verdict and the advice, where only latency is known.

use super::Bottleneck;
use crate::analysis::Evidence;
use crate::analysis::findings::{Cause, Found};
use crate::language::{Message, message, tasks, units};
use crate::model::Component;
use crate::report::{Pressure, Tone, Verdict};

pub fn verdict(
    job: &Evidence<'_, '_>,
    bottleneck: &Bottleneck,
    first_found: Option<&Found<'_>>,
) -> Verdict {
    let headline = match bottleneck.component() {
        Some(component) => blaming(component, job, bottleneck, first_found),
        None => blaming_nothing(job, first_found),
    };
    let untraced_source = bottleneck
        .backlog
        .is_none()
        .then(|| message!("source-reads-not-traced"));
    let evidence = [
        backlog(job, bottleneck),
        time_caused(job, bottleneck),
        untraced_source,
    ];
    Verdict {
        headline,
        evidence: evidence.into_iter().flatten().collect(),
        component: bottleneck
            .component()
            .map(|component| component.name().to_owned()),
        stage: bottleneck.stage(),
        pressure: bottleneck.pressure(),
        tone: match bottleneck.pressure() {
            Pressure::Chronic => Tone::Bad,
            Pressure::None if bottleneck.limit.is_none() && first_found.is_none() => Tone::Calm,
            _ => Tone::Mixed,
        },
        is_notable: bottleneck.limit.is_some(),
        upstream: None,
    }
}

fn blaming_nothing(job: &Evidence<'_, '_>, first_found: Option<&Found<'_>>) -> Message {
    match first_found {
        _ if job.scope.end_to_end.is_none() => message!("nothing-timed"),
        Some(found) if matches!(found.cause, Cause::ClockSkew { .. }) => {
            message!(
                "no-stage-limits-but-distorted",
                reason = found.clause(job, None)
            )
        }
        Some(found) => message!("no-stage-limits-but", reason = found.clause(job, None)),
        None => message!("no-stage-limits"),
    }
}

fn blaming(
    component: Component,
    job: &Evidence<'_, '_>,
    bottleneck: &Bottleneck,
    first_found: Option<&Found<'_>>,
) -> Message {
    let mean_ns = bottleneck
        .limit
        .as_ref()
        .map_or(0.0, |stage| stage.latency.mean_ns);
    let mean = units::mean(mean_ns, job.scope.clock);
    let leading = first_found.filter(|_| bottleneck.is_led_by_finding);
    let reason = match (leading, &bottleneck.backlog) {
        (Some(found), _) => found.clause(job, Some(component)),
        (None, None) => message!("takes-time-a-row", mean = mean),
        (None, Some(queue)) if queue.pressure != Pressure::Chronic => {
            message!(
                "rows-met-a-backlog",
                rows = units::percent(queue.backlogged_share)
            )
        }
        (None, Some(_)) if bottleneck.sink_buffers => message!("flushes-cannot-keep-up"),
        (None, Some(_)) => message!("cannot-keep-up", mean = mean),
    };
    let reason = match first_found.filter(|_| leading.is_none()) {
        Some(found) if is_far_out_of_line(found) => message!(
            "reason-and-finding",
            reason = reason,
            finding = found.clause(job, None)
        ),
        _ => reason,
    };
    let who = tasks::component(component);
    match bottleneck.pressure() {
        Pressure::Chronic => message!("is-the-bottleneck", who = who, reason = reason),
        Pressure::Passing => message!("holds-rows-back", who = who, reason = reason),
        Pressure::None if leading.is_some() => message!("adds-latency", who = who, reason = reason),
        Pressure::None => message!("causes-most-latency", who = who, reason = reason),
    }
}

/// One table of thousands adds little to the whole even then, but it is the one thing that can simply be put right.
fn is_far_out_of_line(found: &Found<'_>) -> bool {
    const LEAST_RATIO: f64 = 5.0;
    match found.cause {
        Cause::SlowTable { contrast, .. } | Cause::Straggler { contrast, .. } => {
            contrast.ratio() >= LEAST_RATIO
        }
        _ => false,
    }
}

fn backlog(job: &Evidence<'_, '_>, bottleneck: &Bottleneck) -> Option<Message> {
    job.scope.end_to_end?;
    let Some(queue) = &bottleneck.backlog else {
        let has_queue = !job.pipeline.queues.is_empty();
        return Some(if has_queue {
            message!("no-back-pressure")
        } else {
            message!("back-pressure-unseen")
        });
    };
    let rows = units::percent(queue.backlogged_share);
    let stage = queue.stage.id;
    let median = units::measured(queue.stage.latency.p50_ns, job.scope.clock);
    let longest = units::measured(queue.stage.latency.max_ns, job.scope.clock);
    Some(match queue.pressure {
        Pressure::Chronic => message!(
            "back-pressure-chronic",
            rows = rows,
            median = median,
            stage = stage
        ),
        _ => message!(
            "back-pressure-partial",
            rows = rows,
            median = median,
            longest = longest,
            stage = stage
        ),
    })
}

fn time_caused(job: &Evidence<'_, '_>, bottleneck: &Bottleneck) -> Option<Message> {
    let pipeline = job.pipeline;
    let largest = bottleneck
        .caused_shares
        .stages()
        .next()
        .and_then(|stage| pipeline.stage(stage));
    let stage = bottleneck
        .limit
        .as_ref()
        .or(largest)
        .filter(|_| pipeline.total_ns > 0.0)?;
    let spent = units::percent(stage.sum_ns / pipeline.total_ns);
    let caused = units::percent(bottleneck.caused_shares.of(stage.id));
    Some(if bottleneck.backlog.is_some() && spent != caused {
        message!(
            "stage-causes-more",
            stage = stage.id,
            spent = spent,
            caused = caused
        )
    } else {
        let mean = units::mean(stage.latency.mean_ns, job.scope.clock);
        message!("stage-takes", stage = stage.id, spent = spent, mean = mean)
    })
}

pub fn advice(
    job: &Evidence<'_, '_>,
    bottleneck: &Bottleneck,
    first_found: Option<&Found<'_>>,
) -> Message {
    let component = bottleneck.component();
    let comes_first = |found: &&Found<'_>| {
        bottleneck.is_led_by_finding || component.is_none() || is_far_out_of_line(found)
    };
    if let Some(found) = first_found.filter(comes_first) {
        return found.advice(job);
    }
    match component {
        Some(_) if bottleneck.pressure() == Pressure::Passing => {
            message!("advice-passing-backlogs")
        }
        Some(Component::Sink) if bottleneck.sink_buffers => message!("advice-buffering-sink"),
        Some(Component::Sink) => message!("advice-sink-adds-latency"),
        Some(Component::Transform) => message!("advice-transform-adds-latency"),
        Some(_) => message!("advice-source-task-adds-latency"),
        None => message!("advice-look-at-the-source"),
    }
}
