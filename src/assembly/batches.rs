//! Micro-batches: each once, however many forms it was found in.

use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_128_with_seed;

use super::{Placed, Shard};
use crate::model::{Anatomy, BatchPiece, Context, QueryRun, Record, TaskId, Timeline, TraceId};

pub fn assemble(mut batches: Vec<Placed<Box<BatchPiece>>>, context: &mut Context) -> Shard {
    fn key(it: &Placed<Box<BatchPiece>>) -> (&str, u64) {
        (&it.piece.run, it.piece.batch.id)
    }
    batches.sort_unstable_by(|a, b| (key(a), &a.origin).cmp(&(key(b), &b.origin)));
    batches.dedup_by(|next, first| key(next) == key(first));
    for run in batches.chunk_by(|a, b| a.piece.run == b.piece.run) {
        let (first, last) = (&run[0].piece, &run[run.len() - 1].piece);
        context.add_query_run(&QueryRun {
            query: first.query.clone(),
            run: first.run.clone(),
            name: first.batch.query_name.clone(),
            start_ns: Some(first.start_ns),
            end_ns: Some(last.start_ns + last.phases_ns.iter().map(|&(_, ns)| ns).sum::<u64>()),
            batches: Some((first.batch.id, last.batch.id)),
            ..QueryRun::default()
        });
    }
    for run in batches.chunk_by_mut(|a, b| a.piece.run == b.piece.run) {
        let first_id = run[0].piece.batch.id;
        if starts_its_run(&run[0].piece, context) {
            run.iter_mut()
                .for_each(|it| it.piece.batch.nth_in_run = Some(it.piece.batch.id - first_id));
        }
    }
    batches.sort_by_key(|it| it.piece.start_ns);
    Box::new(move |emit| {
        for Placed {
            piece,
            origin,
            date,
        } in batches
        {
            let BatchPiece {
                query,
                run,
                start_ns,
                phases_ns,
                batch,
            } = *piece;
            let trace_id = TraceId(xxh3_128_with_seed(run.as_bytes(), batch.id));
            let timeline =
                &Timeline::of_stages(start_ns, phases_ns, Arc::new(Anatomy::Batch(batch)));
            emit(
                &Record {
                    job: &query,
                    table: &run,
                    task: TaskId::UNKNOWN,
                    trace_id,
                    timeline,
                    origin: &origin,
                },
                date,
            );
        }
    })
}

/// `recentProgress` and a rotated log begin in the middle of a run. Spark gives a run's first batch no input rate.
fn starts_its_run(earliest: &BatchPiece, context: &Context) -> bool {
    let (batch, runs) = (&earliest.batch, context.runs_of(&earliest.query));
    let follows = |run: &QueryRun| {
        run.run != earliest.run && run.batches.is_some_and(|(_, last)| last + 1 == batch.id)
    };
    batch.id == 0
        || batch.input_rows > 0 && batch.input_rows_per_s.is_none_or(|rate| rate == 0.0)
        || runs
            .into_iter()
            .any(|run| follows(run) || run.run == earliest.run && run.has_start)
}
