//! A sink's thread.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::queue::Queue;
use super::{Item, Sink};

pub(super) fn run<T: Item>(queue: &Queue<T>, position: usize, mut sink: Box<dyn Sink<T>>) {
    while let Some(batch) = queue.next_batch() {
        write_batch(queue, position, &mut *sink, &batch);
    }
    // The sink is dropped in here too, so that its files are closed by the time shutdown returns.
    queue.end(without_panic("it", move || sink.close()));
}

fn write_batch<T: Item>(
    queue: &Queue<T>,
    position: usize,
    sink: &mut dyn Sink<T>,
    mut rest: &[Arc<T>],
) {
    while !rest.is_empty() {
        let Attempt { count, result } = write_some(sink, rest);
        // The queue keeps the error, and an `io::Error` cannot be cloned.
        let copy = result
            .as_ref()
            .copied()
            .map_err(|error| io::Error::new(error.kind(), error.to_string()));
        let goes_on = queue.settle(&rest[..count], result);
        for item in &rest[..count] {
            item.settled(position, &copy);
        }
        if !goes_on {
            return;
        }
        rest = &rest[count..];
    }
}

/// What became of the first `count` items.
struct Attempt {
    count: usize,
    result: io::Result<()>,
}

fn write_some<T: Item>(sink: &mut dyn Sink<T>, items: &[Arc<T>]) -> Attempt {
    let first_fails = |error| Attempt {
        count: 1,
        result: Err(error),
    };
    match without_panic("it", || sink.write_many(items)) {
        Ok(0) => first_fails(io::ErrorKind::WriteZero.into()),
        Ok(count) => Attempt {
            count: count.min(items.len()),
            result: without_panic("it", || sink.flush()),
        },
        Err(error) => first_fails(error),
    }
}

pub(super) fn without_panic<R>(who: &str, call: impl FnOnce() -> io::Result<R>) -> io::Result<R> {
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| {
        let message = panic
            .downcast_ref::<&str>()
            .copied()
            .or_else(|| Some(panic.downcast_ref::<String>()?.as_str()));
        Err(io::Error::other(format!(
            "{who} panicked: {}",
            message.unwrap_or("no message")
        )))
    })
}
