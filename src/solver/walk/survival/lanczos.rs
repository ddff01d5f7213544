//! Survival after any number of steps, in a number of sweeps that follows the board's side.
//!
//! Let A be two steps, which keep the colour. It is symmetric, so the survival h double steps after
//! a layer x is x·Aʰ1. Lanczos's recurrence from the vector of ones gives a small tridiagonal
//! matrix whose powers stand for those of A. The result is given only with an estimate of its
//! error that is well inside the tolerance.

use super::error_estimate::{Estimate, Problem, ROUNDING};
use super::fold::Fold;
use super::tridiagonal::{self, Eigen};
use crate::solver::flood::Flood;
use crate::solver::walk::options::EdgeRule;
use crate::solver::walk::region::WalkRegion;
use crate::solver::walk::scaled_float::{ScaledFloat, power_of_two};
use crate::solver::walk::simd::{CellGrid, FallOffLayer, LATE_STEP, Stencil, TOP};
use crate::solver::{Budget, Error};

/// The work of one round of the recurrence.
fn round_work(region: &WalkRegion) -> u64 {
    Stencil::work(region, EdgeRule::FallOff, region.bounds)
        * if Fold::of(region).is_some() { 2 } else { 4 }
}

/// The least work that the method can take for so many steps: news of the edges must cross the
/// board, unless a polynomial of low degree can stand for the power.
pub(super) fn least_work(region: &WalkRegion, steps: u64) -> u64 {
    let crossing = region.bounds.long_side() / (2 * region.leaper.legs().0);
    round_work(region).saturating_mul((crossing as u64).min(2 * steps.isqrt()))
}

/// The survival `2 * pairs` steps after the walk's present layer, if the method can reach the
/// tolerance within `allowance` operations.
pub(super) fn survival(
    region: &WalkRegion,
    walk: FallOffLayer<'_>,
    pairs: u64,
    allowance: u64,
    budget: &Budget,
) -> Result<Option<ScaledFloat>, Error> {
    let limit = budget.spent().saturating_add(allowance);
    let (mut recurrence, problem) = Recurrence::new(region, walk, pairs, budget)?;
    let mut next_look = (least_work(region, 2 * pairs) / round_work(region)) as usize;
    while budget.spent() < limit {
        budget.charge(round_work(region))?;
        recurrence.extend();
        let rounds = recurrence.diagonal.len();
        let is_exhausted = recurrence.length <= 1e-12;
        if rounds < next_look && !is_exhausted {
            continue;
        }
        next_look = rounds + rounds / 8 + 1;
        let Some(estimate) = recurrence.estimate(&problem, budget)? else { break };
        if let Some(ln) = estimate.accepted(&problem) {
            return Ok(Some(ScaledFloat::from_ln(ln)));
        }
        if is_exhausted || estimate.residual <= ROUNDING / 4.0 {
            break;
        }
    }
    Ok(None)
}

struct Recurrence<'a> {
    walk: FallOffLayer<'a>,
    fold: Option<Fold>,
    /// Divides the walk's cells to make x a unit vector.
    layer_length: f64,
    /// The last two Lanczos vectors, each times its length, and the step between.
    current: CellGrid,
    previous: CellGrid,
    between: CellGrid,
    length: f64,
    previous_length: f64,
    /// The matrix so far, less the identity, since its top eigenvalue may be very near 1.
    diagonal: Vec<f64>,
    off_diagonal: Vec<f64>,
    /// Each Lanczos vector times the unit x.
    overlaps: Vec<f64>,
}

impl<'a> Recurrence<'a> {
    fn new(
        region: &WalkRegion,
        walk: FallOffLayer<'a>,
        pairs: u64,
        budget: &Budget,
    ) -> Result<(Self, Problem), Error> {
        let stencil = walk.stencil();
        // Ones on any other component would bring in eigenvalues that the walk never meets.
        let mut flood = Flood::new(&region.board, region.leaper, budget)?.rooted([region.start])?;
        flood.fill(u64::MAX)?;
        let depth = flood.depth();
        budget.charge(3 * region.bounds.area())?;
        let mut current = stencil.grid(budget)?;
        let mut squares = 0.0_f64;
        for at in flood
            .into_component()?
            .squares()
            .filter_map(|square| stencil.index(square, walk.step()))
        {
            current[at] = 1.0;
            squares += 1.0;
        }

        let shrink = power_of_two(-TOP);
        let cells = stencil.spans(walk.step()).flat_map(|(_, span)| &walk.cells()[span]);
        let layer_length = cells
            .map(|cell| (cell * shrink).max(1e-150))
            .map(|cell| cell * cell)
            .sum::<f64>()
            .sqrt()
            / shrink;
        let problem = Problem {
            pairs: pairs as f64,
            squares,
            taken: walk.step() as f64,
            ln_lengths: ScaledFloat::new(layer_length * squares.sqrt(), walk.scale()).ln(),
            // The top eigenvector falls by at most a factor of 8 with each move from its peak.
            ln_spread: libm::log(8.0 * squares) + depth as f64 * libm::log(8.0),
            has_no_bottlenecks: region.has_no_bottlenecks(),
        };
        let recurrence = Self {
            walk,
            // After one step, x still lies within the rows that a fold keeps up to date.
            fold: Fold::of(region).filter(|_| walk.step() <= 1),
            layer_length,
            current,
            previous: stencil.grid(budget)?,
            between: stencil.grid(budget)?,
            length: squares.sqrt(),
            previous_length: 1.0,
            diagonal: Vec::new(),
            off_diagonal: Vec::new(),
            overlaps: Vec::new(),
        };
        Ok((recurrence, problem))
    }

    /// Adds a row to the matrix.
    fn extend(&mut self) {
        let (stencil, step) = (self.walk.stencil(), self.walk.step());
        let kernel = stencil.kernel;
        let overlap: f64 = stencil
            .spans(step)
            .map(|(_, span)| kernel.dot(&self.walk.cells()[span.clone()], &self.current[span]))
            .sum();
        self.overlaps.push(overlap / self.layer_length / self.length);

        // Steps of the right colours at which the whole region is in reach.
        let far = LATE_STEP + step % 2;
        let copies = |row: i64| self.fold.map_or(1, |fold| fold.copies(row));
        let rows = |step: u64| stencil.spans(step).take_while(|&(row, _)| copies(row) > 0);
        let mut energy = 0.0;
        for (row, span) in rows(far + 1) {
            let out = &mut self.between[span.clone()];
            stencil.apply(row, far + 1, span, &self.current, out);
            energy += f64::from(copies(row)) * kernel.dot(out, out);
        }
        if let Some(fold) = self.fold {
            fold.mirror(stencil, &mut self.between, far + 1);
        }
        let alpha = energy / (self.length * self.length);

        let factors = [
            -self.off_diagonal.last().unwrap_or(&0.0) / self.previous_length,
            1.0 / self.length,
            -alpha / self.length,
        ];
        let mut image = Vec::new();
        let mut square_length = 0.0;
        for (row, span) in rows(far) {
            image.resize(span.len(), 0.0);
            stencil.apply(row, far, span.clone(), &self.between, &mut image);
            let out = &mut self.previous[span.clone()];
            square_length +=
                f64::from(copies(row)) * kernel.blend(out, &image, &self.current[span], factors);
        }
        if let Some(fold) = self.fold {
            fold.mirror(stencil, &mut self.previous, far);
        }
        std::mem::swap(&mut self.current, &mut self.previous);
        (self.previous_length, self.length) = (self.length, square_length.sqrt());
        self.diagonal.push(alpha - 1.0);
        self.off_diagonal.push(self.length);
    }

    fn estimate(&self, problem: &Problem, budget: &Budget) -> Result<Option<Estimate>, Error> {
        let last = self.diagonal.len() - 1;
        let start = |at: usize| Eigen {
            value: self.diagonal[at],
            products: [f64::from(at == 0), f64::from(at == last), self.overlaps[at]],
        };
        let mut eigens: Vec<_> = (0..=last).map(start).collect();
        if !tridiagonal::solve(&mut eigens, &self.off_diagonal, budget)? {
            return Ok(None);
        }
        eigens.sort_by(|one, other| other.value.total_cmp(&one.value));
        let ln = |eigen: &Eigen| libm::log1p(eigen.value.max(-1.0));
        let ln_top = ln(&eigens[0]);

        let [weight, residual, amplitude] = [0, 1, 2].map(|which| {
            let terms = eigens.iter().map(|eigen| {
                eigen.products[0]
                    * eigen.products[which]
                    * libm::exp(problem.pairs * (ln(eigen) - ln_top))
            });
            terms.sum::<f64>()
        });
        // Rounding makes copies of an eigenvalue that has converged. They are not its neighbours.
        let gap = eigens
            .iter()
            .map(|eigen| ln_top - ln(eigen))
            .find(|&gap| gap > 16.0 * ROUNDING)
            .unwrap_or(0.0);
        let leaks = eigens[1..].iter().map(|eigen| {
            ROUNDING * eigen.products[2].abs() * problem.pairs.min(1.0 / (ln_top - ln(eigen)))
        });
        let residual = (self.length * residual).abs() / weight.sqrt() / libm::exp(ln_top);
        Ok(Some(Estimate {
            ln_top,
            gap: gap.min(1.0),
            residual,
            amplitude,
            leak: leaks.fold(0.0, f64::max),
            rounds: self.diagonal.len() as f64,
        }))
    }
}
