//! Survival by squaring the matrix of two steps. It costs the cube of the squares, but every sum is
//! of nonnegative terms with their own exponents, so no shape of board can mislead it.

use crate::solver::walk::graph::Graph;
use crate::solver::walk::scaled_float::ScaledFloat;
use crate::solver::{Budget, Error};

/// The work of one term of a product.
const TERM_WORK: u64 = 3;

/// The work for a colour of so many squares.
pub(super) fn work(squares: u64, steps: u64) -> u64 {
    (squares.saturating_pow(3) / 2).saturating_mul(TERM_WORK * u64::from(steps.max(1).ilog2()))
}

/// The survival of a fall-off walk on the whole of its component.
pub(super) fn survival(graph: &Graph, steps: u64, budget: &Budget) -> Result<ScaledFloat, Error> {
    let squares: Vec<_> = graph.occupied(u64::MAX - 1).collect();
    let size = squares.len();
    budget.foresee(work(size as u64, steps))?;
    let _lease = budget.lease(40 * (size * size) as u64)?;
    let share = 1.0 / graph.ways as f64;

    let mut power = vec![ScaledFloat::ZERO; size * size];
    for (row, &from) in power.chunks_mut(size).zip(&squares) {
        let mut chances = vec![0.0; size];
        for to in
            graph.nodes[from].neighbours().flat_map(|between| graph.nodes[between].neighbours())
        {
            chances[squares.partition_point(|&square| square < to)] += share * share;
        }
        row.iter_mut()
            .zip(chances)
            .for_each(|(entry, chance)| *entry = ScaledFloat::new(chance, 0));
    }
    // The chance, from each square, of surviving the steps dealt with so far.
    let first = |&square: &usize| {
        if steps % 2 == 1 {
            ScaledFloat::new(graph.nodes[square].neighbours().len() as f64 * share, 0)
        } else {
            ScaledFloat::ONE
        }
    };
    let mut survival: Vec<_> = squares.iter().map(first).collect();

    let dot = |one: &[ScaledFloat], other: &[ScaledFloat]| {
        ScaledFloat::dot(one.iter().copied().zip(other.iter().copied()))
    };
    let mut pairs = steps / 2;
    while pairs > 0 {
        if pairs % 2 == 1 {
            survival = power.chunks(size).map(|row| dot(row, &survival)).collect();
        }
        pairs /= 2;
        if pairs > 0 {
            let mut square = vec![ScaledFloat::ZERO; size * size];
            for (i, row) in power.chunks(size).enumerate() {
                budget.charge(TERM_WORK * ((i + 1) * size) as u64)?;
                // The matrix is symmetric, so its rows are its columns too.
                for (j, column) in power.chunks(size).enumerate().take(i + 1) {
                    square[i * size + j] = dot(row, column);
                    square[j * size + i] = square[i * size + j];
                }
            }
            power = square;
        }
    }
    Ok(survival[0])
}
