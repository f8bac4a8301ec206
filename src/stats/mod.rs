//! The few statistical tools that the findings share.

use crate::summary::Moments;

/// Levels are taken to scatter at least this much (as a variance, in doublings). On a coarse clock a stage can read
/// the same in every record, and any difference from that would seem infinitely significant.
const LEAST_LEVEL_VARIANCE: f64 = 0.25;

/// By how many standard errors `slow` lies above `usual`: Welch's statistic, on levels. A small set gets no credit for
/// looking tidier than the other.
pub fn separation(slow: &Moments, usual: &Moments) -> f64 {
    separation_given(slow, usual, usual.level_variance())
}

pub fn separation_given(slow: &Moments, usual: &Moments, usual_variance: f64) -> f64 {
    let usual_variance = usual_variance.max(LEAST_LEVEL_VARIANCE);
    let slow_variance = slow.level_variance().max(usual_variance);
    let error = (slow_variance / slow.count.max(1) as f64
        + usual_variance / usual.count.max(1) as f64)
        .sqrt();
    (slow.level() - usual.level()) / error
}

/// The separation that chance reaches less than once in 10,000 jobs, over this many comparisons: Bonferroni's
/// correction, with the normal tail bounded by exp(-z²/2).
pub fn separation_needed(comparisons: usize) -> f64 {
    (2.0 * (comparisons.max(1) as f64 * 1e4).ln()).sqrt()
}

/// The value below which this part of the weight lies.
pub fn weighted_quantile<T: Copy + PartialOrd>(mut values: Vec<(T, f64)>, part: f64) -> Option<T> {
    values.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(std::cmp::Ordering::Equal));
    let mut missing = values.iter().map(|(_, weight)| weight).sum::<f64>() * (part - 1e-9);
    let reaches = |&(_, weight): &(T, f64)| {
        missing -= weight;
        missing <= 0.0
    };
    values.into_iter().find(reaches).map(|(value, _)| value)
}

/// The lower of the two middle values.
pub fn median(values: impl IntoIterator<Item = u64>) -> Option<u64> {
    let mut values: Vec<u64> = values.into_iter().collect();
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable(middle).1)
}

/// The run of neighbours with the highest positive sum (Kadane's algorithm).
pub fn best_run(scores: impl IntoIterator<Item = f64>) -> Option<std::ops::Range<usize>> {
    let (mut best, mut best_sum, mut start, mut sum) = (None, 0.0, 0, 0.0);
    for (index, score) in scores.into_iter().enumerate() {
        if sum <= 0.0 {
            (start, sum) = (index, 0.0);
        }
        sum += score;
        if sum > best_sum {
            (best, best_sum) = (Some(start..index + 1), sum);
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
        1.0
    } else {
        (-(trials as f64) * (term(rate, chance) + term(1.0 - rate, 1.0 - chance))).exp()
    }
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
        assert_eq!((median([9, 1, 5, 7]), median([])), (Some(5), None));
        assert!(
            (chance_of_hits(5, 5, 0.1) - 1e-5).abs() < 1e-12 && chance_of_hits(1, 10, 0.1) == 1.0
        );
    }
}
