//! The proto's messages, and how each request becomes its response.
//!
//! Everything here is synchronous, so the server and the command line share it. It depends on
//! [`solver`](crate::solver) and [`board`](crate::board), and on no runtime.

mod board;
mod describe;
mod duel;
mod error;
mod fault;
mod layers;
mod limits;
mod maker;
mod map;
mod path;
pub(crate) mod pb;
mod puzzle;
mod request;
mod response;
mod route_writer;
mod status;
mod tour;
mod unary;
mod walk;
mod walk_map;

pub(crate) use error::{Error, Refusal};
pub(crate) use fault::{Change, Fault, Remedy};
pub(crate) use layers::{Layers, Progress};
pub(crate) use limits::{HEADING as LIMITS_HEADING, Limit, Limits, byte_size};
pub(crate) use request::leaper;
pub(crate) use status::RETRY_DELAY;
pub(crate) use unary::Unary;
pub(crate) use walk::WHOLE_BOARD_SQUARES;

#[cfg(test)]
mod tests;
