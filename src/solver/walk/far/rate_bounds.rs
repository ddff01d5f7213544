//! Bounds on the rate at which a walk shrinks.
//!
//! If some number of steps multiplies the chance of every square by a factor between `low` and
//! `high`, so does the same number of steps at any later time, because a step is linear and
//! nonnegative (Collatz and Wielandt). When the two factors meet, the rest of the walk follows.
//!
//! Targets around the start can cut the board into parts that shrink at different rates, and then the
//! factors never meet. So squares that are *fading*, far faster than the rest, are left out of the
//! lower bound once they hold next to nothing. They can then add nothing to the other squares, so the
//! bounds hold for those alone.

use crate::solver::walk::scaled_float::ScaledFloat;
use crate::solver::walk::simd::Snapshot;

/// The most that rounding can add to the logarithm of one step's factor. It is half an epsilon each for
/// three levels of sums, a weight such as 1/3, and their product.
const STEP_ROUNDING: f64 = 2.5 * f64::EPSILON;

/// Fading squares are left out if each is under this power of two times the least of the others. Even
/// 2^40 of them then add less than a rounding.
const NEGLIGIBLE_BITS: i64 = -100;

/// The step after `step` at which to compare layers again. Looks are an eighth of the walk apart, so
/// they cost little and come at most that much too late.
pub(crate) fn next_look(step: u64) -> u64 {
    step + (step / 8 + 1).next_multiple_of(128)
}

/// The natural logarithm of the factor by which `steps` steps multiply each square's chance.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RateBounds {
    pub(crate) steps: u64,
    /// Halfway between the bounds.
    pub(crate) ln_factor: f64,
    /// From the lower bound to the upper. It is 0 if the two layers have the same shape.
    pub(crate) spread: f64,
    /// Squares of the later layer with a lower exponent than this are fading.
    pub(crate) least_bits: i64,
}

impl RateBounds {
    /// Compares two layers of one colour, unless the walk was still reaching new squares.
    pub(crate) fn between(before: &Snapshot, after: &Snapshot) -> Option<Self> {
        let (steps, pairs) = (after.step - before.step, before.cells.iter().zip(&after.cells));
        if pairs.clone().any(|(before, after)| before.is_zero() != after.is_zero()) {
            return None;
        }
        let pairs = pairs.filter(|(before, _)| !before.is_zero());
        let Some(largest) = pairs.clone().max_by_key(|(_, after)| after.exponent()) else {
            // Every walk has ended, so any factor will do.
            return Some(Self { steps, ln_factor: -1.0, spread: 0.0, least_bits: i64::MIN });
        };
        // Factors are taken relative to this one, since they may be too small for a double.
        let reference = *largest.1 / *largest.0;
        let (mut low, mut high, mut least_bits) = (1.0_f64, 1.0_f64, i64::MAX);
        let (mut fading_low, mut fading_bits) = (1.0_f64, ScaledFloat::ZERO.exponent());
        for (&before, &after) in pairs {
            let relative = (after / before / reference).to_f64();
            if relative < 0.5 {
                fading_low = fading_low.min(relative);
                fading_bits = fading_bits.max(before.exponent());
            } else {
                (low, high) = (low.min(relative), high.max(relative));
                least_bits = least_bits.min(after.exponent());
            }
        }
        if fading_bits > least_bits + NEGLIGIBLE_BITS {
            low = low.min(fading_low);
        }
        let (low, high) = (libm::log(low), libm::log(high));
        let ln_factor = reference.ln() + f64::midpoint(low, high);
        (high - low).is_finite().then_some(Self {
            steps,
            ln_factor,
            spread: high - low,
            least_bits,
        })
    }

    /// The most by which `ln_factor` can be wrong, if single steps led from one layer to the other.
    pub(crate) fn error(self) -> f64 {
        self.spread / 2.0 + STEP_ROUNDING * self.steps as f64
    }
}
