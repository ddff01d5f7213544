//! The distances from one square to many.

use crate::board::{Square, Window};

/// The distance of a square that no route reaches, as the proto writes it.
pub(super) const NO_ROUTE: i64 = -1;

/// The distances from one square to the squares of a window.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DistanceMap {
    pub(super) window: Window,
    pub(super) moves: Vec<i64>,
}

impl DistanceMap {
    /// The distance to a square, unless it is blocked, unreachable or outside the window.
    #[must_use]
    pub fn get(&self, square: Square) -> Option<u64> {
        self.moves[self.window.position(square)?].try_into().ok()
    }

    /// Each square that has a route, with its distance, row by row.
    pub fn iter(&self) -> impl Iterator<Item = (Square, u64)> {
        let squares = self.window.squares().zip(&self.moves);
        squares.filter_map(|(square, &moves)| Some((square, moves.try_into().ok()?)))
    }

    /// The distances row by row, with -1 for none.
    pub(crate) fn into_table(self) -> Vec<i64> {
        self.moves
    }
}
