//! Solving a puzzle.

use std::borrow::Cow;

use dashu_int::UBig;
use dashu_int::ops::BitTest;

use super::goal::Goal;
use super::held_karp::HeldKarp;
use super::length::Length;
use super::puzzle::{Plan, Puzzle};
use super::route_graph::RouteGraph;
use super::routes::{RouteSource, Routes};
use super::states::States;
use super::tour;
use crate::board::Square;
use crate::solver::Error;

impl Puzzle<'_> {
    /// The best routes from the start to the goal, if there are any.
    ///
    /// # Errors
    /// If the budget runs out, or the route has more moves than an `i64` can count.
    pub fn solve(&self) -> Result<Option<Routes<'_>>, Error> {
        let (length, order) = match self.plan() {
            Plan::Legs(&[target]) => {
                let start = self.beginning.square;
                if !self.referee.may_end(start, target) {
                    return Ok(None);
                }
                let graph = self.router(&self.board).find(start, target)?;
                return Ok(graph.map(|graph| graph.into_routes(vec![0])));
            }
            Plan::Legs(targets) => {
                let Some(legs) = self.leg_lengths(targets)? else { return Ok(None) };
                (legs.into_iter().sum::<Length>(), (0..targets.len()).collect())
            }
            Plan::HeldKarp(targets) => {
                let Some(table) = HeldKarp::new(self, targets)? else { return Ok(None) };
                let Some(best) = table.finish(&self.beginning)? else { return Ok(None) };
                best
            }
            Plan::States => return self.by_states(),
            Plan::Tour => {
                return tour::solve(
                    &self.referee,
                    &self.board,
                    Some(self.beginning.square),
                    self.referee.budget,
                );
            }
        };
        let stops = order.iter().map(|&index| self.referee.goal.targets()[index]).collect();
        let (source, budget) = (Box::new(Legs { puzzle: self, stops }), self.referee.budget);
        Ok(Some(Routes { length: length.checked()?, order, source, budget }))
    }

    pub(super) fn by_states(&self) -> Result<Option<Routes<'_>>, Error> {
        let Some((length, states)) = States::finish(&self.referee, &self.beginning)? else {
            return Ok(None);
        };
        let (mut graph, targets) = (states.into_graph(length), self.referee.goal.targets());
        let mut order: Vec<_> = (0..targets.len()).collect();
        if let Goal::AnyOrder(_) = self.referee.goal {
            let route = graph.first(usize::MAX)?;
            order.sort_by_cached_key(|&index| route.iter().position(|&it| it == targets[index]));
        }
        Ok(Some(graph.into_routes(order)))
    }

    /// The length of the best route to each of some stops from the one before, if all have one.
    pub(super) fn leg_lengths(&self, stops: &[Square]) -> Result<Option<Vec<Length>>, Error> {
        let mut lengths = Vec::new();
        self.follow_legs(stops, |leg| {
            lengths.push(leg.length);
            Ok(true)
        })?;
        Ok(Some(lengths).filter(|lengths| lengths.len() == stops.len()))
    }

    /// Hands over the best routes to each stop in turn, each on the board as the earlier ones left it,
    /// for as long as there are any and `take` wants more.
    fn follow_legs(
        &self,
        stops: &[Square],
        mut take: impl FnMut(RouteGraph<'_>) -> Result<bool, Error>,
    ) -> Result<(), Error> {
        let (mut board, mut turn) = (Cow::Borrowed(&*self.board), self.beginning.clone());
        for &stop in stops {
            if stop != turn.square && self.referee.fault(&turn.progress, stop).is_some() {
                break;
            }
            let leg = self.router(&board).find(turn.square, stop)?;
            if !leg.map_or(Ok(false), &mut take)? {
                break;
            }
            turn.square = stop;
            self.referee.land(&mut turn.progress, stop);
            self.referee.update_after(&mut board, &turn.progress, stop)?;
        }
        Ok(())
    }
}

/// A route through some stops. Its legs are found again on demand, since there may be very many.
struct Legs<'a> {
    puzzle: &'a Puzzle<'a>,
    stops: Vec<Square>,
}

impl RouteSource for Legs<'_> {
    fn list(&mut self, _: usize, squares: usize) -> Result<Vec<Vec<Square>>, Error> {
        let bytes = (squares as u64).saturating_mul(size_of::<Square>() as u64);
        let _lease = self.puzzle.referee.budget.lease(bytes)?;
        let mut route = vec![self.puzzle.beginning.square];
        self.puzzle.follow_legs(&self.stops, |mut leg| {
            route.extend(&leg.first(squares - route.len() + 1)?[1..]);
            Ok(route.len() < squares)
        })?;
        Ok(vec![route])
    }

    fn count(&mut self) -> Result<UBig, Error> {
        if let Goal::AnyOrder(_) = self.puzzle.referee.goal {
            // Adding up the orders would count a route twice if it crosses one target on its way to another.
            return self.puzzle.by_states()?.map_or(Ok(UBig::ZERO), |mut it| it.source.count());
        }
        // No best leg lands on its target early, so a route splits into its legs in just one way.
        let mut product = UBig::ONE;
        self.puzzle.follow_legs(&self.stops, |mut leg| {
            let count = leg.count()?;
            let words = |number: &UBig| 1 + number.bit_len() as u64 / 64;
            self.puzzle.referee.budget.charge(2 * words(&product) * words(&count))?;
            product *= count;
            Ok(true)
        })?;
        Ok(product)
    }
}
