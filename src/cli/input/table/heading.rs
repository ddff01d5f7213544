//! What may stand above the rows: a title, a size or the header of a Moving AI map.

use super::row::{Remark, Row};
use crate::board::excerpt;
use crate::cli::input::cells::tokens;

/// Whether a token has three different letters besides those that are marks.
pub(super) fn is_word(token: &str, is_mark: impl Fn(char) -> bool) -> bool {
    let mut letters = token.chars().filter(|&mark| mark.is_alphabetic() && !is_mark(mark));
    let Some(first) = letters.next() else { return false };
    let second = letters.find(|&letter| letter != first);
    letters.any(|letter| letter != first && Some(letter) != second)
}

/// A size line: a count of rows, or two sides in either order, since judges differ.
pub(super) struct Size(usize, Option<usize>);

impl Size {
    pub fn read(text: &str) -> Option<Self> {
        let sides = tokens(text).flat_map(|token| token.split(['x', 'X', '×']));
        let mut sides = sides
            .filter(|side| !side.is_empty())
            .map(|side| side.parse().ok().filter(|_| !side.starts_with('0')));
        match (sides.next()?, sides.next(), sides.next()) {
            (Some(count), None, _) => Some(Self(count, None)),
            (Some(one), Some(Some(other)), None) => Some(Self(one, Some(other))),
            _ => None,
        }
    }

    pub fn fits(&self, rows: usize, columns: usize) -> bool {
        match *self {
            Self(count, None) => count == rows,
            Self(one, Some(other)) => [(rows, columns), (columns, rows)].contains(&(one, other)),
        }
    }

    /// Refuses a line that reads as a size other than that of the rows.
    pub fn check(row: &Row, rows: usize, columns: usize) -> Result<(), Remark> {
        match Self::read(&row.text) {
            Some(size) if !size.fits(rows, columns) => Err(row.remark(format!(
                "{:?} looks like a size, but the grid below is {rows}x{columns}; correct one or the other",
                excerpt(row.text.trim())
            ))),
            _ => Ok(()),
        }
    }
}

/// The height and the width in the four lines that lead a map of the Moving AI benchmarks.
pub(super) fn moving_ai_size(rows: &[Row]) -> Option<(usize, usize)> {
    let header = rows.get(..4)?;
    let value = |name: &str| {
        header.iter().find_map(|row| {
            let mut words = tokens(&row.text);
            words.next()?.eq_ignore_ascii_case(name).then(|| words.next().unwrap_or(""))
        })
    };
    value("type").and(value("map"))?;
    Some((value("height")?.parse().ok()?, value("width")?.parse().ok()?))
}
