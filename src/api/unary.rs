//! What every RPC with one response provides.

use super::{Error, Limit, Limits, Remedy};
use crate::solver::Budget;

/// A request that has one response.
pub(crate) trait Unary: prost::Name + Default + 'static {
    type Response: prost::Name + Default + 'static;

    /// What a caller can do about a refusal for a limit on work or memory.
    fn remedies(&self, limit: Limit) -> Vec<Remedy>;

    fn solve(&self, limits: &Limits, budget: &Budget) -> Result<Self::Response, Error>;

    /// Checks the request and solves it. The budget holds the response's memory until it is dropped.
    fn answer(&self, limits: &Limits, budget: &Budget) -> Result<Self::Response, Error> {
        self.solve(limits, budget)
            .map_err(|error| error.advising(budget, |limit| self.remedies(limit)))
    }
}
