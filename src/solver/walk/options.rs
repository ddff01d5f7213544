//! What a caller says of a walk, and the checks on it.

use crate::board::{Board, Square};
use crate::solver::Error;

const MAX_STEPS: u64 = 1_000_000_000_000_000_000;

/// What a walk does about moves that leave the board or land on a blocked square.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum EdgeRule {
    /// Such a move ends the walk.
    #[default]
    FallOff,
    /// The pick is among the other moves. A knight with none stays where it is.
    LegalOnly,
}

/// How a [`Walk`](super::Walk) moves and what its layers hold. Start from the default and set what differs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// By default the knight can fall off.
    pub edge_rule: EdgeRule,
    /// Adds big-integer results to each layer.
    pub exact: bool,
    /// Divides each layer by its survival. At survival 0 the layer is zeros.
    pub conditional: bool,
}

pub(super) fn check(board: &Board, start: Square, steps: u64) -> Result<(), Error> {
    board.check(start)?;
    check_steps(steps).map(drop)
}

pub(crate) fn check_targets(
    board: &Board,
    start: Option<Square>,
    targets: &[Square],
) -> Result<(), Error> {
    targets.iter().try_for_each(|&target| board.check(target))?;
    let blocked = targets.iter().find(|&&it| Some(it) != start && !board.is_free(it));
    blocked.map_or(Ok(()), |&target| Err(Error::BlockedTarget(target)))
}

pub(crate) fn check_steps(steps: u64) -> Result<u64, Error> {
    if steps > MAX_STEPS { Err(Error::Steps(steps)) } else { Ok(steps) }
}
