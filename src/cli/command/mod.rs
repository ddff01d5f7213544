//! The commands: for each its flags, the request that they make and how the answer is printed.

mod analyze;
mod animation;
mod check;
mod duel;
mod every_start;
mod health;
mod map;
mod path;
mod puzzle;
mod score;
mod survival;
mod table;
mod tour;
mod view;
mod walk;
mod walk_flags;

pub(super) use analyze::Analyze;
pub(super) use check::Check;
pub(super) use duel::Duel;
pub(super) use health::Health;
pub(super) use map::Map;
pub(super) use path::Path;
pub(super) use puzzle::Puzzle;
pub(super) use score::Score;
pub(super) use survival::Survival;
pub(super) use tour::Tour;
pub(super) use walk::Walk;
