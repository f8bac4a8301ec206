//! The few statistical tools that the findings and the comparisons share.
//!
//! The distributions are conservative bounds, on which the findings' thresholds were scored. statrs 0.19 would loosen them:
//! the normal threshold for one comparison would fall from 4.29 to 3.72, and binomial tails by 3 to 7 times.

pub mod peers;
pub mod segments;

use std::cmp::Ordering;
use std::f64::consts::TAU;
use std::ops::Range;

use fastrand::Rng;

/// The separation that chance reaches less than once in 10,000 jobs, over this many comparisons: Bonferroni's
/// correction, with the normal tail bounded by exp(-z²/2).
pub fn separation_needed(comparisons: usize) -> f64 {
    (2.0 * (comparisons.max(1) as f64 * 1e4).ln()).sqrt()
}

/// The value below which this part of the weight lies.
pub fn weighted_quantile<T: Copy + PartialOrd>(mut values: Vec<(T, f64)>, part: f64) -> Option<T> {
    values.sort_by(|(left, _), (right, _)| left.partial_cmp(right).unwrap_or(Ordering::Equal));
    let total: f64 = values.iter().map(|(_, weight)| weight).sum();
    // A little less, so that rounding cannot carry it past the value that reaches the part exactly.
    let mut missing = total * (part - 1e-9);
    for (value, weight) in values {
        missing -= weight;
        if missing <= 0.0 {
            return Some(value);
        }
    }
    None
}

/// 0 for no values.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.into_iter().collect();
    values.iter().sum::<f64>() / values.len().max(1) as f64
}

/// Of a sample. 0 for fewer than two values.
pub fn variance(values: &[f64]) -> f64 {
    co_scatter(values, values) / (values.len().max(2) - 1) as f64
}

/// The standard deviation of a series about its own course, from the steps between neighbours. A few outliers, a
/// lasting step and a steady slope all leave it as it is.
pub fn local_noise(series: &[f64]) -> f64 {
    /// The median distance between two draws from a normal distribution.
    const MEDIAN_STEP: f64 = 0.954;
    let steps = series.windows(2).map(|pair| pair[1] - pair[0]);
    let slope = upper_median(steps.clone()).unwrap_or(0.0);
    upper_median(steps.map(|step| (step - slope).abs())).unwrap_or(0.0) / MEDIAN_STEP
}

/// The quantile of Student's t that has the same tail as `z` has in the normal distribution, by Gaver and Kafadar's
/// formula. It is within 3% from four degrees of freedom on.
pub fn student_t_for(z: f64, degrees_of_freedom: usize) -> f64 {
    let freedom = degrees_of_freedom as f64;
    let exponent = z * z * (freedom - 1.5) / (freedom - 1.0).powi(2);
    (freedom * exponent.exp_m1()).sqrt()
}

/// The value that this part of the others lies below.
pub fn quantile(values: impl IntoIterator<Item = f64>, part: f64) -> Option<f64> {
    let mut values: Vec<f64> = values.into_iter().collect();
    let last = values.len().checked_sub(1)?;
    let rank = (last as f64 * part).round() as usize;
    let (_, value, _) = values.select_nth_unstable_by(rank, f64::total_cmp);
    Some(*value)
}

/// The middle value, or the higher of the two middle ones.
pub fn upper_median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    quantile(values, 0.5)
}

/// The middle value, or the lower of the two middle ones.
pub fn lower_median(values: impl IntoIterator<Item = u64>) -> Option<u64> {
    let mut values: Vec<u64> = values.into_iter().collect();
    let middle = values.len().checked_sub(1)? / 2;
    let (_, median, _) = values.select_nth_unstable(middle);
    Some(*median)
}

/// Pearson's, of two series of one length.
pub fn correlation(left: &[f64], right: &[f64]) -> f64 {
    co_scatter(left, right) / (co_scatter(left, left) * co_scatter(right, right)).sqrt()
}

/// The sum of the products of the two series' distances from their means.
fn co_scatter(left: &[f64], right: &[f64]) -> f64 {
    let left_mean = mean(left.iter().copied());
    let right_mean = mean(right.iter().copied());
    let pairs = left.iter().zip(right);
    pairs
        .map(|(left, right)| (left - left_mean) * (right - right_mean))
        .sum()
}

/// The run of neighbours with the highest positive sum (Kadane's algorithm).
pub fn best_run(scores: impl IntoIterator<Item = f64>) -> Option<Range<usize>> {
    let mut best = None;
    let mut best_sum = 0.0;
    let mut start = 0;
    let mut sum = 0.0;
    for (index, score) in scores.into_iter().enumerate() {
        if sum <= 0.0 {
            start = index;
            sum = 0.0;
        }
        sum += score;
        if sum > best_sum {
            best = Some(start..index + 1);
            best_sum = sum;
        }
    }
    best
}

/// An upper bound on the chance of `hits` or more in `trials`, each with this chance (Chernoff's).
pub fn chance_of_hits(hits: usize, trials: usize, chance: f64) -> f64 {
    let rate = hits as f64 / trials.max(1) as f64;
    let term = |seen: f64, expected: f64| {
        if seen > 0.0 {
            seen * (seen / expected).ln()
        } else {
            0.0
        }
    };
    if rate <= chance {
        return 1.0;
    }
    let divergence = term(rate, chance) + term(1.0 - rate, 1.0 - chance);
    (-(trials as f64) * divergence).exp()
}

pub fn draw_student_t(degrees_of_freedom: usize, rng: &mut Rng) -> f64 {
    let squares = (0..degrees_of_freedom).map(|_| draw_normal(rng).powi(2));
    let chi_squared: f64 = squares.sum();
    draw_normal(rng) / (chi_squared / degrees_of_freedom as f64).sqrt()
}

/// Box and Muller's method.
fn draw_normal(rng: &mut Rng) -> f64 {
    let radius = (-2.0 * (1.0 - rng.f64()).ln()).sqrt();
    radius * (TAU * rng.f64()).cos()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_answers() {
        assert_eq!(
            best_run([-1.0, 2.0, -3.0, 2.0, -1.0, 2.0, -0.5]),
            Some(3..6)
        );
        assert_eq!(best_run([-1.0, 0.0]), None);
        assert_eq!(
            weighted_quantile((1..=100).map(|value| (value, 1.0)).collect(), 0.99),
            Some(99)
        );
        assert_eq!(weighted_quantile(vec![(7, 1.0), (3, 9.0)], 0.9), Some(3));
        assert_eq!(lower_median([9, 1, 5, 7]), Some(5));
        assert_eq!(lower_median([]), None);
        assert_eq!(upper_median([9.0, 1.0, 5.0, 7.0]), Some(7.0));
        assert!(
            (chance_of_hits(5, 5, 0.1) - 1e-5).abs() < 1e-12 && chance_of_hits(1, 10, 0.1) == 1.0
        );
    }

    #[test]
    fn students_quantiles_match_the_tables() {
        // One in a thousand lies above 3.09 standard deviations.
        for (freedom, in_tables) in [(4, 7.173), (9, 4.297), (29, 3.396)] {
            assert!(
                (student_t_for(3.09, freedom) / in_tables - 1.0).abs() < 0.03,
                "{freedom}"
            );
        }
    }

    #[test]
    fn draws_have_the_tail_of_students_t() {
        // With 3 degrees of freedom, 5% lie above 2.353.
        let mut rng = Rng::with_seed(1);
        let draws = (0..20_000).map(|_| draw_student_t(3, &mut rng));
        let above = draws.filter(|&draw| draw > 2.353).count();
        assert!((900..1_100).contains(&above), "{above}");
    }
}
