//! The one place that chooses how a survival is found.
//!
//! The methods are tried from the cheapest to the most general:
//!
//! 1. **Stepping**, if the walk is short. Nothing is more accurate.
//! 2. **Lanczos's method**, whose cost follows the board's side and not the steps. It gives up if its
//!    error estimate stays too large, as when the walk has hardly reached the room where it will end up.
//!    So it is tried again from later layers, while the next method runs.
//! 3. **Rate bounds**: stepping until every square shrinks by the same factor. This copes with
//!    pockets, but not with equal rooms, between which the walk takes too long to spread. Once the walk
//!    has reached every square, this stepping skips thousands of steps at a time.
//! 4. **Squaring** copes with any board, but costs the cube of its squares.
//!
//! Methods 2 and 3 cannot tell in advance whether they will succeed. So each may spend about as much
//! as squaring would, and must leave enough of the budget for it.

mod chebyshev;
mod error_estimate;
mod fold;
mod lanczos;
mod rate_watch;
mod skips;
mod tolerance;
mod tridiagonal;

use self::rate_watch::RateWatch;
use super::far;
use super::graph::{ExactWalk, Graph};
use super::options::{EdgeRule, Options, check};
use super::region::{self, WalkRegion};
use super::result::{Fraction, Survival};
use super::scaled_float::ScaledFloat;
use super::simd::{SimdWalk, Stencil};
use crate::board::{Board, Leaper, Square, Window};
use crate::solver::{Budget, Error, Method};

/// Up to here the proto promises a relative 1e-12, which takes stepping.
const ALWAYS_STEPPED: u64 = 1_000;
/// Stepping this cheap is not worth avoiding.
const CHEAP_WORK: u64 = 5_000_000;
/// Steps that let a walk out of its corner or corridor before Lanczos's method takes over.
const WARM_UP: u64 = 1_000;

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
    // straying does not help a walk to survive.
    let within = |radius| board.clip(Window::around(start, radius));
    if chance.exponent() > -40 || near.has_no_pockets() || within(reach.min(range)) == within(reach)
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

fn on_region(region: &WalkRegion, steps: u64, budget: &Budget) -> Result<ScaledFloat, Error> {
    let stepping = SimdWalk::work(region, EdgeRule::FallOff, steps);
    let warm_up = if region.has_no_pockets() { 0 } else { WARM_UP } + steps % 2;
    let fast = lanczos::least_work(region, steps).saturating_add(SimdWalk::work(
        region,
        EdgeRule::FallOff,
        warm_up,
    ));
    if steps <= ALWAYS_STEPPED || stepping <= CHEAP_WORK.max(fast.saturating_mul(2)) {
        budget.foresee(stepping)?;
        let mut walk = SimdWalk::new(region, Options::default(), budget)?;
        walk.advance_to(region, steps, budget)?;
        budget.note(Method::Stepping);
        return Ok(walk.survival(steps));
    }

    budget.foresee(fast)?;
    let has_room = budget.foresee_memory(Stencil::bytes(region, EdgeRule::FallOff, 5)).is_ok();
    if !has_room {
        // Only stepping is left, and a board this large does not settle in time to cut it short.
        budget.foresee(stepping)?;
    }
    let mut walk = SimdWalk::new(region, Options::default(), budget)?;
    walk.advance_to(region, warm_up, budget)?;
    // Lanczos's method may spend as much as a fallback would, and leaves them half. On an open board
    // they are no better.
    let squares = region.bounds.area() - region.board.blocked_count();
    let fallback = far::squaring_work(squares.div_ceil(2), steps)
        .clamp(CHEAP_WORK, CHEAP_WORK.max(budget.work_left() / 2));
    let allowance = if region.has_no_pockets() { stepping } else { stepping.min(fallback) };
    let mut attempts = LanczosAttempts { allowance, due: if has_room { 0 } else { u64::MAX } };
    if let Some(chance) = attempts.try_if_due(region, &walk, steps, budget)? {
        return Ok(chance);
    }

    let graph = (squares < 1 << 16).then(|| Graph::new(region, steps, budget)).transpose()?;
    let squaring =
        graph.as_ref().map_or(u64::MAX, |graph| far::squaring_work(graph.most_occupied(), steps));
    // Stepping gets as much as squaring would take, if both fit; or else all that there is.
    let allowance =
        budget.work_left().checked_sub(squaring).map_or(u64::MAX, |spare| squaring.min(spare / 2));
    let limit = budget.spent().saturating_add(allowance);
    let mut watch = RateWatch::new(&walk, limit);
    loop {
        if let Some(chance) = watch.advance(region, &mut walk, steps, budget)? {
            return Ok(chance);
        }
        if let Some(graph) = graph.as_ref().filter(|_| budget.spent() >= limit) {
            budget.note(Method::Squaring);
            return far::survival_by_squaring(graph, steps, budget);
        }
        if let Some(chance) = attempts.try_if_due(region, &walk, steps, budget)? {
            return Ok(chance);
        }
    }
}

/// When to try Lanczos's method, and for how long.
struct LanczosAttempts {
    allowance: u64,
    /// The next attempt comes once the budget has spent this much.
    due: u64,
}

impl LanczosAttempts {
    fn try_if_due(
        &mut self,
        region: &WalkRegion,
        walk: &SimdWalk,
        steps: u64,
        budget: &Budget,
    ) -> Result<Option<ScaledFloat>, Error> {
        let Some(layer) = walk.fall_off_layer().filter(|_| budget.spent() >= self.due) else {
            return Ok(None);
        };
        debug_assert!((steps - walk.step).is_multiple_of(2));
        let chance =
            lanczos::survival(region, layer, (steps - walk.step) / 2, self.allowance, budget)?;
        // Stepping does most of the work between attempts. More steps help only where there are pockets.
        self.due =
            if region.has_no_pockets() { u64::MAX } else { budget.spent().saturating_mul(5) / 2 };
        Ok(chance.inspect(|_| budget.note(Method::Lanczos)))
    }
}

#[cfg(test)]
mod tests;
