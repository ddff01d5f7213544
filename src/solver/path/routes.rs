//! Listing and counting best routes, the same way whichever method found the distances.

use std::fmt;

use dashu_int::UBig;
use dashu_int::ops::BitTest;
use foldhash::HashMap;

use super::context::{DistanceOracle, SearchContext};
use super::length::Length;
use super::rules::State;
use crate::board::Square;
use crate::solver::{Error, decimal};

/// The work of trying one move, on top of what the oracle charges.
const MOVE_WORK: u64 = 15;

/// The best routes between two squares, of which there is at least one: the shortest, or the
/// shortest among the cheapest if squares have costs.
///
/// They are ordered by their moves, and the moves by their (row, column) changes, with a >= b:
/// (+b,+a), (+a,+b), (+a,-b), (+b,-a), (-b,-a), (-a,-b), (-a,+b), (-b,+a).
pub struct Routes<'a> {
    pub(super) context: SearchContext<'a>,
    pub(super) oracle: Box<dyn DistanceOracle + 'a>,
    pub(super) length: Length,
    /// Whether every move that gets closer is a best one, as it is without costs and marks.
    pub(super) is_plain: bool,
}

impl Routes<'_> {
    /// The cost and the moves of each.
    #[must_use]
    pub fn length(&self) -> Length {
        self.length
    }

    /// The moves of each.
    #[must_use]
    pub fn moves(&self) -> u64 {
        self.length.moves
    }

    /// The first route, with both its ends, cut after `max_squares` squares.
    ///
    /// # Errors
    /// If the budget runs out.
    pub fn first(&mut self, max_squares: usize) -> Result<Vec<Square>, Error> {
        Ok(self.list(1, max_squares)?.pop().unwrap_or_default())
    }

    /// The first `max_routes` routes, each cut after `max_squares` squares. Routes that are the same
    /// up to the cut are listed once.
    ///
    /// # Errors
    /// If the budget runs out.
    pub fn list(
        &mut self,
        max_routes: usize,
        max_squares: usize,
    ) -> Result<Vec<Vec<Square>>, Error> {
        let SearchContext { start, leaper, budget, .. } = self.context;
        let length = (max_squares as u64).min(self.length.moves + 1);
        if length == 0 || max_routes == 0 {
            return Ok(Vec::new());
        }
        budget.foresee(length.saturating_mul(MOVE_WORK))?;
        let mut lease = budget.lease(length.saturating_mul(32))?;

        let moves = leaper.move_list();
        let mut routes = Vec::new();
        // Each state so far, with how many of its moves have been tried.
        let mut route = Vec::with_capacity(length as usize);
        route.push((self.arriving(0, start), 0));
        while let Some(&(state, tried)) = route.last() {
            let depth = route.len();
            if depth as u64 == length {
                budget.charge(length)?;
                lease.grow(16 * length)?;
                routes.push(route.iter().map(|(state, _)| state.square).collect());
                if routes.len() == max_routes {
                    break;
                }
                route.pop();
            } else if let Some(&step) = moves.get(tried) {
                budget.charge(MOVE_WORK)?;
                route[depth - 1].1 += 1;
                let next = self.arriving(state.marks, state.square + step);
                if self.oracle.is_best(state, next)
                    && self.oracle.is_at(next.square, self.length.moves - depth as u64)?
                {
                    route.push((next, 0));
                }
            } else {
                route.pop();
            }
        }
        Ok(routes)
    }

    /// How many there are, as a decimal integer of any length.
    ///
    /// # Errors
    /// If the budget runs out.
    pub fn count(&mut self) -> Result<String, Error> {
        let SearchContext { start, root, leaper, budget, formula, .. } = self.context;
        let moves = leaper.move_list();
        let square_work = 2 * MOVE_WORK * moves.len() as u64;
        // Each block can narrow the routes by no more than a move's width.
        let narrowed = (self.context.board.blocked_count() * leaper.legs().0 as u64)
            .saturating_mul(self.length.moves);
        let breadth = if formula.is_exact() && self.is_plain {
            formula.breadth(start, root).saturating_sub(narrowed)
        } else {
            0
        };
        budget.foresee(self.length.moves.max(breadth).saturating_mul(square_work))?;

        let mut lease = budget.lease(0)?;
        let mut level = vec![(self.arriving(0, start), UBig::ONE)];
        let mut places = HashMap::default();
        for left in (0..self.length.moves).rev() {
            let mut next: Vec<(State, UBig)> = Vec::new();
            places.clear();
            let mut bytes = 0;
            for (state, ways) in &level {
                let words = ways.bit_len() as u64 / 64;
                budget.charge(square_work + 4 * words)?;
                for &step in moves.iter() {
                    let after = self.arriving(state.marks, state.square + step);
                    if !self.is_plain && !self.oracle.is_best(*state, after) {
                        continue;
                    }
                    if let Some(&place) = places.get(&after) {
                        let (_, total): &mut (_, UBig) = &mut next[place];
                        *total += ways;
                    } else if self.oracle.is_at(after.square, left)? {
                        // Two levels are held at a time.
                        bytes += 2 * (128 + 9 * words);
                        lease.cover(u64::next_multiple_of(bytes, 4_096))?;
                        places.insert(after, next.len());
                        next.push((after, ways.clone()));
                    }
                }
            }
            level = next;
        }
        decimal::write(&level.into_iter().map(|(_, ways)| ways).sum(), budget)
    }

    fn arriving(&self, marks: u64, square: Square) -> State {
        State { square, marks: if self.is_plain { 0 } else { marks | self.oracle.mark(square) } }
    }
}

impl fmt::Debug for Routes<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Routes").field("moves", &self.length.moves).finish_non_exhaustive()
    }
}
