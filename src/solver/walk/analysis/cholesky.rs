//! Cholesky's factorisation of a symmetric, positive definite band matrix.
//!
//! It is written here because the linear algebra crates use fused multiply-add where the CPU has it,
//! and our results must have the same bits everywhere.

use crate::solver::walk::simd::{BLOCK, Kernel};
use crate::solver::{Budget, Error, Lease};

/// The lower triangular L for which L Lᵀ is the matrix.
pub(super) struct Cholesky {
    /// For each row, the `band` entries before its diagonal. Those left of the first column are 0.
    lower: Vec<f64>,
    /// One over each entry of the diagonal.
    inverses: Vec<f64>,
    band: usize,
    kernel: Kernel,
    _lease: Lease,
}

impl Cholesky {
    /// `entry(row, column)` is asked for on the diagonal and up to `band` columns before it.
    ///
    /// An unknown whose pivot is not positive, such as one with an empty row, is left out and solves to 0.
    pub(super) fn new(
        size: usize,
        band: usize,
        entry: impl Fn(usize, usize) -> f64,
        budget: &Budget,
    ) -> Result<Self, Error> {
        let (band, kernel) = (band.next_multiple_of(BLOCK), Kernel::detect());
        let lease = budget.lease(8 * (size * (band + 3)) as u64)?;
        let (mut lower, mut inverses) = (Vec::with_capacity(size * band), Vec::with_capacity(size));
        for row in 0..size {
            budget.charge((band * (20 + band / 4)) as u64)?;
            // The new row, after enough zeros to line it up with any earlier one.
            let mut new = vec![0.0; 2 * band];
            for column in row.saturating_sub(band)..row {
                let at = column + band - row;
                let known = kernel.dot(&new[at..][..band], &lower[column * band..][..band]);
                new[band + at] = (entry(row, column) - known) * inverses[column];
            }
            let pivot: f64 = entry(row, row) - kernel.dot(&new[band..], &new[band..]);
            inverses.push(if pivot > 0.0 { 1.0 / pivot.sqrt() } else { 0.0 });
            lower.extend_from_slice(&new[band..]);
        }
        Ok(Self { lower, inverses, band, kernel, _lease: lease })
    }

    /// The work of one [`solve`](Self::solve).
    pub(super) fn work(&self) -> u64 {
        (self.inverses.len() * (40 + self.band / 2)) as u64
    }

    pub(super) fn solve(&self, b: &[f64]) -> Vec<f64> {
        let band = self.band;
        let rows = self.lower.chunks(band).zip(&self.inverses).enumerate();
        let mut x = [&vec![0.0; band], b].concat();
        for (row, (lower, inverse)) in rows.clone() {
            x[band + row] = (x[band + row] - self.kernel.dot(lower, &x[row..][..band])) * inverse;
        }
        for (row, (lower, inverse)) in rows.rev() {
            x[band + row] *= inverse;
            let solved = x[band + row];
            x[row..].iter_mut().zip(lower).for_each(|(x, entry)| *x -= entry * solved);
        }
        x.split_off(band)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_solution_satisfies_every_equation_that_is_not_empty() {
        for (size, band) in [(1, 1), (7, 2), (40, 8), (60, 13)] {
            let is_empty = |row: usize| row % 11 == 5;
            let entry = |row: usize, column: usize| match row.abs_diff(column) {
                _ if is_empty(row) || is_empty(column) => 0.0,
                0 => 6.1 * band as f64,
                apart if apart <= band => -1.0 - ((row + column) % 3) as f64,
                _ => 0.0,
            };
            let b: Vec<_> = (0..size).map(|row| (row * 7 % 5) as f64 - 1.5).collect();
            let x = Cholesky::new(size, band, entry, &Budget::default()).unwrap().solve(&b);
            for row in 0..size {
                let product: f64 = (0..size).map(|column| entry(row, column) * x[column]).sum();
                let error = if is_empty(row) { x[row] } else { product - b[row] };
                assert!(error.abs() < 1e-12, "row {row} of {size}");
            }
        }
    }
}
