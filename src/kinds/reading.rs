//! What the reading of the input asks of each kind.

pub trait Reads: Sync {
    /// Whether its values usually lie in a log, so that other lines around them are not worth a mention.
    fn is_mostly_other_text(&self) -> bool {
        false
    }
}
