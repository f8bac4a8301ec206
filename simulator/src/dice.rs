//! Random choices for the variations of a job.

use fastrand::Rng;

pub struct Dice(pub Rng);

impl Dice {
    /// Evenly spread on a logarithmic scale.
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low * (high / low).powf(self.0.f64())
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.usize(..choices.len())]
    }
}
