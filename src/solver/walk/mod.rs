//! Random walks: where the knight is after each step, and the chance that it is still on the board.
//!
//! Each step picks one of the leaper's moves with equal chance. [`Walk`] gives the layers and
//! [`survival()`] the chance alone, for any number of steps. The same question gives the same bits on
//! every CPU and with any number of threads.

mod arena;
mod bracket;
mod dense;
mod diagonal;
mod exact;
mod fold;
mod graph;
mod kernel;
mod lanczos;
mod layers;
mod result;
mod sparse;
mod squaring;
mod stencil;
mod stepper;
mod survival;
mod sweep;
mod tridiagonal;
mod wide;

pub use layers::Walk;
pub use result::{ExactLayer, Fraction, Layer, Survival};
pub use survival::{exact_survival, survival};

use super::Error;
use crate::board::{Board, Square};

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

/// How a [`Walk`] moves and what its layers hold. Start from the default and set what differs.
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

/// The name of the instruction set that walks run on here.
pub(crate) fn instruction_set() -> String {
    kernel::Kernel::detect().name()
}

fn check(board: &Board, start: Square, steps: u64) -> Result<(), Error> {
    board.check(start)?;
    check_steps(steps).map(drop)
}

pub(crate) fn check_steps(steps: u64) -> Result<u64, Error> {
    if steps > MAX_STEPS { Err(Error::Steps(steps)) } else { Ok(steps) }
}

/// The error that an estimate may have in this natural logarithm of a survival: half of what the
/// contract allows.
fn tolerance(ln: f64) -> f64 {
    0.5e-9 * ln.abs().max(std::f64::consts::LN_10)
}

#[cfg(test)]
mod tests;
