//! The files: layout, rotation and faults.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::{env, fs};

use staintrace_writer::{Builder, EngineSettings, Outcome, Stamp};

use crate::support::*;

fn writing_to(base: &Path, change: impl FnOnce(&mut EngineSettings)) -> Builder {
    every_row(|engine| {
        engine.file_base_path = Some(base.to_owned());
        change(engine);
    })
}

fn line_counts(base: &Path) -> Vec<u64> {
    let mut counts: Vec<_> = files_under(base)
        .iter()
        .map(|(_, text)| count_valid_lines(text))
        .collect();
    counts.sort_unstable();
    counts
}

#[test]
fn every_stamp_name_and_id_is_valid_otlp() {
    let base = tempfile::tempdir().unwrap();
    let (tracer, guard) = writing_to(base.path(), |_| {}).start().unwrap();
    for (code, table) in (0..=255).zip(["a\"b\\", "line\nbreak\0", "销售.发票", ""].iter().cycle())
    {
        let mut trace = tracer.sampler(i64::MAX).sample();
        trace.stamp(Stamp::from_code(code), -1);
        trace.finish(Outcome::Written, table, i64::from(code) - 1);
    }
    guard.shutdown(PATIENCE).unwrap();
    assert_eq!(line_counts(base.path()).iter().sum::<u64>(), 256);
}

#[test]
fn files_rotate_by_count_and_none_is_empty() {
    for (traces, expected) in [(0, &[][..]), (600, &[300, 300]), (601, &[1, 300, 300])] {
        let base = tempfile::tempdir().unwrap();
        let (tracer, guard) =
            writing_to(base.path(), |engine| engine.file_max_events_per_file = 300)
                .clock(|| START_NS)
                .start()
                .unwrap();
        finish_traces(&tracer, traces);
        guard.shutdown(PATIENCE).unwrap();
        assert_eq!(line_counts(base.path()), expected);
    }
}

#[test]
fn files_rotate_before_they_pass_their_size() {
    let base = tempfile::tempdir().unwrap();
    let (tracer, guard) = writing_to(base.path(), |engine| engine.file_max_size_mb = 1)
        .clock(|| START_NS)
        .start()
        .unwrap();
    finish_traces(&tracer, 2_500);
    guard.shutdown(PATIENCE).unwrap();
    let line_bytes = files_under(base.path())[0].1.find('\n').unwrap() as u64 + 1;
    let full = (1 << 20) / line_bytes;
    assert_eq!(line_counts(base.path()), [2_500 - 2 * full, full, full]);
}

#[test]
fn under_the_bound_full_files_are_compressed_and_only_its_own_oldest_are_deleted() {
    let base = tempfile::tempdir().unwrap();
    let place = |name: &str, bytes| {
        let path = base.path().join("traces").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, "x".repeat(bytes)).unwrap();
        let file = fs::File::options().write(true).open(&path).unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
        path
    };
    let from_before = place("1/2020-01-01/traces-08-00-00-0a1b2c3d.jsonl", 2 << 20);
    let of_another_job = place(
        "2/2020-01-01/traces-08-00-00-0a1b2c3d-ring.jsonl",
        600 << 10,
    );
    let (tracer, guard) = writing_to(base.path(), |engine| {
        engine.file_max_total_size_mb = 1;
        engine.file_max_events_per_file = 20;
    })
    .start()
    .unwrap();
    finish_traces(&tracer, 8_000);
    guard.shutdown(PATIENCE).unwrap();

    assert_eq!(tracer.counters().sinks[0].written, 8_000);
    assert!(from_before.exists() && !of_another_job.parent().unwrap().exists());
    let mut own = files_under(base.path());
    own.retain(|(path, _)| !from_before.ends_with(path));
    let bytes = own.iter().map(|(path, _)| {
        base.path()
            .join(path)
            .metadata()
            .unwrap()
            .len()
            .max(4 << 10)
    });
    assert!((512 << 10..=1 << 20).contains(&bytes.sum::<u64>()));
    let plain = own
        .iter()
        .filter(|(path, _)| path.extension().unwrap() == "jsonl");
    assert_eq!(plain.count(), 1);
    assert!(own.iter().all(|(_, text)| count_valid_lines(text) == 20));
}

#[test]
fn without_a_bound_every_file_stays_as_it_is() {
    let base = tempfile::tempdir().unwrap();
    let (tracer, guard) = writing_to(base.path(), |engine| {
        engine.file_max_total_size_mb = 0;
        engine.file_max_events_per_file = 2;
    })
    .start()
    .unwrap();
    finish_traces(&tracer, 5);
    guard.shutdown(PATIENCE).unwrap();
    let names = Vec::from_iter(
        files_under(base.path())
            .into_iter()
            .map(|(path, _)| path.display().to_string()),
    );
    assert!(
        names.len() == 3
            && names
                .iter()
                .all(|name| name.ends_with(".jsonl") && !name.contains("ring"))
    );
}

#[test]
fn writing_resumes_after_the_directory_is_removed_or_blocked() {
    let sandbox = tempfile::tempdir().unwrap();
    let base = sandbox.path().join("base");
    let (tracer, guard) = writing_to(&base, |engine| engine.file_flush_interval_seconds = 0)
        .start()
        .unwrap();
    let write = |count| {
        finish_traces(&tracer, count);
        wait_until(|| tracer.counters().sinks[0].queued == 0);
    };
    write(1);
    fs::remove_dir_all(&base).unwrap();
    write(2);
    assert_eq!(line_counts(&base), [2]);
    fs::remove_dir_all(&base).unwrap();
    fs::write(&base, "a file in the way").unwrap();
    write(3);
    fs::remove_file(&base).unwrap();
    write(4);
    assert_eq!(line_counts(&base), [4]);
    assert!(
        guard
            .shutdown(PATIENCE)
            .unwrap_err()
            .to_string()
            .contains("base")
    );
    assert_eq!(
        (
            tracer.counters().sinks[0].written,
            tracer.counters().sinks[0].failed
        ),
        (7, 3)
    );
}

/// These tests need a process with its own limits or environment, so each starts itself again as a child.
#[cfg(unix)]
mod in_a_child {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    use super::*;

    fn child_base() -> Option<PathBuf> {
        env::var_os("CHILD_BASE").map(PathBuf::from)
    }

    fn child(base: &Path, setup: &str) -> Command {
        let mut command = Command::new("sh");
        command.args([
            "-c",
            &format!(r#"{setup}; exec "$0" --exact "$1" --nocapture"#),
        ]);
        command
            .arg(env::current_exe().unwrap())
            .arg(std::thread::current().name().unwrap())
            .env("CHILD_BASE", base);
        command
    }

    fn run_child(setup: &str) -> tempfile::TempDir {
        let base = tempfile::tempdir().unwrap();
        let output = child(base.path(), setup).output().unwrap();
        assert!(
            output.status.success() && String::from_utf8_lossy(&output.stdout).contains("1 passed"),
            "{output:?}"
        );
        base
    }

    #[test]
    fn files_are_named_and_rotated_by_local_time() {
        let Some(base) = child_base() else {
            let base = run_child("export TZ=CST-8");
            let names: Vec<_> = files_under(base.path())
                .into_iter()
                .map(|(path, _)| {
                    path.display()
                        .to_string()
                        .replace("-ring", "")
                        .replace(".gz", "")
                })
                .collect();
            let (starts, ends): (Vec<_>, Vec<_>) = names
                .iter()
                .map(|name| name.split_at(name.len() - 14))
                .unzip();
            assert_eq!(
                starts,
                [
                    "traces/job/2026-03-02/traces-16-00-00-",
                    "traces/job/2026-03-03/traces-00-00-00-"
                ]
            );
            assert!(
                ends.iter().all(
                    |end| u32::from_str_radix(end.strip_suffix(".jsonl").unwrap(), 16).is_ok()
                )
            );
            return assert_eq!(line_counts(base.path()), [1, 2]);
        };
        let now_ns = Arc::new(AtomicU64::new(START_NS));
        let clock = now_ns.clone();
        let (tracer, guard) = writing_to(&base, |_| {})
            .clock(move || clock.load(Relaxed))
            .start()
            .unwrap();
        for step_ns in [0, 8 * 3_600_000_000_000 - 1, 1] {
            now_ns.fetch_add(step_ns, Relaxed);
            finish_traces(&tracer, 1);
        }
        guard.shutdown(PATIENCE).unwrap();
    }

    /// A limit on file size fails a write halfway, as a full disk does.
    #[test]
    fn a_full_disk_leaves_whole_lines_and_true_counts() {
        let Some(base) = child_base() else {
            assert!(files_under(run_child("trap '' XFSZ; ulimit -f 0").path()).is_empty());
            return assert!(
                !files_under(run_child("trap '' XFSZ; ulimit -f 16").path()).is_empty()
            );
        };
        let (tracer, guard) = writing_to(&base, |_| {}).start().unwrap();
        for table in ["t", &"x".repeat(100_000), "t"].repeat(20) {
            tracer
                .sampler(1)
                .sample()
                .finish(Outcome::Written, table, 2);
        }
        guard.shutdown(PATIENCE).unwrap_err();
        let sink = &tracer.counters().sinks[0];
        let counts = line_counts(&base);
        assert!(
            [(0, 60), (40, 20)].contains(&(sink.written, sink.failed)),
            "{sink:?}"
        );
        assert!(counts.iter().sum::<u64>() == sink.written && !counts.contains(&0));
    }

    #[test]
    fn kill_9_loses_nothing_that_was_counted_as_written() {
        let Some(base) = child_base() else {
            let base = tempfile::tempdir().unwrap();
            let mut child = child(base.path(), "true")
                .stdout(Stdio::piped())
                .spawn()
                .unwrap();
            let mut reports = BufReader::new(child.stdout.take().unwrap())
                .lines()
                .map_while(Result::ok);
            let written = reports
                .find_map(|line| line.parse::<u64>().ok().filter(|&written| written > 1_000))
                .unwrap();
            child.kill().unwrap();
            child.wait().unwrap();
            let files = files_under(base.path());
            let whole_lines = files
                .iter()
                .map(|(_, text)| count_valid_lines(&text[..text.rfind('\n').unwrap_or(0)]));
            assert!(whole_lines.sum::<u64>() >= written);
            return assert!(
                files
                    .iter()
                    .filter(|(_, text)| !text.ends_with('\n'))
                    .count()
                    <= 1
            );
        };
        let (tracer, _guard) = writing_to(&base, |engine| engine.file_max_events_per_file = 700)
            .start()
            .unwrap();
        wait_until(|| {
            finish_traces(&tracer, 100);
            println!("{}", tracer.counters().sinks[0].written);
            false
        });
    }
}
