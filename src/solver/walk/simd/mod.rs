//! The fast walk: layers of doubles, stepped with vector instructions. Only `kernel` knows of those.

mod backward;
mod kernel;
mod stencil;
mod sweep;
mod tiers;
mod walk;

pub(super) use backward::{Backward, Outcome};
pub(super) use kernel::{BLOCK, Kernel};
pub(super) use stencil::{CellGrid, LATE_STEP, Stencil};
pub(super) use tiers::{Snapshot, TOP};
pub(super) use walk::{FallOffLayer, SimdWalk};
