//! How good a route is.

use std::iter::Sum;
use std::ops::Add;

use crate::solver::Error;

/// The cost and the moves of a route. Less is better, and the cost counts first. Where squares have
/// no costs, the cost is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Length {
    /// The sum of the costs of the squares that it lands on.
    pub cost: u64,
    /// The number of moves.
    pub moves: u64,
}

impl Length {
    pub(super) const fn of_moves(moves: u64) -> Self {
        Self { cost: 0, moves }
    }

    /// Refuses a sum that is too large to report.
    pub(super) fn checked(self) -> Result<Self, Error> {
        i64::try_from(self.moves).map(|_| self).map_err(|_| Error::RouteTooLong)
    }
}

/// One route after another. The sum saturates.
impl Add for Length {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self {
            cost: self.cost.saturating_add(other.cost),
            moves: self.moves.saturating_add(other.moves),
        }
    }
}

impl Sum for Length {
    fn sum<I: Iterator<Item = Self>>(lengths: I) -> Self {
        lengths.fold(Self::default(), Add::add)
    }
}
