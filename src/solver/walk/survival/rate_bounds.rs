//! Stepping that stops once the rest of the walk is known.
//!
//! If two steps multiply the chance of every square by a factor between `low` and `high`, so do any
//! two later steps, because the step is linear and nonnegative (Collatz and Wielandt). When the two
//! factors meet, the survival at any later step follows.

use std::mem::discriminant;

use super::tolerance::tolerance;
use crate::solver::walk::region::WalkRegion;
use crate::solver::walk::scaled_float::ScaledFloat;
use crate::solver::walk::stepper::Stepper;
use crate::solver::{Budget, Error};

/// The rounding in the logarithm of one factor.
const ROUNDING: f64 = 8.0 * f64::EPSILON;

/// Walks on to the survival after `steps`, unless that takes more than about `allowance` operations.
/// The walk must be an even number of steps short.
pub(super) fn survival(
    region: &WalkRegion,
    walk: &mut Stepper,
    steps: u64,
    allowance: u64,
    budget: &Budget,
) -> Result<Option<ScaledFloat>, Error> {
    debug_assert!((steps - walk.step()).is_multiple_of(2));
    let limit = budget.spent().saturating_add(allowance);
    while budget.spent() < limit {
        let step = walk.step() + 2 * (walk.step() / 8 + 64);
        walk.advance_to(region, step.min(steps), budget)?;
        if step >= steps {
            return Ok(Some(walk.survival()));
        }

        let _lease =
            budget.lease(32 * (region.bounds.area() + 16 * region.bounds.rows() as u64))?;
        budget.charge(20 * region.bounds.area())?;
        let (before, engine) = (walk.cells(step + 2), discriminant(walk));
        walk.advance_to(region, step + 2, budget)?;
        if discriminant(walk) == engine
            && let Some((low, high)) = factors(&before, &walk.cells(step + 2))
        {
            let pairs = ((steps - step - 2) / 2) as f64;
            let ln = walk.survival().ln() + pairs * f64::midpoint(low, high);
            if pairs * ((high - low) / 2.0 + ROUNDING) <= tolerance(ln) {
                return Ok(Some(ScaledFloat::from_ln(ln)));
            }
        }
    }
    Ok(None)
}

/// The logarithms of the least and the greatest factor, once the walk has stopped spreading.
fn factors(before: &[ScaledFloat], after: &[ScaledFloat]) -> Option<(f64, f64)> {
    let (mut low, mut high) = (f64::INFINITY, 0.0_f64);
    for (&before, &after) in before.iter().zip(after) {
        if before.is_zero() != after.is_zero() {
            return None;
        }
        if !before.is_zero() {
            let factor = (after / before).to_f64();
            (low, high) = (low.min(factor), high.max(factor));
        }
    }
    Some((libm::log(low), libm::log(high)))
}
