//! The exact solution of the walk's system, from many solutions in doubles (Wan's numerical lifting).
//!
//! Each solve gives about 40 more bits of the answer, and leaves a residual of small integers for
//! the next. With twice as many bits as the determinant can have, a continued fraction finds the
//! denominator. The result is then checked against every equation, in integers.

use dashu_int::ops::{BitTest, DivRem, UnsignedAbs};
use dashu_int::{IBig, UBig};
use foldhash::HashMap;

use super::conjugate_gradients::{BEST_REDUCTION, ConjugateGradients};
use super::system::{EXACT_BITS, Place, System};
use crate::board::Square;
use crate::solver::walk::scaled_float::power_of_two;
use crate::solver::{Error, Lease};

/// Bits beyond those that the determinant calls for, to cover the size of the residual and the inverse.
const SPARE_BITS: u64 = 160;
/// About how many bits one solve gives.
const USUAL_BITS: u64 = 40;

/// Fractions with one denominator.
pub(super) struct Solution {
    pub(super) numerators: HashMap<Place, UBig>,
    pub(super) denominator: UBig,
    _lease: Lease,
}

/// Solves (D - W) x = b.
pub(super) fn solve(system: &System<'_>, b: impl Fn(Square) -> u8) -> Result<Solution, Error> {
    let (region, budget) = (system.region, system.budget);
    let squares: Vec<_> = region
        .bounds
        .squares()
        .filter_map(|square| Some((square, system.place(square)?)))
        .collect();
    let choices = |(colour, at): Place| system.choices[colour][at];
    // The determinant of a positive definite matrix is at most the product of its diagonal (Hadamard).
    let determinant_bits =
        squares.iter().map(|&(_, place)| libm::log2(choices(place))).sum::<f64>() as u64 + 1;
    let (count, words) = (squares.len() as u64, (2 * determinant_bits + SPARE_BITS) / 64 + 1);
    let solve_work = ConjugateGradients::least_work(region);
    budget.foresee(
        (64 * words / USUAL_BITS).saturating_mul((count * words).saturating_add(solve_work)),
    )?;
    let lease = budget.lease(count.saturating_mul(100 + 16 * words))?;

    let solver = ConjugateGradients::new(system)?;
    let mut residual = system.zeros()?;
    for &(square, (colour, at)) in &squares {
        residual[colour][at] = b(square).into();
    }
    // The solution is `digits` over 2^`bits`, plus the solution for `residual` over the same.
    let (mut digits, mut bits) = (vec![IBig::ZERO; squares.len()], 0);
    while bits < 2 * determinant_bits + SPARE_BITS {
        let mut next = solver.solve(&residual, BEST_REDUCTION)?;
        let shift = EXACT_BITS - system.bits(&next).max(system.bits(&residual));
        if shift < 1 {
            return Err(Error::Inaccurate);
        }
        budget.charge(10 * region.bounds.area() + count * (60 + bits / 32))?;
        for (colour, at) in system.cells() {
            next[colour][at] *= power_of_two(shift);
            residual[colour][at] *= power_of_two(shift);
        }
        system.round(&mut next, 1.0);
        system.subtract_product(&next, &mut residual)?;
        for (number, &(_, (colour, at))) in digits.iter_mut().zip(&squares) {
            *number <<= shift as usize;
            *number += next[colour][at] as i64;
        }
        bits += shift as u64;
    }

    // Most squares' denominators divide the product of those found before them.
    let digits: Vec<_> = digits.into_iter().map(UnsignedAbs::unsigned_abs).collect();
    let (mut denominator, bits, product_work) = (UBig::ONE, bits as usize, 300 + words * words);
    let nearest = |scaled: UBig| (scaled + (UBig::ONE << (bits - 1))) >> bits;
    for number in &digits {
        budget.charge(product_work)?;
        let most_bits =
            determinant_bits as usize + 2 - denominator.bit_len().min(determinant_bits as usize);
        let factor = best_denominator(number * &denominator, UBig::ONE << bits, most_bits);
        budget.charge(factor.bit_len() as u64 * (100 + 4 * words))?;
        denominator *= factor;
    }
    budget.charge(count * product_work)?;
    let numerators: HashMap<_, _> = squares
        .iter()
        .zip(digits)
        .map(|(&(_, place), number)| (place, nearest(number * &denominator)))
        .collect();

    let holds = |&(square, place)| {
        let given = &denominator * b(square);
        &numerators[&place] * choices(place) as u8
            == system.neighbours(square).fold(given, |sum, other| sum + &numerators[&other])
    };
    if squares.iter().all(holds) {
        Ok(Solution { numerators, denominator, _lease: lease })
    } else {
        Err(Error::Inaccurate)
    }
}

/// The denominator of the last convergent of `top / bottom` that has at most `most_bits` bits.
fn best_denominator(top: UBig, bottom: UBig, most_bits: usize) -> UBig {
    let (mut rest, mut top) = (top % &bottom, bottom);
    let (mut before, mut best) = (UBig::ZERO, UBig::ONE);
    while rest != UBig::ZERO {
        let (quotient, remainder) = top.div_rem(&rest);
        let next = quotient * &best + before;
        if next.bit_len() > most_bits {
            break;
        }
        (before, best, top, rest) = (best, next, rest, remainder);
    }
    best
}
