//! The one test of a member against its peers: a lane, a table, a task or a sink.

/// `F` is the figure that they are compared on.
pub struct Standing<M, F> {
    /// The slowest first.
    pub slow: Vec<(M, F)>,
    pub peers: Vec<(M, F)>,
    /// Of the peers together.
    pub usual: F,
}

impl<M, F: Copy + std::iter::Sum> Standing<M, F> {
    /// The suspects are those that stand clear of the faster half, so that several do not hide each other. `is_slower`
    /// says whether its first figure is clearly slower than its second.
    pub fn of(
        members: impl IntoIterator<Item = (M, F)>,
        speed: fn(&F) -> f64,
        is_slower: impl Fn(&F, &F) -> bool,
    ) -> Self {
        let pooled = |members: &[(M, F)]| members.iter().map(|&(_, figure)| figure).sum::<F>();
        let mut members = Vec::from_iter(members);
        members.sort_by(|(_, one), (_, other)| speed(one).total_cmp(&speed(other)));
        let faster_half = pooled(&members[members.len() / 2..]);
        let (mut slow, peers): (Vec<_>, Vec<_>) =
            (members.into_iter()).partition(|(_, figure)| is_slower(figure, &faster_half));
        let usual = pooled(&peers);
        slow.retain(|(_, figure)| is_slower(figure, &usual));
        Self { slow, peers, usual }
    }
}
