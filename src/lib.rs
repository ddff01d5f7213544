//! Routes, duel boards and random walks for chess knights, on boards of any size.
//!
//! [`board`] has the basic types: squares, boards, leapers and windows. A *leaper* is a piece that
//! jumps a fixed number of rows and columns, as the knight does. A *window* is a rectangle of
//! squares.
//!
//! [`solver`] answers three kinds of question:
//!
//! - [`solver::path`] finds the shortest or cheapest routes.
//! - [`solver::duel`] finds the board with the most *duels*: pairs of a white and a black knight
//!   that attack each other.
//! - [`solver::walk`] gives the probability that a randomly moving knight is on each square.
//!
//! The default feature, `service`, adds the `knight` binary, which is a command line and a gRPC
//! server. A program that needs only the library should set `default-features = false`.

#![cfg_attr(
    not(feature = "service"),
    allow(dead_code, unused_imports, reason = "some private items serve only the server")
)]

#[cfg(feature = "service")]
mod api;
pub mod board;
#[cfg(feature = "service")]
mod cli;
#[cfg(feature = "service")]
mod server;
pub mod solver;
#[cfg(test)]
mod testing;

#[cfg(feature = "service")]
#[doc(hidden)]
pub use cli::run;

/// Makes `cargo test` run the README's Rust example.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
