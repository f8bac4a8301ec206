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
        let (count, result) = match without_panic("it", || sink.write_many(rest)) {
            Ok(0) => (1, Err(io::ErrorKind::WriteZero.into())),
            Ok(count) => (count.min(rest.len()), without_panic("it", || sink.flush())),
            Err(error) => (1, Err(error)),
        };
        let copy = result
            .as_ref()
            .copied()
            .map_err(|error| io::Error::new(error.kind(), error.to_string()));
        let goes_on = queue.settle(&rest[..count], result);
        rest[..count]
            .iter()
            .for_each(|item| item.settled(position, &copy));
        rest = if goes_on { &rest[count..] } else { &[] };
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
