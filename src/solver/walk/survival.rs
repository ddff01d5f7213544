//! The one place that chooses how a survival is found.
//!
//! A short walk is stepped. A long one goes to Lanczos's method, and where that cannot vouch for
//! itself, to stepping until the rate is known and at last to squaring.

use super::arena::{self, Arena};
use super::dense::Dense;
use super::exact::Exact;
use super::graph::Graph;
use super::result::{Fraction, Survival};
use super::stencil::Stencil;
use super::stepper::Stepper;
use super::wide::Wide;
use super::{EdgeRule, Options, bracket, check, lanczos, squaring};
use crate::board::{Board, Leaper, Square, Window};
use crate::solver::{Budget, Error};

/// Up to here the contract promises a relative 1e-12, which takes stepping.
const ALWAYS_STEPPED: u64 = 1_000;
/// Stepping this cheap is not worth avoiding.
const CHEAP_WORK: u64 = 5_000_000;
/// Steps that let a walk out of its corner or corridor before Lanczos's method takes over.
const WARM_UP: u64 = 1_000;

/// The chance that a walk from `start` has not fallen off the board or onto a blocked square after
/// `steps` steps. The time stops growing with the steps once the walk has had time to cross the board.
///
/// # Errors
/// If the start is off the board, there are over 10^18 steps, or no method that can vouch for its
/// result fits the budget.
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
    if reach.min(range) < arena::clearance(board, leaper, start, budget)? {
        return Ok(Survival::new(Wide::ONE));
    }
    if arena::is_stuck(board, leaper, start) {
        return Ok(Survival::new(Wide::ZERO));
    }

    let near = Arena::new(board, leaper, start, reach.min(range), budget)?.turned()?;
    let chance = on_arena(&near, steps, budget)?;
    // Walks that stray further are negligible beside the survival if that is not tiny, or if
    // straying does not help a walk to survive.
    let within = |radius| board.clip(Window::around(start, radius));
    if chance.exponent() > -40 || near.is_plain() || within(reach.min(range)) == within(reach) {
        return Ok(Survival::new(chance));
    }
    let bounds = near.bounds;
    drop(near);
    let whole = Arena::new(board, leaper, start, reach, budget)?;
    Ok(Survival::new(if whole.bounds == bounds {
        chance
    } else {
        on_arena(&whole, steps, budget)?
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
    let steps = match arena::clearance(board, leaper, start, budget)? {
        clearance if leaper.reach(steps) < clearance => 0,
        _ if arena::is_stuck(board, leaper, start) => 1,
        _ => steps,
    };
    let arena = Arena::new(board, leaper, start, leaper.reach(steps), budget)?;
    let mut walk = Exact::new(&arena, EdgeRule::FallOff, steps, budget)?;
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

fn on_arena(arena: &Arena, steps: u64, budget: &Budget) -> Result<Wide, Error> {
    let stepping = Dense::work(arena, EdgeRule::FallOff, steps);
    let warm_up = if arena.is_plain() { 0 } else { WARM_UP } + steps % 2;
    let fast = lanczos::least_work(arena, steps).saturating_add(Dense::work(
        arena,
        EdgeRule::FallOff,
        warm_up,
    ));
    if steps <= ALWAYS_STEPPED || stepping <= CHEAP_WORK.max(fast.saturating_mul(2)) {
        budget.foresee(stepping)?;
        let mut walk = Stepper::new(arena, Options::default(), budget)?;
        walk.advance_to(arena, steps, budget)?;
        return Ok(walk.survival());
    }

    budget.foresee(fast)?;
    let has_room = budget.foresee_memory(Stencil::bytes(arena, EdgeRule::FallOff, 5)).is_ok();
    if !has_room {
        // Only stepping is left, and a board this large does not settle in time to cut it short.
        budget.foresee(stepping)?;
    }
    let mut walk = Stepper::whole(arena, budget)?;
    walk.advance_to(arena, warm_up, budget)?;
    // It may spend as much as a fallback would, and leaves them half; on an open board they are no better.
    let squares = arena.bounds.area() - arena.board.blocked_count();
    let fallback = squaring::work(squares.div_ceil(2), steps)
        .clamp(CHEAP_WORK, CHEAP_WORK.max(budget.work_left() / 2));
    let allowance = if arena.is_plain() { stepping } else { stepping.min(fallback) };
    if let Stepper::Dense(dense) = &walk
        && has_room
        && let Some(chance) =
            lanczos::survival(arena, dense, (steps - warm_up) / 2, allowance, budget)?
    {
        return Ok(chance);
    }

    let graph = (squares < 1 << 16).then(|| Graph::new(arena, steps, budget)).transpose()?;
    let squaring = graph.map_or(u64::MAX, |graph| squaring::work(graph.most_occupied(), steps));
    // Stepping gets as much as squaring would take, if both fit; or else all that there is.
    let allowance =
        budget.work_left().checked_sub(squaring).map_or(u64::MAX, |spare| squaring.min(spare / 2));
    match bracket::survival(arena, &mut walk, steps, allowance, budget)? {
        Some(chance) => Ok(chance),
        None => squaring::survival(&Graph::new(arena, steps, budget)?, steps, budget),
    }
}
