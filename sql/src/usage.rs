/// How a column is used. Of two direct uses in a row, the greater describes both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Usage {
    Identity,
    Transformation,
    Aggregation,
    Join,
    Filter,
    Grouping,
    Sort,
    Window,
}

impl Usage {
    /// Whether the value itself is carried over, and does not just decide which rows there are.
    fn is_direct(self) -> bool {
        self <= Self::Aggregation
    }

    /// This use of a column whose result is then used in another way.
    pub(crate) fn then(self, later: Self) -> Self {
        if later.is_direct() {
            self.max(later)
        } else {
            later
        }
    }
}
