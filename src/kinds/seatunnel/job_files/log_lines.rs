//! What each line of a client's log holds by itself. That needs no other line, so blocks are read in parallel.
//!
//! Its counts stand in tables of `Label : value` lines. A label is looked for at the end of whatever precedes the colon,
//! so that a scheduler's prefix or a quotation mark does no harm.

use std::io::{self, Read};
use std::ops::{ControlFlow, Range};

use memchr::memmem;
use rayon::prelude::*;

use crate::model::zone::WrittenTime;

/// The rest of a longer line is read as further lines. None that matters is a tenth of this.
const BLOCK_BYTES: u64 = 1 << 20;
/// More would gain little, since one thread reads and visits them all.
const MOST_BLOCKS_AT_ONCE: usize = 8;
/// Far above anything real, so that no sum of counts overflows.
pub const MOST_ROWS: u64 = 1 << 50;

pub const CONFIG_FOLLOWS: &str = "Parsed config file:";
pub const CHECKPOINT_EXPIRED: &str = "Checkpoint expired before completing";
pub const SUBMITTED: [&str; 2] = ["submit job, job id: ", "Submit job finished, job id: "];
pub const OUT_OF_REACH: &str = "Unable to get live cluster connection";
pub const ENDED: &str = ") end with ";
/// A line with none of these is at most a part of a table or of a config.
const SIGNS: [&str; 7] = [
    // Of traces.
    "\"",
    CONFIG_FOLLOWS,
    CHECKPOINT_EXPIRED,
    SUBMITTED[0],
    SUBMITTED[1],
    ENDED,
    OUT_OF_REACH,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label {
    JobId,
    Read,
    Written,
    ReadRate,
    PreviousTime,
    Time,
    Start,
    End,
    TotalRead,
    TotalWritten,
}

const LABELS: [(&str, Label); 11] = [
    ("Job Id", Label::JobId),
    ("Read Count So Far", Label::Read),
    ("Write Count So Far", Label::Written),
    // Later releases also count committed rows, which lag by a checkpoint and so say nothing about the queue.
    ("Write Attempt Count So Far", Label::Written),
    ("Average Read Count", Label::ReadRate),
    ("Last Statistic Time", Label::PreviousTime),
    ("Current Statistic Time", Label::Time),
    ("Start Time", Label::Start),
    ("End Time", Label::End),
    ("Total Read Count", Label::TotalRead),
    ("Total Write Count", Label::TotalWritten),
];

impl Label {
    pub const COUNT: usize = Self::TotalWritten as usize + 1;

    pub fn name(self) -> &'static str {
        let named = LABELS.iter().find(|(_, label)| *label == self);
        named.map_or("", |(name, _)| name)
    }

    fn number_in(self, text: &str) -> Option<u64> {
        match self {
            Self::JobId => None,
            Self::PreviousTime | Self::Time | Self::Start | Self::End => time_at(text),
            _ => (text.strip_suffix("/s").unwrap_or(text).parse().ok())
                .filter(|&count| count <= MOST_ROWS),
        }
    }
}

/// A line of a table.
#[derive(Clone, Copy)]
pub struct Value {
    pub label: Label,
    /// A count or a time. `None` for a job's id, and for what cannot be read.
    pub number: Option<u64>,
    colon: u32,
}

impl Value {
    fn of(line: &str) -> Option<Self> {
        memchr::memchr_iter(b':', line.as_bytes()).find_map(|colon| {
            // The first trim is the quicker, and mostly leaves the second nothing to do.
            let before = line[..colon].trim_ascii_end().trim_end();
            // Most colons are those of a time.
            let last = before.bytes().last().filter(u8::is_ascii_alphabetic)?;
            let &(_, label) = LABELS
                .iter()
                .find(|(name, _)| name.bytes().last() == Some(last) && before.ends_with(name))?;
            let value = Self {
                label,
                number: None,
                colon: colon as u32,
            };
            Some(Self {
                number: label.number_in(value.text_in(line)),
                ..value
            })
        })
    }

    pub fn text_in(self, line: &str) -> &str {
        line[self.colon as usize + 1..].trim_ascii_start().trim()
    }
}

pub struct Line {
    span: Range<u32>,
    /// It has one of [`SIGNS`].
    pub has_sign: bool,
    pub labelled: Option<Value>,
}

/// Whole lines, without their colours. Its memory serves again and again.
#[derive(Default)]
pub struct Block {
    /// As many as it had in the file.
    pub bytes: u64,
    unparsed: Vec<u8>,
    text: String,
    lines: Vec<Line>,
}

impl Block {
    pub fn lines(&self) -> impl Iterator<Item = (&str, &Line)> {
        self.lines.iter().map(|line| {
            (
                &self.text[line.span.start as usize..line.span.end as usize],
                line,
            )
        })
    }

    /// `unended` is the start of a line, which one block leaves to the next. At the end of `text`, it becomes `None`.
    fn fill(&mut self, text: impl Read, unended: &mut Option<Vec<u8>>) -> io::Result<()> {
        let bytes = &mut self.unparsed;
        *bytes = std::mem::take(&mut self.text).into_bytes();
        bytes.clear();
        self.lines.clear();
        if let Some(start) = unended {
            bytes.append(start);
            let room = BLOCK_BYTES - bytes.len() as u64;
            if (text.take(room).read_to_end(bytes)? as u64) < room {
                *unended = None;
            } else if let Some(last) =
                memchr::memrchr(b'\n', bytes).or_else(|| memchr::memrchr(b'\r', bytes))
            {
                start.extend(bytes.drain(last + 1..));
            }
        }
        self.bytes = bytes.len() as u64;
        Ok(())
    }

    fn parse(&mut self) {
        self.text = String::from_utf8(std::mem::take(&mut self.unparsed))
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
        if memchr::memchr(0x1b, self.text.as_bytes()).is_some() {
            let lines = self.text.split_inclusive('\n');
            self.text =
                String::from_iter(lines.map(|line| anstream::adapter::strip_str(line).to_string()));
        }
        self.lines.extend(lines_of(&self.text));
    }
}

fn lines_of(text: &str) -> impl Iterator<Item = Line> {
    // One search of the whole text for each sign is far quicker than several of each line.
    let signs = SIGNS
        .iter()
        .flat_map(|sign| memmem::find_iter(text.as_bytes(), sign));
    let mut signs = Vec::from_iter(signs);
    signs.sort_unstable();
    let (mut signs, mut next) = (signs.into_iter().peekable(), 0);
    let last_end = (!text.is_empty() && !text.ends_with(['\n', '\r'])).then_some(text.len());
    let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).chain(last_end);
    ends.filter_map(move |end| {
        let start = std::mem::replace(&mut next, end + 1);
        let is_within_an_ending =
            start == end && text[..end].ends_with('\r') && text[end..].starts_with('\n');
        (!is_within_an_ending).then(|| Line {
            span: start as u32..end as u32,
            has_sign: std::iter::from_fn(|| signs.next_if(|&at| at < end)).count() > 0,
            labelled: Value::of(&text[start..end]),
        })
    })
}

/// Calls `visit` in the order of the text, until it breaks. Two sets of blocks take turns: one is visited and filled anew
/// while the other is parsed. Both start empty.
pub fn for_each_block(
    mut text: impl Read + Send,
    mut visit: impl FnMut(&Block) -> ControlFlow<()> + Send,
) -> io::Result<()> {
    let count = (2 * rayon::current_num_threads()).min(MOST_BLOCKS_AT_ONCE);
    let [mut at_hand, mut in_work] =
        [(); 2].map(|()| Vec::from_iter((0..count).map(|_| Block::default())));
    let mut unended = Some(Vec::new());
    loop {
        let visit_and_refill = || {
            for block in &mut at_hand {
                if visit(block).is_break() {
                    return Ok(ControlFlow::Break(()));
                }
                block.fill(&mut text, &mut unended)?;
            }
            io::Result::Ok(ControlFlow::Continue(()))
        };
        let (flow, ()) = rayon::join(visit_and_refill, || {
            in_work.par_iter_mut().for_each(Block::parse)
        });
        if flow?.is_break() || at_hand[0].bytes + in_work[0].bytes == 0 {
            return Ok(());
        }
        std::mem::swap(&mut at_hand, &mut in_work);
    }
}

/// Of a text that starts with one, to the second and without a zone.
pub fn time_at(text: &str) -> Option<u64> {
    let instant = WrittenTime::WithoutZone(text.get(..19)?.parse().ok()?).instant()?;
    u64::try_from(instant.as_nanosecond())
        .ok()
        .filter(|&time_ns| time_ns < 1 << 62)
}
