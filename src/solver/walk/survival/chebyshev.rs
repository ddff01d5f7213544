//! Many steps at once, by a Chebyshev series, with a bound on the error of every square.
//!
//! Let B be two steps, divided by a number λ, and let T(j) be the j-th Chebyshev polynomial of 2B - 1,
//! applied to the layer x. For h double steps, toss 2h fair coins and let j be |heads - h|. Then Bʰx
//! is the mean of T(j) (Carne's formula). So about 6√h terms stand for those steps.
//!
//! Unlike a step, the series subtracts, so its rounding could swamp a faint square. But call the same
//! mean for n double steps v(n). Then v(n + 1) is B v(n) plus a quarter of the mean rounding of a
//! term: errors pass through B alone, which is nonnegative. Take for λ the most by which two steps
//! multiply any square, so that Bx ≤ x, and let g(j) be the largest |T(i)|/x up to i = j. The error on
//! each square is then at most
//!
//! ```text
//! ROUNDING · h · (the mean of g(j)) · x
//! ```
//!
//! Two things make that large beside the result: a square that shrinks much faster than λ, and a
//! layer so steep that the rounding of one square outgrows the whole of another.

use std::mem;
use std::ops::Range;

use crate::solver::walk::options::EdgeRule;
use crate::solver::walk::region::WalkRegion;
use crate::solver::walk::scaled_float::ScaledFloat;
use crate::solver::walk::simd::{CellGrid, FallOffLayer, LATE_STEP, Stencil};
use crate::solver::{Budget, Error};

/// For each double step, in half epsilons and rounded up: 12 from the recurrence, 3 from the weights
/// and their sum, and 3 from stopping. To stop is to round the next term, of at most 7g, to zero; the
/// last weight makes that small.
const ROUNDING: f64 = 10.0 * f64::EPSILON;

/// A term costs about as much as this many steps.
const STEPS_PER_TERM: u64 = 4;

/// The mean of g that a length is planned for. The true one is known only afterwards.
const USUAL_GROWTH: f64 = 4.0;

/// The series for one layer.
pub(super) struct Series<'a> {
    layer: FallOffLayer<'a>,
    term_work: u64,
    /// The least by which two steps multiply a square.
    least_rate: f64,
    /// The most, which is λ. It is infinite while the walk is still reaching new squares.
    pub(super) rate: f64,
    /// The step between two terms.
    between: CellGrid,
}

/// A later layer: `cells` times 2^`exponent`, in the scale of the first.
pub(super) struct Sum {
    pub(super) cells: CellGrid,
    pub(super) exponent: i64,
    /// The most by which a cell can be wrong, relative to it.
    pub(super) error: f64,
}

impl<'a> Series<'a> {
    /// The grids that a series holds at once.
    pub(super) const GRIDS: u64 = 4;

    pub(super) fn new(
        region: &WalkRegion,
        layer: FallOffLayer<'a>,
        budget: &Budget,
    ) -> Result<Self, Error> {
        let (kernel, x) = (layer.stencil().kernel, layer.cells());
        let term_work = STEPS_PER_TERM * Stencil::work(region, EdgeRule::FallOff, region.bounds);
        budget.charge(term_work)?;
        let mut between = layer.stencil().grid(budget)?;
        let (mut rate, mut inverse_of_least) = (0.0_f64, 0.0_f64);
        two_steps(layer, x, &mut between, |span, image| {
            rate = rate.max(kernel.largest_ratio(image, &x[span.clone()]));
            inverse_of_least = inverse_of_least.max(kernel.largest_ratio(&x[span], image));
        });
        Ok(Self { layer, term_work, least_rate: inverse_of_least.recip(), rate, between })
    }

    /// The most double steps for which the error is likely to stay under `tolerance` for each. The
    /// square that shrinks fastest loses the ratio of the two rates in every one.
    pub(super) fn longest(&self, tolerance: f64) -> u64 {
        let room = tolerance / (ROUNDING * USUAL_GROWTH);
        if room <= 1.0 {
            return 0;
        }
        (libm::log(room) / libm::log(self.rate / self.least_rate).max(f64::EPSILON)) as u64
    }

    /// The layer `pairs` double steps later, unless the terms grow too large to say anything of it.
    pub(super) fn sum(mut self, pairs: u64, budget: &Budget) -> Result<Option<Sum>, Error> {
        let (stencil, x) = (self.layer.stencil(), self.layer.cells());
        let (kernel, spans) = (stencil.kernel, || stencil.spans(self.layer.step()));
        let (mut previous, mut current, mut cells) =
            (stencil.grid(budget)?, stencil.grid(budget)?, stencil.grid(budget)?);
        for (_, span) in spans() {
            current[span.clone()].copy_from_slice(&x[span.clone()]);
            cells[span.clone()].copy_from_slice(&x[span]);
        }

        // The weights are relative to that of T(0), and are divided by their total at the end.
        let (mut weight, mut total, mut growth, mut total_growth) = (2.0, 1.0, 1.0_f64, 1.0);
        for j in 1..=pairs {
            budget.charge(self.term_work)?;
            weight *= (pairs + 1 - j) as f64 / (pairs + j) as f64;
            // T(1) = (2B - 1) T(0), and after that T(j) = 2 (2B - 1) T(j - 1) - T(j - 2).
            let of_last = if j == 1 { 1.0 } else { 2.0 };
            let of_image = 2.0 * of_last / self.rate;
            let add_term = |[before, sum]: [f64; 2], [image, last]: [f64; 2]| {
                let term = of_image * image - of_last * last - before;
                ([term, sum + weight * term], 0.0)
            };
            two_steps(self.layer, &current, &mut self.between, |span, image| {
                let outs = [&mut previous[span.clone()], &mut cells[span.clone()]];
                kernel.update(outs, [image, &current[span.clone()]], add_term);
                growth = growth.max(kernel.largest_ratio(&previous[span.clone()], &x[span]));
            });
            mem::swap(&mut previous, &mut current);
            (total, total_growth) = (total + weight, total_growth + weight * growth);
            // Giving up here also keeps the terms from overflowing.
            if growth > f64::EPSILON.recip() {
                return Ok(None);
            }
            if weight * growth <= total_growth * f64::EPSILON / 2.0 {
                break;
            }
        }

        let ln_power = pairs as f64 * libm::log(self.rate);
        let power = ScaledFloat::from_ln(ln_power);
        let exponent = power.exponent() + 1;
        let (factor, mut shrinkage) = (power.over_power_of_two(exponent) / total, 0.0_f64);
        for (_, span) in spans() {
            shrinkage = shrinkage.max(kernel.largest_ratio(&x[span.clone()], &cells[span.clone()]));
            cells[span].iter_mut().for_each(|cell| *cell *= factor);
        }
        // The total of the weights cancels between these two. The last term is the rounding of λʰ.
        let error = ROUNDING * (pairs as f64 * total_growth * shrinkage + ln_power.abs());
        Ok(Some(Sum { cells, exponent, error }))
    }
}

/// Takes two steps from `source`, which has the layer's colour, and shows `visit` each row of the result.
fn two_steps(
    layer: FallOffLayer<'_>,
    source: &[f64],
    between: &mut [f64],
    mut visit: impl FnMut(Range<usize>, &[f64]),
) {
    let (stencil, far) = (layer.stencil(), LATE_STEP + layer.step() % 2);
    for (row, span) in stencil.spans(far + 1) {
        stencil.apply(row, far + 1, span.clone(), source, &mut between[span]);
    }
    let mut image = Vec::new();
    for (row, span) in stencil.spans(far) {
        image.resize(span.len(), 0.0);
        stencil.apply(row, far, span.clone(), between, &mut image);
        visit(span, &image);
    }
}
