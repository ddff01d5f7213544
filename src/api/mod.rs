//! The contract's messages, and how each request becomes its response.
//!
//! Everything here is synchronous, so the server and the command line share it. It depends on
//! [`solver`](crate::solver) and [`board`](crate::board), and on no runtime.

mod duel;
mod error;
mod limits;
mod path;
mod request;
mod response;
mod walk;

pub(crate) use error::{Error, Limit};
pub(crate) use limits::Limits;
pub(crate) use request::board;
pub(crate) use walk::{Layers, Progress, WHOLE_BOARD_SQUARES};

use crate::solver::Budget;

/// The messages and the client, generated from `proto/knight/v1/knight.proto`.
#[allow(clippy::pedantic, clippy::allow_attributes_without_reason, reason = "generated code")]
pub(crate) mod pb {
    tonic::include_proto!("knight.v1");

    /// The contract as a `FileDescriptorSet`, with its comments.
    pub(crate) const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("knight.v1");
}

/// A request that has one response.
pub(crate) trait Unary: prost::Message + Default + 'static {
    type Response: prost::Message + Default + 'static;

    /// The way out of a refusal for work or memory, by the fields that decide the cost.
    const CHEAPER: &str;

    fn solve(&self, limits: &Limits, budget: &Budget) -> Result<Self::Response, Error>;

    /// Checks the request and solves it. The budget holds the response's memory until it is dropped.
    fn answer(&self, limits: &Limits, budget: &Budget) -> Result<Self::Response, Error> {
        self.solve(limits, budget).map_err(|error| error.advising(Self::CHEAPER))
    }
}

#[cfg(test)]
mod tests;
