//! The names of datasets and jobs, and which of them a name in SQL can stand for.

use std::sync::Arc;

/// A dataset or a job. Two with one name and different namespaces are different.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name {
    pub name: Arc<str>,
    pub namespace: Arc<str>,
}

impl Name {
    pub fn new(namespace: &str, name: &str) -> Self {
        Self {
            name: name.into(),
            namespace: namespace.into(),
        }
    }
}

/// How far a dataset's name is from what was written: 0 if equal, 1 in another case, 2 with more qualifiers, 3 with
/// fewer. `None` if `written` cannot stand for it.
pub fn name_distance(written: &str, name: &str) -> Option<usize> {
    let tests = [
        name == written,
        name.eq_ignore_ascii_case(written),
        qualifies(name, written),
        qualifies(written, name),
    ];
    tests.iter().position(|&holds| holds)
}

/// Whether `long` is `short` with qualifiers before it.
fn qualifies(long: &str, short: &str) -> bool {
    long.len()
        .checked_sub(short.len())
        .and_then(|at| long.split_at_checked(at))
        .is_some_and(|(head, tail)| head.ends_with('.') && tail.eq_ignore_ascii_case(short))
}

/// The names at the least distance from `written`, in order.
pub fn closest<'a>(written: &str, known: impl IntoIterator<Item = &'a Name>) -> Vec<&'a Name> {
    let mut found: Vec<(usize, &Name)> = known
        .into_iter()
        .filter_map(|dataset| Some((name_distance(written, &dataset.name)?, dataset)))
        .collect();
    found.sort_unstable();
    found.dedup();
    found
        .iter()
        .take_while(|(distance, _)| *distance == found[0].0)
        .map(|&(_, dataset)| dataset)
        .collect()
}
