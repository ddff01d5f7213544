//! The preconditioner of conjugate gradients: the same system on a coarse grid of *patches*, each
//! about 16 squares a side (two-level additive aggregation).
//!
//! An iteration carries a change only two moves further, so by itself it needs about half as many
//! iterations as the board's side. The coarse system has one unknown for each patch and is solved
//! directly, which carries a change across the whole board at once. On 1000x1000 a solve then takes 65
//! iterations in place of about 500.
//!
//! With Z for the matrix that copies each patch's number to its squares, and S for the fine matrix,
//! the coarse matrix is Zᵀ S Z. It is positive definite whatever the blocks and the leaper. And a poor
//! preconditioner could cost only time: the bound on the error does not depend on it.

use std::ops::Range;

use super::cholesky::Cholesky;
use super::system::{Row, System, masked};
use crate::solver::walk::simd::BLOCK;
use crate::solver::{Error, Lease};

/// Patches grow to keep to this many across the board, since the factorisation costs its fourth power.
const MOST_ACROSS: usize = 96;

/// How the board is divided.
#[derive(Clone, Copy)]
struct Patches {
    /// In squares. It is at least two moves, so S joins a patch only to the eight around it.
    side: usize,
    rows: usize,
    columns: usize,
    /// The cells in one row of the board.
    width: usize,
}

/// One row of cells for each row of patches. Rows of the board are added to it or read from it whole,
/// which can be done with vector instructions.
pub(super) struct Strips {
    cells: Vec<f64>,
    patches: Patches,
    _lease: Lease,
}

pub(super) struct CoarseGrid {
    patches: Patches,
    factors: Cholesky,
    /// What the coarse solution is multiplied by, since the residual is not divided by its diagonal.
    weight: f64,
}

impl Patches {
    fn new(system: &System<'_>) -> Self {
        let (bounds, leg) = (system.region.bounds, system.region.leaper.legs().0 as usize);
        let side = (2 * leg).max(bounds.short_side() as usize / MOST_ACROSS);
        let side = side.next_multiple_of(2 * BLOCK);
        let [rows, columns] =
            [bounds.rows(), bounds.columns()].map(|n| (n as usize).div_ceil(side));
        let width = (bounds.columns() as usize).div_ceil(2).next_multiple_of(BLOCK);
        Self { side, rows, columns, width }
    }

    fn count(self) -> usize {
        self.rows * self.columns
    }

    /// The row and column of a patch. They are numbered across the short side, to keep the band narrow.
    fn position(self, patch: usize) -> [usize; 2] {
        if self.rows < self.columns {
            [patch % self.rows, patch / self.rows]
        } else {
            [patch / self.columns, patch % self.columns]
        }
    }

    /// No two patches of one class, of nine, have a neighbour in common.
    fn class(self, patch: usize) -> usize {
        let [row, column] = self.position(patch);
        row % 3 * 3 + column % 3
    }

    fn are_near(self, one: usize, other: usize) -> bool {
        self.position(one).into_iter().zip(self.position(other)).all(|(x, y)| x.abs_diff(y) <= 1)
    }

    /// A patch's cells among the strips.
    fn cells(self, patch: usize) -> Range<usize> {
        let ([row, column], cells) = (self.position(patch), self.side / 2);
        row * self.width + column * cells..row * self.width + self.width.min((column + 1) * cells)
    }

    fn strips(self, system: &System<'_>) -> Result<Strips, Error> {
        let lease = system.budget.lease(8 * (self.rows * self.width) as u64)?;
        Ok(Strips { cells: vec![0.0; self.rows * self.width], patches: self, _lease: lease })
    }
}

impl Strips {
    /// The strip that a row of the board lies in.
    pub(super) fn of(&mut self, row: &Row) -> &mut [f64] {
        let Patches { side, width, .. } = self.patches;
        &mut self.cells[row.number as usize / side * width..][..width]
    }

    pub(super) fn clear(&mut self) {
        self.cells.fill(0.0);
    }

    fn sums(&self) -> Vec<f64> {
        let sum = |patch| self.cells[self.patches.cells(patch)].iter().sum();
        (0..self.patches.count()).map(sum).collect()
    }

    fn fill(&mut self, value: impl Fn(usize) -> f64) {
        for patch in 0..self.patches.count() {
            self.cells[self.patches.cells(patch)].fill(value(patch));
        }
    }
}

impl CoarseGrid {
    pub(super) fn new(system: &System<'_>) -> Result<Self, Error> {
        let (patches, kernel) = (Patches::new(system), system.kernel());
        let (mut strips, [mut ones, mut shares]) = (patches.strips(system)?, system.zeros()?);
        // One product with S gives the columns of a whole class of patches, since they do not overlap.
        let _lease = system.budget.lease(9 * 8 * patches.count() as u64)?;
        let mut products = vec![Vec::new(); 9];
        for class in (0..patches.count()).map(|patch| patches.class(patch)) {
            if !products[class].is_empty() {
                continue;
            }
            system.budget.charge(System::iteration_work(system.region))?;
            strips.fill(|patch| f64::from(patches.class(patch) == class));
            system.for_rows(0, |row, choices| {
                let ins = [strips.of(row), choices];
                kernel.update([&mut ones[row.cells.clone()]], ins, |_, [one, d]| {
                    ([masked(d, one)], 0.0)
                })
            });
            system.share_out(&ones, &mut shares);
            strips.clear();
            system.for_sums(0, &shares, |row, sums, choices| {
                let ins = [sums, &ones[row.cells.clone()], choices];
                kernel.update([strips.of(row)], ins, |[total], [sum, one, d]| {
                    ([total + masked(d, d * one - sum)], 0.0)
                })
            });
            products[class] = strips.sums();
        }
        let entry = |row: usize, column: usize| {
            if patches.are_near(row, column) { products[patches.class(column)][row] } else { 0.0 }
        };
        let band = patches.rows.min(patches.columns) + 1;
        let factors = Cholesky::new(patches.count(), band, entry, system.budget)?;
        Ok(Self { patches, factors, weight: system.region.leaper.moves().len() as f64 })
    }

    /// Strips of zeros.
    pub(super) fn strips(&self, system: &System<'_>) -> Result<Strips, Error> {
        self.patches.strips(system)
    }

    /// The work of one [`correct`](Self::correct).
    pub(super) fn work(&self) -> u64 {
        self.factors.work() + 30 * self.patches.count() as u64
    }

    /// Replaces the strips of a residual by those of its correction, and gives the product of the two.
    pub(super) fn correct(&self, strips: &mut Strips) -> f64 {
        let sums = strips.sums();
        let solution = self.factors.solve(&sums);
        strips.fill(|patch| self.weight * solution[patch]);
        self.weight * sums.iter().zip(&solution).map(|(sum, x)| sum * x).sum::<f64>()
    }
}
