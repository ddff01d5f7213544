//! What a knight moves among: a position, and the rules that hold on it.

use super::length::Length;
use crate::board::{Board, Colour, Costs, Leaper, Position, Square};
use crate::solver::Error;

/// What a move may take. Whatever is taken is gone, and attacks no more.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Captures {
    /// Nothing.
    #[default]
    None,
    /// Whatever stands on a target. Where a side attacks, only a piece of that side. Of targets in
    /// order, only the next one.
    Targets,
    /// Any piece of this side, unless its square was also [blocked](Position::block).
    Side(Colour),
}

/// The choices that a [`Terrain`] is made with. The default is a knight that takes nothing and fears nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rules {
    /// How the travelling piece moves.
    pub leaper: Leaper,
    /// No move may land on a square that this side attacks once the move is made.
    pub attacked_by: Option<Colour>,
    /// What a move may take.
    pub captures: Captures,
    /// With costs, a best route is the cheapest, and among those the shortest.
    pub costs: Option<Costs>,
}

/// A board or a position, with its [`Rules`]. It answers the questions that have many starts or many
/// targets, and with one start and a goal it makes a [`Puzzle`](super::Puzzle).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Terrain {
    pub(super) position: Position,
    pub(super) rules: Rules,
}

impl Terrain {
    /// Takes a [`Board`] or a [`Position`].
    ///
    /// # Errors
    /// If the costs are for a board of another shape, or one side attacks and the other can be taken.
    pub fn new(position: impl Into<Position>, rules: Rules) -> Result<Self, Error> {
        let position = position.into();
        rules.costs.as_ref().map_or(Ok(()), |costs| costs.check(position.board()))?;
        match (rules.attacked_by, rules.captures) {
            (Some(attacker), Captures::Side(taken)) if attacker != taken => Err(Error::TwoEnemies),
            _ => Ok(Self { position, rules }),
        }
    }

    /// The position before any move.
    #[must_use]
    pub fn position(&self) -> &Position {
        &self.position
    }

    /// The rules.
    #[must_use]
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    pub(crate) fn board(&self) -> &Board {
        self.position.board()
    }

    /// Whether any piece that attacks can be taken on the way, whatever the targets.
    pub(super) fn has_capturable_attackers(&self) -> bool {
        self.rules.attacked_by.is_some() && matches!(self.rules.captures, Captures::Side(_))
    }

    /// The length of one move onto a square.
    #[inline]
    pub(super) fn move_onto(&self, square: Square) -> Length {
        let cost = self.rules.costs.as_ref().and_then(|costs| costs.get(square));
        Length { cost: cost.map_or(0, u64::from), moves: 1 }
    }
}
