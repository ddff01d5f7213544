//! The distances from one square to many.

use super::length::Length;
use crate::board::{Square, Window};

/// The distance of a square that no route reaches, as the proto writes it.
pub(super) const NO_ROUTE: i64 = -1;

/// The distances from one square to the squares of a window.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DistanceMap {
    pub(super) window: Window,
    /// Row by row, with [`NO_ROUTE`] for none.
    pub(crate) moves: Vec<i64>,
    /// Empty if squares have no costs.
    pub(crate) costs: Vec<i64>,
    /// Empty unless they were asked for.
    pub(crate) counts: Vec<String>,
}

impl DistanceMap {
    pub(super) fn new(window: Window) -> Self {
        Self { window, moves: Vec::new(), costs: Vec::new(), counts: Vec::new() }
    }

    /// Adds the next square.
    pub(super) fn push(&mut self, length: Option<Length>, has_costs: bool) {
        self.moves.push(length.map_or(NO_ROUTE, |length| length.moves as i64));
        self.costs.extend(has_costs.then(|| length.map_or(NO_ROUTE, |it| it.cost as i64)));
    }

    /// The length of a best route to the square at an index.
    pub(super) fn length(&self, index: usize) -> Option<Length> {
        let cost = self.costs.get(index).map_or(0, |&cost| cost as u64);
        Some(Length { cost, moves: self.moves[index].try_into().ok()? })
    }

    /// The most moves of any route, as a length.
    pub(super) fn longest(&self) -> Length {
        Length::of_moves(self.iter().map(|(_, moves)| moves).max().unwrap_or(0))
    }

    /// The moves of a best route to a square, unless it is blocked, unreachable or outside the window.
    #[must_use]
    pub fn get(&self, square: Square) -> Option<u64> {
        self.moves[self.window.position(square)?].try_into().ok()
    }

    /// Each square that has a route, with its distance, row by row.
    pub fn iter(&self) -> impl Iterator<Item = (Square, u64)> {
        let squares = self.window.squares().zip(&self.moves);
        squares.filter_map(|(square, &moves)| Some((square, moves.try_into().ok()?)))
    }

    /// The cost of a best route to a square, if it has one and squares have costs.
    #[must_use]
    pub fn cost(&self, square: Square) -> Option<u64> {
        (*self.costs.get(self.window.position(square)?)?).try_into().ok()
    }

    /// The number of best routes to a square of the window as a decimal integer, if they were counted.
    #[must_use]
    pub fn count(&self, square: Square) -> Option<&str> {
        self.counts.get(self.window.position(square)?).map(String::as_str)
    }
}
