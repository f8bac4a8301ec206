//! One pass over the input: the scan, the choice of the kind to time, the summaries, and the assembly.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;

use super::damage::{DamageLog, Extent};
use super::worker::{Part, Worker};
use super::{Filter, Reading, accounts, saved};
use crate::assembly::{self, LineageScope, Pieces, Request};
use crate::formats::TextReader;
use crate::model::{Kind, Map, Origin, Source};
use crate::scan::{self, Discovery, InputFile};
use crate::summary::Fold;

pub struct Pass<'a, N> {
    pub discovery: &'a Discovery,
    pub filter: &'a Filter,
    pub warm_from_ns: Option<&'a Map<String, u64>>,
    pub new_fold: N,
}

/// What the scan leaves to be done.
#[derive(Default)]
struct Leftovers<'a> {
    pieces: Vec<Pieces>,
    faults: BTreeMap<Kind, DamageLog>,
    /// Those in a directory with no traces. Beside traces, a summary is most likely of those same traces, and would
    /// count them twice.
    summaries: Vec<&'a InputFile>,
}

impl<'a, F: Fold, N: Fn() -> F + Sync> Pass<'a, N> {
    pub fn run(&self) -> Result<(F, Reading)> {
        let (mut whole, mut reading) = (Mutex::new((self.new_fold)()), Reading::default());
        let Leftovers {
            pieces,
            faults,
            summaries,
        } = self.scan(&whole, &mut reading);
        let mut counts = BTreeMap::<Kind, u64>::new();
        pieces
            .iter()
            .flat_map(|it| &it.counts)
            .for_each(|(&kind, count)| *counts.entry(kind).or_default() += count);
        let rows = (reading.records + reading.filtered > 0).then_some(Kind::Staintrace);
        let mut kind = self.filter.kind.or(rows).or(counts.keys().next().copied());

        for file in self.discovery.summaries.iter().chain(summaries) {
            reading.files += 1;
            saved::for_each(file, |saved| {
                let fold = whole.get_mut().unwrap_or_else(PoisonError::into_inner);
                if saved.records() > 0
                    && self.filter.kind.is_none()
                    && kind.is_none_or(|kind| saved.kind < kind)
                {
                    // Only summaries of the kind that now gives way have been folded so far.
                    if let Some(earlier) = kind.replace(saved.kind).filter(|_| reading.records > 0)
                    {
                        *reading.left_out.entry(earlier).or_default() +=
                            std::mem::take(&mut reading.records);
                        *fold = (self.new_fold)();
                    }
                }
                if saved.records() > 0 && kind != Some(saved.kind) {
                    *reading.left_out.entry(saved.kind).or_default() += saved.records();
                    return Ok(());
                }
                saved.load_into(file, self.filter, fold, &mut reading)
            })?;
        }

        for (of, log) in faults {
            match kind.is_none_or(|it| it == of) || of == Kind::Openlineage && F::NEEDS_LINEAGE {
                true => reading.damage.absorb(log),
                false => *reading.left_out.entry(of).or_default() += log.count(),
            }
        }
        reading.kind = kind.unwrap_or_default();
        counts.remove(&reading.kind);
        counts
            .into_iter()
            .for_each(|(kind, count)| *reading.left_out.entry(kind).or_default() += count);
        // With no records at all, a query's failure may be the reason.
        self.assemble(pieces, kind.unwrap_or(Kind::Spark), &whole, &mut reading);
        Ok((
            whole.into_inner().unwrap_or_else(PoisonError::into_inner),
            reading,
        ))
    }

    fn new_part(&self) -> Part<'a, F> {
        Part::new((self.new_fold)(), self.filter, self.warm_from_ns)
    }

    fn hand_in(&self, part: &mut F, whole: &Mutex<F>) {
        let part = std::mem::replace(part, (self.new_fold)());
        whole
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .absorb(part);
    }

    fn scan(&self, whole: &Mutex<F>, reading: &mut Reading) -> Leftovers<'a> {
        let (discovery, hand_in) = (self.discovery, |part: &mut F| self.hand_in(part, whole));
        let workers = scan::scan(discovery, || Worker {
            reader: TextReader::default(),
            part: self.new_part(),
            hand_in: &hand_in,
        });
        reading.pruned_directories = discovery
            .pruned
            .values()
            .map(|dates| dates.len() as u64)
            .sum();
        reading.passed_over = discovery.passed_over;
        for (path, error) in &discovery.unreadable {
            let origin = Origin::whole_file(Source::new(path.to_string_lossy().into_owned()));
            reading.damage.note(
                Extent::File,
                &origin,
                &format_args!("cannot be read: {error}"),
            );
        }
        let (mut accounts, mut leftovers) = (Vec::new(), Leftovers::default());
        for Worker { mut part, .. } in workers {
            hand_in(&mut part.fold);
            reading.absorb(part.reading);
            accounts.push(part.accounts);
            leftovers.pieces.push(part.pieces);
            part.faults
                .into_iter()
                .for_each(|(kind, log)| leftovers.faults.entry(kind).or_default().absorb(log));
        }
        let settlement = accounts::settle(accounts.into_iter().flatten(), reading);
        let mut roots_with_traces = discovery.pruned_roots.clone();
        roots_with_traces.extend(
            settlement
                .files_with_values
                .iter()
                .map(|&file| discovery.files[file].root),
        );
        let summaries = settlement
            .summaries
            .iter()
            .map(|&file| &discovery.files[file]);
        leftovers.summaries = summaries
            .filter(|file| !roots_with_traces.contains(&file.root))
            .collect();
        leftovers
    }

    fn assemble(&self, pieces: Vec<Pieces>, kind: Kind, whole: &Mutex<F>, reading: &mut Reading) {
        let lock = || whole.lock().unwrap_or_else(PoisonError::into_inner);
        let in_order = lock().needs_order();
        // The filters are for the kind that is timed.
        let accepts =
            |scope: &LineageScope<'_>| kind != Kind::Openlineage || self.filter.accepts_run(scope);
        let lineage = F::NEEDS_LINEAGE.then_some(&accepts as assembly::Accepts<'_>);
        let (shards, mut context) = assembly::assemble(
            pieces,
            &Request {
                kind,
                in_order,
                lineage,
            },
        );
        let shards = Mutex::new(shards);
        let readings = rayon::broadcast(|_| {
            let (mut part, next) = (self.new_part(), || {
                shards.lock().unwrap_or_else(PoisonError::into_inner).pop()
            });
            while let Some(shard) = next() {
                shard(&mut |record, date| part.offer(record, date));
            }
            if part.reading.records > 0 {
                self.hand_in(&mut part.fold, whole);
            }
            part.reading
        });
        readings.into_iter().for_each(|part| reading.absorb(part));
        context.kind = reading.kind;
        context
            .query_runs
            .retain_mut(|run| self.filter.trim_query_run(run));
        reading.rejected.note_context(&context);
        lock().absorb_context(context);
    }
}
