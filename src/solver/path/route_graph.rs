//! Listing and counting best routes, the same way whichever search found the distances.

use dashu_int::UBig;
use dashu_int::ops::BitTest;
use foldhash::HashMap;

use super::context::{DistanceOracle, SearchContext, State};
use super::length::Length;
use super::routes::{RouteSource, Routes};
use crate::board::{Leaper, Square};
use crate::solver::{Budget, Error};

/// The work of trying one move, on top of what the oracle charges.
const MOVE_WORK: u64 = 15;

/// The moves that lie on best routes from one square.
pub(super) struct RouteGraph<'a> {
    oracle: Box<dyn DistanceOracle + 'a>,
    start: Square,
    /// Of the route with the most moves.
    pub(super) length: Length,
    leaper: Leaper,
    budget: &'a Budget,
    /// The search, if it knew of no costs or captures. The formula then says how many squares lie on
    /// the routes.
    context: Option<SearchContext<'a>>,
}

impl<'a> RouteGraph<'a> {
    pub(super) fn new(
        oracle: Box<dyn DistanceOracle + 'a>,
        start: Square,
        length: Length,
        leaper: Leaper,
        budget: &'a Budget,
    ) -> Self {
        Self { oracle, start, length, leaper, budget, context: None }
    }

    pub(super) fn within(self, context: SearchContext<'a>) -> Self {
        Self { context: Some(context), ..self }
    }

    pub(super) fn into_routes(self, order: Vec<usize>) -> Routes<'a> {
        Routes { length: self.length, order, budget: self.budget, source: Box::new(self) }
    }

    /// The first route, cut after `max_squares` squares.
    pub(super) fn first(&mut self, max_squares: usize) -> Result<Vec<Square>, Error> {
        match (max_squares as u64).min(self.length.moves + 1) {
            0 => Ok(Vec::new()),
            squares => Ok(self.list(1, squares as usize)?.pop().unwrap_or_default()),
        }
    }

    /// Hands over each state, with the length and the number of the best routes to it. It goes a move at a
    /// time, and so holds only the states of two moves.
    pub(super) fn count_each(
        &mut self,
        mut take: impl FnMut(State, Length, &UBig) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (moves, budget) = (self.leaper.move_list(), self.budget);
        let square_work = 2 * MOVE_WORK * moves.len() as u64;
        budget.foresee(self.length.moves.max(self.least_breadth()).saturating_mul(square_work))?;

        let mut lease = budget.lease(0)?;
        let mut level = vec![(State::first(self.start), UBig::ONE)];
        let mut places = HashMap::default();
        for made in 0..=self.length.moves {
            let mut next: Vec<(State, UBig)> = Vec::new();
            places.clear();
            let mut bytes = 0;
            for (state, ways) in &level {
                take(*state, Length { cost: self.oracle.cost(*state), moves: made }, ways)?;
                let Some(left) = (self.length.moves - made).checked_sub(1) else { continue };
                let words = ways.bit_len() as u64 / 64;
                budget.charge(square_work + 4 * words)?;
                for &step in moves.iter() {
                    let Some(after) = self.oracle.follow(*state, state.square + step) else {
                        continue;
                    };
                    if let Some(&place) = places.get(&after) {
                        let (_, total): &mut (_, UBig) = &mut next[place];
                        *total += ways;
                    } else if self.oracle.is_at(after.square, left)? {
                        bytes += 2 * (128 + 9 * words);
                        lease.cover(u64::next_multiple_of(bytes, 4_096))?;
                        places.insert(after, next.len());
                        next.push((after, ways.clone()));
                    }
                }
            }
            level = next;
        }
        Ok(())
    }

    /// At least how many squares lie on the routes.
    fn least_breadth(&self) -> u64 {
        let Some(context) = self.context.filter(|it| it.formula.is_exact()) else { return 0 };
        // Each block can narrow the routes by no more than a move's width.
        let width = context.board.blocked_count() * self.leaper.legs().0 as u64;
        let open = context.formula.breadth(self.start, context.root);
        open.saturating_sub(width.saturating_mul(self.length.moves))
    }
}

impl RouteSource for RouteGraph<'_> {
    fn list(&mut self, max_routes: usize, squares: usize) -> Result<Vec<Vec<Square>>, Error> {
        let (moves, budget, length) = (self.leaper.move_list(), self.budget, squares as u64);
        budget.foresee(length.saturating_mul(MOVE_WORK))?;
        let mut lease = budget.lease(length.saturating_mul(32))?;

        let mut routes = Vec::new();
        // Each state so far, with how many of its moves have been tried.
        let mut route = Vec::with_capacity(squares);
        route.push((State::first(self.start), 0));
        while let Some(&(state, tried)) = route.last() {
            let depth = route.len();
            if depth == squares {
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
                if let Some(next) = self.oracle.follow(state, state.square + step)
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

    fn count(&mut self) -> Result<UBig, Error> {
        let (mut total, moves) = (UBig::ZERO, self.length.moves);
        self.count_each(|_, length, ways| {
            if length.moves == moves {
                total += ways;
            }
            Ok(())
        })?;
        Ok(total)
    }
}
