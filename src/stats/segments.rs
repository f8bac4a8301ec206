//! Cuts a series into flat and sloping pieces, to tell a step from a drift and both from noise.
//!
//! The cuts are those with the least squared error plus a price for each piece (optimal partitioning, Jackson and others,
//! 2005). As in Apache Otava and Mozilla's Perfherder, a step then has to pass a t-test and a least size.

use std::ops::Range;

use super::{local_noise, upper_median};

/// Fewer values that lie apart from their neighbours are a spike.
pub const SHORTEST_PIECE: usize = 3;
const SHORTEST_SLOPE: usize = 6;
/// In units of the noise's variance.
const PRICE_OF_A_PIECE: f64 = 12.0;
/// A little more, so that a step which a slope fits just as well stays a step.
const PRICE_OF_A_SLOPE: f64 = 14.0;
/// In standard deviations.
const SPIKE_DISTANCE: f64 = 4.0;
const LEAST_T: f64 = 5.0;
/// Every start is tried for a piece up to this long.
const NEAR_STARTS: usize = 256;

#[derive(Clone, Debug, PartialEq)]
pub struct Shift {
    /// A step has the first position after it, alone. A drift has all that it lasts.
    pub positions: Range<usize>,
    pub before: f64,
    pub after: f64,
    /// In standard errors.
    pub strength: f64,
}

#[derive(Debug, Default)]
pub struct Course {
    pub steps: Vec<Shift>,
    pub drifts: Vec<Shift>,
    pub spikes: Vec<usize>,
    /// For each value, what it would be without noise.
    pub fitted: Vec<f64>,
}

impl Course {
    /// The noise is taken to be at least `least_noise`. Nothing smaller than `least_shift` is reported.
    pub fn of(series: &[f64], least_noise: f64, least_shift: f64) -> Self {
        let least_noise = least_noise.max(least_shift / 20.0).max(1e-6);
        let noise = local_noise(series).max(least_noise);
        let (values, spikes) = without_spikes(series, (SPIKE_DISTANCE * noise).max(least_shift));
        let sums = Sums::of(&values);
        let pieces = best_pieces(&sums, noise);

        let error: f64 = pieces.iter().map(|piece| piece.error).sum();
        let freedom = values.len().saturating_sub(pieces.len()).max(1);
        let noise = (error / freedom as f64).sqrt().max(least_noise);
        let counts = |shift: &Shift| {
            shift.strength >= LEAST_T && (shift.after - shift.before).abs() >= least_shift
        };
        let steps = pieces
            .windows(2)
            .map(|pair| pair[0].step_to(&pair[1], noise));
        let drifts = pieces.iter().map(|piece| piece.drift(noise));
        Self {
            steps: steps.filter(counts).collect(),
            drifts: drifts.filter(counts).collect(),
            spikes,
            fitted: pieces.iter().flat_map(Piece::fitted).collect(),
        }
    }
}

/// Hampel's filter: a value far from the median of the five around it is replaced by that median.
fn without_spikes(series: &[f64], distance: f64) -> (Vec<f64>, Vec<usize>) {
    const AROUND: usize = 2 * SHORTEST_PIECE - 1;
    let mut values = series.to_vec();
    let mut spikes = Vec::new();
    let Some(last_start) = series.len().checked_sub(AROUND) else {
        return (values, spikes);
    };
    for (position, value) in values.iter_mut().enumerate() {
        let start = position.saturating_sub(AROUND / 2).min(last_start);
        let around = &series[start..start + AROUND];
        let median = upper_median(around.iter().copied()).unwrap_or(*value);
        // At the ends the five lie to one side, and on a slope each is further from the median than the next.
        let is_on_a_slope = [position.wrapping_sub(1), position + 1]
            .into_iter()
            .filter_map(|next| series.get(next))
            .any(|next| (next - *value).abs() <= distance && (next - median).abs() <= distance);
        if (*value - median).abs() > distance && !is_on_a_slope {
            *value = median;
            spikes.push(position);
        }
    }
    (values, spikes)
}

/// Running sums, which give any piece's fit at once.
struct Sums {
    values: Vec<f64>,
    squares: Vec<f64>,
    /// Of each value times its position.
    products: Vec<f64>,
}

impl Sums {
    fn of(values: &[f64]) -> Self {
        let running = |term: fn(f64, f64) -> f64| {
            let mut sums = vec![0.0];
            for (position, &value) in values.iter().enumerate() {
                sums.push(sums[position] + term(position as f64, value));
            }
            sums
        };
        Self {
            values: running(|_, value| value),
            squares: running(|_, value| value * value),
            products: running(|position, value| position * value),
        }
    }

    /// Flat, or sloping where that is worth its price; and what it costs.
    fn piece(&self, positions: Range<usize>, noise: f64) -> (Piece, f64) {
        let within = |sums: &[f64]| sums[positions.end] - sums[positions.start];
        let count = positions.len() as f64;
        let mean = within(&self.values) / count;
        let co_scatter = within(&self.products) - middle_of(&positions) * within(&self.values);
        let slope = co_scatter / position_scatter(count);
        let flat_error = (within(&self.squares) - count * mean * mean).max(0.0);
        let gain = slope * co_scatter;
        let slopes = positions.len() >= SHORTEST_SLOPE && gain / (noise * noise) > PRICE_OF_A_SLOPE;
        let piece = Piece {
            positions,
            mean,
            slope: if slopes { slope } else { 0.0 },
            error: if slopes {
                (flat_error - gain).max(0.0)
            } else {
                flat_error
            },
        };
        let price = PRICE_OF_A_PIECE + if slopes { PRICE_OF_A_SLOPE } else { 0.0 };
        let cost = piece.error / (noise * noise) + price;
        (piece, cost)
    }
}

fn middle_of(positions: &Range<usize>) -> f64 {
    (positions.start + positions.end - 1) as f64 / 2.0
}

/// The sum of the squared distances of so many neighbouring positions from their middle.
fn position_scatter(count: f64) -> f64 {
    count * (count * count - 1.0) / 12.0
}

#[derive(Clone, Debug)]
struct Piece {
    positions: Range<usize>,
    mean: f64,
    slope: f64,
    /// The sum of the squares.
    error: f64,
}

impl Piece {
    fn at(&self, position: usize) -> f64 {
        self.mean + self.slope * (position as f64 - middle_of(&self.positions))
    }

    fn fitted(&self) -> impl Iterator<Item = f64> {
        self.positions.clone().map(|position| self.at(position))
    }

    /// Of its fit at either end, in units of the noise's variance.
    fn variance_at_an_end(&self) -> f64 {
        let of_mean = 1.0 / self.positions.len() as f64;
        if self.slope == 0.0 {
            of_mean
        } else {
            4.0 * of_mean
        }
    }

    fn step_to(&self, next: &Self, noise: f64) -> Shift {
        let position = next.positions.start;
        let before = self.at(position - 1);
        let after = next.at(position);
        // What a slope on either side would have added anyway.
        let expected = self.slope.abs().max(next.slope.abs());
        let error = noise * (self.variance_at_an_end() + next.variance_at_an_end()).sqrt();
        Shift {
            positions: position..position + 1,
            before,
            after,
            strength: ((after - before).abs() - expected) / error,
        }
    }

    fn drift(&self, noise: f64) -> Shift {
        Shift {
            positions: self.positions.clone(),
            before: self.at(self.positions.start),
            after: self.at(self.positions.end - 1),
            strength: self.slope.abs() * position_scatter(self.positions.len() as f64).sqrt()
                / noise,
        }
    }
}

fn best_pieces(sums: &Sums, noise: f64) -> Vec<Piece> {
    let count = sums.values.len() - 1;
    // For each length of the series' start, the last piece of its best cut, and the cost of them all.
    let mut best: Vec<Option<(Piece, f64)>> = vec![None; count + 1];
    for end in SHORTEST_PIECE.min(count).max(1)..=count {
        // Trying every start would take the square of the length. A long piece goes on from before, or starts on a grid.
        let near = end.saturating_sub(NEAR_STARTS).max(SHORTEST_PIECE);
        let going_on = best[end - 1]
            .as_ref()
            .map(|(piece, _)| piece.positions.start);
        let starts = (0..near)
            .step_by(NEAR_STARTS / 2)
            .chain(going_on.filter(|&start| start < near))
            .chain(near..(end + 1).saturating_sub(SHORTEST_PIECE));
        let cuts = starts.map(|start| {
            let cost_before = best[start].as_ref().map_or(0.0, |&(_, cost)| cost);
            let (piece, cost) = sums.piece(start..end, noise);
            (piece, cost_before + cost)
        });
        best[end] = cuts.min_by(|(_, one), (_, other)| one.total_cmp(other));
    }
    let mut pieces = Vec::new();
    let mut end = count;
    while let Some((piece, _)) = best[end].take() {
        end = piece.positions.start;
        pieces.push(piece);
    }
    pieces.reverse();
    pieces
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    #[test]
    fn a_long_series_has_its_steps_in_their_places_and_its_slow_drift() {
        let mut random = fastrand::Rng::with_seed(1);
        let level = |at: usize| match at {
            ..1_001 => 0.0,
            1_001..3_333 => 0.3,
            _ => (at as f64 - 5_000.0).max(0.0) / 5_000.0,
        };
        let series = Vec::from_iter((0..8_000).map(|at| level(at) + 0.1 * random.f64()));
        let course = Course::of(&series, 0.0, 0.1);
        let steps = course.steps.iter().map(|step| step.positions.start);
        assert_eq!(Vec::from_iter(steps), [1_001, 3_333]);
        let [drift] = &course.drifts[..] else {
            panic!("{:?}", course.drifts);
        };
        assert!(drift.positions.start.abs_diff(5_000) < 150 && drift.positions.end == 8_000);
    }
    use crate::stats::draw_normal;

    const TRIALS: u64 = 200;

    /// How many of the trials have a course that `is_right` accepts, with 3% of noise on `shape`.
    fn right(shape: fn(usize) -> f64, is_right: impl Fn(&Course) -> bool) -> u64 {
        let course = |seed| {
            let mut rng = Rng::with_seed(seed);
            let series = Vec::from_iter((0..24).map(|at| shape(at) + 0.03 * draw_normal(&mut rng)));
            Course::of(&series, 0.0, 0.05)
        };
        (0..TRIALS).filter(|&seed| is_right(&course(seed))).count() as u64
    }

    fn step_positions(course: &Course) -> Vec<usize> {
        course
            .steps
            .iter()
            .map(|step| step.positions.start)
            .collect()
    }

    #[test]
    fn noise_and_spikes_are_no_change() {
        let is_flat = |course: &Course| course.steps.is_empty() && course.drifts.is_empty();
        assert!(right(|_| 1.0, is_flat) >= TRIALS - 2);
        let spiked = |at| if [7, 8, 23].contains(&at) { 2.0 } else { 1.0 };
        assert!(right(spiked, is_flat) >= TRIALS - 4);
    }

    #[test]
    fn steps_are_found_where_they_are() {
        let up_and_down = |at| if (6..15).contains(&at) { 1.25 } else { 1.0 };
        let is_right =
            |course: &Course| step_positions(course) == [6, 15] && course.drifts.is_empty();
        assert!(right(up_and_down, is_right) >= TRIALS * 95 / 100);
    }

    #[test]
    fn a_drift_is_no_staircase() {
        let is_one_drift = |course: &Course| course.steps.is_empty() && course.drifts.len() == 1;
        assert!(right(|at| 0.02 * at as f64, is_one_drift) >= TRIALS * 90 / 100);
    }

    #[test]
    fn short_series_have_a_fit_and_no_change() {
        for length in 0..6 {
            let course = Course::of(&[1.0, 1.0, 2.0, 2.0, 2.0][..length], 0.0, 0.05);
            assert_eq!((course.fitted.len(), course.steps.len()), (length, 0));
        }
    }
}
