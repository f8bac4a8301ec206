//! SQL text, from which lineage can be derived.

use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sql {
    pub text: Arc<str>,
    pub dialect: Option<Arc<str>>,
}
