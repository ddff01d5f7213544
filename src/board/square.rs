//! A square and its name.

use std::fmt;

/// A square, counted from 0: column 0 is file A and row 0 is rank 1.
///
/// Files continue as in a spreadsheet: Z, AA, AB. A square with a negative row or column has no
/// name, and prints as `row,column`. Both forms can be parsed.
///
/// ```
/// use knight_service::board::Square;
///
/// assert_eq!(" d4 ".parse(), Ok(Square::new(3, 3)));
/// assert_eq!(Square::new(0, 27).to_string(), "AB1");
/// assert_eq!(Square::new(-1, 2).to_string(), "-1,2");
/// assert_eq!("-1,2".parse(), Ok(Square::new(-1, 2)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Square {
    /// The row, counted from 0. Row 0 is rank 1.
    pub row: i64,
    /// The column, counted from 0. Column 0 is file A.
    pub column: i64,
}

impl Square {
    /// The square at a row and a column.
    #[must_use]
    pub const fn new(row: i64, column: i64) -> Self {
        Self { row, column }
    }

    /// The name in capitals, or `None` if the row or the column is negative.
    #[must_use]
    pub fn name(self) -> Option<String> {
        let rank = u64::try_from(self.row).ok()? + 1;
        let mut name = file_name(self.column)?;
        name.push_str(itoa::Buffer::new().format(rank));
        Some(name)
    }
}

/// The letters of a column, unless it is negative.
pub(crate) fn file_name(column: i64) -> Option<String> {
    let mut name = String::with_capacity(8);
    let mut rest = u64::try_from(column).ok()? + 1;
    while rest > 0 {
        name.insert(0, char::from(b'A' + ((rest - 1) % 26) as u8));
        rest = (rest - 1) / 26;
    }
    Some(name)
}

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name().unwrap_or_else(|| format!("{},{}", self.row, self.column)))
    }
}
