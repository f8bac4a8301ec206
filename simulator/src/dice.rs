//! Random choices for the variations of a job.

use fastrand::Rng;

pub struct Dice {
    pub rng: Rng,
}

impl Dice {
    /// Each scenario has its own sequence for a seed.
    pub fn new(seed: u64, scenario: u64) -> Self {
        Self {
            rng: Rng::with_seed(seed * 100 + scenario),
        }
    }

    /// Evenly spread on a logarithmic scale.
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low * (high / low).powf(self.rng.f64())
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }
}
