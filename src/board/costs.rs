//! The cost of landing on each square.

use super::{Board, Error, Square, Window};

/// The most that one square may cost.
pub(crate) const MAX_COST: u32 = 1_000_000;

/// The cost of landing on each square of a rectangular board.
///
/// ```
/// use knight_service::board::{Board, Costs};
///
/// let costs = Costs::new(&Board::rectangle(2, 3)?, vec![1, 1, 9, 0, 5, 1])?;
/// assert_eq!(costs.get("B2".parse()?), Some(5));
/// # Ok::<(), knight_service::board::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Costs {
    bounds: Window,
    values: Vec<u32>,
}

impl Costs {
    /// Takes one cost for every square of a board, row by row.
    ///
    /// # Errors
    /// If the board is infinite, the number of costs is not its number of squares, or a cost is
    /// over 10^6.
    pub fn new(board: &Board, values: Vec<u32>) -> Result<Self, Error> {
        let bounds = board.bounds().filter(|bounds| bounds.area() == values.len() as u64);
        let bounds = bounds.ok_or_else(|| wrong_count(board, values.len()))?;
        // A fold vectorises where a search that can stop early does not.
        if values.iter().fold(0, |most, &cost| cost.max(most)) > MAX_COST
            && let Some((square, &cost)) =
                bounds.squares().zip(&values).find(|(_, cost)| **cost > MAX_COST)
        {
            return Err(Error::Cost(square, cost.into()));
        }
        Ok(Self { bounds, values })
    }

    /// The cost of landing on a square, or `None` if the square is off the board.
    #[inline]
    #[must_use]
    pub fn get(&self, square: Square) -> Option<u32> {
        Some(self.values[self.bounds.position(square)?])
    }

    /// Refuses a board that these costs were not made for.
    pub(crate) fn check(&self, board: &Board) -> Result<(), Error> {
        if board.bounds() == Some(self.bounds) {
            Ok(())
        } else {
            Err(wrong_count(board, self.values.len()))
        }
    }

    /// The costs, row by row.
    pub(crate) fn values(&self) -> &[u32] {
        &self.values
    }
}

fn wrong_count(board: &Board, found: usize) -> Error {
    Error::CostCount { found, board: board.to_string() }
}
