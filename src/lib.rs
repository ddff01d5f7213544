//! Answers about chess knights and other leapers, right or refused, on boards of any size.
//!
//! [`board`] has the words: squares, boards, leapers and windows. [`solver`] has the three jobs:
//! shortest paths, duel boards and random walks. The `knight` binary serves them over gRPC.

mod api;
pub mod board;
mod cli;
mod server;
pub mod solver;
#[cfg(test)]
mod testing;

#[doc(hidden)]
pub use cli::run;
