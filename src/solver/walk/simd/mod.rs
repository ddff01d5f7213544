//! The fast walk: layers of doubles, stepped with vector instructions. Only `kernel` knows of those.

mod kernel;
mod stencil;
mod sweep;
mod walk;

pub(super) use kernel::Kernel;
pub(super) use stencil::{CellGrid, Stencil};
pub(super) use walk::{FallOffLayer, SimdWalk, TOP};
