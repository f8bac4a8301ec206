//! One pass over the input: the scan, the choice of the kind to time, the summaries, and the joining.
//!
//! A pass folds what it reads on trust. If it then finds that something should not have counted, it is made again.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::accounts::{self, Settlement};
use super::damage::DamageLog;
use super::overlap::{self, Holdings, Plan};
use super::reads::{JoinRequest, Producers, Readers, Shard};
use super::repeats::{Once, Sightings};
use super::summaries::Loader;
use super::worker::{Part, Worker};
use super::{Filter, InputError, Reading};
use crate::formats::TextReader;
use crate::model::{Context, Kind, Map, Namesakes, StampKind};
use crate::scan::{self, Corruption, Discovery, InputFile};
use crate::summary::Fold;

pub struct Pass<'a, N> {
    pub paths: &'a [PathBuf],
    pub discovery: &'a Discovery,
    pub filter: &'a Filter,
    pub warm_from_ns: Option<&'a Map<String, u64>>,
    pub corruption: Corruption,
    pub producers: Producers,
    pub new_fold: N,
}

/// What a pass has to know from its start, and finds out only by its end.
#[derive(Default, PartialEq)]
pub struct Lessons {
    pub has_repeats: bool,
    pub corrupt_streams: usize,
    pub summaries: Plan,
    pub namesakes: Namesakes,
}

impl Lessons {
    pub fn news_since(&self, earlier: &Self) -> &'static str {
        if self.corrupt_streams > earlier.corrupt_streams {
            "some of the compressed data is corrupt"
        } else if self.namesakes != earlier.namesakes {
            "jobs of several namespaces have one name"
        } else {
            "a summary overlaps the other input"
        }
    }
}

/// What the scan leaves to be done.
#[derive(Default)]
struct Leftovers<'a> {
    readers: BTreeMap<Kind, Readers>,
    /// How many were found, whether they were kept or not.
    fragments: BTreeMap<Kind, u64>,
    faults: BTreeMap<Kind, DamageLog>,
    /// Those that were found in directories and archives, and whether each lies beside traces.
    summaries: Vec<(InputFile, bool)>,
    sightings: Sightings,
    false_cover: Option<&'a Holdings>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a, F: Fold, N: Fn() -> F + Sync> Pass<'a, N> {
    pub fn run(&self, lessons: &'a Lessons) -> Result<(F, Reading, Lessons), InputError> {
        let whole = Mutex::new((self.new_fold)());
        let mut reading = Reading::default();
        let mut leftovers = self.scan(lessons, &whole, &mut reading)?;
        StampKind::check_number_of_names()?;
        let has_rows = reading.has_met_records();
        let found = reading.records
            + reading.filtered
            + reading.repeats
            + leftovers.fragments.values().sum::<u64>();
        reading.records_in_a_value = found.div_ceil(reading.values.max(1));

        // Unless a kind is asked for, the first that was found is timed, in the order of the kinds.
        let first_found = has_rows
            .then_some(Kind::Rows)
            .into_iter()
            .chain(leftovers.fragments.keys().copied())
            .min();
        let mut loader = Loader::new(
            self.filter,
            lessons,
            self.producers.summarizers,
            self.filter.kind.or(first_found),
        );
        let named = self.discovery.summaries.iter().map(|file| (file, false));
        let others = leftovers
            .summaries
            .iter()
            .map(|(file, is_beside_traces)| (file, *is_beside_traces));
        for (file, is_beside_traces) in named.chain(others) {
            loader.load(
                file,
                is_beside_traces,
                &mut *lock(&whole),
                &self.new_fold,
                &mut reading,
            )?;
        }
        let timed = loader.timed;
        let mut loaded = loader.finish(&mut reading)?;
        reading.kind = timed.unwrap_or_default();

        for (kind, faults) in std::mem::take(&mut leftovers.faults) {
            let is_used = timed.is_none_or(|timed| timed == kind)
                || (F::NEEDS_LINEAGE && kind.holds_lineage());
            if is_used {
                reading.damage.absorb(faults);
            } else {
                reading.leave_out(kind, faults.count());
            }
        }
        for (&kind, &count) in &leftovers.fragments {
            if kind != reading.kind {
                reading.leave_out(kind, count);
            }
        }
        let (context, shards) = self.join(
            std::mem::take(&mut leftovers.readers),
            timed,
            lessons,
            &whole,
        );
        self.fold_shards(shards, lessons, &whole, &mut reading, &mut leftovers)
            .map_err(InputError::Temporary)?;
        if reading.records == 0 {
            reading.why_no_records = self
                .producers
                .all()
                .find_map(|kind| kind.explain_no_records(&context, &reading));
        }
        let mut namesakes = lessons.namesakes.clone();
        if !loaded.root_jobs.is_empty() {
            loaded.root_jobs.extend(context.root_jobs.iter().cloned());
            namesakes.add_those_among(&loaded.root_jobs);
        }
        let mut whole = whole.into_inner().unwrap_or_else(PoisonError::into_inner);
        whole.absorb_context(context);

        if let Some(summary) = leftovers.false_cover {
            return Err(summary.cannot_be_divided());
        }
        let sighted = leftovers.sightings.settle();
        let can_add = !whole.needs_order() && !self.filter.looks_inside_jobs();
        let (summaries, left_out) = overlap::plan(loaded.holdings, &sighted, can_add)?;
        note_left_out(left_out, &mut reading);
        let learned = Lessons {
            // Joined records have had their repeats taken out.
            has_repeats: lessons.has_repeats || has_rows && sighted.has_repeats,
            corrupt_streams: self.corruption.streams(),
            summaries,
            namesakes,
        };
        Ok((whole, reading, learned))
    }

    fn new_part(&self, lessons: &'a Lessons) -> Part<'a, F> {
        let mut part = Part::new((self.new_fold)(), self.filter, self.warm_from_ns);
        part.covers = &lessons.summaries.covers;
        part
    }

    fn hand_in(&self, part: &mut F, whole: &Mutex<F>) {
        let part = std::mem::replace(part, (self.new_fold)());
        lock(whole).absorb(part);
    }

    fn scan(
        &self,
        lessons: &'a Lessons,
        whole: &Mutex<F>,
        reading: &mut Reading,
    ) -> Result<Leftovers<'a>, InputError> {
        let hand_in = |part: &mut F| self.hand_in(part, whole);
        let new_worker = || {
            let mut part = self.new_part(lessons);
            part.once = lessons.has_repeats.then(Once::default);
            Worker {
                reader: TextReader::new(self.producers.new_readers()),
                part,
                hand_in: &hand_in,
            }
        };
        let files = Vec::from_iter(&self.discovery.files);
        let scan = || scan::scan(&files, &self.corruption, new_worker);
        let workers = if lessons.has_repeats && rayon::current_num_threads() > 1 {
            rayon::ThreadPoolBuilder::new()
                .num_threads(1)
                .build()?
                .install(scan)
        } else {
            scan()
        };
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
            leftovers.sightings.absorb(part.sightings);
            leftovers.false_cover = leftovers.false_cover.or(part.false_cover);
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
        leftovers.summaries = self.summaries_found(&settlement);
        reading
            .empty_directories
            .extend(self.empty_directories(&settlement));
        Ok(leftovers)
    }

    fn note_discovery(&self, reading: &mut Reading) {
        let pruned_dates = self.discovery.pruned.values();
        reading.pruned_directories = pruned_dates.map(|dates| dates.len() as u64).sum();
        for path in &self.discovery.passed_over {
            reading.passed_over.add(path.display());
        }
        for (path, error) in &self.discovery.unreadable {
            reading
                .damage
                .note_file(path, &format_args!("cannot be read: {error}"));
        }
    }

    fn summaries_found(&self, settlement: &Settlement) -> Vec<(InputFile, bool)> {
        let files = &self.discovery.files;
        let mut roots_with_traces = self.discovery.pruned_roots.clone();
        roots_with_traces.extend(
            settlement
                .files_with_values
                .iter()
                .map(|&file| files[file].root),
        );
        let summaries = settlement.summaries.iter().map(|(file, member)| {
            let file = &files[*file];
            let path = member
                .as_ref()
                .map_or(file.path.as_path(), |(name, _)| name.as_ref());
            let mut summary = InputFile::named(path);
            summary.contents = member.as_ref().map(|(_, contents)| contents.clone());
            (summary, roots_with_traces.contains(&file.root))
        });
        summaries.collect()
    }

    fn empty_directories(&self, settlement: &Settlement) -> Vec<PathBuf> {
        let with_data = settlement
            .files_with_values
            .iter()
            .chain(settlement.summaries.iter().map(|(file, _)| file));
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

    fn join(
        &self,
        readers: BTreeMap<Kind, Readers>,
        timed: Option<Kind>,
        lessons: &Lessons,
        whole: &Mutex<F>,
    ) -> (Context, Vec<Shard>) {
        let request = JoinRequest {
            timed,
            in_order: lock(whole).needs_order(),
            needs_lineage: F::NEEDS_LINEAGE,
            filter: self.filter,
            namesakes: &lessons.namesakes,
        };
        let mut context = Context {
            kind: timed.unwrap_or_default(),
            ..Context::default()
        };
        let mut shards = Vec::new();
        for (kind, readers) in readers {
            shards.extend((self.producers.reads)(kind).join(readers, &request, &mut context));
        }
        (context, shards)
    }

    fn fold_shards(
        &self,
        shards: Vec<Shard>,
        lessons: &'a Lessons,
        whole: &Mutex<F>,
        reading: &mut Reading,
        leftovers: &mut Leftovers<'a>,
    ) -> std::io::Result<()> {
        let shards = Mutex::new(shards);
        let next_shard = || lock(&shards).pop();
        let parts = rayon::broadcast(|_| {
            let mut part = self.new_part(lessons);
            while let Some(shard) = next_shard() {
                shard(&mut |record, date| part.offer(record, date))?;
            }
            if part.reading.records > 0 {
                self.hand_in(&mut part.fold, whole);
            }
            std::io::Result::Ok((part.reading, part.sightings, part.false_cover))
        });
        for part in parts {
            let (of_thread, sightings, false_cover) = part?;
            reading.absorb(of_thread);
            leftovers.sightings.absorb(sightings);
            leftovers.false_cover = leftovers.false_cover.or(false_cover);
        }
        Ok(())
    }
}

fn note_left_out(summaries: overlap::LeftOut, reading: &mut Reading) {
    for path in summaries.copies {
        reading.passed_over.add(path.display());
    }
    for path in summaries.others {
        let cause = "this summary has other records than the traces beside it, and is left out; name it to count it, or move it away";
        reading.damage.note_file(&path, &cause);
    }
}
