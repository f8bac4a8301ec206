//! Cells over time, on one grid that every thread and job shares.

use std::ops::Range;

use super::hints::Hints;
use crate::model::{Map, Merge, SECOND_NS};

/// Windows are this wide, times a power of two, and start at multiples of their width since the epoch.
const FINEST_WINDOW_NS: u64 = SECOND_NS / 512;

/// Windows double in width whenever more than the limit are occupied. Empty ones do not count, so one record from
/// another day costs one window and no detail.
#[derive(Clone, Debug)]
pub struct Series<C> {
    /// By the window's number.
    cells: Map<u64, C>,
    hints: Hints<64>,
    doublings: u32,
    limit: usize,
}

impl<C: Default + Merge> Series<C> {
    pub fn new(limit: usize) -> Self {
        Self {
            cells: Map::default(),
            hints: Hints::default(),
            doublings: 0,
            limit,
        }
    }

    #[inline(always)]
    pub fn at(&mut self, time_ns: u64) -> &mut C {
        let index = self.index_at(time_ns);
        &mut self.cells[index]
    }

    /// As [`at`](Self::at), with the times that the cell stands for.
    #[inline(always)]
    pub fn window_at(&mut self, time_ns: u64) -> (Range<u64>, &mut C) {
        let index = self.index_at(time_ns);
        let start_ns = ((time_ns / FINEST_WINDOW_NS) >> self.doublings) * self.width_ns();
        (
            start_ns..start_ns.saturating_add(self.width_ns()),
            &mut self.cells[index],
        )
    }

    #[inline(always)]
    fn index_at(&mut self, time_ns: u64) -> usize {
        let window = (time_ns / FINEST_WINDOW_NS) >> self.doublings;
        self.hints
            .index_in(&self.cells, &window)
            .unwrap_or_else(|| self.open_window(time_ns))
    }

    #[inline(never)]
    fn open_window(&mut self, time_ns: u64) -> usize {
        loop {
            let window = time_ns / self.width_ns();
            if self.cells.len() < self.limit || self.cells.contains_key(&window) {
                let entry = self.cells.entry(window);
                let index = entry.index();
                entry.or_default();
                return index;
            }
            self.double_width();
        }
    }

    fn double_width(&mut self) {
        self.doublings += 1;
        let wider = Map::with_capacity_and_hasher(self.cells.len(), Default::default());
        for (window, cell) in std::mem::replace(&mut self.cells, wider) {
            match self.cells.get_mut(&(window / 2)) {
                Some(neighbour) => neighbour.merge(&cell),
                None => _ = self.cells.insert(window / 2, cell),
            }
        }
    }

    pub fn limit_to(&mut self, limit: usize) {
        self.limit = self.limit.min(limit);
        while self.cells.len() > self.limit {
            self.double_width();
        }
        self.cells.shrink_to_fit();
    }

    /// A copy whose windows are at least this wide.
    pub fn widened_to(&self, width_ns: u64) -> Self {
        let mut wider = Self::new(self.limit);
        while wider.width_ns() < width_ns {
            wider.doublings += 1;
        }
        wider.merge(self);
        wider
    }

    /// A copy with only the windows that start in this stretch.
    pub fn within(&self, time_ns: &Range<u64>) -> Self {
        let mut part = Self {
            doublings: self.doublings,
            ..Self::new(self.limit)
        };
        for (start_ns, cell) in self.windows() {
            if time_ns.contains(&start_ns) {
                part.at(start_ns).merge(cell);
            }
        }
        part
    }

    pub fn width_ns(&self) -> u64 {
        FINEST_WINDOW_NS << self.doublings
    }

    /// The occupied windows and their starts, in time order.
    pub fn windows(&self) -> Vec<(u64, &C)> {
        let mut windows: Vec<_> = self
            .cells
            .iter()
            .map(|(window, cell)| (window * self.width_ns(), cell))
            .collect();
        windows.sort_unstable_by_key(|&(start_ns, _)| start_ns);
        windows
    }
}

impl<C: Default + Merge> Merge for Series<C> {
    fn merge(&mut self, other: &Self) {
        while self.doublings < other.doublings {
            self.double_width();
        }
        for (window, cell) in &other.cells {
            self.at(window * other.width_ns()).merge(cell);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stray_time_costs_one_window() {
        let mut series = Series::<u64>::new(101);
        for second in (0..100).chain([90_000_000]) {
            *series.at(second * SECOND_NS) += 1;
            *series.at(second * SECOND_NS + SECOND_NS / 2) += 1;
        }
        assert_eq!(series.width_ns(), SECOND_NS);
        assert!(series.windows().iter().all(|&(_, &count)| count == 2));
    }
}
