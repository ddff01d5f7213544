//! The linear system of a walk that ends, and its approximate solution by conjugate gradients.
//!
//! The unknowns are the *transient* squares: those that the walk can stand on without having ended.
//! Let D hold each one's number of choices, and let W join those one move apart. The matrix D - W is
//! symmetric and positive definite, its entries are integers, and its inverse is nonnegative.
//!
//! Every move changes colour, so the squares of one colour can be eliminated at no cost. That leaves
//! half the unknowns, and halves the iterations too.

use std::ops::Range;

use crate::board::Square;
use crate::solver::flood::Flood;
use crate::solver::walk::options::EdgeRule;
use crate::solver::walk::region::WalkRegion;
use crate::solver::walk::simd::{CellGrid, LATE_STEP, Stencil};
use crate::solver::{Budget, Error};

/// The most by which one solve is asked to reduce a residual. Rounding allows little more.
pub(super) const BEST_REDUCTION: f64 = 1e-13;

/// Numbers of at most this many bits can be multiplied by D - W with no rounding.
pub(super) const EXACT_BITS: i64 = 48;

/// A number for each square, by colour. It is 0 on the squares that are not transient.
pub(super) type Vector = [CellGrid; 2];

/// Where a square's number is in a [`Vector`]: its colour and its cell.
pub(super) type Place = (usize, usize);

struct Row {
    number: i64,
    cells: Range<usize>,
    /// Its own cells of D, or those of an earlier row that has the same. On an open board nearly all
    /// rows share a few, which takes a third off the memory that an iteration goes through.
    choices: Range<usize>,
}

pub(super) struct System<'a> {
    pub(super) region: &'a WalkRegion,
    stencil: Stencil,
    /// D.
    pub(super) choices: Vector,
    /// The rows of each colour.
    rows: [Vec<Row>; 2],
    pub(super) budget: &'a Budget,
}

impl<'a> System<'a> {
    /// The knight must have a move, unless it can fall off.
    pub(super) fn new(
        region: &'a WalkRegion,
        rule: EdgeRule,
        budget: &'a Budget,
    ) -> Result<Self, Error> {
        let stencil = Stencil::unweighted(region);
        let choices = [stencil.grid(budget)?, stencil.grid(budget)?];
        let rows = [0, 1].map(|colour| {
            stencil
                .spans(LATE_STEP + colour)
                .map(|(number, cells)| Row { number, choices: cells.clone(), cells })
                .collect()
        });
        let mut system = Self { region, stencil, choices, rows, budget };

        let mut walls = region.board.clone();
        region.targets.iter().try_for_each(|&target| walls.block(target))?;
        let component =
            Flood::new(&walls, region.leaper, budget)?.rooted([region.start])?.into_component()?;
        budget.charge(15 * region.bounds.area())?;
        let ways = region.leaper.moves().len();
        let interior =
            region.bounds.inset(region.leaper.legs().0).filter(|_| region.board.is_open());
        for square in component
            .squares()
            .filter(|&square| square != region.start || !region.is_target(square))
        {
            let mut choices = ways;
            if rule == EdgeRule::LegalOnly
                && !interior.is_some_and(|interior| interior.contains(square))
            {
                budget.charge(150)?;
                choices = region.board.neighbours(square, region.leaper).count();
            }
            let (colour, at) = system.place_of(square);
            system.choices[colour][at] = choices as f64;
        }
        for (rows, choices) in system.rows.iter_mut().zip(&system.choices) {
            for at in 2..rows.len() {
                if choices[rows[at].cells.clone()] == choices[rows[at - 2].choices.clone()] {
                    rows[at].choices = rows[at - 2].choices.clone();
                }
            }
        }
        Ok(system)
    }

    fn place_of(&self, square: Square) -> Place {
        (usize::from(self.stencil.index(square, 0).is_none()), self.stencil.place(square))
    }

    /// The place of a square, if it is transient.
    pub(super) fn place(&self, square: Square) -> Option<Place> {
        let square = Some(square).filter(|&square| self.region.bounds.contains(square))?;
        let mut places =
            (0..2).filter_map(|colour| Some((colour, self.stencil.index(square, colour as u64)?)));
        places.find(|&(colour, at)| self.choices[colour][at] > 0.0)
    }

    /// The places of the transient squares one move from a square.
    pub(super) fn neighbours(&self, square: Square) -> impl Iterator<Item = Place> {
        let moves = self.region.leaper.moves();
        moves.filter_map(move |(rows, columns)| {
            self.place(Square::new(square.row + rows, square.column + columns))
        })
    }

    pub(super) fn zeros(&self) -> Result<Vector, Error> {
        Ok([self.stencil.grid(self.budget)?, self.stencil.grid(self.budget)?])
    }

    /// The places of all the cells that a vector uses.
    pub(super) fn cells(&self) -> impl Iterator<Item = Place> {
        let spans = (0..2).flat_map(|colour| {
            self.rows[colour].iter().map(move |row| (colour, row.cells.clone()))
        });
        spans.flat_map(|(colour, span)| span.map(move |at| (colour, at)))
    }

    /// The work of one iteration.
    pub(super) fn iteration_work(region: &WalkRegion) -> u64 {
        200 + region.bounds.rows() as u64 * (150 + 5 * region.bounds.columns() as u64 / 4)
    }

    /// Calls `visit` for each row of a colour with its cells, the sums of their neighbours in `source`,
    /// and their choices. Adds up what it gives.
    fn for_sums(
        &self,
        colour: usize,
        source: &[f64],
        mut visit: impl FnMut(Range<usize>, &[f64], &[f64]) -> f64,
    ) -> f64 {
        let mut sums = Vec::new();
        let rows = self.rows[colour].iter().map(|row| {
            self.stencil.sum_neighbours(row.number, colour as u64, &row.cells, source, &mut sums);
            visit(row.cells.clone(), &sums, &self.choices[colour][row.choices.clone()])
        });
        rows.sum()
    }

    /// Takes (D - W) x from `residual`. If x is made of integers of [`EXACT_BITS`] times one power of
    /// two, the only rounding is that of the last subtraction.
    pub(super) fn subtract_product(&self, x: &Vector, residual: &mut Vector) -> Result<(), Error> {
        self.budget.charge(2 * Self::iteration_work(self.region))?;
        for colour in 0..2 {
            self.for_sums(colour, &x[1 - colour], |span, sums, choices| {
                let ins = [sums, &x[colour][span.clone()], choices];
                self.stencil.kernel.update(
                    [&mut residual[colour][span]],
                    ins,
                    |[r], [sum, x, d]| ([r - masked(d, d * x - sum)], 0.0),
                )
            });
        }
        Ok(())
    }

    /// An x for which (D - W) x is `b`, but for a residual of about `reduction` times `b`.
    pub(super) fn solve(&self, b: &Vector, reduction: f64) -> Result<Vector, Error> {
        let kernel = self.stencil.kernel;
        let ([mut x0, mut x1], [mut residual, mut direction]) = (self.zeros()?, self.zeros()?);
        self.budget.charge(3 * Self::iteration_work(self.region))?;

        // Eliminating the second colour leaves (D₀ - W D₁⁻¹ W) x₀ = b₀ + W D₁⁻¹ b₁.
        let back_substitute = |x0: &[f64], x1: &mut [f64]| {
            self.for_sums(1, x0, |span, sums, choices| {
                let ins = [sums, &b[1][span.clone()], choices];
                kernel.update([&mut x1[span]], ins, |_, [sum, b, d]| {
                    ([masked(d, (b + sum) / d)], 0.0)
                })
            })
        };
        back_substitute(&x0, &mut x1);
        let mut norm = self.for_sums(0, &x1, |span, sums, choices| {
            let ins = [sums, &b[0][span.clone()], choices];
            kernel.update([&mut residual[span]], ins, |_, [sum, b, d]| {
                with_square(masked(d, b + sum))
            })
        });

        // Until the end, `x1` is only room for the first half of a product.
        let (enough, mut beta) = (norm * reduction * reduction, 0.0);
        while norm > enough {
            self.budget.charge(Self::iteration_work(self.region))?;
            let diagonal: f64 = self.rows[0]
                .iter()
                .map(|Row { cells: span, choices, .. }| {
                    let ins = [&residual[span.clone()], &self.choices[0][choices.clone()]];
                    kernel.update([&mut direction[span.clone()]], ins, |[p], [r, d]| {
                        let p = r + beta * p;
                        ([p], d * p * p)
                    })
                })
                .sum();
            let off_diagonal = self.for_sums(1, &direction, |span, sums, choices| {
                kernel.update([&mut x1[span]], [sums, choices], |_, [sum, d]| {
                    let share = masked(d, sum / d);
                    ([share], share * sum)
                })
            });
            if diagonal <= off_diagonal {
                // Only rounding can do this. The caller sees how good the solution is.
                break;
            }
            let alpha = norm / (diagonal - off_diagonal);
            let next_norm = self.for_sums(0, &x1, |span, sums, choices| {
                let ins = [sums, &direction[span.clone()], choices];
                kernel.update(
                    [&mut x0[span.clone()], &mut residual[span]],
                    ins,
                    |[x, r], [sum, p, d]| {
                        let r = r - alpha * masked(d, d * p - sum);
                        ([x + alpha * p, r], r * r)
                    },
                )
            });
            (beta, norm) = (next_norm / norm, next_norm);
        }
        back_substitute(&x0, &mut x1);
        Ok([x0, x1])
    }

    /// Rounds each number of `x` to a multiple of `unit`, a power of two.
    pub(super) fn round(&self, x: &mut Vector, unit: f64) {
        self.cells()
            .for_each(|(colour, at)| x[colour][at] = (x[colour][at] / unit) as i64 as f64 * unit);
    }

    /// The power of two that the largest number of `x` is under.
    pub(super) fn bits(&self, x: &Vector) -> i64 {
        libm::frexp(self.cells().map(|(colour, at)| x[colour][at].abs()).fold(0.0, f64::max))
            .1
            .into()
    }
}

/// A value on a transient square, and 0 on any other.
#[inline]
fn masked(choices: f64, value: f64) -> f64 {
    if choices > 0.0 { value } else { 0.0 }
}

#[inline]
fn with_square(value: f64) -> ([f64; 1], f64) {
    ([value], value * value)
}
