//! What every method of finding distances is given, and what it gives back.

use super::formula::Formula;
use crate::board::{Board, Leaper, Square};
use crate::solver::flood::Flood;
use crate::solver::{Budget, Error};

/// A board seen from the square that distances are measured to.
#[derive(Clone, Copy)]
pub(super) struct SearchContext<'a> {
    pub(super) board: &'a Board,
    pub(super) leaper: Leaper,
    pub(super) formula: Formula,
    pub(super) root: Square,
    /// Where the knight stands. Like the root, it counts as free.
    pub(super) start: Square,
    pub(super) budget: &'a Budget,
}

/// Where the knight is on a route. Only the [search over states](super::states) has more than one stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct State {
    pub(super) square: Square,
    pub(super) stage: u32,
}

impl State {
    pub(super) fn first(square: Square) -> Self {
        Self { square, stage: 0 }
    }
}

/// Enough of a search's distances to follow its best routes.
pub(super) trait DistanceOracle {
    /// Whether a square is `moves` from the end of the route, given that it is next to one at `moves + 1`.
    /// The square may be blocked or off the board.
    fn is_at(&mut self, square: Square, moves: u64) -> Result<bool, Error>;

    /// The state after a move, unless it can be part of no best route even if it takes the knight one move
    /// closer. That happens only with costs or stages.
    fn follow(&self, _from: State, to: Square) -> Option<State> {
        Some(State::first(to))
    }

    /// What a best route to a state costs, where routes lead outward from the search's root.
    fn cost(&self, _: State) -> u64 {
        0
    }
}

impl<'a> SearchContext<'a> {
    pub(super) fn new(
        board: &'a Board,
        leaper: Leaper,
        root: Square,
        start: Square,
        budget: &'a Budget,
    ) -> Self {
        Self { board, leaper, formula: Formula::new(board, leaper), root, start, budget }
    }

    /// Whether the formula alone gives every distance.
    pub(super) fn is_solved(&self) -> bool {
        self.board.is_open() && self.formula.is_exact()
    }

    pub(super) fn is_free(&self, square: Square) -> bool {
        square == self.root || square == self.start || self.board.is_free(square)
    }

    /// A lower bound on the distance to the root, or `None` if there is certainly no route.
    pub(super) fn lower_bound(&self, square: Square) -> Option<u64> {
        self.formula.distance(square, self.root)
    }

    /// Whether none of the `blocks` lies on any shortest open-board route between two squares that
    /// are `open_distance` apart.
    pub(super) fn is_clear(
        &self,
        blocks: &mut [Square],
        from: Square,
        to: Square,
        open_distance: u64,
    ) -> Result<bool, Error> {
        let via =
            |block| Some(self.formula.distance(from, block)? + self.formula.distance(block, to)?);
        for place in 0..blocks.len() {
            self.budget.charge(2 * self.formula.work())?;
            if via(blocks[place]) == Some(open_distance) {
                // The same block usually lies in the way of the next pair of squares too.
                blocks.swap(0, place);
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(super) fn flood(&self) -> Result<Flood<'a>, Error> {
        Flood::new(self.board, self.leaper, self.budget)?.exempting(self.start).rooted([self.root])
    }
}

impl DistanceOracle for SearchContext<'_> {
    fn is_at(&mut self, square: Square, moves: u64) -> Result<bool, Error> {
        self.budget.charge(self.formula.work())?;
        Ok(self.board.contains(square) && self.lower_bound(square) == Some(moves))
    }
}

impl DistanceOracle for Flood<'_> {
    fn is_at(&mut self, square: Square, moves: u64) -> Result<bool, Error> {
        Ok(Flood::is_at(self, square, moves))
    }
}
