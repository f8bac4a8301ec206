//! A progress bar that appears only on a terminal, and only once a run has proved long.

use std::io::{self, IsTerminal, Read};
use std::sync::Once;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

const QUIET_START: Duration = Duration::from_millis(500);

pub struct Progress {
    bar: Option<ProgressBar>,
    reveal: Once,
}

impl Progress {
    pub fn new(total_bytes: Option<u64>) -> Self {
        let template = match total_bytes {
            Some(_) => "reading {wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left",
            None => "reading {decimal_bytes}, {decimal_bytes_per_sec}",
        };
        let style = ProgressStyle::with_template(template)
            .ok()
            .filter(|_| io::stderr().is_terminal());
        let hidden = || ProgressBar::with_draw_target(total_bytes, ProgressDrawTarget::hidden());
        Self {
            bar: style.map(|style| hidden().with_style(style)),
            reveal: Once::new(),
        }
    }

    pub fn watch<R: Read>(&self, reader: R) -> Watched<'_, R> {
        Watched {
            reader,
            progress: self,
        }
    }

    fn advance(&self, bytes: usize) {
        let Some(bar) = &self.bar else { return };
        bar.inc(bytes as u64);
        if !self.reveal.is_completed() && bar.elapsed() > QUIET_START {
            self.reveal
                .call_once(|| bar.set_draw_target(ProgressDrawTarget::stderr()));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }
}

pub struct Watched<'a, R> {
    reader: R,
    progress: &'a Progress,
}

impl<R: Read> Read for Watched<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        self.progress.advance(count);
        Ok(count)
    }
}
