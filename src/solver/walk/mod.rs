//! Random walks: where the knight is after each step, and the chance that it is still on the board.
//!
//! Each step picks one of the leaper's moves with equal chance. [`Walk`] gives the layers and
//! [`survival()`] the chance alone, for any number of steps, and [`analyze`] gives the means of the
//! whole walk. [`map()`] gives the last two for every start at once. The same question gives the same bits on every CPU and with any number of threads.

mod analysis;
mod far;
mod graph;
mod layers;
mod map;
mod options;
mod region;
mod result;
mod scaled_float;
mod simd;
mod stepper;
mod survival;
mod table;

pub use analysis::{Analysis, ExactAnalysis, analyze};
pub use layers::Walk;
pub use map::{WalkMap, map};
pub use options::{EdgeRule, Options};
pub(crate) use options::{check_steps, check_targets};
pub use result::{ExactLayer, Fraction, Layer, Survival};
pub use survival::{exact_survival, survival};
pub use table::Table;

/// The name of the instruction set that walks run on here.
pub(crate) fn instruction_set() -> String {
    simd::Kernel::detect().name()
}

#[cfg(test)]
mod tests;
