//! What may stand above the rows: a title, which has a word, or a size.

use crate::cli::input::records::tokens;

/// Whether a run of letters has three different ones that are not `ignored`.
pub(super) fn has_word(text: &str, ignored: impl Fn(char) -> bool) -> bool {
    text.split(|mark: char| !mark.is_alphabetic()).any(|run| {
        let mut letters = run.chars().filter(|&mark| !ignored(mark));
        let Some(first) = letters.next() else { return false };
        let second = letters.find(|&letter| letter != first);
        letters.any(|letter| letter != first && Some(letter) != second)
    })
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
}
