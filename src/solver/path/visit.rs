//! The best route through several targets in any order.
//!
//! If captures change the attacks, the [search over states](super::states) finds it. Otherwise
//! [Held-Karp](super::held_karp) does, on a board of any size. Only the search can count the routes,
//! since Held-Karp would count one twice if it crosses a target on its way to another.

use super::held_karp::{HeldKarp, foresee_table};
use super::length::Length;
use super::router::Router;
use super::rules::{Captures, Rules};
use super::states::check_states;
use crate::board::{Board, Square};
use crate::solver::Error;

/// A best route through several targets.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Itinerary {
    /// The cost and the moves of the whole route.
    pub length: Length,
    /// The indices of the targets, in the order in which the route first reaches them.
    pub order: Vec<usize>,
    /// Its squares from the start on, as many as were asked for.
    pub squares: Vec<Square>,
    /// The number of best routes as a decimal integer, if they were counted.
    pub count: Option<String>,
}

impl Router<'_> {
    /// The best route from `start` that lands on every target, cut after `max_squares` squares, if
    /// they can all be reached. [With captures](Self::with_captures), the blocked targets count as free.
    ///
    /// Among best routes, each next target is the nearest that keeps the whole route best, and then
    /// the first in the list. A [capturing](Self::capturing) router gives the first route in the order
    /// of [`Routes`](super::Routes). Each target doubles the work.
    ///
    /// # Errors
    /// If there is no target or one is listed twice, a square is off the board, the router is both
    /// [avoiding](Self::avoiding) and with captures, or the budget runs out.
    ///
    /// ```
    /// use knight_service::board::{Board, Leaper};
    /// use knight_service::solver::{Budget, path::Router};
    ///
    /// let (board, budget) = (Board::default(), Budget::default());
    /// let corners = ["A1".parse()?, "H1".parse()?, "A8".parse()?, "H8".parse()?];
    /// let best = Router::new(&board, Leaper::KNIGHT, &budget).visit("D4".parse()?, &corners, 100)?;
    /// assert_eq!(best.map(|best| best.length.moves), Some(17));
    /// # Ok::<(), knight_service::solver::Error>(())
    /// ```
    pub fn visit(
        &self,
        start: Square,
        targets: &[Square],
        max_squares: usize,
    ) -> Result<Option<Itinerary>, Error> {
        self.itinerary(start, targets, max_squares, false).map_err(|error| match error {
            // Callers of release 0.1 match on the limit itself.
            Error::TooManyStates { cause, .. } if self.setting.changing_threats().is_none() => {
                *cause
            }
            error => error,
        })
    }

    /// Like [`visit`](Self::visit), with the number of best routes. Each ends where it first has
    /// every target.
    ///
    /// # Errors
    /// As for [`visit`](Self::visit).
    pub fn visit_with_count(
        &self,
        start: Square,
        targets: &[Square],
        max_squares: usize,
    ) -> Result<Option<Itinerary>, Error> {
        self.itinerary(start, targets, max_squares, true)
    }

    pub(crate) fn itinerary(
        &self,
        start: Square,
        targets: &[Square],
        max_squares: usize,
        counts: bool,
    ) -> Result<Option<Itinerary>, Error> {
        self.check_targets(start, targets)?;
        let (mut best, routes) = if self.setting.changing_threats().is_some() {
            let Some(mut routes) = self.by_states(start, targets, u64::MAX)? else {
                return Ok(None);
            };
            let squares = routes.first(usize::MAX)?;
            let mut order: Vec<_> = (0..targets.len()).collect();
            order.sort_by_key(|&index| squares.iter().position(|&square| square == targets[index]));
            (Itinerary { length: routes.length(), order, squares, count: None }, Some(routes))
        } else {
            if counts {
                // Every target but one on the start takes a move.
                check_states(
                    self.within_reach(start, targets.len() as u64 - 1),
                    targets.len(),
                    self.budget,
                )?;
            }
            let Some(best) = self.by_held_karp(start, targets, max_squares)? else {
                return Ok(None);
            };
            let routes =
                if counts { self.by_states(start, targets, best.length.moves)? } else { None };
            (best, routes)
        };
        best.squares.truncate(max_squares);
        best.count = routes.filter(|_| counts).map(|mut routes| routes.count()).transpose()?;
        Ok(Some(best))
    }

    fn by_held_karp(
        &self,
        start: Square,
        targets: &[Square],
        max_squares: usize,
    ) -> Result<Option<Itinerary>, Error> {
        let board = self.board_for(start, targets)?;
        let router = self.on(&board);
        let Some(first) = router.lengths(start, targets)? else { return Ok(None) };
        let Some(table) = HeldKarp::new(router, targets)? else { return Ok(None) };
        let (length, order) = table.order(&first, (1 << targets.len()) - 1)?;
        drop(table);

        let count = (max_squares as u64).min(length.moves + 1);
        let _lease = self.budget.lease(count.saturating_mul(size_of::<Square>() as u64))?;
        let (mut squares, mut here) = (vec![start], start);
        for &next in &order {
            if (squares.len() as u64) < count
                && let Some(mut routes) = router.find(here, targets[next])?
            {
                squares.extend(&routes.first(count as usize - squares.len() + 1)?[1..]);
            }
            here = targets[next];
        }
        Ok(Some(Itinerary { length, order, squares, count: None }))
    }

    /// The board for Held-Karp, on which the start and the targets are free if the rules let a move
    /// land there. It refuses at once if the table will not fit.
    pub(super) fn board_for(&self, start: Square, targets: &[Square]) -> Result<Board, Error> {
        foresee_table(targets.len(), self.budget)?;
        let rules = Rules::new(self.setting, start, targets, self.budget)?;
        let tiles = self.setting.board.blocked_tiles().len() as u64;
        self.budget.charge(30 * tiles)?;
        self.budget.foresee_memory(64 * tiles)?;
        let mut board = self.setting.board.clone();
        let mut stops = targets.iter().chain([&start]).filter(|&&stop| !rules.is_closed(stop));
        stops.try_for_each(|&stop| board.unblock(stop))?;
        Ok(board)
    }

    pub(super) fn check_targets(&self, start: Square, targets: &[Square]) -> Result<(), Error> {
        if self.setting.captures == Captures::Targets && self.setting.threats.is_some() {
            return Err(Error::CapturesUnderAttack);
        }
        if targets.is_empty() {
            return Err(Error::NoTargets);
        }
        self.setting.board.check(start)?;
        let mut seen = foldhash::HashSet::default();
        for &target in targets {
            self.setting.board.check(target)?;
            if !seen.insert(target) {
                return Err(Error::DoubleTarget(target));
            }
        }
        Ok(())
    }
}
