//! What stands around the views: the navigation, the stamps and the input.

use askama::Template;

use super::{Commands, assets, explorer, lineage};
use crate::language::{Voice, message, tasks, text, units};
use crate::model::{Component, DAY_NS, StampKind, zone};
use crate::render::charts;
use crate::report::{Input, Report};

pub const MOST_STAMPS: usize = 100;
const CAUSE_CHARS: usize = 300;

#[derive(Template)]
#[template(path = "report.html")]
pub struct Page<'a> {
    pub voice: Voice,
    pub report: &'a Report,
    /// Already markup.
    pub views: &'a [String],
    pub explorer: &'a explorer::Explorer,
    pub lineage: Option<&'a lineage::Section>,
    pub most_damage: usize,
    pub commands: &'a Commands,
}

struct StampRow {
    name: String,
    component: String,
    stage: String,
    code: String,
    count: String,
}

impl Page<'_> {
    fn title(&self) -> String {
        match &self.report.jobs[..] {
            [job] => text::name(&job.name),
            jobs => message!("counted-jobs", count = jobs.len()).text(self.voice),
        }
    }

    /// For the scripts, as JSON: from which millisecond on the clocks were how many seconds ahead of UTC.
    fn zone_offsets(&self) -> String {
        let run = &self.report.run;
        let time_ns = run.first_start_ns.saturating_sub(DAY_NS)..=run.last_start_ns + DAY_NS;
        let offsets = zone::offsets_during(time_ns).into_iter();
        let offsets = offsets.map(|(from, offset_s)| (from.as_millisecond(), offset_s));
        assets::embedded_json(&Vec::from_iter(offsets))
    }

    /// CSS that holds nothing from the input.
    fn colours(&self) -> String {
        let report = self.report;
        let of_run = report.run.stages.iter().map(|stage| stage.figures.id);
        let compared = report
            .comparison
            .iter()
            .flat_map(|comparison| &comparison.stages);
        let gone = compared
            .filter(|row| row.now_ns.is_none())
            .filter_map(|row| row.stage);
        charts::stage_colours(gone.chain(of_run), report.kind)
    }

    fn urgent_notes(&self) -> Vec<String> {
        let urgent = self.report.notes.iter().filter(|note| note.is_urgent());
        urgent.map(|note| note.text.text(self.voice)).collect()
    }

    fn stamps(&self) -> Vec<StampRow> {
        let row = |&(kind, count): &(StampKind, u64)| StampRow {
            name: text::name(kind.name()),
            component: tasks::component(Component::of_name(kind.name())).text(self.voice),
            stage: kind
                .stage_ended()
                .map(|stage| self.voice.stage_name(crate::model::StageId::parse(stage)))
                .unwrap_or_default(),
            code: kind.code().map(|code| code.to_string()).unwrap_or_default(),
            count: units::count(count),
        };
        self.report
            .stamps
            .iter()
            .take(MOST_STAMPS)
            .map(row)
            .collect()
    }

    /// Each with its name.
    fn facts(&self) -> Vec<(String, String)> {
        let Self { voice, report, .. } = self;
        let input: &Input = &report.input;
        let left_out = input
            .left_out
            .iter()
            .map(|(kind, count)| format!("{} {kind}", units::count(*count)));
        let if_any = |count| {
            if count > 0 {
                units::count(count)
            } else {
                String::new()
            }
        };
        let mut facts = vec![
            (voice.say("fact-files"), units::count(input.files)),
            (voice.say("fact-summaries"), if_any(input.summaries)),
            (voice.say("fact-size"), units::bytes(input.bytes)),
            (voice.say("fact-lines"), units::count(input.lines)),
            (
                voice.say("heading-record-count"),
                units::count(input.records),
            ),
            (voice.say("fact-filtered"), units::count(input.filtered)),
            (
                voice.say("fact-pruned"),
                units::count(input.pruned_directories),
            ),
            (voice.say("fact-repeats"), if_any(input.repeats)),
            (voice.say("fact-damaged"), units::count(input.damaged)),
            (
                voice.say("fact-other-kinds"),
                Vec::from_iter(left_out).join(", "),
            ),
        ];
        facts.retain(|(_, value)| !value.is_empty());
        facts
    }

    /// Each place with its cause.
    fn damage(&self) -> Vec<(String, String)> {
        let listed = self.report.input.damage.iter().take(self.most_damage);
        listed
            .map(|damage| {
                (
                    text::place(&damage.origin),
                    text::clipped(&damage.cause, CAUSE_CHARS),
                )
            })
            .collect()
    }

    fn unlisted_damage(&self) -> u64 {
        let input = &self.report.input;
        input.damaged - input.damage.len().min(self.most_damage) as u64
    }
}
