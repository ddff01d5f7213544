//! Best routes, and the puzzles made of them.
//!
//! No route is an answer, `None`, and not an error. The functions here answer the plain questions, in
//! which the start counts as free and a blocked target has no route. A [`Terrain`] adds pieces, attacks,
//! captures and costs. A [`Puzzle`] adds a start and a [`Goal`], such as several targets or a tour, and
//! solves, judges and describes.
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

mod attacks;
mod batch;
mod choice;
mod connectivity;
mod context;
mod describe;
mod destinations;
mod dijkstra;
mod distance_map;
mod estimate;
mod formula;
mod goal;
mod guide;
mod guided;
mod held_karp;
mod judge;
mod length;
mod maker;
mod mapping;
mod portals;
mod puzzle;
mod referee;
mod route_graph;
mod router;
mod routes;
mod solve;
mod states;
mod terrain;
mod tour;

pub use batch::Route;
pub use describe::Description;
pub use distance_map::DistanceMap;
use formula::Formula;
pub use goal::{Goal, TourKind};
pub use judge::Judgement;
pub use length::Length;
pub use maker::{MadePuzzle, PuzzleMaker, Wish};
pub use puzzle::Puzzle;
pub use referee::MoveFault;
use router::Router;
pub use routes::Routes;
pub use terrain::{Captures, Rules, Terrain};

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
    board.check(start)?;
    board.check(target)?;
    if target != start && !board.is_free(target) {
        return Ok(None);
    }
    let graph = Router { board, leaper, costs: None, budget }.find(start, target)?;
    Ok(graph.map(|graph| graph.into_routes(vec![0])))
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
    board.check(start)?;
    board.check_window(window)?;
    let moves = Router { board, leaper, costs: None, budget }.moves(start, window)?;
    Ok(DistanceMap { moves, ..DistanceMap::new(window) })
}

#[cfg(test)]
mod tests;
