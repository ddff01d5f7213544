//! What every RPC with one response provides.

use super::{Error, Limits, Remedy};
use crate::solver::Budget;

/// A request that has one response.
pub(crate) trait Unary: prost::Name + Default + 'static {
    type Response: prost::Name + Default + 'static;

    /// What a caller can do about a refusal for work or memory.
    fn remedies(&self) -> Vec<Remedy>;

    fn solve(&self, limits: &Limits, budget: &Budget) -> Result<Self::Response, Error>;

    /// Checks the request and solves it. The budget holds the response's memory until it is dropped.
    fn answer(&self, limits: &Limits, budget: &Budget) -> Result<Self::Response, Error> {
        self.solve(limits, budget).map_err(|error| error.advising(budget, || self.remedies()))
    }
}
