//! A number for each square of a window.

use dashu_int::UBig;

use super::result::Fraction;
use super::scaled_float::ScaledFloat;
use crate::board::{Square, Window};
use crate::solver::{Budget, Error};

/// A number for each square of a window, as a double and perhaps as a fraction.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub(super) window: Window,
    pub(crate) values: Vec<f64>,
    /// Empty unless they were asked for. `None` is infinity.
    pub(crate) fractions: Vec<Option<Fraction>>,
}

impl Table {
    /// The numbers, row by row.
    #[must_use]
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The number of one square, unless it lies outside the window.
    #[must_use]
    pub fn get(&self, square: Square) -> Option<f64> {
        Some(self.values[self.window.position(square)?])
    }

    /// The same as a fraction, if fractions were asked for and the number is finite.
    #[must_use]
    pub fn exact(&self, square: Square) -> Option<&Fraction> {
        self.fractions.get(self.window.position(square)?)?.as_ref()
    }

    pub(super) fn zeros(window: Window, is_exact: bool, budget: &Budget) -> Result<Self, Error> {
        let bytes = window.area().saturating_mul(if is_exact { 128 } else { 8 });
        budget.hold(bytes)?;
        budget.charge(bytes)?;
        let (count, zero) =
            (window.area() as usize, Fraction::new(UBig::ZERO, &UBig::ONE, budget)?);
        let fractions = vec![Some(zero); if is_exact { count } else { 0 }];
        Ok(Self { window, values: vec![0.0; count], fractions })
    }

    pub(super) fn is_exact(&self) -> bool {
        !self.fractions.is_empty()
    }

    /// Sets a number that has no fraction.
    pub(super) fn set(&mut self, square: Square, value: f64) {
        let index = self.window.index(square);
        self.values[index] = value;
        self.fractions.get_mut(index).map(Option::take);
    }

    pub(super) fn set_exact(
        &mut self,
        square: Square,
        numerator: UBig,
        denominator: &UBig,
        budget: &Budget,
    ) -> Result<(), Error> {
        let index = self.window.index(square);
        self.values[index] = ScaledFloat::ratio(&numerator, denominator).to_f64();
        let fraction = Fraction::new(numerator, denominator, budget)?;
        budget.hold((fraction.numerator.len() + fraction.denominator.len()) as u64)?;
        self.fractions[index] = Some(fraction);
        Ok(())
    }
}
