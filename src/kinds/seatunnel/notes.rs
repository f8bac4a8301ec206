//! What a job's traces cannot support.

use super::rate_cap::held_rate;
use super::{Facts, Finding, Stamper, Subject};
use crate::analysis::notes;
use crate::diagnosis::{Note, Prominence};
use crate::language::{Message, message, units};

pub fn of_job(job: &Facts<'_, '_>, found: &[Finding], has_rates: bool) -> Vec<Note> {
    let mut all = notes::of_scope(job.scope);
    // The agent chooses its own interval.
    for note in all
        .iter_mut()
        .filter(|note| note.kind == "few_records" && job.stamper == Stamper::Engine)
    {
        note.text = Message::paragraph([note.text.clone(), message!("note-sample-more")]);
    }
    let stepped_back = job.summary.outcomes.stepped_back;
    let has_skew = found
        .iter()
        .any(|found| matches!(found.subject, Subject::ClockSkew { .. }));
    if stepped_back > 0 && !has_skew {
        let text = message!(
            "note-clock-stepped-back",
            records = units::count(stepped_back)
        );
        all.push(Note::new("clock_stepped_back", text));
    }
    // The agent aims at the cap, and spreads its traces over each second.
    if let Some(rate) = held_rate(job.summary).filter(|_| job.stamper != Stamper::Agent) {
        all.push(Note::new(
            "rate_cap",
            message!("note-rate-cap", rate = rate.to_string()),
        ));
    }
    let problems = job
        .files
        .samples
        .iter()
        .flat_map(|samples| &samples.problems);
    all.extend(problems.map(|problem| {
        let text = message!("note-agent-problem", problem = Message::quoting(problem));
        Note::new("agent", text).with_prominence(Prominence::High)
    }));
    all.extend(notes::groups_capped(job.summary));
    if !has_rates {
        all.push(Note::new("rates_unknown", message!("rates-unknown")));
    }
    all
}

#[cfg(test)]
mod tests {
    use staintrace_simulator::{self as simulator, Row};

    use crate::language::Lang;
    use crate::model::SECOND_NS;
    use crate::testing::diagnose;

    #[test]
    fn notes_say_what_the_data_cannot_support() {
        let notes = |job: &simulator::Job, rows: &[Row]| {
            diagnose(job, rows, |job| {
                job.diagnosis
                    .notes
                    .iter()
                    .map(|note| note.kind)
                    .collect::<Vec<_>>()
            })
        };
        let job = simulator::Job {
            duration_s: 30.0,
            sample_interval: 2,
            tick_ns: 1,
            numbers_rows: true,
            ..Default::default()
        };
        let mut rows = job.simulate();
        assert!(notes(&job, &rows).is_empty());
        let note = diagnose(&job, &rows[..150], |job| {
            job.diagnosis.notes[0].text.text(Lang::English)
        });
        assert!(
            note.contains(
                "(150) to trust p95 and above. A sound p99 needs 1,000: run 7 times as long"
            ),
            "{note}"
        );
        let coarse = simulator::Job {
            tick_ns: 1_000_000,
            ..job.clone()
        };
        assert_eq!(notes(&coarse, &coarse.simulate()), ["coarse_clock"]);
        rows.sort_by_key(|row| row.stamps[0].time_ns);
        let seconds = rows.chunk_by(|one, other| {
            one.stamps[0].time_ns / SECOND_NS == other.stamps[0].time_ns / SECOND_NS
        });
        let mut capped: Vec<Row> = seconds
            .flat_map(|second| second.iter().take(50).cloned())
            .collect();
        capped[7].stamps.truncate(5);
        assert_eq!(notes(&job, &capped), ["truncated", "rate_cap"]);
    }
}
