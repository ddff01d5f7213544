//! Tours: finding one, proving that there is none, and counting them.
//!
//! A tour is a Hamiltonian cycle or path of the [graph](graph) of moves. The [search](search) for one rests
//! on a 2-[factor](factor), and has no case for any shape of board. [Backtracking](count) counts them.

mod count;
mod factor;
mod graph;
mod pruning;
mod search;

use dashu_int::UBig;

use super::goal::{Goal, TourKind};
use super::length::Length;
use super::referee::{Progress, Referee, Turn};
use super::routes::{RouteSource, Routes};
use super::terrain::Terrain;
use crate::board::{Board, Square};
use crate::solver::{Budget, Error};
use graph::{Course, Graph};

impl Terrain {
    /// The tours from `start`, if there are any. `None` is a proof that there is none. Without a start, an
    /// open tour may begin anywhere, and a closed one begins on the first free square, row by row.
    ///
    /// With a start, this is what a [`Puzzle`](super::Puzzle) with [`Goal::Tour`] gives.
    ///
    /// # Errors
    /// If the terrain is infinite or has costs or captures, the start is off the board, or the budget runs
    /// out before the question is decided.
    ///
    /// ```
    /// use knight_service::board::Board;
    /// use knight_service::solver::Budget;
    /// use knight_service::solver::path::{Rules, Terrain, TourKind};
    ///
    /// let (terrain, budget) = (Terrain::new(Board::rectangle(5, 5)?, Rules::default())?, Budget::default());
    /// assert!(terrain.tours(None, TourKind::Closed, &budget)?.is_none());
    /// let mut tours = terrain.tours(None, TourKind::Open, &budget)?.unwrap();
    /// assert_eq!((tours.first(100)?.len(), tours.count()?), (25, "1728".into()));
    /// # Ok::<(), knight_service::solver::Error>(())
    /// ```
    pub fn tours<'a>(
        &self,
        start: Option<Square>,
        kind: TourKind,
        budget: &'a Budget,
    ) -> Result<Option<Routes<'a>>, Error> {
        let referee = Referee::new(self, start, Goal::Tour(kind), budget)?;
        let board = referee.board(&Progress::default())?;
        solve(&referee, &board, start, budget)
    }
}

/// `board` is the referee's.
pub(super) fn solve<'a>(
    referee: &Referee<'_>,
    board: &Board,
    start: Option<Square>,
    budget: &'a Budget,
) -> Result<Option<Routes<'a>>, Error> {
    let first_free = || board.bounds()?.squares().find(|&square| board.is_free(square));
    let first = start.or_else(|| first_free().filter(|_| is_closed(referee)));
    let Some(graph) = graph(referee, board, first, first, &Progress::default(), budget)? else {
        return Ok(None);
    };
    let Some(tour) = search::find(&graph, budget)? else { return Ok(None) };
    let length = Length::of_moves(tour.len() as u64 - 1);
    let source = Box::new(Tours { graph, tour, budget });
    Ok(Some(Routes { length, order: Vec::new(), source, budget }))
}

/// The moves that finish a tour from a turn, if any can. `board` is the referee's.
pub(super) fn moves_left(
    referee: &Referee<'_>,
    board: &Board,
    start: Square,
    turn: &Turn,
) -> Result<Option<u64>, Error> {
    let graph =
        graph(referee, board, Some(start), Some(turn.square), &turn.progress, referee.budget)?;
    let tour = graph.map(|graph| search::find(&graph, referee.budget)).transpose()?.flatten();
    Ok(tour.map(|tour| tour.len() as u64 - 1))
}

fn is_closed(referee: &Referee<'_>) -> bool {
    referee.goal == Goal::Tour(TourKind::Closed)
}

/// The graph of what is left to visit from `here`, unless it plainly has no tour.
fn graph(
    referee: &Referee<'_>,
    board: &Board,
    start: Option<Square>,
    here: Option<Square>,
    progress: &Progress,
    budget: &Budget,
) -> Result<Option<Graph>, Error> {
    let last = start.filter(|_| is_closed(referee));
    if is_closed(referee) && !last.is_some_and(|start| referee.may_close(start)) {
        return Ok(None);
    }
    let bounds = board.bounds().ok_or(Error::InfiniteTour)?;
    let course = Course { bounds, leaper: referee.terrain.rules().leaper, first: here, last };
    let is_left = |square| board.is_free(square) && !referee.has_landed(progress, square);
    Graph::new(course, is_left, (referee.needed - progress.reached) as u64, budget)
}

struct Tours<'a> {
    graph: Graph,
    /// It takes the room that the graph leased for the search.
    tour: Vec<Square>,
    budget: &'a Budget,
}

impl RouteSource for Tours<'_> {
    fn list(&mut self, _: usize, squares: usize) -> Result<Vec<Vec<Square>>, Error> {
        self.budget.foresee_memory(size_of_val(&self.tour[..squares]) as u64)?;
        Ok(vec![self.tour[..squares].to_vec()])
    }

    fn count(&mut self) -> Result<UBig, Error> {
        count::tours(&self.graph, self.budget).map(UBig::from)
    }
}

#[cfg(test)]
mod tests;
