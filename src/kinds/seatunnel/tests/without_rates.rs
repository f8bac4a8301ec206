//! The diagnosis from latency, scored on simulated jobs with a known cause. `STAINTRACE_SEEDS=1000` scores more of them.

use rayon::prelude::*;
use staintrace_simulator::{self as simulator, Cause as Planted, Row, Scenario, Shape};

use crate::analysis::Job;
use crate::diagnosis::{Finding, Pressure};
use crate::kinds::{Dossier, analyze, new_summary};
use crate::language::Lang;
use crate::model::{Component, DAY_NS, SECOND_NS, TaskId};
use crate::testing::{add_rows, diagnose, finding_kinds, seeds};

fn is_planted(planted: &simulator::Job, found: &Finding) -> bool {
    let is_near =
        |time_ns: u64, s: f64| ((time_ns - planted.start_ns) as f64 / 1e9 - s).abs() <= 30.0;
    match (planted.cause, found.kind()) {
        (Planted::Straggler { lane, .. }, "straggler")
        | (Planted::ClockSkew { lane, .. }, "clock_skew") => {
            serde_json::json!(found)["tasks"]
                == serde_json::json!([TaskId(planted.sink_task_id(lane)).to_string()])
        }
        (Planted::SlowTable { table, .. }, "slow_table")
        | (Planted::DroppedRows { table, .. }, "errors") => {
            found.subject.table() == Some(&planted.table_name(table))
        }
        (Planted::Incident { start_s, end_s, .. }, "incident") => {
            let time_ns = found.subject.time_ns().unwrap();
            is_near(time_ns.start, start_s) && is_near(time_ns.end, end_s)
        }
        (
            Planted::PeriodicStall { period_s, .. } | Planted::SlowSpells { period_s, .. },
            "periodic",
        ) => (serde_json::json!(found)["period_s"].as_f64().unwrap() / period_s - 1.0).abs() <= 0.1,
        (Planted::Drift { .. }, "drift") => true,
        _ => false,
    }
}

/// What a right diagnosis of a planted cause says.
#[derive(Default)]
struct Expected {
    component: Option<Component>,
    /// `None` where it may go either way.
    back_pressure: Option<bool>,
    needs_finding: bool,
    also_true: &'static [&'static str],
}

impl Expected {
    fn of(planted: &simulator::Job) -> Self {
        let healthy = Self {
            back_pressure: Some(false),
            ..Self::default()
        };
        let backed_up_by = |component| Self {
            component: Some(component),
            back_pressure: Some(true),
            ..Self::default()
        };
        match planted.cause {
            Planted::None => healthy,
            Planted::SlowSink { .. } => Self {
                also_true: &["drift"],
                ..backed_up_by(Component::Sink)
            },
            Planted::SlowTransform { .. } if planted.shape == Shape::TransformBeforeQueue => Self {
                component: Some(Component::Transform),
                ..healthy
            },
            Planted::SlowTransform { .. } => Self {
                also_true: &["drift"],
                ..backed_up_by(Component::Transform)
            },
            Planted::BatchFlush { .. } => Self {
                also_true: &["drift", "periodic"],
                ..backed_up_by(Component::Sink)
            },
            Planted::Straggler { .. } | Planted::SlowTable { .. } => Self {
                needs_finding: true,
                ..backed_up_by(Component::Sink)
            },
            Planted::Incident { .. }
            | Planted::Drift { .. }
            | Planted::SlowSpells { .. }
            | Planted::PeriodicStall { .. } => Self {
                component: Some(Component::Sink),
                needs_finding: true,
                ..Self::default()
            },
            Planted::ClockSkew { .. } | Planted::DroppedRows { .. } => Self {
                needs_finding: true,
                ..healthy
            },
        }
    }
}

/// What was wrong, if anything. Any finding but the planted one is a false alarm, except those that are also true: a
/// queue that is filling does drift, and batches are periodic.
fn mistake(planted: &simulator::Job, job: &Job<'_>) -> Option<String> {
    let expected = Expected::of(planted);
    let Expected {
        component,
        back_pressure,
        needs_finding,
        also_true,
    } = expected;
    let verdict = &job.diagnosis.verdict;
    let findings = &job.diagnosis.findings;
    let (right, others): (Vec<_>, Vec<_>) = findings
        .iter()
        .partition(|finding| is_planted(planted, finding));
    let names_component = verdict.component.as_deref() == component.map(Component::name);
    let is_right = (component.is_none() && needs_finding || names_component)
        && back_pressure.is_none_or(|expected| expected == (verdict.pressure != Pressure::None))
        && right.len() == usize::from(needs_finding)
        && others
            .iter()
            .all(|finding| also_true.contains(&finding.kind()))
        && findings.iter().all(|finding| !finding.examples.is_empty());
    let headline = verdict.headline.text(Lang::English);
    (!is_right).then(|| format!("{planted:.2?}\n  -> {headline} {:?}", finding_kinds(job)))
}

fn assert_score(scenarios: &[Scenario], least_right: f64) {
    let seeds = seeds();
    let mut mistakes: Vec<&Scenario> = Vec::new();
    for scenario in scenarios {
        let try_seed = |seed| {
            let planted = scenario.job(seed);
            diagnose(&planted, &planted.simulate(), |job| mistake(&planted, job))
        };
        let wrong: Vec<String> = (0..seeds).into_par_iter().filter_map(try_seed).collect();
        println!(
            "{scenario:?}: {} of {seeds} right",
            seeds - wrong.len() as u64
        );
        wrong
            .iter()
            .take(3)
            .for_each(|mistake| println!("  {mistake}"));
        mistakes.extend(
            (wrong.len() as f64 > ((1.0 - least_right) * seeds as f64).ceil()).then_some(scenario),
        );
    }
    assert!(mistakes.is_empty(), "too many wrong in {mistakes:?}");
}

#[test]
fn healthy_jobs_raise_no_alarm() {
    use Scenario::*;
    assert_score(
        &[
            Healthy,
            HealthyHeavyTail,
            HealthyBusy,
            HealthyManyTables,
            HealthyFewRecords,
        ],
        0.98,
    );
}

#[test]
fn the_limiting_component_is_named() {
    use Scenario::*;
    assert_score(
        &[
            SlowSink,
            SlowTransformBeforeQueue,
            SlowTransformAfterQueue,
            BatchFlush,
        ],
        0.95,
    );
}

#[test]
fn planted_groups_are_found() {
    use Scenario::*;
    assert_score(
        &[
            Straggler,
            HiddenStraggler,
            SlowTable,
            ClockBehind,
            ClockAhead,
            DroppedRows,
        ],
        0.95,
    );
}

#[test]
fn planted_changes_over_time_are_found() {
    use Scenario::*;
    assert_score(
        &[Incident, HiddenIncident, PeriodicStall, SlowSpells, Drift],
        0.95,
    );
}

#[track_caller]
fn assert_right(planted: &simulator::Job, rows: &[Row]) {
    if let Some(mistake) = diagnose(planted, rows, |job| mistake(planted, job)) {
        panic!("{mistake}");
    }
}

#[test]
fn a_run_of_ten_seconds_is_enough() {
    let causes = [
        Planted::SlowSink { factor: 15.0 },
        Planted::Straggler {
            lane: 1,
            factor: 15.0,
        },
        Planted::SlowTable {
            table: 2,
            factor: 70.0,
        },
        Planted::Incident {
            start_s: 4.0,
            end_s: 5.5,
            factor: 15.0,
        },
        Planted::PeriodicStall {
            period_s: 1.2,
            stall_s: 0.15,
        },
        Planted::Drift { factor: 5.0 },
    ];
    for cause in causes {
        let job = simulator::Job {
            cause,
            duration_s: 10.0,
            sample_interval: 3,
            queue_capacity: 64,
            ..Default::default()
        };
        assert_right(&job, &job.simulate());
    }
}

/// Sparse enough to simulate quickly, and still half a million records.
fn month(cause: Planted) -> simulator::Job {
    let duration_s = (30 * DAY_NS / SECOND_NS) as f64;
    simulator::Job {
        cause,
        duration_s,
        lanes: 2,
        rows_per_s: 0.1,
        sample_interval: 1,
        ..Default::default()
    }
}

#[test]
fn a_run_of_thirty_days_hides_nothing() {
    let causes = [
        Planted::None,
        Planted::Incident {
            start_s: 1_000_000.0,
            end_s: 1_000_300.0,
            factor: 2_000.0,
        },
        Planted::Incident {
            start_s: 700_000.0,
            end_s: 708_000.0,
            factor: 12.0,
        },
        Planted::PeriodicStall {
            period_s: 45.0,
            stall_s: 2.5,
        },
        Planted::PeriodicStall {
            period_s: 21_600.0,
            stall_s: 120.0,
        },
        Planted::Drift { factor: 3.0 },
    ];
    causes
        .into_par_iter()
        .map(month)
        .for_each(|job| assert_right(&job, &job.simulate()));
}

/// With this many jobs, each keeps the least detail that any does.
#[test]
fn each_job_among_many_gets_its_own_diagnosis() {
    use Scenario::*;
    let scenarios = [
        Healthy,
        SlowSink,
        SlowTransformAfterQueue,
        Straggler,
        SlowTable,
        Incident,
        PeriodicStall,
        Drift,
        ClockBehind,
    ];
    let planted = (0..seeds().div_ceil(3)).flat_map(|seed| {
        scenarios.map(|scenario| simulator::Job {
            id: format!("{scenario:?}{seed}"),
            ..scenario.job(seed)
        })
    });
    let planted: Vec<_> = planted.collect();
    let others = Vec::from_iter((0..400).map(|seed| simulator::Job {
        id: seed.to_string(),
        seed,
        duration_s: 3.0,
        ..Default::default()
    }));
    let mut summary = new_summary();
    planted
        .iter()
        .chain(&others)
        .for_each(|job| add_rows(&mut summary, job, &job.simulate()));
    summary.settle();
    let dossier = Dossier::default();
    let judge = |job: &Job<'_>| {
        mistake(
            planted
                .iter()
                .chain(&others)
                .find(|planted| planted.id == job.id)
                .unwrap(),
            job,
        )
    };
    let mistakes: Vec<String> = analyze(&summary, &dossier)
        .jobs
        .iter()
        .filter_map(judge)
        .collect();
    println!(
        "AmongMany: {} wrong, of {} and {} small healthy jobs",
        mistakes.len(),
        planted.len(),
        others.len()
    );
    assert!(
        mistakes.len() * 20 <= planted.len(),
        "{}",
        mistakes.join("\n  ")
    );
}

#[test]
fn a_slow_table_with_a_task_to_itself_is_one_finding() {
    let job = simulator::Job {
        cause: Planted::Straggler {
            lane: 1,
            factor: 5.0,
        },
        ..Default::default()
    };
    let mut rows = job.simulate();
    let slow_task = job.sink_task_id(1);
    rows.iter_mut()
        .for_each(|row| row.table = usize::from(row.stamps[5].task == slow_task));
    assert_eq!(diagnose(&job, &rows, finding_kinds), ["slow_table"]);
    // With several tables on that task, no one of them explains it.
    rows.iter_mut()
        .for_each(|row| row.table = row.table * 2 + row.trace_id as usize % 2);
    assert_eq!(diagnose(&job, &rows, finding_kinds), ["straggler"]);
}

#[test]
fn two_separate_causes_are_two_findings_in_order_of_weight() {
    let slow = simulator::Job {
        cause: Planted::SlowTable {
            table: 2,
            factor: 8.0,
        },
        ..Default::default()
    };
    let incident = simulator::Job {
        cause: Planted::Incident {
            start_s: 20.0,
            end_s: 80.0,
            factor: 20.0,
        },
        duration_s: 100.0,
        ..slow.clone()
    };
    let mut rows = slow.simulate();
    rows.extend(
        simulator::Job {
            start_ns: slow.start_ns + 600 * SECOND_NS,
            ..incident
        }
        .simulate(),
    );
    assert_eq!(
        diagnose(&slow, &rows, finding_kinds),
        ["incident", "slow_table"]
    );
}

#[test]
fn a_step_that_lasts_is_an_incident_and_not_a_drift() {
    for start_s in [150.0, 300.0, 480.0] {
        let job = simulator::Job {
            cause: Planted::Incident {
                start_s,
                end_s: 600.0,
                factor: 5.0,
            },
            ..Default::default()
        };
        assert_right(&job, &job.simulate());
    }
}

#[test]
fn the_wait_is_charged_to_the_consumer() {
    let job = simulator::Job {
        cause: Planted::SlowSink { factor: 15.0 },
        shape: Shape::TwoQueues,
        ..Default::default()
    };
    diagnose(&job, &job.simulate(), |job| {
        let stages = &job.scope.ranking.stages;
        let sink = stages.iter().find(|stage| stage.name == "sink").unwrap();
        assert!(sink.share < 0.01 && job.diagnosis.caused_share(sink.id) > 0.99);
        let shares = &job.diagnosis.caused_shares;
        let total: f64 = stages.iter().map(|stage| shares.of(stage.id)).sum();
        assert!((total - 1.0).abs() < 1e-9);
    });
}

#[test]
fn a_straggler_that_drains_after_the_others_is_no_incident() {
    let straggler = |seed| simulator::Job {
        id: format!("job{seed}"),
        ..Scenario::Straggler.job(seed)
    };
    let jobs: Vec<_> = (0..20).map(straggler).collect();
    let mut summary = new_summary();
    jobs.iter()
        .for_each(|job| add_rows(&mut summary, job, &job.simulate()));
    summary.settle();
    for job in analyze(&summary, &Dossier::default()).jobs {
        assert_eq!(finding_kinds(&job), ["straggler"]);
    }
}

#[test]
fn the_first_flush_of_a_short_run_is_no_incident() {
    let cause = Planted::BatchFlush {
        rows: 300,
        factor: 15.0,
    };
    let job = simulator::Job {
        cause,
        lanes: 1,
        duration_s: 50.0,
        rows_per_s: 20.0,
        sink_ms: 8.0,
        sample_interval: 1,
        ..Default::default()
    };
    assert_right(&job, &job.simulate());
}

#[test]
fn a_clock_that_is_ahead_is_told_from_the_waits_of_a_busy_sink() {
    let job = simulator::Job {
        cause: Planted::ClockSkew {
            lane: 2,
            offset_ms: 120.0,
        },
        sink_ms: 7.0,
        ..Default::default()
    };
    assert_right(&job, &job.simulate());
}
