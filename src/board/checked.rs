//! Squares and windows made from a caller's text and numbers, which may be refused. They are kept
//! apart from those types because the errors hold squares and windows themselves.

use std::str::FromStr;

use super::{Error, Square, Window, excerpt};

impl FromStr for Square {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        parse_name(text.trim())
            .or_else(|| parse_numbers(text))
            .ok_or_else(|| Error::Name(excerpt(text)))
    }
}

fn parse_numbers(text: &str) -> Option<Square> {
    let (row, column) = text.split_once(',')?;
    Some(Square::new(row.trim().parse().ok()?, column.trim().parse().ok()?))
}

pub(super) fn parse_name(name: &str) -> Option<Square> {
    let (file, rank) = name.split_at(name.bytes().take_while(u8::is_ascii_alphabetic).count());
    if !rank.bytes().all(|digit| digit.is_ascii_digit()) {
        return None;
    }
    let file = file.bytes().try_fold(0_u64, |number, letter| {
        number.checked_mul(26)?.checked_add(u64::from(letter.to_ascii_uppercase() - b'A' + 1))
    })?;
    let from_zero = |number: u64| i64::try_from(number.checked_sub(1)?).ok();
    Some(Square::new(from_zero(rank.parse().ok()?)?, from_zero(file)?))
}

impl Window {
    /// The window of `rows` by `columns` squares that has `first` in its lowest row and column.
    ///
    /// # Errors
    /// If a side is outside 1 to 2^31 - 1, or `first` lies beyond ±2x10^18.
    pub fn new(first: Square, rows: i64, columns: i64) -> Result<Self, Error> {
        if ![rows, columns].iter().all(|side| (1..=i32::MAX.into()).contains(side)) {
            return Err(Error::WindowSize(rows, columns));
        }
        if !Self::IN_RANGE.contains(first) {
            return Err(Error::OutOfRange(first));
        }
        Ok(Self::spanning(
            first.row..=first.row + rows - 1,
            first.column..=first.column + columns - 1,
        ))
    }
}
