//! What the analysis of a walk answers with.

use crate::board::{Square, Window};
use crate::solver::walk::result::Fraction;

/// The means of a whole walk.
#[derive(Clone, Debug, PartialEq)]
pub struct Analysis {
    pub(crate) mean_steps: f64,
    pub(crate) target_chance: f64,
    pub(crate) error_bound: f64,
    pub(super) window: Option<Window>,
    pub(crate) time_shares: Vec<f64>,
    pub(crate) exact: Option<ExactAnalysis>,
}

impl Analysis {
    /// The mean number of moves, the last one included. It is infinite if the walk never ends.
    #[must_use]
    pub fn mean_steps(&self) -> f64 {
        self.mean_steps
    }

    /// The chance that the walk ends on a target.
    #[must_use]
    pub fn target_chance(&self) -> f64 {
        self.target_chance
    }

    /// A proven bound on the relative error of the mean steps, and on the absolute error of the
    /// chance of a target. It is at most 1e-6.
    #[must_use]
    pub fn error_bound(&self) -> f64 {
        self.error_bound
    }

    /// The share of its moves that the walk makes from each square of the window, row by row. For a
    /// walk that never ends, this is the stationary distribution.
    #[must_use]
    pub fn time_shares(&self) -> &[f64] {
        &self.time_shares
    }

    /// The share of one square, unless it lies outside the window.
    #[must_use]
    pub fn time_share(&self, square: Square) -> Option<f64> {
        Some(self.time_shares[self.window?.position(square)?])
    }

    /// The same in exact numbers, if they were asked for.
    #[must_use]
    pub fn exact(&self) -> Option<&ExactAnalysis> {
        self.exact.as_ref()
    }
}

/// The means of a whole walk, in exact numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExactAnalysis {
    pub(crate) mean_steps: Option<Fraction>,
    pub(crate) target_chance: Fraction,
    pub(crate) time_shares: Vec<Fraction>,
}

impl ExactAnalysis {
    /// The mean number of moves, unless the walk never ends.
    #[must_use]
    pub fn mean_steps(&self) -> Option<&Fraction> {
        self.mean_steps.as_ref()
    }

    /// The chance that the walk ends on a target.
    #[must_use]
    pub fn target_chance(&self) -> &Fraction {
        &self.target_chance
    }

    /// The share of each square of the window, row by row.
    #[must_use]
    pub fn time_shares(&self) -> &[Fraction] {
        &self.time_shares
    }
}
