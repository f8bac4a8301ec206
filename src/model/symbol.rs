//! Interned stamp, stage and span names, so that a timeline holds no strings.

use std::sync::{LazyLock, PoisonError, RwLock};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Map, secrets, stamp};

/// A name's number depends on which thread met it first: order by [`Symbol::as_str`] for anything that is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(pub(super) u32);

/// The first of [`NAMES`], which take no lock.
static PREDEFINED: LazyLock<Vec<&str>> = LazyLock::new(|| stamp::predefined_names().collect());
static NAMES: LazyLock<RwLock<Map<&'static str, ()>>> =
    LazyLock::new(|| RwLock::new(PREDEFINED.iter().map(|&name| (name, ())).collect()));

impl Symbol {
    /// No name has this number. It reads as empty text.
    pub(super) const NONE: Self = Self(u32::MAX);

    pub fn none() -> Self {
        Self::NONE
    }

    pub fn is_none(&self) -> bool {
        *self == Self::NONE
    }

    pub fn find(name: &str) -> Option<Self> {
        NAMES
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get_index_of(name)
            .map(|index| Self(index as u32))
    }

    pub fn intern(name: &str) -> Self {
        Self::find(name).unwrap_or_else(|| {
            let mut names = NAMES.write().unwrap_or_else(PoisonError::into_inner);
            let (index, _) = names.insert_full(String::from(name).leak(), ());
            Self(index as u32)
        })
    }

    pub fn as_str(self) -> &'static str {
        if let Some(name) = PREDEFINED.get(self.0 as usize) {
            return name;
        }
        NAMES
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get_index(self.0 as usize)
            .map_or("", |(name, ())| name)
    }
}

impl Serialize for Symbol {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for Symbol {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(|name| Self::intern(&name))
    }
}

/// One thread's recent names, so that threads do not contend for the lock at every span.
#[derive(Default)]
pub struct SymbolCache(Map<&'static str, Symbol>);

impl SymbolCache {
    /// Of a name from the input, with its secrets masked.
    pub fn intern(&mut self, name: &str) -> Symbol {
        const MOST_NAMES: usize = 20_000;
        if let Some(&symbol) = self.0.get(name) {
            return symbol;
        }
        if self.0.len() == MOST_NAMES {
            self.0.clear();
        }
        let symbol = Symbol::intern(&secrets::mask(name));
        self.0.insert(symbol.as_str(), symbol);
        symbol
    }
}
