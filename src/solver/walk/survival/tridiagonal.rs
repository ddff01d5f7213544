//! The eigenvalues of a symmetric tridiagonal matrix, by QL iteration with Wilkinson's shift.

use crate::solver::{Budget, Error};

/// An eigenvalue, and the product of its unit eigenvector with each of three vectors.
#[derive(Clone, Copy, Debug)]
pub(super) struct Eigen {
    pub(super) value: f64,
    pub(super) products: [f64; 3],
}

/// Diagonalises the matrix whose diagonal is the `value`s, with `off_diagonal[i]` between rows i and
/// i + 1. The `products` begin as the three vectors and are rotated along, so that no eigenvector
/// is ever stored. Entries must be of about the size 1 or less. Says whether it converged.
pub(super) fn solve(
    rows: &mut [Eigen],
    off_diagonal: &[f64],
    budget: &Budget,
) -> Result<bool, Error> {
    let mut off_diagonal = off_diagonal[..rows.len() - 1].to_vec();
    off_diagonal.push(0.0);
    for first in 0..rows.len() {
        for sweeps in 0.. {
            let splits = |&at: &usize| {
                off_diagonal[at].abs() <= f64::EPSILON * rows[at].value.abs().max(0.125)
            };
            let last = (first..rows.len()).find(splits).unwrap_or(first);
            if last == first {
                break;
            }
            if sweeps == 60 {
                return Ok(false);
            }
            budget.charge(25 * (last - first) as u64)?;
            sweep(&mut rows[first..=last], &mut off_diagonal[first..=last]);
        }
    }
    Ok(true)
}

/// One implicit QL step on a block that does not split: a bulge is chased from the bottom to the top.
fn sweep(rows: &mut [Eigen], off_diagonal: &mut [f64]) {
    let last = rows.len() - 1;
    let slope = (rows[1].value - rows[0].value) / (2.0 * off_diagonal[0]);
    let shift =
        rows[0].value - off_diagonal[0] / (slope + (slope * slope + 1.0).sqrt().copysign(slope));

    let (mut sine, mut cosine, mut moved) = (1.0, 1.0, 0.0);
    let mut pivot = rows[last].value - shift;
    for at in (0..last).rev() {
        let (bulge, kept) = (sine * off_diagonal[at], cosine * off_diagonal[at]);
        let length = (bulge * bulge + pivot * pivot).sqrt();
        off_diagonal[at + 1] = length;
        if length == 0.0 {
            rows[at + 1].value -= moved;
            off_diagonal[last] = 0.0;
            return;
        }
        (sine, cosine) = (bulge / length, pivot / length);
        let lower = rows[at + 1].value - moved;
        let turned = (rows[at].value - lower) * sine + 2.0 * cosine * kept;
        moved = sine * turned;
        rows[at + 1].value = lower + moved;
        pivot = cosine * turned - kept;

        let (above, below) = (rows[at].products, rows[at + 1].products);
        rows[at].products = [0, 1, 2].map(|which| cosine * above[which] - sine * below[which]);
        rows[at + 1].products = [0, 1, 2].map(|which| sine * above[which] + cosine * below[which]);
    }
    rows[0].value -= moved;
    (off_diagonal[0], off_diagonal[last]) = (pivot, 0.0);
}
