//! The chance that a walk has not ended. [`choice`] picks the method.

mod chebyshev;
mod choice;
mod error_estimate;
mod fold;
mod lanczos;
mod rate_watch;
mod skips;
mod tolerance;
mod tridiagonal;

use self::choice::on_region;
use super::graph::ExactWalk;
use super::options::{EdgeRule, check};
use super::region::{self, WalkRegion};
use super::result::{Fraction, Survival};
use super::scaled_float::ScaledFloat;
use crate::board::{Board, Leaper, Square, Window};
use crate::solver::{Budget, Error};

/// The chance that a walk from `start` has not fallen off the board or onto a blocked square after
/// `steps` steps. The time stops growing with the steps once the walk has had time to cross the board.
///
/// # Errors
/// If the start is off the board, there are over 10^18 steps, or no method that is accurate
/// enough fits the budget.
///
/// ```
/// use knight_service::board::{Board, Leaper};
/// use knight_service::solver::{Budget, walk};
///
/// let chance = walk::survival(&Board::default(), Leaper::KNIGHT, "A1".parse()?, 10_000, &Budget::default())?;
/// assert!((chance.log10() + 1242.196_044_938).abs() < 1e-6);
/// # Ok::<(), knight_service::solver::Error>(())
/// ```
pub fn survival(
    board: &Board,
    leaper: Leaper,
    start: Square,
    steps: u64,
    budget: &Budget,
) -> Result<Survival, Error> {
    check(board, start, steps)?;
    let (reach, range) = (leaper.reach(steps), likely_range(leaper, steps));
    if reach.min(range) < region::clearance(board, leaper, start, budget)? {
        return Ok(Survival::new(ScaledFloat::ONE));
    }
    if region::is_stuck(board, leaper, start) {
        return Ok(Survival::new(ScaledFloat::ZERO));
    }

    let near = WalkRegion::new(board, leaper, start, reach.min(range), budget)?.turned()?;
    let chance = on_region(&near, steps, budget)?;
    // Walks that stray further are negligible compared with the survival if that is not tiny, or if
    // straying does not help a walk to survive. Only the whole board can show that: the near part of
    // a corridor is open too, and may lead to a larger room.
    let within = |radius| board.clip(Window::around(start, radius));
    if chance.exponent() > -40
        || board.is_open() && near.has_no_bottlenecks()
        || within(reach.min(range)) == within(reach)
    {
        return Ok(Survival::new(chance));
    }
    let bounds = near.bounds;
    drop(near);
    let whole = WalkRegion::new(board, leaper, start, reach, budget)?;
    Ok(Survival::new(if whole.bounds == bounds {
        chance
    } else {
        on_region(&whole, steps, budget)?
    }))
}

/// Like [`survival`], with the fraction too. Its length, and so its cost, grows with the steps.
///
/// # Errors
/// If the start is off the board, there are over 10^18 steps, or they do not fit the budget.
pub fn exact_survival(
    board: &Board,
    leaper: Leaper,
    start: Square,
    steps: u64,
    budget: &Budget,
) -> Result<(Survival, Fraction), Error> {
    check(board, start, steps)?;
    // With no danger in reach every step is like none, and with no move every step is like the first.
    let steps = match region::clearance(board, leaper, start, budget)? {
        clearance if leaper.reach(steps) < clearance => 0,
        _ if region::is_stuck(board, leaper, start) => 1,
        _ => steps,
    };
    let region = WalkRegion::new(board, leaper, start, leaper.reach(steps), budget)?;
    let mut walk = ExactWalk::new(&region, EdgeRule::FallOff, steps, budget)?;
    while walk.step < steps {
        walk.advance(budget)?;
    }
    walk.survival(budget)
}

/// A number of rows and columns that a walk exceeds with a chance under 1e-25. Along each axis it
/// is a sum of sub-Gaussian steps, for which the four sides' chance is at most 4 exp(-r²/2kσ²).
fn likely_range(leaper: Leaper, steps: u64) -> u64 {
    let (a, b) = leaper.legs();
    let variance = (a * a + b * b) as f64 / 2.0;
    (2.0 * 59.0 * steps as f64 * variance).sqrt() as u64 + a as u64
}

#[cfg(test)]
mod tests;
