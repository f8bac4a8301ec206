//! One pass over the input: the scan, the choice of the kind to time, the summaries, and the joining.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::accounts::{self, Settlement};
use super::damage::{DamageLog, Extent};
use super::saved::{self, Opened};
use super::worker::{Part, Worker};
use super::{Filter, InputError, Reading};
use crate::formats::TextReader;
use crate::kinds::Kind;
use crate::kinds::reading::{JoinRequest, Readers, Shard};
use crate::model::{Context, Map, Origin, Source, StampKind};
use crate::scan::{self, Discovery, InputFile};
use crate::summary::Fold;

pub struct Pass<'a, N> {
    pub paths: &'a [PathBuf],
    pub discovery: &'a Discovery,
    pub filter: &'a Filter,
    pub warm_from_ns: Option<&'a Map<String, u64>>,
    pub new_fold: N,
}

/// What the scan leaves to be done.
#[derive(Default)]
struct Leftovers<'a> {
    readers: BTreeMap<Kind, Readers>,
    /// How many were found, whether they were kept or not.
    fragments: BTreeMap<Kind, u64>,
    faults: BTreeMap<Kind, DamageLog>,
    summaries: Vec<&'a InputFile>,
}

/// What came of the summaries of the kind that is timed so far. All of it is dropped if that kind gives way to another,
/// so that the order of the files does not matter.
#[derive(Default)]
struct Loaded {
    records: u64,
    reading: Reading,
    first_error: Option<InputError>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a, F: Fold, N: Fn() -> F + Sync> Pass<'a, N> {
    pub fn run(&self) -> Result<(F, Reading), InputError> {
        let whole = Mutex::new((self.new_fold)());
        let mut reading = Reading::default();
        let leftovers = self.scan(&whole, &mut reading);
        StampKind::check_number_of_names()?;

        // Unless a kind is asked for, the first that was found is timed, in the order of the kinds.
        let direct = reading.has_met_records().then_some(Kind::ROWS);
        let first_found = direct
            .into_iter()
            .chain(leftovers.fragments.keys().copied())
            .min();
        let mut timed = self.filter.kind.or(first_found);
        let mut loaded = Loaded::default();
        for file in self.discovery.summaries.iter().chain(leftovers.summaries) {
            reading.files += 1;
            saved::for_each(file, |saved| {
                self.load_summary(
                    saved,
                    &mut timed,
                    &mut lock(&whole),
                    &mut loaded,
                    &mut reading,
                );
            })?;
        }
        if let Some(error) = loaded.first_error {
            return Err(error);
        }
        reading.absorb(loaded.reading);
        reading.kind = timed.unwrap_or_default();

        for (kind, faults) in leftovers.faults {
            let is_used = timed.is_none_or(|timed| timed == kind)
                || (F::NEEDS_LINEAGE && kind.producer().holds_lineage());
            if is_used {
                reading.damage.absorb(faults);
            } else {
                reading.leave_out(kind, faults.count());
            }
        }
        for (kind, count) in leftovers.fragments {
            if kind != reading.kind {
                reading.leave_out(kind, count);
            }
        }
        self.join(leftovers.readers, timed, &whole, &mut reading);
        let whole = whole.into_inner().unwrap_or_else(PoisonError::into_inner);
        Ok((whole, reading))
    }

    fn new_part(&self) -> Part<'a, F> {
        Part::new((self.new_fold)(), self.filter, self.warm_from_ns)
    }

    fn hand_in(&self, part: &mut F, whole: &Mutex<F>) {
        let part = std::mem::replace(part, (self.new_fold)());
        lock(whole).absorb(part);
    }

    fn scan(&self, whole: &Mutex<F>, reading: &mut Reading) -> Leftovers<'a> {
        let hand_in = |part: &mut F| self.hand_in(part, whole);
        let workers = scan::scan(self.discovery, || Worker {
            reader: TextReader::default(),
            part: self.new_part(),
            hand_in: &hand_in,
        });
        self.note_discovery(reading);
        let mut accounts = Vec::new();
        let mut leftovers = Leftovers::default();
        for Worker {
            reader, mut part, ..
        } in workers
        {
            hand_in(&mut part.fold);
            reading.absorb(part.reading);
            accounts.push(part.accounts);
            for of_kind in reader.into_readers() {
                leftovers
                    .readers
                    .entry(of_kind.kind)
                    .or_default()
                    .push(of_kind.reader);
            }
            for (kind, count) in part.fragments {
                *leftovers.fragments.entry(kind).or_default() += count;
            }
            for (kind, faults) in part.faults {
                leftovers.faults.entry(kind).or_default().absorb(faults);
            }
        }
        let settlement = accounts::settle(accounts.into_iter().flatten(), reading);
        leftovers.summaries = self.summaries_without_traces(&settlement, reading);
        reading
            .empty_directories
            .extend(self.empty_directories(&settlement));
        leftovers
    }

    fn note_discovery(&self, reading: &mut Reading) {
        let pruned_dates = self.discovery.pruned.values();
        reading.pruned_directories = pruned_dates.map(|dates| dates.len() as u64).sum();
        for path in &self.discovery.passed_over {
            reading.passed_over.add(path.display());
        }
        for (path, error) in &self.discovery.unreadable {
            let origin = Origin::whole_file(Source::new(path.to_string_lossy().into_owned()));
            reading.damage.note(
                Extent::File,
                &origin,
                &format_args!("cannot be read: {error}"),
            );
        }
    }

    /// Those in a directory with no traces. Beside traces, a summary is most likely of those same traces, and would
    /// count them twice.
    fn summaries_without_traces(
        &self,
        settlement: &Settlement,
        reading: &mut Reading,
    ) -> Vec<&'a InputFile> {
        let files = &self.discovery.files;
        let mut roots_with_traces = self.discovery.pruned_roots.clone();
        roots_with_traces.extend(
            settlement
                .files_with_values
                .iter()
                .map(|&file| files[file].root),
        );
        let summaries = settlement.summaries.iter().map(|&file| &files[file]);
        let (beside_traces, alone): (Vec<_>, Vec<_>) =
            summaries.partition(|file| roots_with_traces.contains(&file.root));
        for file in beside_traces {
            reading.passed_over.add(file.path.display());
        }
        alone
    }

    fn empty_directories(&self, settlement: &Settlement) -> Vec<PathBuf> {
        let with_data = settlement
            .files_with_values
            .iter()
            .chain(&settlement.summaries);
        let files = with_data
            .map(|&file| &self.discovery.files[file])
            .chain(&self.discovery.summaries);
        let roots = BTreeSet::from_iter(files.map(|file| file.root));
        let is_used = |root| {
            roots.contains(&root)
                || self.discovery.pruned_roots.contains(&root)
                || self.discovery.repeated_roots.contains(&root)
        };
        let paths = self.paths.iter().enumerate();
        paths
            .filter(|&(root, path)| !is_used(root) && path.is_dir())
            .map(|(_, path)| path.clone())
            .collect()
    }

    fn load_summary(
        &self,
        saved: Opened<'_>,
        timed: &mut Option<Kind>,
        fold: &mut F,
        loaded: &mut Loaded,
        reading: &mut Reading,
    ) {
        let records = saved.records();
        let comes_first = self.filter.kind.is_none() && timed.is_none_or(|kind| saved.kind < kind);
        if records > 0 && comes_first {
            // Only summaries of the kind that now gives way have been folded so far.
            if let Some(earlier) = timed.filter(|_| loaded.records > 0) {
                reading.leave_out(earlier, loaded.records);
                *loaded = Loaded::default();
                *fold = (self.new_fold)();
            }
            *timed = Some(saved.kind);
        }
        if records > 0 && *timed != Some(saved.kind) {
            return reading.leave_out(saved.kind, records);
        }
        loaded.records += records;
        // One without records belongs to no kind, so its damage counts whichever is timed.
        let reading = if records == 0 {
            reading
        } else {
            &mut loaded.reading
        };
        if let Err(error) = saved.load_into(self.filter, fold, reading) {
            loaded.first_error.get_or_insert(error);
        }
    }

    fn join(
        &self,
        readers: BTreeMap<Kind, Readers>,
        timed: Option<Kind>,
        whole: &Mutex<F>,
        reading: &mut Reading,
    ) {
        let request = JoinRequest {
            timed,
            in_order: lock(whole).needs_order(),
            needs_lineage: F::NEEDS_LINEAGE,
            filter: self.filter,
        };
        let mut context = Context {
            kind: reading.kind,
            ..Context::default()
        };
        let mut shards = Vec::new();
        for (kind, readers) in readers {
            shards.extend(kind.producer().join(readers, &request, &mut context));
        }
        self.fold_shards(shards, whole, reading);
        if reading.records == 0 {
            reading.why_no_records =
                Kind::all().find_map(|kind| kind.producer().explain_no_records(&context, reading));
        }
        lock(whole).absorb_context(context);
    }

    fn fold_shards(&self, shards: Vec<Shard>, whole: &Mutex<F>, reading: &mut Reading) {
        let shards = Mutex::new(shards);
        let next_shard = || lock(&shards).pop();
        let readings = rayon::broadcast(|_| {
            let mut part = self.new_part();
            while let Some(shard) = next_shard() {
                shard(&mut |record, date| part.offer(record, date));
            }
            if part.reading.records > 0 {
                self.hand_in(&mut part.fold, whole);
            }
            part.reading
        });
        for of_thread in readings {
            reading.absorb(of_thread);
        }
    }
}
