//! Shortest routes: their length, their squares and their number.
//!
//! The start always counts as free, since the knight stands on it. No route is an answer, `None`,
//! and not an error. The functions here answer the plain questions. [`Router`] adds costs, attacked
//! squares, captures, batches, several targets, and judging with hints.
//!
//! ```
//! use knight_service::board::{Board, Leaper};
//! use knight_service::solver::{Budget, path};
//!
//! let (board, budget) = (Board::default(), Budget::default());
//! let mut routes = path::find(&board, Leaper::KNIGHT, "D4".parse()?, "G7".parse()?, &budget)?.unwrap();
//! assert_eq!(routes.first(10)?, ["D4".parse()?, "F5".parse()?, "G7".parse()?]);
//! assert_eq!(routes.count()?, "2");
//! # Ok::<(), knight_service::solver::Error>(())
//! ```

mod batch;
mod check;
mod choice;
mod connectivity;
mod context;
mod dijkstra;
mod distance_map;
mod estimate;
mod formula;
mod goals;
mod guided;
mod held_karp;
mod length;
mod mapping;
mod portals;
mod router;
mod routes;
mod rules;
mod states;
mod visit;

pub use batch::Route;
pub use check::{Attempt, Judgement};
pub use distance_map::DistanceMap;
use formula::Formula;
pub use length::Length;
pub use router::Router;
pub use routes::Routes;
pub use rules::MoveFault;
pub use visit::Itinerary;

use super::{Budget, Error};
use crate::board::{Board, Leaper, Square, Window};

/// The fewest moves from `start` to `target`. A blocked target has no route.
///
/// For the knight on an open board this takes a few nanoseconds, whatever the distance.
///
/// # Errors
/// If a square is off the board, or the budget runs out.
///
/// ```
/// use knight_service::board::{Board, Leaper, Square};
/// use knight_service::solver::{Budget, path};
///
/// let (from, to) = (Square::new(0, 0), Square::new(3_000_000_000, 3_000_000_000));
/// let moves = path::distance(&Board::infinite(), Leaper::KNIGHT, from, to, &Budget::default());
/// assert_eq!(moves, Ok(Some(2_000_000_000)));
/// ```
#[inline]
pub fn distance(
    board: &Board,
    leaper: Leaper,
    start: Square,
    target: Square,
    budget: &Budget,
) -> Result<Option<u64>, Error> {
    if leaper == Leaper::KNIGHT && board.is_open() {
        board.check(start)?;
        board.check(target)?;
        return Ok(Formula::new(board, leaper).distance(start, target));
    }
    Ok(find(board, leaper, start, target, budget)?.map(|routes| routes.moves()))
}

/// The shortest routes from `start` to `target`. A blocked target has none.
///
/// # Errors
/// If a square is off the board, or the budget runs out.
pub fn find<'a>(
    board: &'a Board,
    leaper: Leaper,
    start: Square,
    target: Square,
    budget: &'a Budget,
) -> Result<Option<Routes<'a>>, Error> {
    Router::new(board, leaper, budget).find(start, target)
}

/// Like [`find`], but the last move may land on a blocked target.
///
/// # Errors
/// If a square is off the board, or the budget runs out.
pub fn find_capture<'a>(
    board: &'a Board,
    leaper: Leaper,
    start: Square,
    target: Square,
    budget: &'a Budget,
) -> Result<Option<Routes<'a>>, Error> {
    Router::new(board, leaper, budget).with_captures(true).find(start, target)
}

/// The distance from `start` to each square of a window.
///
/// # Errors
/// If the start or the window is off the board, or the budget runs out.
///
/// ```
/// use knight_service::board::{Board, Leaper};
/// use knight_service::solver::{Budget, path};
///
/// let board = Board::rectangle(3, 3)?;
/// let map = path::map(&board, Leaper::KNIGHT, "A1".parse()?, board.bounds().unwrap(), &Budget::default())?;
/// assert_eq!(map.get("C3".parse()?), Some(4));
/// assert_eq!(map.get("B2".parse()?), None);
/// assert_eq!(map.iter().filter(|&(_, moves)| moves == 1).count(), 2);
/// # Ok::<(), knight_service::solver::Error>(())
/// ```
pub fn map(
    board: &Board,
    leaper: Leaper,
    start: Square,
    window: Window,
    budget: &Budget,
) -> Result<DistanceMap, Error> {
    Router::new(board, leaper, budget).map(start, window)
}

#[cfg(test)]
mod tests;
