//! The means of a walk in doubles, with a proven bound on their error.
//!
//! The bound comes from the residual r = b - (D - W) x of a solution, and not from how it was found.
//!
//! - The mean steps m from each square solve (D - W) m = D 1. The inverse is nonnegative, so if
//!   |r| <= e D on every square, each m is within a relative e.
//! - The chances h of a target from each square solve (D - W) h = b, where b counts the moves onto a
//!   target. By the same argument, if |r| <= e D, each h is within e times its square's m.
//! - The visits over the choices, y, solve (D - W) y = b, where b marks where the first move can land.
//!   The error that r makes in the chance of a target is the sum of r times that chance from each
//!   square. So it is at most the sum of |r|.
//!
//! Each correction to a solution is cut to 48 bits, so that its product with the matrix is exact and
//! the residual is known to its own last bit (iterative refinement).

use super::conjugate_gradients::{BEST_REDUCTION, ConjugateGradients};
use super::system::{EXACT_BITS, Place, System, Vector};
use crate::solver::Error;
use crate::solver::walk::scaled_float::power_of_two;

/// An answer with a larger bound on its error is refused.
pub(super) const WORST_ERROR: f64 = 1e-6;
/// The bound to aim for, well under the 1e-9 that is promised on small boards.
const MEAN_GOAL: f64 = 2e-10;
/// Lower, since the visits also give the shares.
const VISITS_GOAL: f64 = 1e-11;

/// Two are usual.
const MOST_CORRECTIONS: u32 = 8;
/// The rounding of adding up the corrections, and then the few terms of a result.
const SUM_ROUNDING: f64 = 4.0 * MOST_CORRECTIONS as f64 * f64::EPSILON;

/// A solution, and a bound on the norm of its residual.
pub(super) struct Solution {
    values: Vector,
    pub(super) error_bound: f64,
}

impl Solution {
    /// No true value is negative, so this only makes an error smaller.
    pub(super) fn get(&self, (colour, at): Place) -> f64 {
        self.values[colour][at].max(0.0)
    }
}

/// The mean steps from each square. The bound is on their relative error.
pub(super) fn mean_steps(solver: &ConjugateGradients<'_>) -> Result<Solution, Error> {
    let system = solver.system;
    let mut b = system.zeros()?;
    system.cells().for_each(|(colour, at)| b[colour][at] = system.choices[colour][at]);
    refine(solver, b, MEAN_GOAL, |residual| relative_size(system, residual))
}

/// The chance of ending on a target from each square, given the means. The bound is on its absolute
/// error.
pub(super) fn target_chances(
    solver: &ConjugateGradients<'_>,
    means: Solution,
) -> Result<Solution, Error> {
    let system = solver.system;
    let longest = system.cells().map(|place| means.get(place)).fold(1.0, f64::max)
        * (1.0 + 2.0 * means.error_bound);
    drop(means);
    let mut b = system.zeros()?;
    let last_moves = system.region.targets.iter().flat_map(|&target| system.neighbours(target));
    last_moves.for_each(|(colour, at)| b[colour][at] += 1.0);
    refine(solver, b, MEAN_GOAL, |residual| longest * relative_size(system, residual))
}

/// The least e for which |r| <= e D.
fn relative_size(system: &System<'_>, residual: &Vector) -> f64 {
    let relative =
        |(colour, at): Place| residual[colour][at].abs() / system.choices[colour][at].max(1.0);
    system.cells().map(relative).fold(0.0, f64::max)
}

/// The visits to each square after the first move, over its choices and times those of the start.
/// The bound is on the absolute error of the chance of a target.
pub(super) fn visits(solver: &ConjugateGradients<'_>) -> Result<Solution, Error> {
    let system = solver.system;
    let mut b = system.zeros()?;
    system.neighbours(system.region.start).for_each(|(colour, at)| b[colour][at] = 1.0);
    refine(solver, b, VISITS_GOAL, |residual| {
        system.cells().map(|(colour, at)| residual[colour][at].abs()).sum()
    })
}

fn refine(
    solver: &ConjugateGradients<'_>,
    mut residual: Vector,
    goal: f64,
    norm: impl Fn(&Vector) -> f64,
) -> Result<Solution, Error> {
    let system = solver.system;
    let (mut values, mut size, mut rounding) = (system.zeros()?, norm(&residual), SUM_ROUNDING);
    for _ in 0..MOST_CORRECTIONS {
        if size <= goal {
            break;
        }
        // The solver measures the residual by another norm, hence the margin.
        let mut correction = solver.solve(&residual, (goal / size / 10.0).max(BEST_REDUCTION))?;
        system.budget.charge(10 * system.region.bounds.area())?;
        let unit = power_of_two(system.bits(&correction) - EXACT_BITS);
        system.round(&mut correction, unit);
        system.subtract_product(&correction, &mut residual)?;
        system.cells().for_each(|(colour, at)| values[colour][at] += correction[colour][at]);
        size = norm(&residual);
        rounding += size * f64::EPSILON;
    }
    // The norm is rounded too, by less than a millionth.
    Ok(Solution { values, error_bound: (size + rounding) * 1.000_001 })
}
