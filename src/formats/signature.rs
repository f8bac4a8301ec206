//! How one format is told from another.

use super::otlp;
use crate::kinds::Kind;

pub struct Signature {
    /// What messages call the format.
    pub name: &'static str,
    /// Keys of the outermost object that no other JSON has.
    pub keys: &'static [&'static str],
    /// Other JSON has such keys too, so a value that has one and fails to parse is a broken one only if it has a mark.
    pub weak_keys: &'static [&'static str],
    /// Text that shows the format wherever it stands near the start of a file.
    pub marks: &'static [&'static str],
    /// Keys of what its producer writes among its values, and that is of no use here.
    pub companion_keys: &'static [&'static str],
}

impl Signature {
    pub fn has_mark_in(&self, text: &[u8]) -> bool {
        let is_in_text = |mark: &&str| memchr::memmem::find(text, mark.as_bytes()).is_some();
        self.marks.iter().any(is_in_text)
    }
}

pub fn all() -> impl Iterator<Item = &'static Signature> {
    let of_kinds = Kind::all().filter_map(|kind| kind.producer().signature());
    std::iter::once(&otlp::SIGNATURE).chain(of_kinds)
}

/// Whether the start of a file shows that it holds traces.
pub fn looks_like_traces(start: &[u8]) -> bool {
    !start.starts_with(b"<") && all().any(|signature| signature.has_mark_in(start))
}
