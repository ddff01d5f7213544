//! Big integers as text, which is how they leave the solvers.

use dashu_int::UBig;
use dashu_int::ops::BitTest;

use super::{Budget, Error};

/// The work of writing a number of so many bits.
pub(super) fn work(bits: u64) -> u64 {
    let words = bits / 64;
    words.saturating_mul(words.isqrt() + 4).saturating_mul(20).saturating_add(60)
}

pub(super) fn write(number: &UBig, budget: &Budget) -> Result<String, Error> {
    budget.charge(work(number.bit_len() as u64))?;
    Ok(number.to_string())
}
