//! Survival after any number of steps, in a number of sweeps that follows the board's side.
//!
//! Let A be two steps, which keep the colour. It is symmetric, so the survival h double steps after
//! a layer x is x·Aʰ1. Lanczos's recurrence from the vector of ones gives a small tridiagonal
//! matrix whose powers stand for those of A. The result is given only with an estimate of its
//! error that is well inside the tolerance.

use super::arena::Arena;
use super::dense::{self, Dense};
use super::fold::Fold;
use super::stencil::{Sheet, Stencil};
use super::tridiagonal::{self, Eigen};
use super::wide::{Wide, power_of_two};
use super::{EdgeRule, tolerance};
use crate::solver::flood::Flood;
use crate::solver::{Budget, Error};

/// The rounding in an eigenvalue, and the least residual that can be told from it.
const ROUNDING: f64 = 4.0 * f64::EPSILON;

/// The work of one round of the recurrence.
fn round_work(arena: &Arena) -> u64 {
    Stencil::work(arena, EdgeRule::FallOff, arena.bounds)
        * if Fold::of(arena).is_some() { 2 } else { 4 }
}

/// The least work that the method can take for so many steps: news of the edges must cross the
/// board, unless a polynomial of low degree can stand for the power.
pub(super) fn least_work(arena: &Arena, steps: u64) -> u64 {
    let crossing = arena.bounds.rows().max(arena.bounds.columns()) / (2 * arena.leaper.legs().0);
    round_work(arena).saturating_mul((crossing as u64).min(2 * steps.isqrt()))
}

/// The survival `2 * pairs` steps after the walk's present layer, if the method can vouch for it
/// within `allowance` operations.
pub(super) fn survival(
    arena: &Arena,
    walk: &Dense,
    pairs: u64,
    allowance: u64,
    budget: &Budget,
) -> Result<Option<Wide>, Error> {
    let limit = budget.spent().saturating_add(allowance);
    let (mut recurrence, scene) = Recurrence::new(arena, walk, pairs, budget)?;
    let mut next_look = (least_work(arena, 2 * pairs) / round_work(arena)) as usize;
    while budget.spent() < limit {
        budget.charge(round_work(arena))?;
        recurrence.extend();
        let rounds = recurrence.diagonal.len();
        let is_exhausted = recurrence.length <= 1e-12;
        if rounds < next_look && !is_exhausted {
            continue;
        }
        next_look = rounds + rounds / 8 + 1;
        let Some(estimate) = recurrence.estimate(&scene, budget)? else { break };
        if let Some(ln) = estimate.vouched(&scene) {
            return Ok(Some(Wide::from_ln(ln)));
        }
        if is_exhausted || estimate.residual <= ROUNDING / 4.0 {
            break;
        }
    }
    Ok(None)
}

/// What stays the same from round to round.
struct Scene {
    pairs: f64,
    /// The steps already taken.
    taken: f64,
    /// The logarithm of the length of x times that of the ones: a bound on the survival.
    ln_lengths: f64,
    /// The most by which the logarithm of the survival can differ from that of the top eigenvalue's power.
    ln_spread: f64,
    is_plain: bool,
}

struct Recurrence<'a> {
    walk: &'a Dense,
    fold: Option<Fold>,
    /// Divides the walk's cells to make x a unit vector.
    layer_length: f64,
    /// The last two Lanczos vectors, each times its length, and the step between.
    current: Sheet,
    previous: Sheet,
    between: Sheet,
    length: f64,
    previous_length: f64,
    /// The matrix so far, less the identity, since its top eigenvalue may be very near 1.
    diagonal: Vec<f64>,
    beside: Vec<f64>,
    /// Each Lanczos vector times the unit x.
    overlaps: Vec<f64>,
}

impl<'a> Recurrence<'a> {
    fn new(
        arena: &Arena,
        walk: &'a Dense,
        pairs: u64,
        budget: &Budget,
    ) -> Result<(Self, Scene), Error> {
        let stencil = &walk.stencil;
        // Ones on any other component would bring in eigenvalues that the walk never meets.
        let mut flood = Flood::new(&arena.board, arena.leaper, budget)?.rooted([arena.start])?;
        flood.fill(u64::MAX)?;
        let depth = flood.depth();
        budget.charge(3 * arena.bounds.area())?;
        let mut current = stencil.sheet(budget)?;
        let mut squares = 0.0_f64;
        for at in
            flood.into_region()?.squares().filter_map(|square| stencil.index(square, walk.step))
        {
            current[at] = 1.0;
            squares += 1.0;
        }

        let shrink = power_of_two(-dense::TOP);
        let cells = stencil.spans(walk.step).flat_map(|(_, span)| &walk.layer()[span]);
        let layer_length = cells
            .map(|cell| (cell * shrink).max(1e-150))
            .map(|cell| cell * cell)
            .sum::<f64>()
            .sqrt()
            / shrink;
        let scene = Scene {
            pairs: pairs as f64,
            taken: walk.step as f64,
            ln_lengths: Wide::new(layer_length * squares.sqrt(), walk.scale).ln(),
            // The top eigenvector falls by at most a factor of 8 with each move from its peak.
            ln_spread: libm::log(8.0 * squares) + depth as f64 * libm::log(8.0),
            is_plain: arena.is_plain(),
        };
        let recurrence = Self {
            walk,
            // After one step, x still lies within the rows that a fold keeps up to date.
            fold: Fold::of(arena).filter(|_| walk.step <= 1),
            layer_length,
            current,
            previous: stencil.sheet(budget)?,
            between: stencil.sheet(budget)?,
            length: squares.sqrt(),
            previous_length: 1.0,
            diagonal: Vec::new(),
            beside: Vec::new(),
            overlaps: Vec::new(),
        };
        Ok((recurrence, scene))
    }

    /// Adds a row to the matrix.
    fn extend(&mut self) {
        let Dense { stencil, step, .. } = self.walk;
        let kernel = stencil.kernel;
        let overlap: f64 = stencil
            .spans(*step)
            .map(|(_, span)| kernel.dot(&self.walk.layer()[span.clone()], &self.current[span]))
            .sum();
        self.overlaps.push(overlap / self.layer_length / self.length);

        // Steps of the right colours at which the whole arena is in reach.
        let far = (1 << 40) + step % 2;
        let copies = |row: i64| self.fold.map_or(1, |fold| fold.copies(row));
        let rows = |step: u64| stencil.spans(step).take_while(|&(row, _)| copies(row) > 0);
        let mut energy = 0.0;
        for (row, span) in rows(far + 1) {
            let out = &mut self.between[span.clone()];
            stencil.apply(row, far + 1, span, &self.current, 0, out);
            energy += f64::from(copies(row)) * kernel.dot(out, out);
        }
        if let Some(fold) = self.fold {
            fold.mend(stencil, &mut self.between, far + 1);
        }
        let alpha = energy / (self.length * self.length);

        let factors = [
            -self.beside.last().unwrap_or(&0.0) / self.previous_length,
            1.0 / self.length,
            -alpha / self.length,
        ];
        let mut image = Vec::new();
        let mut square_length = 0.0;
        for (row, span) in rows(far) {
            image.resize(span.len(), 0.0);
            stencil.apply(row, far, span.clone(), &self.between, 0, &mut image);
            let out = &mut self.previous[span.clone()];
            square_length +=
                f64::from(copies(row)) * kernel.blend(out, &image, &self.current[span], factors);
        }
        if let Some(fold) = self.fold {
            fold.mend(stencil, &mut self.previous, far);
        }
        std::mem::swap(&mut self.current, &mut self.previous);
        (self.previous_length, self.length) = (self.length, square_length.sqrt());
        self.diagonal.push(alpha - 1.0);
        self.beside.push(self.length);
    }

    fn estimate(&self, scene: &Scene, budget: &Budget) -> Result<Option<Estimate>, Error> {
        let last = self.diagonal.len() - 1;
        let start = |at: usize| Eigen {
            value: self.diagonal[at],
            products: [f64::from(at == 0), f64::from(at == last), self.overlaps[at]],
        };
        let mut eigens: Vec<_> = (0..=last).map(start).collect();
        if !tridiagonal::solve(&mut eigens, &self.beside, budget)? {
            return Ok(None);
        }
        eigens.sort_by(|one, other| other.value.total_cmp(&one.value));
        let ln = |eigen: &Eigen| libm::log1p(eigen.value.max(-1.0));
        let ln_top = ln(&eigens[0]);

        let [weight, residual, amplitude] = [0, 1, 2].map(|which| {
            let terms = eigens.iter().map(|eigen| {
                eigen.products[0]
                    * eigen.products[which]
                    * libm::exp(scene.pairs * (ln(eigen) - ln_top))
            });
            terms.sum::<f64>()
        });
        // Rounding makes copies of an eigenvalue that has converged. They are not its neighbours.
        let gap = eigens
            .iter()
            .map(|eigen| ln_top - ln(eigen))
            .find(|&gap| gap > 16.0 * ROUNDING)
            .unwrap_or(0.0);
        let residual = (self.length * residual).abs() / weight.sqrt() / libm::exp(ln_top);
        Ok(Some(Estimate {
            ln_top,
            gap: gap.min(1.0),
            residual,
            amplitude,
            rounds: self.diagonal.len() as f64,
        }))
    }
}

struct Estimate {
    /// The logarithm of the top eigenvalue.
    ln_top: f64,
    /// From there to the logarithm of the next.
    gap: f64,
    /// By how much the estimate of Aʰ1 fails to follow A for one more step, relative to its length.
    residual: f64,
    /// The survival, over the top eigenvalue's power and the lengths of x and of the ones.
    amplitude: f64,
    rounds: f64,
}

impl Estimate {
    /// The logarithm of the survival, if its error is small enough.
    fn vouched(&self, scene: &Scene) -> Option<f64> {
        let residual = (self.residual - ROUNDING).max(0.0);
        // The error of the vector Aʰ1 as a whole, which piles up until the next eigenvalue dies away.
        let stray = residual * scene.pairs.min(1.0 / self.gap) + ROUNDING * self.rounds;
        let (rate_error, amplitude_error) = if scene.is_plain {
            // In one open room no square's error is much worse than the whole vector's, and the top
            // eigenvalue has no twin. The next may not have been found yet, so the gap gets a margin.
            (residual * (1_000.0 * residual / self.gap).min(1.0), 30.0 * stray)
        } else {
            // A twin room may hide an eigenvalue, and x may see only a faint part of the vector.
            (100.0 * residual, 10.0 * stray / self.amplitude)
        };
        let drift = scene.pairs * (rate_error + ROUNDING / libm::exp(self.ln_top));

        let ln = scene.ln_lengths + scene.pairs * self.ln_top + libm::log(self.amplitude);
        if self.amplitude > 0.0
            && amplitude_error < 0.01
            && drift + amplitude_error <= tolerance(ln)
        {
            return Some(ln);
        }
        // After enough steps the amplitude, however faint, is lost in the tolerance.
        let ln = (scene.pairs + scene.taken / 2.0) * self.ln_top;
        (drift + scene.ln_spread <= tolerance(ln)).then_some(ln)
    }
}
