//! The fast searches, on a board that does not change. They know no rule but that a move lands on a
//! free square, and that both ends of a route count as free.

use super::choice;
use super::context::SearchContext;
use super::dijkstra::ShortestPaths;
use super::distance_map::NO_ROUTE;
use super::length::Length;
use super::route_graph::RouteGraph;
use super::terrain::Terrain;
use crate::board::{Board, Costs, Leaper, Square, Window};
use crate::solver::{Budget, Error};

#[derive(Clone, Copy)]
pub(super) struct Router<'a> {
    pub(super) board: &'a Board,
    pub(super) leaper: Leaper,
    pub(super) costs: Option<&'a Costs>,
    pub(super) budget: &'a Budget,
}

impl<'a> Router<'a> {
    /// With the leaper and the costs of a terrain.
    pub(super) fn on(board: &'a Board, terrain: &'a Terrain, budget: &'a Budget) -> Self {
        Self { board, leaper: terrain.rules.leaper, costs: terrain.rules.costs.as_ref(), budget }
    }

    /// The best routes between two squares of the board, if there are any.
    pub(super) fn find(
        self,
        start: Square,
        target: Square,
    ) -> Result<Option<RouteGraph<'a>>, Error> {
        let Self { board, leaper, costs, budget } = self;
        // Measured from the target, so that each step of a route can see which moves get closer.
        if let Some(bounds) = costs.and(board.bounds()) {
            let oracle = Box::new(self.search(bounds, target, Some(start))?);
            let length = oracle.back_from(start);
            return Ok(length.map(|length| RouteGraph::new(oracle, start, length, leaper, budget)));
        }
        let (context, mut distance) = (self.context(target, start), [NO_ROUTE]);
        let oracle = choice::measure(context, Window::around(start, 0), &mut distance)?;
        Ok(u64::try_from(distance[0]).ok().map(|moves| {
            RouteGraph::new(oracle, start, Length::of_moves(moves), leaper, budget).within(context)
        }))
    }

    pub(super) fn context(self, root: Square, start: Square) -> SearchContext<'a> {
        SearchContext::new(self.board, self.leaper, root, start, self.budget)
    }

    pub(super) fn search(
        self,
        window: Window,
        root: Square,
        destination: Option<Square>,
    ) -> Result<ShortestPaths<'a>, Error> {
        ShortestPaths::new(
            self.board,
            self.leaper,
            self.costs,
            window,
            (root, destination),
            self.budget,
        )
    }

    /// The part of the board that no route of so many moves from `root` leaves. Its size is capped
    /// far above what any search can hold.
    pub(super) fn within_reach(self, root: Square, moves: u64) -> Window {
        self.board.clip(Window::around(root, self.leaper.reach(moves).min(1 << 40)))
    }
}
