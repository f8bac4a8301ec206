use super::Spark;
use crate::kinds::reading::Reads;

impl Reads for Spark {
    fn is_mostly_other_text(&self) -> bool {
        true
    }
}
