//! Interned stamp and stage names, so that a timeline holds no strings.

use std::sync::{LazyLock, PoisonError, RwLock};

use super::{Map, stamp};

/// A name's number depends on which thread met it first: order by [`Symbol::as_str`] for anything that is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(pub(super) u32);

static NAMES: LazyLock<RwLock<Map<&'static str, ()>>> =
    LazyLock::new(|| RwLock::new(stamp::predefined_names().map(|name| (name, ())).collect()));

impl Symbol {
    pub fn intern(name: &str) -> Self {
        let known = NAMES.read().unwrap_or_else(PoisonError::into_inner).get_index_of(name);
        let index = known.unwrap_or_else(|| {
            NAMES.write().unwrap_or_else(PoisonError::into_inner).insert_full(String::from(name).leak(), ()).0
        });
        Self(index as u32)
    }

    pub fn as_str(self) -> &'static str {
        NAMES.read().unwrap_or_else(PoisonError::into_inner).get_index(self.0 as usize).map_or("", |(name, ())| name)
    }
}
