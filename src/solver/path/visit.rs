//! The best route through several targets in any order, by the Held-Karp algorithm.
//!
//! The best route between each two stops is found first. Then, for every set of targets and every
//! target outside it, a table gives the best way to visit the set from that target. Each entry
//! follows from those of the sets with one target fewer, so n targets take n² 2ⁿ steps.

use super::length::Length;
use super::router::Router;
use crate::board::Square;
use crate::solver::{Budget, Error};

/// The work of trying one next target for one entry of the table.
const STEP_WORK: u64 = 3;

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
}

/// Refuses at once if the table for so many targets will not fit.
pub(crate) fn foresee_visit(targets: usize, budget: &Budget) -> Result<(), Error> {
    budget.foresee_memory(entries(targets).saturating_mul(size_of::<Length>() as u64))?;
    budget.foresee(entries(targets).saturating_mul(targets as u64 * STEP_WORK / 2))
}

fn entries(targets: usize) -> u64 {
    (targets as u64).saturating_mul(2_u64.saturating_pow(targets.min(64) as u32))
}

impl Router<'_> {
    /// The best route from `start` that lands on every target, cut after `max_squares` squares, if
    /// they can all be reached. With captures, the blocked targets count as free.
    ///
    /// Among best routes, each next target is the nearest that keeps the whole route best, and then
    /// the first in the list. Each target doubles the work.
    ///
    /// # Errors
    /// If there is no target or one is listed twice, a square is off the board, the router has both
    /// captures and threats, or the budget runs out.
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
        self.check_visit(start, targets)?;
        // Unlike a route with one target, this one may come back through its start.
        self.budget.charge(30 * self.board.blocked_tiles().len() as u64)?;
        let _lease = self.budget.lease(64 * self.board.blocked_tiles().len() as u64)?;
        let mut board = self.board.clone();
        for &square in targets.iter().filter(|_| self.allows_captures).chain([&start]) {
            board.unblock(square)?;
        }
        let router = Router { board: &board, threats: None, allows_captures: false, ..*self };

        let stops = [targets, &[start]].concat();
        let Some(lengths) = router.lengths_between(&stops)? else { return Ok(None) };
        let (length, order) = best_order(&lengths, self.budget)?;
        if i64::try_from(length.moves).is_err() {
            return Err(Error::RouteTooLong);
        }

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
        squares.truncate(max_squares);
        Ok(Some(Itinerary { length, order, squares }))
    }

    fn check_visit(&self, start: Square, targets: &[Square]) -> Result<(), Error> {
        if self.allows_captures && self.threats.is_some() {
            return Err(Error::CapturesUnderAttack);
        }
        if targets.is_empty() {
            return Err(Error::NoTargets);
        }
        self.board.check(start)?;
        let mut seen = foldhash::HashSet::default();
        for &target in targets {
            self.board.check(target)?;
            if !seen.insert(target) {
                return Err(Error::DoubleTarget(target));
            }
        }
        foresee_visit(targets.len(), self.budget)
    }

    /// The length of the best route from each stop to each other, if all can be reached from the last.
    fn lengths_between(&self, stops: &[Square]) -> Result<Option<Vec<Vec<Length>>>, Error> {
        let mut lengths = vec![vec![Length::default(); stops.len()]; stops.len()];
        for from in (1..stops.len()).rev() {
            let queries: Vec<_> = stops[..from].iter().map(|&to| (stops[from], to)).collect();
            for (to, route) in self.find_all(&queries, 0)?.into_iter().enumerate() {
                let Some(length) = route.map(|route| route.length) else { return Ok(None) };
                // The same route backwards pays for its other end.
                let cost = length.cost + self.cost(stops[from]) - self.cost(stops[to]);
                (lengths[from][to], lengths[to][from]) = (length, Length { cost, ..length });
            }
        }
        Ok(Some(lengths))
    }
}

/// The best way to visit all the stops from the last one.
fn best_order(lengths: &[Vec<Length>], budget: &Budget) -> Result<(Length, Vec<usize>), Error> {
    let count = lengths.len() - 1;
    let _lease = budget.lease(entries(count) * size_of::<Length>() as u64)?;
    let members = |set: usize| (0..count).filter(move |target| set >> target & 1 == 1);
    // `table[set * count + from]` is the best way to visit `set` from the target `from`.
    let mut table = Vec::with_capacity(entries(count) as usize);
    table.resize(count, Length::default());
    let mut onward = Vec::new();
    for set in 1..1_usize << count {
        budget.charge(50 + STEP_WORK * u64::from(set.count_ones()) * count as u64 / 2)?;
        onward.clear();
        onward.extend(members(set).map(|next| (next, table[(set ^ 1 << next) * count + next])));
        table.extend((0..count).map(|from| {
            let ways = onward.iter().map(|&(next, rest)| lengths[from][next] + rest);
            if set >> from & 1 == 0 { ways.min().unwrap_or_default() } else { Length::default() }
        }));
    }

    // Taking the nearest next target means that the route to it crosses no other that is still to
    // come: going to that one first would be as good, and it is nearer.
    let (mut order, mut total) = (Vec::new(), Length::default());
    let (mut here, mut left) = (count, (1 << count) - 1);
    while let Some((_, first, next)) = members(left)
        .map(|next| {
            (
                lengths[here][next] + table[(left ^ 1 << next) * count + next],
                lengths[here][next],
                next,
            )
        })
        .min()
    {
        order.push(next);
        (here, left, total) = (next, left ^ 1 << next, total + first);
    }
    Ok((total, order))
}
