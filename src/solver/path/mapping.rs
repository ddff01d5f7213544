//! Making a [`DistanceMap`].

use dashu_int::UBig;

use super::choice;
use super::dijkstra::ShortestPaths;
use super::distance_map::{DistanceMap, NO_ROUTE};
use super::router::Router;
use super::rules::{Captures, Setting};
use super::states::States;
use crate::board::{Square, Window};
use crate::solver::{Error, decimal};

impl Router<'_> {
    /// The best routes from `start` to each square of a window. With captures, that includes the
    /// blocked squares that a last move could take.
    ///
    /// # Errors
    /// If the start or the window is off the board, or the budget runs out.
    pub fn map(&self, start: Square, window: Window) -> Result<DistanceMap, Error> {
        if self.setting.changing_threats().is_some() {
            return self.map_by_states(start, window, false);
        }
        Ok(self.measure(start, window)?.0)
    }

    /// Like [`map`](Self::map), with the number of best routes to each square.
    ///
    /// # Errors
    /// If the start or the window is off the board, or the budget runs out.
    ///
    /// ```
    /// use knight_service::board::{Board, Leaper};
    /// use knight_service::solver::{Budget, path::Router};
    ///
    /// // The puzzles from A1 that take three moves and have one solution.
    /// let (board, budget) = (Board::default(), Budget::default());
    /// let map = Router::new(&board, Leaper::KNIGHT, &budget).map_with_counts("A1".parse()?, board.bounds().unwrap())?;
    /// let unique = map.iter().filter(|&(square, moves)| moves == 3 && map.count(square) == Some("1"));
    /// assert_eq!(unique.count(), 4);
    /// # Ok::<(), knight_service::solver::Error>(())
    /// ```
    pub fn map_with_counts(&self, start: Square, window: Window) -> Result<DistanceMap, Error> {
        if self.setting.changing_threats().is_some() {
            return self.map_by_states(start, window, true);
        }
        let mut lease = self.budget.lease(window.area().saturating_mul(56))?;
        let (mut map, paths) = self.measure(start, window)?;
        let paths = if let Some(paths) = paths {
            paths
        } else {
            let most = map.iter().map(|(_, moves)| moves).max().unwrap_or(0);
            self.search(self.within_reach(start, most), start, None)?
        };
        let mut moves = map.moves.iter();
        paths.count(window, |count| {
            let count = if moves.next() == Some(&NO_ROUTE) { &UBig::ZERO } else { count };
            let text = decimal::write(count, self.budget)?;
            lease.grow(text.len() as u64)?;
            map.counts.push(text);
            Ok(())
        })?;
        Ok(map)
    }

    fn map_by_states(
        &self,
        start: Square,
        window: Window,
        counts: bool,
    ) -> Result<DistanceMap, Error> {
        self.setting.board.check(start)?;
        self.setting.board.check_window(window)?;
        let _lease = self.budget.lease(160 * window.area())?;
        let mut states =
            States::all(&self.rules(start, &[])?, self.within_reach(start, u64::MAX), self.budget)?;
        let mut map = DistanceMap::new(window);
        let mut ends = Vec::new();
        for square in window.squares() {
            let (length, found) = states.nearest(square)?.unzip();
            map.push(length, self.setting.costs.is_some());
            ends.extend(counts.then(|| found.unwrap_or_default()));
        }
        for count in states.count(&ends)? {
            map.counts.push(decimal::write(&count, self.budget)?);
        }
        Ok(map)
    }

    /// The map, and the search behind it if squares have costs.
    fn measure(
        &self,
        start: Square,
        window: Window,
    ) -> Result<(DistanceMap, Option<ShortestPaths<'_>>), Error> {
        self.setting.board.check(start)?;
        self.setting.board.check_window(window)?;
        self.budget.foresee(window.area().saturating_mul(8))?;
        let mut map = DistanceMap::new(window);
        let Some(bounds) = self.setting.costs.and(self.setting.board.bounds()) else {
            let has_captures =
                self.setting.captures == Captures::Targets && !self.setting.board.is_open();
            map.moves = if has_captures {
                self.moves_with_captures(start, window)?
            } else {
                self.moves(start, window)?
            };
            return Ok((map, None));
        };

        let _lease = self.budget.lease(16 * window.area())?;
        let paths = self.search(bounds, start, None)?;
        self.budget.charge(30 * window.area())?;
        map.moves.reserve_exact(window.area() as usize);
        map.costs.reserve_exact(window.area() as usize);
        for square in window.squares() {
            map.push(paths.to(square).filter(|_| self.setting.may_end(start, square)), true);
        }
        Ok((map, Some(paths)))
    }

    fn moves(&self, start: Square, window: Window) -> Result<Vec<i64>, Error> {
        let _lease = self.budget.lease(window.area().saturating_mul(8))?;
        let mut moves = vec![NO_ROUTE; window.area() as usize];
        choice::measure(self.context(start, start), window, &mut moves)?;
        Ok(moves)
    }

    /// A capture comes one move after its nearest neighbour, which may lie just outside the window.
    fn moves_with_captures(&self, start: Square, window: Window) -> Result<Vec<i64>, Error> {
        let Setting { board, leaper, .. } = self.setting;
        let wider = board.clip(window.grown(leaper.legs().0));
        let around = self.moves(start, wider)?;
        let _lease = self.budget.lease(8 * (wider.area() + window.area()))?;
        self.budget.charge(4 * window.area())?;
        let mut moves: Vec<_> =
            window.squares().map(|square| around[wider.index(square)]).collect();
        let steps = leaper.move_list();
        let may_take = |&block: &Square| block != start && self.setting.may_end(start, block);
        for block in board.blocked_in(window).filter(may_take) {
            self.budget.charge(100)?;
            let near = steps.iter().filter_map(|&it| Some(around[wider.position(block + it)?]));
            let least = near.filter(|&moves| moves != NO_ROUTE).min();
            moves[window.index(block)] = least.map_or(NO_ROUTE, |least| least + 1);
        }
        Ok(moves)
    }
}
