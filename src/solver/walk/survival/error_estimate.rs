//! Whether a result of Lanczos's method is accurate enough to give. This is an estimate, not a proof.
//!
//! The result is ln(survival) = ln(lengths) + h ln(λ) + ln(amplitude), where h is the number of double
//! steps and λ the top eigenvalue. It has two errors:
//!
//! - The *rate error*, in ln(λ), is multiplied by h. With a residual r it is at most r√n on n squares,
//!   because the top eigenvector is positive and so makes up at least 1/√n of the ones. It is also at
//!   most r²/gap, if the next eigenvalue is `gap` away (Kato and Temple).
//! - The *amplitude error* comes from the vector Aʰ1. Each double step adds at most r to it, and what
//!   was added dies away at the rate of the gap, so it grows to r·min(h, 1/gap). Rounding acts like a
//!   residual too: it leaks each other eigenvector into the top one, the more so the smaller their gap.
//!
//! The method sees only the eigenvalues that it has found, and two equal rooms have two that look like
//! one. So where there may be bottlenecks, the residual is judged by the forms that need no gap. On
//! other boards the gap is used with margins, which `tests/rectangles.rs` checks on every shape.

use super::tolerance::tolerance;

/// The rounding in an eigenvalue, and the least residual that can be told from it.
pub(super) const ROUNDING: f64 = 4.0 * f64::EPSILON;

/// With no bottlenecks: how much smaller the true gap may be than the one found. The knight on 17x20
/// has a second eigenvalue very near the first, which the method finds late.
const GAP_MARGIN: f64 = 1_000.0;
/// With no bottlenecks: how much worse the error may be on the start than in the vector as a whole.
const START_MARGIN: f64 = 30.0;
/// With bottlenecks: a safety factor on the rounding in the vector, for which we have no bound.
const ROUNDING_MARGIN: f64 = 10.0;

/// What stays the same from round to round.
pub(super) struct Problem {
    pub(super) pairs: f64,
    pub(super) squares: f64,
    /// The steps already taken.
    pub(super) taken: f64,
    /// The logarithm of the length of x times that of the ones: a bound on the survival.
    pub(super) ln_lengths: f64,
    /// The most by which the logarithm of the survival can differ from that of the top eigenvalue's power.
    pub(super) ln_spread: f64,
    pub(super) has_no_bottlenecks: bool,
}

/// The result after some rounds.
pub(super) struct Estimate {
    /// The logarithm of the top eigenvalue.
    pub(super) ln_top: f64,
    /// From there to the logarithm of the next.
    pub(super) gap: f64,
    /// By how much the estimate of Aʰ1 fails to follow A for one more step, relative to its length.
    pub(super) residual: f64,
    /// The survival, over the top eigenvalue's power and the lengths of x and of the ones.
    pub(super) amplitude: f64,
    /// What that leak can add to the amplitude. It matters where the walk lies in one room and
    /// will end up in another that is almost the same.
    pub(super) leak: f64,
    pub(super) rounds: f64,
}

impl Estimate {
    /// The logarithm of the survival, if its error is small enough.
    pub(super) fn accepted(&self, problem: &Problem) -> Option<f64> {
        let residual = (self.residual - ROUNDING).max(0.0);
        let rounding = ROUNDING * self.rounds;
        let (rate_error, amplitude_error) = if problem.has_no_bottlenecks {
            let error = residual * problem.pairs.min(1.0 / self.gap) + rounding;
            (residual * (GAP_MARGIN * residual / self.gap).min(1.0), START_MARGIN * error)
        } else {
            // The start may see only a faint part of the vector, and all of its error.
            let error = residual * problem.pairs + ROUNDING_MARGIN * rounding + self.leak;
            (residual * problem.squares.sqrt(), error / self.amplitude)
        };
        let drift = rate_error + ROUNDING / libm::exp(self.ln_top);

        let ln = problem.ln_lengths + problem.pairs * self.ln_top + libm::log(self.amplitude);
        // A relative error is the error of the logarithm only while it is small.
        if self.amplitude > 0.0
            && amplitude_error < 0.01
            && problem.pairs * drift + amplitude_error <= tolerance(ln)
        {
            return Some(ln);
        }
        // After enough steps the amplitude, however faint, is lost in the tolerance.
        let all_pairs = problem.pairs + problem.taken / 2.0;
        let ln = all_pairs * self.ln_top;
        (all_pairs * drift + problem.ln_spread <= tolerance(ln)).then_some(ln)
    }
}
