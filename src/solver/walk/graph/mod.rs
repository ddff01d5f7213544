//! Walks on an explicit list of squares and their neighbours, for numbers that are not plain doubles.

mod exact;
mod nodes;
mod scaled;

pub(super) use exact::ExactWalk;
pub(super) use nodes::Graph;
pub(super) use scaled::ScaledWalk;
