//! Finds the keys of a map that are in use at the moment, in a third of the instructions of a search.

use std::hash::Hash;

use indexmap::Equivalent;

use crate::model::Map;

/// A key with a number that is quick to get, and that seldom shares its last bits with that of another key in use.
pub trait Hinted: Hash {
    fn hint_number(&self) -> usize;
}

/// The number of a window or a second. Behind a backlog, several are in use at once.
impl Hinted for u64 {
    #[inline(always)]
    fn hint_number(&self) -> usize {
        *self as usize
    }
}

/// For a number whose differences may lie in any of its bits.
#[inline(always)]
pub fn scrambled(number: u64) -> usize {
    (number.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as usize
}

/// By a key's number, where it was last found. A wrong hint costs only the search.
#[derive(Clone, Debug)]
pub struct Hints<const COUNT: usize>([u16; COUNT]);

impl<const COUNT: usize> Default for Hints<COUNT> {
    fn default() -> Self {
        Self([0; COUNT])
    }
}

impl<const COUNT: usize> Hints<COUNT> {
    #[inline(always)]
    pub fn index_in<K, V>(
        &mut self,
        map: &Map<K, V>,
        key: &(impl Hinted + Equivalent<K>),
    ) -> Option<usize> {
        let hint = &mut self.0[key.hint_number() % COUNT];
        let hinted = usize::from(*hint);
        if let Some((known, _)) = map.get_index(hinted)
            && key.equivalent(known)
        {
            return Some(hinted);
        }
        let index = map.get_index_of(key)?;
        *hint = index as u16;
        Some(index)
    }
}
