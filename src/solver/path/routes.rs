//! The solutions of a puzzle, whichever method found them.

use std::fmt;

use dashu_int::UBig;

use super::length::Length;
use crate::board::Square;
use crate::solver::{Budget, Error, decimal};

/// The best routes to a goal, of which there is at least one. They are listed and counted on demand.
///
/// They are ordered by their moves, and the moves as in [`Leaper::moves`](crate::board::Leaper::moves).
/// There are two exceptions. Through targets in any order, unless captures change the attacks, each next
/// target is the nearest that keeps the whole route best, and then the first in the list. And which tour
/// comes first may change between releases.
pub struct Routes<'a> {
    pub(super) length: Length,
    pub(super) order: Vec<usize>,
    pub(super) source: Box<dyn RouteSource + 'a>,
    pub(super) budget: &'a Budget,
}

/// What a method keeps, in order to list and count its routes.
pub(super) trait RouteSource {
    /// At least one route and at most `max_routes`, each cut to exactly so many squares.
    fn list(&mut self, max_routes: usize, squares: usize) -> Result<Vec<Vec<Square>>, Error>;

    fn count(&mut self) -> Result<UBig, Error>;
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

    /// The indices of the targets, in the order in which the first route reaches them.
    #[must_use]
    pub fn order(&self) -> &[usize] {
        &self.order
    }

    /// The first route, with both its ends, cut after `max_squares` squares.
    ///
    /// # Errors
    /// If the budget runs out.
    pub fn first(&mut self, max_squares: usize) -> Result<Vec<Square>, Error> {
        Ok(self.list(1, max_squares)?.pop().unwrap_or_default())
    }

    /// The first `max_routes` routes, each cut after `max_squares` squares. Routes that are the same
    /// up to the cut are listed once. For a tour or several targets, it may list only the first.
    ///
    /// # Errors
    /// If the budget runs out.
    pub fn list(
        &mut self,
        max_routes: usize,
        max_squares: usize,
    ) -> Result<Vec<Vec<Square>>, Error> {
        match (max_squares as u64).min(self.length.moves + 1) {
            squares if squares == 0 || max_routes == 0 => Ok(Vec::new()),
            squares => self.source.list(max_routes, squares as usize),
        }
    }

    /// How many there are, as a decimal integer of any length. Each ends where it first meets the goal.
    ///
    /// # Errors
    /// If the budget runs out.
    pub fn count(&mut self) -> Result<String, Error> {
        decimal::write(&self.source.count()?, self.budget)
    }
}

impl fmt::Debug for Routes<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Routes").field("moves", &self.length.moves).finish_non_exhaustive()
    }
}
