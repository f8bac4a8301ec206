//! The config that a client's log holds, as JSON over many lines.

use std::ops::ControlFlow;

use super::JobConfig;

const LONGEST_BYTES: usize = 4 << 20;

/// As far as it has been read.
pub struct LoggedConfig {
    pub first_line: u64,
    json: String,
    open_braces: usize,
    /// What a scheduler or a mail program puts before each line is as long as before the opening brace.
    prefix_bytes: usize,
}

impl LoggedConfig {
    pub fn starting_at(first_line: u64) -> Self {
        Self {
            first_line,
            json: String::new(),
            open_braces: 0,
            prefix_bytes: 0,
        }
    }

    /// Breaks once the config has ended, or cannot be one.
    pub fn add_line(&mut self, line: &str) -> ControlFlow<()> {
        if self.json.is_empty() {
            // A prefix may have braces too, as Airflow's `{subprocess.py:93}` does.
            let opens_an_object = |&(brace, _): &(usize, &str)| {
                let next = line[brace + 1..].trim_start().chars().next();
                next.is_none_or(|next| next == '"')
            };
            match line.match_indices('{').find(opens_an_object) {
                Some((brace, _)) => self.prefix_bytes = line[..brace].trim_end().len(),
                None if line.trim().is_empty() => return ControlFlow::Continue(()),
                None => return ControlFlow::Break(()),
            }
        }
        let text = line.get(self.prefix_bytes..).unwrap_or_default();
        // Where the brace follows the log's own words, only a quotation's marks can be told from the JSON.
        let text = text
            .trim_start_matches(|character: char| character.is_whitespace() || character == '>');
        self.json += text;
        self.count_braces(text);
        if self.open_braces == 0 || self.json.len() > LONGEST_BYTES {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    fn count_braces(&mut self, line: &str) {
        let mut is_in_string = false;
        let mut bytes = line.bytes();
        while let Some(byte) = bytes.next() {
            match byte {
                b'\\' => _ = bytes.next(),
                b'"' => is_in_string = !is_in_string,
                b'{' if !is_in_string => self.open_braces += 1,
                b'}' if !is_in_string => self.open_braces = self.open_braces.saturating_sub(1),
                _ => {}
            }
        }
    }

    pub fn parse(&self) -> Option<JobConfig> {
        JobConfig::parse(&self.json).ok()
    }
}
