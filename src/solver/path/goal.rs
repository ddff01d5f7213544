//! What a puzzle asks for.

use foldhash::HashSet;

use super::terrain::{Captures, Terrain};
use crate::board::Square;
use crate::solver::Error;

/// What the knight must do.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Goal {
    /// Nothing. A route is then judged against the best between its own ends, and its last square is
    /// the target of its last move.
    None,
    /// Land on each of these squares in turn. Only the next one counts. A square may be listed again,
    /// and a target on the knight's square is reached at once.
    InOrder(Vec<Square>),
    /// Land on all of these squares, which must differ. One on the start counts as visited. Each
    /// doubles the work.
    AnyOrder(Vec<Square>),
    /// Visit every free square exactly once. Attacked squares are left out, and the start is always in.
    Tour(TourKind),
}

/// Where a tour may end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TourKind {
    /// Anywhere.
    Open,
    /// On its start, by one more move. It has at least four squares.
    Closed,
}

impl Goal {
    /// The goal of reaching one square.
    #[must_use]
    pub fn target(square: Square) -> Self {
        Self::InOrder(vec![square])
    }

    /// The squares to land on. A tour has none.
    #[must_use]
    pub fn targets(&self) -> &[Square] {
        match self {
            Self::InOrder(targets) | Self::AnyOrder(targets) => targets,
            Self::None | Self::Tour(_) => &[],
        }
    }

    pub(super) fn check(&self, terrain: &Terrain) -> Result<(), Error> {
        let (board, rules) = (terrain.board(), terrain.rules());
        self.targets().iter().try_for_each(|&target| board.check(target))?;
        match self {
            Self::InOrder(targets) | Self::AnyOrder(targets) if targets.is_empty() => {
                Err(Error::NoTargets)
            }
            Self::AnyOrder(targets) => {
                let mut seen = HashSet::default();
                let twice = targets.iter().find(|&&target| !seen.insert(target));
                twice.map_or(Ok(()), |&target| Err(Error::DoubleTarget(target)))
            }
            Self::Tour(_) if board.bounds().is_none() => Err(Error::InfiniteTour),
            Self::Tour(_) if rules.costs.is_some() => Err(Error::TourWithCosts),
            Self::Tour(_) if rules.captures != Captures::None => Err(Error::TourWithCaptures),
            _ => Ok(()),
        }
    }
}
