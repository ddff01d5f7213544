//! A walk's squares as an explicit list with their neighbours, and the exact walk on that list.

mod exact;
mod nodes;

pub(super) use exact::ExactWalk;
pub(super) use nodes::Graph;
