//! Making a [`DistanceMap`].

use dashu_int::UBig;
use dashu_int::ops::BitTest;
use foldhash::HashSet;

use super::choice;
use super::dijkstra::Outward;
use super::distance_map::{DistanceMap, NO_ROUTE};
use super::goal::Goal;
use super::puzzle::Puzzle;
use super::referee::LANDING_WORK;
use super::route_graph::RouteGraph;
use super::router::Router;
use super::states::States;
use super::terrain::{Captures, Terrain};
use crate::board::{Square, Window};
use crate::solver::{Budget, Error, decimal};

impl Terrain {
    /// The best routes from `start` to each square of a window, as if that square were the one target.
    /// With `counts`, it has their numbers too.
    ///
    /// # Errors
    /// If the start or the window is off the board, or the budget runs out.
    ///
    /// ```
    /// use knight_service::board::Board;
    /// use knight_service::solver::Budget;
    /// use knight_service::solver::path::{Rules, Terrain};
    ///
    /// // The puzzles from A1 that take three moves and have one solution.
    /// let (terrain, all) = (Terrain::new(Board::default(), Rules::default())?, Board::default().bounds());
    /// let map = terrain.map("A1".parse()?, all.unwrap(), true, &Budget::default())?;
    /// let unique = map.iter().filter(|&(square, moves)| moves == 3 && map.count(square) == Some("1"));
    /// assert_eq!(unique.count(), 4);
    /// # Ok::<(), knight_service::solver::Error>(())
    /// ```
    pub fn map(
        &self,
        start: Square,
        window: Window,
        counts: bool,
        budget: &Budget,
    ) -> Result<DistanceMap, Error> {
        let puzzle = Puzzle::new(self, start, Goal::None, budget)?;
        self.board().check_window(window)?;
        let mut lease = budget.lease(window.area().saturating_mul(if counts { 88 } else { 0 }))?;
        let (mut map, graph) = if self.has_capturable_attackers() {
            puzzle.map_by_states(window, counts)?
        } else {
            puzzle.map_by_router(window, counts)?
        };
        let Some(mut graph) = graph else { return Ok(map) };

        let mut totals = vec![UBig::ZERO; map.moves.len()];
        graph.count_each(|state, length, ways| {
            // With captures on the way, a square has several states, and some are on longer routes.
            if let Some(index) =
                window.position(state.square).filter(|&it| map.length(it) == Some(length))
            {
                lease.grow(ways.bit_len() as u64 / 8)?;
                totals[index] += ways;
            }
            Ok(())
        })?;
        for total in totals {
            let text = decimal::write(&total, budget)?;
            lease.grow(text.len() as u64)?;
            map.counts.push(text);
        }
        Ok(map)
    }
}

/// A map, and the moves of its routes if those are to be counted.
type Mapped<'a> = (DistanceMap, Option<RouteGraph<'a>>);

impl Puzzle<'_> {
    fn map_by_states(&self, window: Window, counts: bool) -> Result<Mapped<'_>, Error> {
        let (referee, budget) = (&self.referee, self.referee.budget);
        let _lease = budget.lease(100 * window.area())?;
        budget.charge(LANDING_WORK * window.area())?;
        let mut missing: HashSet<_> =
            window.squares().filter(|&it| !referee.is_closed(it)).collect();
        let mut lengths = vec![None; window.area() as usize];
        let mut states = States::new(referee, &self.beginning)?;
        while !missing.is_empty()
            && let Some(length) = states.advance()?
        {
            let ends: Vec<_> =
                states.level().filter(|state| missing.contains(&state.square)).collect();
            for end in &ends {
                missing.remove(&end.square);
                lengths[window.index(end.square)] = Some(length);
            }
            if counts {
                states.trace_back(ends)?;
            }
        }
        let mut map = DistanceMap::new(window);
        for length in lengths {
            map.push(length, referee.terrain.rules().costs.is_some());
        }
        let graph = counts.then(|| states.into_graph(map.longest()));
        Ok((map, graph))
    }

    fn map_by_router(&self, window: Window, counts: bool) -> Result<Mapped<'_>, Error> {
        let (router, start) = (self.router(&self.board), self.beginning.square);
        let (mut map, may_end) =
            (DistanceMap::new(window), |square| self.referee.may_end(start, square));
        let mut paths = None;
        if let Some(bounds) = router.costs.and(router.board.bounds()) {
            let _lease = router.budget.lease(16 * window.area())?;
            let paths = paths.insert(router.search(bounds, start, None)?);
            router.budget.charge(30 * window.area())?;
            map.moves.reserve_exact(window.area() as usize);
            map.costs.reserve_exact(window.area() as usize);
            for square in window.squares() {
                map.push(paths.to(square).filter(|_| may_end(square)), true);
            }
        } else if self.referee.terrain.rules().captures == Captures::Targets
            && !router.board.is_open()
        {
            map.moves = router.moves_with_captures(start, window, may_end)?;
        } else {
            map.moves = router.moves(start, window)?;
        }
        if !counts {
            return Ok((map, None));
        }
        let longest = map.longest();
        let paths = match paths {
            Some(paths) => paths,
            None => router.search(router.within_reach(start, longest.moves), start, None)?,
        };
        let oracle = Box::new(Outward(paths));
        Ok((map, Some(RouteGraph::new(oracle, start, longest, router.leaper, router.budget))))
    }
}

impl Router<'_> {
    /// The distance to each square of a window, or [`NO_ROUTE`]. It ignores costs.
    pub(super) fn moves(self, start: Square, window: Window) -> Result<Vec<i64>, Error> {
        self.budget.foresee(window.area().saturating_mul(8))?;
        let _lease = self.budget.lease(window.area().saturating_mul(8))?;
        let mut moves = vec![NO_ROUTE; window.area() as usize];
        choice::measure(self.context(start, start), window, &mut moves)?;
        Ok(moves)
    }

    /// A capture comes one move after its nearest neighbour, which may lie just outside the window.
    fn moves_with_captures(
        self,
        start: Square,
        window: Window,
        may_end: impl Fn(Square) -> bool,
    ) -> Result<Vec<i64>, Error> {
        let wider = self.board.clip(window.grown(self.leaper.legs().0));
        let around = self.moves(start, wider)?;
        let _lease = self.budget.lease(8 * (wider.area() + window.area()))?;
        self.budget.charge(4 * window.area())?;
        let mut moves: Vec<_> =
            window.squares().map(|square| around[wider.index(square)]).collect();
        let steps = self.leaper.move_list();
        for block in self.board.blocked_in(window).filter(|&block| block != start && may_end(block))
        {
            self.budget.charge(100)?;
            let near = steps.iter().filter_map(|&it| Some(around[wider.position(block + it)?]));
            let least = near.filter(|&moves| moves != NO_ROUTE).min();
            moves[window.index(block)] = least.map_or(NO_ROUTE, |least| least + 1);
        }
        Ok(moves)
    }
}
