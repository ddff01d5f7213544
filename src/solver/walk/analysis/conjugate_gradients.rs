//! Approximate solutions of the walk's system, by preconditioned conjugate gradients.
//!
//! Every move changes colour, so the squares of the second colour can be eliminated at no cost. That
//! leaves S x₀ = b₀ + W D₁⁻¹ b₁, where S = D₀ - W D₁⁻¹ W, with half the unknowns and half the iterations.

use super::coarse_grid::CoarseGrid;
use super::system::{System, Vector, masked};
use crate::solver::Error;
use crate::solver::walk::region::WalkRegion;

/// The most by which one solve is asked to reduce a residual. Rounding allows little more.
pub(super) const BEST_REDUCTION: f64 = 1e-13;

/// A full solve of a large open board takes more than this many iterations, whatever its size.
const LEAST_ITERATIONS: i64 = 50;

pub(super) struct ConjugateGradients<'a> {
    pub(super) system: &'a System<'a>,
    coarse: CoarseGrid,
}

impl<'a> ConjugateGradients<'a> {
    pub(super) fn new(system: &'a System<'a>) -> Result<Self, Error> {
        Ok(Self { system, coarse: CoarseGrid::new(system)? })
    }

    /// The least work of a full solve of an open region.
    pub(super) fn least_work(region: &WalkRegion) -> u64 {
        let crossing = region.bounds.short_side() / (2 * region.leaper.legs().0);
        System::iteration_work(region).saturating_mul(crossing.min(LEAST_ITERATIONS) as u64)
    }

    /// An x for which (D - W) x is `b`, but for a residual of about `reduction` times `b`.
    pub(super) fn solve(&self, b: &Vector, reduction: f64) -> Result<Vector, Error> {
        let (system, kernel) = (self.system, self.system.kernel());
        let ([mut x0, mut x1], [mut residual, mut direction]) = (system.zeros()?, system.zeros()?);
        let mut strips = self.coarse.strips(system)?;
        let iteration_work = System::iteration_work(system.region) + self.coarse.work();
        system.budget.charge(3 * iteration_work)?;

        let back_substitute = |x0: &[f64], x1: &mut [f64]| {
            system.for_sums(1, x0, |row, sums, choices| {
                let ins = [sums, &b[1][row.cells.clone()], choices];
                kernel.update([&mut x1[row.cells.clone()]], ins, |_, [sum, b, d]| {
                    ([masked(d, (b + sum) / d)], 0.0)
                })
            })
        };
        back_substitute(&x0, &mut x1);
        let mut norm = system.for_sums(0, &x1, |row, sums, choices| {
            let outs = [&mut residual[row.cells.clone()], strips.of(row)];
            let ins = [sums, &b[0][row.cells.clone()], choices];
            kernel.update(outs, ins, |[_, total], [sum, b, d]| {
                let r = masked(d, b + sum);
                ([r, total + r], r * r)
            })
        });

        // The usual names: r is the residual, p the direction, and rho is r times the preconditioned
        // r. Until the end, `x1` is only room for the first half of a product with S.
        let (enough, mut last_rho) = (norm * reduction * reduction, f64::INFINITY);
        while norm > enough {
            system.budget.charge(iteration_work)?;
            let rho = norm + self.coarse.correct(&mut strips);
            let beta = rho / last_rho;
            let diagonal = system.for_rows(0, |row, choices| {
                let ins = [&residual[row.cells.clone()], strips.of(row), choices];
                kernel.update([&mut direction[row.cells.clone()]], ins, |[p], [r, coarse, d]| {
                    let p = masked(d, r + coarse) + beta * p;
                    ([p], d * p * p)
                })
            });
            let off_diagonal = system.share_out(&direction, &mut x1);
            if diagonal <= off_diagonal {
                // Only rounding can do this. The caller sees how good the solution is.
                break;
            }
            let alpha = rho / (diagonal - off_diagonal);
            strips.clear();
            norm = system.for_sums(0, &x1, |row, sums, choices| {
                let cells = || row.cells.clone();
                let outs = [&mut x0[cells()], &mut residual[cells()], strips.of(row)];
                let ins = [sums, &direction[cells()], choices];
                kernel.update(outs, ins, |[x, r, total], [sum, p, d]| {
                    let r = r - alpha * masked(d, d * p - sum);
                    ([x + alpha * p, r, total + r], r * r)
                })
            });
            last_rho = rho;
        }
        back_substitute(&x0, &mut x1);
        Ok([x0, x1])
    }
}
