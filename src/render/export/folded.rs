//! Stacks as Brendan Gregg's tools, inferno and speedscope read them: the frames from the outermost, and a count.

use std::io::{self, Write};

use crate::report::Flame;

/// Each stack begins with its job and its part.
pub fn write<'a>(
    jobs: impl Iterator<Item = (&'a str, &'a [Flame])>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let plain = |name: &str| name.replace(|letter: char| letter == ';' || letter.is_control(), "_");
    for (job, flames) in jobs {
        for flame in flames {
            for (frames, count) in &flame.stacks {
                write!(out, "job {};{}", plain(job), flame.part.name())?;
                frames
                    .iter()
                    .try_for_each(|frame| write!(out, ";{}", plain(frame)))?;
                writeln!(out, " {count}")?;
            }
        }
    }
    Ok(())
}
