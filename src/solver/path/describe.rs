//! The position after some moves, as a chess program would draw it.

use super::puzzle::Puzzle;
use super::referee::MoveFault;
use super::terrain::Terrain;
use crate::board::{Board, Colour, Position, Square, Window};
use crate::solver::{Budget, Error};

/// The pieces and the attacks at one moment.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Description {
    /// What was taken is gone. The travelling piece stands on its present square, under the letter that it
    /// had on the start, or else `N`.
    pub position: Position,
    /// Every attacked square, row by row, with the travelling piece lifted. It includes occupied squares,
    /// so it shows which pieces are defended.
    pub attacked: Vec<Square>,
    /// The pieces that attack the square of the first illegal move, row by row, if that is its fault.
    pub attackers: Vec<Square>,
}

impl Description {
    /// After a legal route, which may be empty. `refused` is a square whose attackers are wanted.
    pub(crate) fn after(
        position: &Position,
        attacked_by: Option<Colour>,
        route: &[Square],
        refused: Option<Square>,
        budget: &Budget,
    ) -> Result<Self, Error> {
        let board = position.board();
        let entries = (board.blocked_tiles().len() + position.pieces().len()) as u64;
        budget.charge(50 * (entries + route.len() as u64))?;
        let mut lease = budget.lease(64 * entries)?;
        let (mut after, mut attacked, mut attackers) = (position.clone(), Vec::new(), Vec::new());
        route.iter().try_for_each(|&square| after.clear(square))?;
        if let Some(side) = attacked_by {
            let most = after.most_attacks(side);
            budget.charge(100 * most)?;
            lease.grow(24 * most.min(board.bounds().map_or(0, Window::area)))?;
            // A board holds a square once, however many pieces attack it.
            let mut reached = Board::infinite();
            for (from, to) in after.attacks(side)? {
                reached.block(to)?;
                attackers.extend((Some(to) == refused).then_some(from));
            }
            attacked.extend(reached.blocked());
            attacked.sort_unstable();
        }
        if let Some((&start, &here)) = route.first().zip(route.last()) {
            after.put(here, position.piece(start).unwrap_or('N'))?;
        }
        Ok(Self { position: after, attacked, attackers })
    }
}

impl Terrain {
    /// The position with no travelling piece, so that none is lifted.
    ///
    /// # Errors
    /// If the attacks [cannot be found](Position::threats), or the budget runs out.
    pub fn describe(&self, budget: &Budget) -> Result<Description, Error> {
        Description::after(&self.position, self.rules.attacked_by, &[], None, budget)
    }
}

impl Puzzle<'_> {
    /// The position after some moves, as far as they are legal.
    ///
    /// # Errors
    /// If the budget runs out.
    pub fn describe(&self, moves: &[Square]) -> Result<Description, Error> {
        let (terrain, to_end) = (self.referee.terrain, self.to_end(moves)?);
        let (judged, _) = to_end.as_ref().unwrap_or(self).play(moves, to_end.is_some())?;
        let (legal, rest) = moves.split_at(judged.legal.moves as usize);
        let refused = rest.first().copied().filter(|_| judged.fault == Some(MoveFault::Attacked));
        let route = [&[self.beginning.square], legal].concat();
        Description::after(
            &terrain.position,
            terrain.rules.attacked_by,
            &route,
            refused,
            self.referee.budget,
        )
    }
}
