//! One screenful and what follows it: a job, or the overview of several.

use askama::Template;

use super::advice::AdviceBlock;
use super::assets::embedded_json;
use super::figures::Charts;
use super::findings::FindingCard;
use super::flames::Flames;
use super::listing::{Listing, Members};
use super::page::MOST_STAMPS;
use super::pipeline::{self, Node};
use super::sections::SectionCard;
use super::story::{self, StoryFigure};
use crate::language::{Message, Voice, message, text, units};
use crate::model::Clock;
use crate::render::charts::stage_class;
use crate::report::{Allowance, Figures, Job, Note, Report, Stage};

const MOST_STAGES: usize = 40;
const MOST_FAILURES: usize = 10;
const NOTABLE_TAIL_SHARE: f64 = 0.05;

/// What all the views of a page share.
pub struct Views<'a> {
    pub report: &'a Report,
    pub ranked: &'a [&'a Job],
    /// Already markup.
    pub comparison: &'a str,
    pub allowance: Allowance,
    /// The most tables, and the most tasks, that a job lists.
    pub group_rows: usize,
    pub voice: Voice,
}

#[derive(Template)]
#[template(path = "view.html")]
struct View<'a> {
    voice: Voice,
    id: String,
    has_tasks: bool,
    job_id: String,
    /// Empty for the overview.
    job: String,
    records: u64,
    /// For the scripts: its count of each of the page's stamps, as JSON.
    stamps: String,
    has_overview: bool,
    subtitle: String,
    /// On the overview, the job whose verdict it shows.
    worst_job: String,
    headline: String,
    evidence: String,
    advice: Option<AdviceBlock>,
    further_advice: Vec<AdviceBlock>,
    what_ifs: Vec<String>,
    tone: &'static str,
    /// Each with its name.
    figures: Vec<(String, Time)>,
    nodes: Vec<Node>,
    story: Option<StoryFigure>,
    flames: Option<Flames>,
    failures: Vec<Failure>,
    /// Empty where all are listed.
    unlisted_failures: String,
    jobs: Option<Listing>,
    /// Already markup.
    comparison: &'a str,
    findings: Vec<FindingCard>,
    sections: Vec<SectionCard>,
    stages: Vec<StageRow>,
    /// What stands for the stages that have `is_folded`.
    folded_stages: Option<String>,
    unlisted_stages: usize,
    remarks: Vec<String>,
    charts: Option<Charts>,
    lacks_room_for_charts: bool,
    groups: Vec<Listing>,
}

pub struct Share {
    pub text: String,
    /// Of its bar, in percent.
    pub width: f64,
}

impl Share {
    pub fn of(share: f64) -> Self {
        Self {
            text: units::percent(share),
            width: (share.clamp(0.0, 1.0) * 1_000.0).round() / 10.0,
        }
    }
}

/// Rounded, and with every digit for its tooltip.
struct Time {
    shown: String,
    exact: String,
}

impl Time {
    fn measured(ns: u64, clock: Clock) -> Self {
        Self {
            shown: units::measured(ns, clock),
            exact: units::exact(ns, clock),
        }
    }

    fn mean(ns: f64, clock: Clock) -> Self {
        Self {
            shown: units::mean(ns, clock),
            exact: units::exact_mean(ns),
        }
    }
}

/// Of one job, on the overview.
struct Failure {
    job: String,
    /// The number of its view.
    view: usize,
    text: String,
}

struct StageRow {
    name: String,
    class: String,
    /// As rules and the JSON have it.
    id: String,
    is_folded: bool,
    shares: Vec<Share>,
    /// How much longer it takes in slow records, with its part of the tail as the bar.
    tail: Share,
    times: Vec<Time>,
}

impl<'a> Views<'a> {
    /// The only job of a run has the run's comparison, and no overview.
    pub fn of_job(&self, rank: usize, has_charts: bool) -> askama::Result<String> {
        let voice = self.voice;
        let job = self.ranked[rank];
        let diagnosis = &job.diagnosis;
        let id = format!("job-{}", rank + 1);
        let has_overview = self.ranked.len() > 1;
        let distributions = job.distributions.as_ref().filter(|_| has_charts);
        let findings = diagnosis
            .findings
            .iter()
            .map(|finding| FindingCard::of(finding, job, has_charts.then_some(&*id), voice));
        let sections = diagnosis
            .sections
            .iter()
            .filter_map(|section| SectionCard::of(section, &id, has_charts, voice));
        let members = Members {
            job,
            view_id: &id,
            kind: self.report.kind,
            most_rows: self.group_rows,
            voice,
        };
        let mut remarks = texts(diagnosis.latency_what_ifs(), voice);
        remarks.extend(self.notes(&diagnosis.notes));
        let view = View {
            job: text::name(&job.name),
            job_id: text::printable(&job.id),
            stamps: self.stamp_counts(job),
            has_overview,
            further_advice: diagnosis
                .advice
                .iter()
                .skip(1)
                .map(|advice| AdviceBlock::of(advice, voice))
                .collect(),
            what_ifs: texts(diagnosis.rate_what_ifs(), voice),
            comparison: if has_overview { "" } else { self.comparison },
            story: StoryFigure::of(job, &id, voice).filter(|_| has_charts),
            subtitle: subtitle(Some(job), &job.figures, voice),
            flames: Flames::of(diagnosis, has_charts, voice),
            findings: findings.collect(),
            sections: sections.collect(),
            remarks,
            charts: distributions
                .map(|distributions| Charts::of(distributions, &[job], &id, voice)),
            lacks_room_for_charts: !has_charts,
            groups: members.listings(),
            ..self.view(&id, job, &job.figures)
        };
        view.render()
    }

    pub fn overview(&self) -> askama::Result<String> {
        const ID: &str = "overview";
        let Self {
            report,
            ranked,
            voice,
            ..
        } = *self;
        let failures = self.failures();
        let failed_jobs = ranked.iter().filter(|job| job.diagnosis.failure.is_some());
        let view = View {
            worst_job: text::name(&ranked[0].name),
            unlisted_failures: match failed_jobs.count() - failures.len() {
                0 => String::new(),
                count => message!("more-failures", count = count).text(voice),
            },
            failures,
            story: StoryFigure::of(ranked[0], ID, voice),
            comparison: self.comparison,
            jobs: Some(Listing::of_jobs(ranked, ID, self.allowance, voice)),
            remarks: self.notes(&report.notes),
            charts: report
                .distributions
                .as_ref()
                .map(|distributions| Charts::of(distributions, ranked, ID, voice)),
            ..self.view(ID, ranked[0], &report.run)
        };
        view.render()
    }

    /// With only the verdict and the picture of `job`, and the `figures`.
    fn view(&self, id: &str, job: &Job, figures: &Figures) -> View<'a> {
        let voice = self.voice;
        let verdict = &job.diagnosis.verdict;
        let stages = self.stage_rows(figures);
        View {
            voice,
            id: id.to_owned(),
            has_tasks: self.report.kind.is_rows(),
            job_id: String::new(),
            job: String::new(),
            records: figures.outcomes.records,
            stamps: String::new(),
            has_overview: false,
            further_advice: Vec::new(),
            what_ifs: Vec::new(),
            failures: Vec::new(),
            unlisted_failures: String::new(),
            subtitle: subtitle(None, figures, voice),
            worst_job: String::new(),
            headline: verdict.headline.text(voice),
            evidence: Message::paragraph(verdict.evidence.clone()).text(voice),
            advice: job
                .diagnosis
                .advice
                .first()
                .map(|advice| AdviceBlock::of(advice, voice)),
            tone: verdict.tone.name(),
            figures: end_to_end(figures, voice),
            nodes: pipeline::nodes(job, voice),
            story: None,
            flames: None,
            jobs: None,
            comparison: "",
            findings: Vec::new(),
            sections: Vec::new(),
            folded_stages: figures.folded_stages().map(|stages| stages.text(voice)),
            unlisted_stages: figures.stages.len() - stages.len(),
            stages,
            remarks: Vec::new(),
            charts: None,
            lacks_room_for_charts: false,
            groups: Vec::new(),
        }
    }

    fn notes(&self, notes: &[Note]) -> Vec<String> {
        notes
            .iter()
            .map(|note| note.text.text(self.voice))
            .collect()
    }

    fn failures(&self) -> Vec<Failure> {
        let viewed = self.ranked.iter().take(self.allowance.job_views);
        let failures = viewed.enumerate().filter_map(|(rank, job)| {
            Some(Failure {
                job: text::name(&job.name),
                view: rank + 1,
                text: job.diagnosis.failure.as_ref()?.text(self.voice),
            })
        });
        failures.take(MOST_FAILURES).collect()
    }

    fn stamp_counts(&self, job: &Job) -> String {
        let listed = self.report.stamps.iter().take(MOST_STAMPS);
        let counts = listed.map(|(kind, _)| {
            let own = job.stamps.iter().find(|(other, _)| other == kind);
            own.map_or(0, |&(_, count)| count)
        });
        embedded_json(&Vec::from_iter(counts))
    }

    fn stage_rows(&self, all: &Figures) -> Vec<StageRow> {
        let row = |Stage {
                       figures,
                       caused_share,
                       is_folded,
                   }: &Stage| {
            let mut shares = vec![Share::of(figures.share)];
            shares.extend(self.report.kind.is_rows().then(|| Share::of(*caused_share)));
            let mut times = vec![Time::mean(figures.latency.mean_ns, all.clock)];
            times.extend(
                figures
                    .latency
                    .headline()
                    .map(|(_, ns)| Time::measured(ns, all.clock)),
            );
            StageRow {
                name: self.voice.stage_name(figures.id),
                class: stage_class(figures.id),
                id: text::name(&figures.id.to_string()),
                is_folded: *is_folded,
                shares,
                tail: Share {
                    text: units::difference(figures.tail_ns(), all.clock),
                    ..Share::of(figures.tail_share)
                },
                times,
            }
        };
        // A rare stage with little of all the time can be most of the tail.
        let is_listed = |&(rank, stage): &(usize, &Stage)| {
            rank < MOST_STAGES || stage.figures.tail_share >= NOTABLE_TAIL_SHARE
        };
        let listed = all
            .stages_by_cause()
            .into_iter()
            .enumerate()
            .filter(is_listed);
        listed
            .take(2 * MOST_STAGES)
            .map(|(_, stage)| row(stage))
            .collect()
    }
}

/// The time of the job's story, where it has one; else that of the records.
fn subtitle(job: Option<&Job>, figures: &Figures, voice: Voice) -> String {
    let story = job.and_then(|job| job.diagnosis.story.as_deref());
    let id = job
        .filter(|job| job.diagnosis.name.is_some())
        .map(|job| text::name(&job.id));
    let when = story
        .and_then(story::time_range)
        .unwrap_or_else(|| match figures.has_records() {
            true => units::time_range(figures.first_start_ns, figures.last_start_ns),
            false => figures.log_only().text(voice),
        });
    let records = figures
        .has_records()
        .then(|| Message::records(figures.outcomes.records).text(voice));
    Vec::from_iter(id.into_iter().chain([when]).chain(records)).join(" · ")
}

fn texts<'m>(messages: impl Iterator<Item = &'m Message>, voice: Voice) -> Vec<String> {
    messages.map(|message| message.text(voice)).collect()
}

fn end_to_end(figures: &Figures, voice: Voice) -> Vec<(String, Time)> {
    let Some(latency) = figures.end_to_end else {
        return Vec::new();
    };
    let shown = |ns| Time::measured(ns, figures.clock);
    vec![
        ("p50".to_owned(), shown(latency.p50_ns)),
        ("p95".to_owned(), shown(latency.p95_ns)),
        ("p99".to_owned(), shown(latency.p99_ns)),
        (voice.say("label-max"), shown(latency.max_ns)),
        (
            voice.say("label-mean"),
            Time::mean(latency.mean_ns, figures.clock),
        ),
        (voice.say("label-min"), shown(latency.min_ns)),
    ]
}
