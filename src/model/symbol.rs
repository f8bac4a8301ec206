//! Interned stamp and stage names, so that a timeline holds no strings.

use std::sync::{LazyLock, PoisonError, RwLock};

use super::{Map, stamp};

/// A name's number depends on which thread met it first: order by [`Symbol::as_str`] for anything that is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(pub(super) u32);

static NAMES: LazyLock<RwLock<Map<&'static str, ()>>> =
    LazyLock::new(|| RwLock::new(stamp::predefined_names().map(|name| (name, ())).collect()));

impl Symbol {
    pub fn find(name: &str) -> Option<Self> {
        NAMES.read().unwrap_or_else(PoisonError::into_inner).get_index_of(name).map(|index| Self(index as u32))
    }

    pub fn intern(name: &str) -> Self {
        Self::find(name).unwrap_or_else(|| {
            let mut names = NAMES.write().unwrap_or_else(PoisonError::into_inner);
            Self(names.insert_full(String::from(name).leak(), ()).0 as u32)
        })
    }

    pub fn as_str(self) -> &'static str {
        NAMES.read().unwrap_or_else(PoisonError::into_inner).get_index(self.0 as usize).map_or("", |(name, ())| name)
    }
}
