//! The one test of a member against its peers: a lane, or a table.

use crate::kinds::seatunnel::rates::Pace;

/// Between the fastest that the member may have been, and the slowest that its peers may have been.
const LEAST_RATIO: f64 = 1.6;
/// One long step alone is a stall, and does not make a member slow.
pub const FEWEST_STEPS: usize = 3;

pub struct Standing<M> {
    /// The slowest first.
    pub slow: Vec<(M, Pace)>,
    pub peers: Vec<(M, Pace)>,
    /// Of the peers together.
    pub usual: Pace,
}

impl<M> Standing<M> {
    /// The suspects are those that stand clear of the faster half, so that several do not hide each other.
    pub fn of(members: impl IntoIterator<Item = (M, Pace)>) -> Self {
        let pooled = |members: &[(M, Pace)]| members.iter().map(|&(_, pace)| pace).sum::<Pace>();
        let mut members = Vec::from_iter(members);
        members.sort_by(|(_, one), (_, other)| one.rows_per_s().total_cmp(&other.rows_per_s()));
        let faster_half = pooled(&members[members.len() / 2..]);
        let (mut slow, peers): (Vec<_>, Vec<_>) =
            (members.into_iter()).partition(|(_, pace)| is_slower(pace, &faster_half));
        let usual = pooled(&peers);
        slow.retain(|(_, pace)| is_slower(pace, &usual));
        Self { slow, peers, usual }
    }
}

fn is_slower(pace: &Pace, usual: &Pace) -> bool {
    pace.steps.min(usual.steps) >= FEWEST_STEPS && usual.at_least() >= LEAST_RATIO * pace.at_most()
}
