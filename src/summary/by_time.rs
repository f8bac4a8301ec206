//! A map from the number of a window or a second, which finds those in use at the moment without hashing.

use crate::model::Map;

/// Behind a backlog, the stages of one record and the tasks of one job are at different times.
const HINTS: usize = 64;

#[derive(Clone, Debug)]
pub struct ByTime<V> {
    pub map: Map<u64, V>,
    /// By the number's last bits, where it was last found. A wrong one costs only the search.
    hints: [u16; HINTS],
}

impl<V> Default for ByTime<V> {
    fn default() -> Self {
        Self {
            map: Map::default(),
            hints: [0; HINTS],
        }
    }
}

impl<V> ByTime<V> {
    #[inline(always)]
    pub fn index_of(&mut self, number: u64) -> Option<usize> {
        let hint = &mut self.hints[number as usize % HINTS];
        let hinted = usize::from(*hint);
        if let Some((&known, _)) = self.map.get_index(hinted)
            && known == number
        {
            return Some(hinted);
        }
        let index = self.map.get_index_of(&number)?;
        *hint = index as u16;
        Some(index)
    }
}
