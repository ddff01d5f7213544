//! The three jobs: shortest paths, duel boards and random walks.
//!
//! Each solver is a plain function that picks its own method and charges a [`Budget`], so every call
//! ends, with an answer or with an [`Error`]. Nothing here does I/O or knows of gRPC; it depends on
//! [`board`](crate::board) alone.

mod budget;
mod decimal;
pub mod duel;
mod error;
mod flood;
mod method;
pub mod path;
mod squeeze;
pub mod walk;

pub use budget::Budget;
pub(crate) use budget::{Host, Lease};
pub(crate) use error::PutAside;
pub use error::{Error, UnmetWish};
use method::{Choice, Method};
