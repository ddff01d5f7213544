//! The fields that responses share, and the check on a response's size.

use super::{Change, Error, Limit, Limits, pb};
use crate::board::{Square, Window};
use crate::solver::Budget;
use crate::solver::walk::Fraction;

/// The largest message that a gRPC client takes unless told otherwise.
const DEFAULT_CLIENT_BYTES: u64 = 4 << 20;

/// No square of a list is encoded in fewer bytes.
pub(super) const LEAST_SQUARE_BYTES: u64 = 6;
/// The memory of one square of a response, with its name, and the work of making it.
pub(super) const SQUARE_MEMORY: u64 = 96;
const SQUARE_WORK: u64 = 100;

/// The most bytes that a response may have, and the field that decides its size.
#[derive(Clone, Copy)]
pub(super) struct SizeLimit {
    field: &'static str,
    remedy: Change,
    /// Whether the field lifts the limit of a default client, or `None` if it cannot.
    is_set: Option<bool>,
    limit: u64,
}

impl SizeLimit {
    /// For a response with a value for each square of a window.
    pub(super) fn by_window(is_set: bool, limits: &Limits) -> Self {
        Self {
            field: "window",
            remedy: Change::Shrink,
            is_set: Some(is_set),
            limit: limits.response_bytes,
        }
    }

    /// For a response that lists routes.
    pub(super) fn by_max_squares(is_set: bool, limits: &Limits) -> Self {
        Self {
            field: "max_squares",
            remedy: Change::Lower,
            is_set: Some(is_set),
            limit: limits.response_bytes,
        }
    }

    /// For a response that is one fraction.
    pub(super) fn by_exact(limits: &Limits) -> Self {
        Self {
            field: "exact",
            remedy: Change::Omit,
            is_set: Some(true),
            limit: limits.response_bytes,
        }
    }

    /// For a response that must always suit a default client.
    pub(super) fn always(remedy: Change, field: &'static str, limits: &Limits) -> Self {
        Self { field, remedy, is_set: None, limit: limits.response_bytes }
    }

    pub(super) fn bytes(self) -> u64 {
        if self.is_set == Some(true) { self.limit } else { self.limit.min(DEFAULT_CLIENT_BYTES) }
    }

    pub(super) fn check(self, bytes: u64) -> Result<(), Error> {
        if bytes <= self.bytes() {
            Ok(())
        } else if self.bytes() < self.limit {
            let too_large = || Error::TooLarge(self.remedy.of(self.field));
            Err(self.is_set.map_or_else(too_large, |_| Error::NeedsField(self.field)))
        } else {
            let refusal = Error::exceeded(Limit::ResponseBytes, self.limit, bytes);
            Err(refusal.because_of(self.remedy, self.field))
        }
    }

    /// Checks a finished response, and counts the memory and the work of encoding it.
    pub(super) fn admit<M: prost::Message>(self, message: M, budget: &Budget) -> Result<M, Error> {
        let bytes = message.encoded_len() as u64;
        self.check(bytes)?;
        budget.charge(bytes)?;
        budget.hold(bytes)?;
        Ok(message)
    }
}

pub(super) fn square_list(squares: &[Square], budget: &Budget) -> Result<Vec<pb::Square>, Error> {
    budget.charge(SQUARE_WORK * squares.len() as u64)?;
    budget.hold(SQUARE_MEMORY * squares.len() as u64)?;
    Ok(squares.iter().copied().map(pb::Square::from).collect())
}

impl From<Square> for pb::Square {
    fn from(square: Square) -> Self {
        Self {
            name: square.name().unwrap_or_default(),
            row: Some(square.row),
            column: Some(square.column),
        }
    }
}

/// The size check has already refused any window whose sides do not fit.
impl From<Window> for pb::Window {
    fn from(window: Window) -> Self {
        let Square { row, column } = window.first();
        Self {
            row: Some(row),
            column: Some(column),
            rows: window.rows() as i32,
            columns: window.columns() as i32,
        }
    }
}

impl From<Fraction> for pb::Fraction {
    fn from(Fraction { numerator, denominator }: Fraction) -> Self {
        Self { numerator, denominator }
    }
}
