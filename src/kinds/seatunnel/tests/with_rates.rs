//! The diagnosis from rates, scored on simulated jobs with a known cause. `STAINTRACE_SEEDS=100` scores more of them.
//! The real engine's jobs are in `tests/cli/engine.rs`.

use rayon::prelude::*;
use staintrace_simulator::engine::{EngineJob, Lane, Scenario, Sink};
use staintrace_simulator::{self as simulator, Row};

use crate::analysis::Job;
use crate::diagnosis::Finding;
use crate::diagnosis::Throughput;
use crate::kinds::analyze;
use crate::kinds::seatunnel::*;
use crate::language::Lang;
use crate::model::{SECOND_NS, TaskId};
use crate::testing::{finding_kinds, seeds, summary_of};

fn diagnose<T>(
    rows: &[Row],
    config: Option<&str>,
    look: impl FnOnce(&Job<'_>, &Throughput) -> T,
) -> T {
    let names = simulator::Job::default();
    let mut dossier = Dossier::default();
    dossier
        .configs
        .extend(config.map(|config| (names.id.clone(), JobConfig::parse(config).unwrap())));
    let summary = summary_of(&names, rows);
    let job = &analyze(&summary, &dossier).jobs[0];
    look(
        job,
        job.diagnosis
            .throughput
            .as_ref()
            .expect("the ids hold row numbers"),
    )
}

#[track_caller]
fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!(
        (value / expected - 1.0).abs() <= tolerance,
        "{value} is not {expected}"
    );
}

/// Whether the finding names the planted lane, table, sink or time.
fn is_planted(planted: &EngineJob, finding: &Finding) -> bool {
    let names = simulator::Job::default();
    let parts_of = |task: &serde_json::Value| {
        TaskId(task.as_str().unwrap().parse().unwrap())
            .parts()
            .unwrap()
    };
    let figures = &serde_json::json!(finding);
    let tasks = || figures["tasks"].as_array().unwrap();
    let lane = || &planted.lanes[parts_of(&figures["task"]).subtask as usize];
    match finding.kind() {
        "straggler" => tasks().len() == 1 && lane().write_factor > 1.0,
        "skew" => planted
            .lanes
            .iter()
            .all(|other| other.table_rows <= lane().table_rows),
        "outage" => planted.restart_after_rows.is_some(),
        "idle_lanes" => figures["lanes_used"] == 1,
        "slow_table" => planted
            .slow_table
            .is_some_and(|(slow, _)| finding.subject.table() == Some(&names.table_name(slow))),
        "slow_sink" => tasks().iter().all(|task| {
            let own = planted.sinks[parts_of(task).index as usize - 1];
            planted.sinks.iter().all(|sink| sink.row_ms <= own.row_ms)
        }),
        "incident" => planted.lock_s.as_ref().is_some_and(|lock_s| {
            let is_near =
                |time_ns: u64, s: f64| ((time_ns - names.start_ns) as f64 / 1e9 - s).abs() <= 10.0;
            let time_ns = finding.subject.time_ns().unwrap();
            is_near(time_ns.start, lock_s.start) && is_near(time_ns.end, lock_s.end)
        }),
        _ => false,
    }
}

/// What was wrong, if anything: the limit, the rate, the planted finding, any other finding, or the first key.
fn mistake(scenario: Scenario, seed: u64, has_config: bool) -> Option<String> {
    let planted = scenario.job(seed);
    let limit = match scenario {
        Scenario::RateLimit if has_config => Limit::Throttle,
        Scenario::HealthyStream | Scenario::SlowSource | Scenario::RateLimit => Limit::Source,
        Scenario::Lock if planted.read_ms > planted.sinks[0].row_ms => Limit::Source,
        Scenario::SlowTransform => Limit::Transform,
        _ => Limit::Sink,
    };
    // Without the config, lanes above the highest that reads cannot be known.
    let finding = match scenario {
        Scenario::IdleLanes if has_config || planted.lanes[0].table_rows.is_empty() => {
            Some("idle_lanes")
        }
        Scenario::Skew => Some("skew"),
        Scenario::Straggler => Some("straggler"),
        Scenario::SlowTable => Some("slow_table"),
        Scenario::SlowSinkOfSeveral => Some("slow_sink"),
        Scenario::Lock => Some("incident"),
        _ => None,
    };
    let key = match scenario {
        Scenario::RateLimit => Some("read_limit.rows_per_second"),
        Scenario::SmallBatches => Some("batch_size"),
        Scenario::IdleLanes => Some("partition_column"),
        _ => None,
    };
    let run = planted.simulate();
    // The config shows that the job has no checkpoints, and so that it read those rows again.
    let redone_rows = planted
        .restart_after_rows
        .filter(|_| has_config)
        .unwrap_or(0)
        * planted.lanes.len() as u64;
    // The light lanes of a skewed job may be done within seconds, while the cap still hides most of their traces.
    let lane_rows = planted
        .lanes
        .iter()
        .map(|lane| lane.table_rows.iter().sum::<u64>());
    let unseen_rows = match scenario {
        Scenario::Skew => run.rows_read - lane_rows.max().unwrap(),
        _ => 0,
    };
    let unseen_share = unseen_rows as f64 / run.rows_read as f64;
    let true_rate = (run.rows_read - redone_rows) as f64 / run.duration_s;
    diagnose(
        &run.rows,
        has_config.then(|| planted.config()).as_deref(),
        |job, throughput| {
            // A short one is no finding.
            let mut kinds = finding_kinds(job);
            kinds.retain(|&kind| kind != "outage");
            let is_right = throughput.limit == Some(limit)
                && job.diagnosis.verdict.component.as_deref()
                    == limit.component().map(|component| component.name())
                && (-0.15 - unseen_share..=0.15)
                    .contains(&(throughput.rows_per_s / true_rate - 1.0))
                && kinds == Vec::from_iter(finding)
                && job
                    .diagnosis
                    .findings
                    .iter()
                    .all(|found| is_planted(&planted, found))
                && (!has_config || key.is_none() || job.diagnosis.advice[0].key == key);
            let found = format!(
                "{:?} {:?}, {:.0} of {true_rate:.0} rows/s",
                throughput.limit,
                finding_kinds(job),
                throughput.rows_per_s
            );
            (!is_right).then(|| {
                format!(
                    "seed {seed}, config {has_config}: {found}: {}",
                    job.diagnosis.verdict.headline.text(Lang::English)
                )
            })
        },
    )
}

fn assert_score<S: std::fmt::Debug + Copy + Sync>(
    scenarios: &[S],
    mistake: impl Fn(S, u64) -> Option<String> + Sync,
) {
    let mut failed = Vec::new();
    for &scenario in scenarios {
        let wrong: Vec<String> = (0..seeds())
            .into_par_iter()
            .filter_map(|seed| mistake(scenario, seed))
            .collect();
        println!(
            "{scenario:?}: {} of {} right",
            seeds() - wrong.len() as u64,
            seeds()
        );
        wrong
            .iter()
            .take(4)
            .for_each(|mistake| println!("  {mistake}"));
        failed.extend((wrong.len() as u64 * 16 > seeds()).then_some(scenario));
    }
    assert!(failed.is_empty(), "too many wrong in {failed:?}");
}

/// Every other job is given its config.
fn mistake_in_engine_job(scenario: Scenario, seed: u64) -> Option<String> {
    mistake(scenario, seed, seed.is_multiple_of(2))
}

#[test]
fn the_limit_of_a_steady_job_is_named_with_no_finding() {
    use Scenario::*;
    assert_score(
        &[HealthyStream, SlowSource, RateLimit, SlowTransform],
        mistake_in_engine_job,
    );
    assert_score(
        &[
            SlowSink,
            SinkBehindTransform,
            SmallBatches,
            SparseSamples,
            Restart,
        ],
        mistake_in_engine_job,
    );
}

#[test]
fn planted_causes_are_found() {
    use Scenario::*;
    assert_score(
        &[
            IdleLanes,
            Skew,
            Straggler,
            SlowTable,
            SlowSinkOfSeveral,
            Lock,
        ],
        mistake_in_engine_job,
    );
}

/// Queues of any size, a fine clock, mixed tables and sinks whose work is stamped.
#[test]
fn pipelines_traced_by_our_writer_are_diagnosed_too() {
    use simulator::Scenario::*;
    let mistake = |scenario: simulator::Scenario, seed| {
        let (limits, finding): (&[Limit], _) = match scenario {
            SlowSink => (&[Limit::Sink], None),
            SlowTransformBeforeQueue | SlowTransformAfterQueue => (&[Limit::Transform], None),
            Straggler | HiddenStraggler => (&[Limit::Sink], Some("straggler")),
            SlowTable => (&[Limit::Sink], Some("slow_table")),
            Incident | HiddenIncident => (&[Limit::Source, Limit::Sink], Some("incident")),
            PeriodicStall => (&[Limit::Source], Some("periodic")),
            Drift => (&[Limit::Source], Some("drift")),
            ClockAhead => (&[Limit::Source], Some("clock_skew")),
            DroppedRows => (&[Limit::Source], Some("errors")),
            _ => (&[Limit::Source], None),
        };
        let planted = simulator::Job {
            numbers_rows: true,
            tick_ns: 1,
            ..scenario.job(seed)
        };
        diagnose(&planted.simulate(), None, |job, throughput| {
            let is_right = limits.contains(&throughput.limit.unwrap())
                && finding_kinds(job) == Vec::from_iter(finding);
            (!is_right).then(|| {
                format!(
                    "seed {seed}: {:?}: {}",
                    finding_kinds(job),
                    job.diagnosis.verdict.headline.text(Lang::English)
                )
            })
        })
    };
    assert_score(
        &[Healthy, HealthyBusy, HealthyHeavyTail, HealthyFewRecords],
        mistake,
    );
    assert_score(
        &[
            SlowSink,
            SlowTransformBeforeQueue,
            SlowTransformAfterQueue,
            Straggler,
            HiddenStraggler,
            SlowTable,
        ],
        mistake,
    );
    assert_score(
        &[
            Incident,
            HiddenIncident,
            PeriodicStall,
            Drift,
            ClockAhead,
            DroppedRows,
        ],
        mistake,
    );
}

/// One lane that moves 2,000 rows a second, as evenly as a clock.
fn even_job(rows: u64) -> EngineJob {
    EngineJob {
        lanes: vec![Lane::reading(rows)],
        rate_limit: Some(2_000),
        sinks: vec![Sink::taking_ms(0.01)],
        sample_interval: 100,
        ..EngineJob::default()
    }
}

#[test]
fn rows_and_rates_are_right_under_the_cap_and_with_several_sinks() {
    let capped = EngineJob {
        sample_interval: 5,
        ..even_job(1_000_000)
    };
    let with_three_sinks = EngineJob {
        sinks: vec![Sink::taking_ms(0.01); 3],
        ..even_job(1_000_000)
    };
    for job in [capped, with_three_sinks] {
        diagnose(&job.simulate().rows, None, |_, throughput| {
            assert_near(throughput.rows as f64, 1e6, 0.002);
            assert_near(throughput.rows_per_s, 2_000.0, 0.001);
            assert_eq!(throughput.tables[0].rows, throughput.rows);
            throughput.over_time.total[1..39]
                .iter()
                .for_each(|&rate| assert_near(rate, 2_000.0, 0.01));
        });
    }
}

#[test]
fn a_restart_adds_to_the_rows_and_repeated_lines_do_not() {
    let mut rows = EngineJob {
        restart_after_rows: Some(300_000),
        ..even_job(1_000_000)
    }
    .simulate()
    .rows;
    rows.extend_from_within(2_000..2_500);
    diagnose(&rows, None, |job, throughput| {
        assert_eq!(
            (
                throughput.rows,
                throughput.lanes[0].restarts,
                finding_kinds(job)
            ),
            (1_300_000, 1, vec![])
        );
        assert_near(throughput.rows_per_s, 1_300_000.0 / 653.0, 0.001);
    });
}

#[test]
fn only_the_rows_in_the_files_count_when_they_begin_late() {
    let rows = even_job(1_000_000).simulate().rows;
    diagnose(&rows[6_000..], None, |_, throughput| {
        assert_eq!(throughput.rows, 400_000);
        assert_near(throughput.rows_per_s, 2_000.0, 0.001);
    });
}

#[test]
fn tables_that_take_turns_have_their_own_rows_and_rates_under_the_cap() {
    let job = EngineJob {
        lanes: vec![Lane {
            table_rows: vec![400_000, 100_000, 200_000],
            write_factor: 1.0,
        }],
        sinks: vec![Sink::taking_ms(0.1)],
        slow_table: Some((1, 5.0)),
        ..EngineJob::default()
    };
    diagnose(&job.simulate().rows, None, |_, throughput| {
        let expected = [
            ("shop.orders", 4e5, 10_000.0),
            ("shop.customers", 1e5, 2_000.0),
            ("shop.payments", 2e5, 10_000.0),
        ];
        for (name, rows, rows_per_s) in expected {
            assert_near(
                throughput
                    .tables
                    .iter()
                    .find(|table| table.name == name)
                    .unwrap()
                    .rows as f64,
                rows,
                0.05,
            );
            assert_near(
                throughput
                    .tables
                    .iter()
                    .find(|table| table.name == name)
                    .unwrap()
                    .rows_per_s
                    .unwrap(),
                rows_per_s,
                0.15,
            );
        }
    });
}

#[test]
fn a_what_if_is_close_to_the_job_with_the_change_made() {
    let lanes = |rows: [u64; 4]| EngineJob {
        lanes: rows.map(Lane::reading).to_vec(),
        ..EngineJob::default()
    };
    let even = lanes([40_000; 4]);
    let mut idle = lanes([160_000, 0, 0, 0]);
    idle.lanes[1..]
        .iter_mut()
        .for_each(|lane| lane.table_rows.clear());
    let mut straggler = even.clone();
    straggler.lanes[2].write_factor = 4.0;
    let locked = EngineJob {
        lock_s: Some(15.0..30.0),
        ..even.clone()
    };
    let with_transform = EngineJob {
        transform_ms: Some(0.4),
        ..even.clone()
    };
    let with_quick_sink = EngineJob {
        sinks: vec![Sink::taking_ms(0.01)],
        ..with_transform.clone()
    };
    let pairs = [
        (&idle, &even, Limit::Sink),
        (
            &lanes([130_000, 10_000, 10_000, 10_000]),
            &even,
            Limit::Sink,
        ),
        (&straggler, &even, Limit::Sink),
        (&locked, &even, Limit::Sink),
        (&with_transform, &with_quick_sink, Limit::Transform),
    ];
    for (before, after, next_limit) in pairs {
        let what_if = diagnose(&before.simulate().rows, Some(&before.config()), |job, _| {
            job.diagnosis.what_ifs[0].rate.unwrap()
        });
        let (rows_per_s, limit) = diagnose(&after.simulate().rows, None, |_, after| {
            (after.rows_per_s, after.limit)
        });
        assert_near(what_if.rows_per_s, rows_per_s, 0.15);
        assert_eq!([what_if.next_limit, limit], [Some(next_limit); 2]);
    }
    let nothing_else_is_busy = diagnose(&even.simulate().rows, None, |job, _| {
        job.diagnosis.what_ifs.len()
    });
    assert_eq!(nothing_else_is_busy, 0);
}

#[test]
fn a_stall_of_minutes_in_a_run_of_days_is_found() {
    let job = EngineJob {
        lanes: vec![Lane::reading(3_000_000)],
        stream_rows_per_s: Some(10.0),
        sinks: vec![Sink {
            batch_rows: 10,
            ..Sink::taking_ms(1.0)
        }],
        lock_s: Some(100_000.0..100_600.0),
        sample_interval: 20,
        ..EngineJob::default()
    };
    diagnose(&job.simulate().rows, None, |job, _| {
        assert_eq!(finding_kinds(job), ["incident"]);
        let end_s = (job.diagnosis.findings[0].subject.time_ns().unwrap().end
            - simulator::Job::default().start_ns)
            / SECOND_NS;
        assert!(end_s.abs_diff(100_600) <= 30, "{end_s}");
    });
}
