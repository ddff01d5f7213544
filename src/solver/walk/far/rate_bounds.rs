//! Bounds on the rate at which a walk shrinks.
//!
//! If some number of steps multiplies the chance of every square by a factor between `low` and
//! `high`, so does the same number of steps at any later time, because a step is linear and
//! nonnegative (Collatz and Wielandt). When the two factors meet, the rest of the walk follows.

use crate::solver::walk::scaled_float::ScaledFloat;
use crate::solver::walk::simd::Snapshot;

/// What rounding can add to the logarithm of one step's factor. It is mostly in the weights, such as
/// 1/3; the errors of the sums differ in sign from square to square, and nearly cancel.
const STEP_ROUNDING: f64 = f64::EPSILON;

/// The step after `step` at which to compare layers again. Looks are an eighth of the walk apart, so
/// they cost little and come at most that much too late.
pub(in crate::solver::walk) fn next_look(step: u64) -> u64 {
    step + (step / 8 + 1).next_multiple_of(128)
}

/// The natural logarithm of the factor by which `steps` steps multiply each square's chance.
#[derive(Clone, Copy, Debug)]
pub(in crate::solver::walk) struct RateBounds {
    pub(in crate::solver::walk) steps: u64,
    /// Halfway between the bounds.
    pub(in crate::solver::walk) ln_factor: f64,
    /// From the lower bound to the upper. It is 0 if the two layers have the same shape.
    pub(in crate::solver::walk) spread: f64,
}

impl RateBounds {
    /// Compares two layers of one colour, unless the walk was still reaching new squares.
    pub(in crate::solver::walk) fn between(before: &Snapshot, after: &Snapshot) -> Option<Self> {
        let (mut first, mut low, mut high) = (None, 1.0_f64, 1.0_f64);
        for (&before, &after) in before.cells.iter().zip(&after.cells) {
            if before.is_zero() != after.is_zero() {
                return None;
            }
            if !before.is_zero() {
                // Relative to one square's factor, since the factors may be too small for a double.
                let factor = after / before;
                let relative = (factor / *first.get_or_insert(factor)).to_f64();
                (low, high) = (low.min(relative), high.max(relative));
            }
        }
        let (low, high) = (libm::log(low), libm::log(high));
        // If every walk has ended, any factor will do.
        let ln_factor = first.map_or(-1.0, ScaledFloat::ln) + f64::midpoint(low, high);
        (high - low).is_finite().then(|| Self {
            steps: after.step - before.step,
            ln_factor,
            spread: high - low,
        })
    }

    /// The most by which `ln_factor` can be wrong.
    pub(in crate::solver::walk) fn error(self) -> f64 {
        self.spread / 2.0 + STEP_ROUNDING * self.steps as f64
    }
}
