//! The linear system of a walk that ends.
//!
//! The unknowns are the *transient* squares: those that the walk can stand on without having ended.
//! Let D hold each one's number of choices, and let W join those one move apart. The matrix D - W is
//! symmetric and positive definite, its entries are integers, and its inverse is nonnegative.

use std::ops::Range;

use crate::board::Square;
use crate::solver::flood::Flood;
use crate::solver::walk::options::EdgeRule;
use crate::solver::walk::region::WalkRegion;
use crate::solver::walk::simd::{CellGrid, Kernel, LATE_STEP, Stencil};
use crate::solver::{Budget, Error};

/// Numbers of at most this many bits can be multiplied by D - W with no rounding.
pub(super) const EXACT_BITS: i64 = 48;

/// A number for each square, by colour. It is 0 on the squares that are not transient.
pub(super) type Vector = [CellGrid; 2];

/// Where a square's number is in a [`Vector`]: its colour and its cell.
pub(super) type Place = (usize, usize);

/// The cells of one colour in one row of the board.
pub(super) struct Row {
    pub(super) number: i64,
    pub(super) cells: Range<usize>,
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
    /// The system of the squares that routes join to some roots without crossing a target.
    pub(super) fn joined_to(
        region: &'a WalkRegion,
        rule: EdgeRule,
        roots: &[Square],
        budget: &'a Budget,
    ) -> Result<Self, Error> {
        let mut walls = region.board.clone();
        region.targets.iter().try_for_each(|&target| walls.block(target))?;
        let flood = Flood::new(&walls, region.leaper, budget)?.rooted(roots.iter().copied())?;
        Self::new(region, rule, flood.into_component()?.squares(), budget)
    }

    /// The system of some free squares, less the targets and those that it does not [cover](Self::covers).
    /// Each must have a move, unless the knight can fall off.
    pub(super) fn new(
        region: &'a WalkRegion,
        rule: EdgeRule,
        squares: impl Iterator<Item = Square>,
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

        budget.charge(15 * region.bounds.area())?;
        let ways = region.leaper.moves().len();
        let interior =
            region.bounds.inset(region.leaper.legs().0).filter(|_| region.board.is_open());
        for square in squares.filter(|&square| !region.is_target(square)) {
            let Some((colour, at)) = system.place_of(square) else { continue };
            let mut choices = ways;
            if rule == EdgeRule::LegalOnly
                && !interior.is_some_and(|interior| interior.contains(square))
            {
                budget.charge(150)?;
                choices = region.board.neighbours(square, region.leaper).count();
            }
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

    fn place_of(&self, square: Square) -> Option<Place> {
        (0..2).find_map(|colour| Some((colour, self.stencil.index(square, colour as u64)?)))
    }

    /// A leaper with both legs odd keeps to half of the region, which is all that a system covers.
    pub(super) fn covers(&self, square: Square) -> bool {
        self.place_of(square).is_some()
    }

    /// The place of a square, if it is transient.
    pub(super) fn place(&self, square: Square) -> Option<Place> {
        let square = Some(square).filter(|&square| self.region.bounds.contains(square))?;
        self.place_of(square).filter(|&(colour, at)| self.choices[colour][at] > 0.0)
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

    /// The work of one iteration of conjugate gradients.
    pub(super) fn iteration_work(region: &WalkRegion) -> u64 {
        200 + region.bounds.rows() as u64 * (150 + 3 * region.bounds.columns() as u64 / 2)
    }

    pub(super) fn kernel(&self) -> Kernel {
        self.stencil.kernel
    }

    /// Calls `visit` for each row of a colour, with its choices. Adds up what it gives.
    pub(super) fn for_rows(
        &self,
        colour: usize,
        mut visit: impl FnMut(&Row, &[f64]) -> f64,
    ) -> f64 {
        let rows = self.rows[colour].iter();
        rows.map(|row| visit(row, &self.choices[colour][row.choices.clone()])).sum()
    }

    /// Like [`for_rows`](Self::for_rows), but first gives the sums of the row's neighbours in `source`.
    pub(super) fn for_sums(
        &self,
        colour: usize,
        source: &[f64],
        mut visit: impl FnMut(&Row, &[f64], &[f64]) -> f64,
    ) -> f64 {
        let mut sums = Vec::new();
        self.for_rows(colour, |row, choices| {
            self.stencil.sum_neighbours(row.number, colour as u64, &row.cells, source, &mut sums);
            visit(row, &sums, choices)
        })
    }

    /// Sets `shares` to D₁⁻¹ W x, for an x on the first colour, and gives xᵀ W D₁⁻¹ W x.
    pub(super) fn share_out(&self, x: &[f64], shares: &mut [f64]) -> f64 {
        self.for_sums(1, x, |row, sums, choices| {
            self.kernel().update(
                [&mut shares[row.cells.clone()]],
                [sums, choices],
                |_, [sum, d]| {
                    let share = masked(d, sum / d);
                    ([share], share * sum)
                },
            )
        })
    }

    /// Takes (D - W) x from `residual`. If x is made of integers of [`EXACT_BITS`] times one power of
    /// two, the only rounding is that of the last subtraction.
    pub(super) fn subtract_product(&self, x: &Vector, residual: &mut Vector) -> Result<(), Error> {
        self.budget.charge(2 * Self::iteration_work(self.region))?;
        for colour in 0..2 {
            self.for_sums(colour, &x[1 - colour], |row, sums, choices| {
                let ins = [sums, &x[colour][row.cells.clone()], choices];
                self.kernel().update(
                    [&mut residual[colour][row.cells.clone()]],
                    ins,
                    |[r], [sum, x, d]| ([r - masked(d, d * x - sum)], 0.0),
                )
            });
        }
        Ok(())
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
pub(super) fn masked(choices: f64, value: f64) -> f64 {
    if choices > 0.0 { value } else { 0.0 }
}
