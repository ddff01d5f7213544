//! Answers about chess knights and other leapers, on boards of any size.
//!
//! [`board`] has the words: squares, boards, leapers and windows. [`solver`] has the three jobs:
//! shortest paths, duel boards and random walks.
//!
//! The default feature, `service`, adds the `knight` binary, which serves them over gRPC. A program
//! that needs the library alone should set `default-features = false`.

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
