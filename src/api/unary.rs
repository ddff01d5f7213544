//! What every RPC with one response provides.

use super::{Error, Limits};
use crate::solver::Budget;

/// A request that has one response.
pub(crate) trait Unary: prost::Name + Default + 'static {
    type Response: prost::Name + Default + 'static;

    /// What a caller can do about a refusal for work or memory. Each remedy is paired with whether
    /// it applies to this request.
    fn remedies(&self) -> Vec<(bool, &'static str)>;

    fn solve(&self, limits: &Limits, budget: &Budget) -> Result<Self::Response, Error>;

    /// Checks the request and solves it. The budget holds the response's memory until it is dropped.
    fn answer(&self, limits: &Limits, budget: &Budget) -> Result<Self::Response, Error> {
        self.solve(limits, budget).map_err(|error| error.advising(budget, &self.remedies()))
    }
}
