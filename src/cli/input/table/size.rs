//! The line above the rows that gives their size.

use crate::cli::input::records::tokens;

/// A size line: a count of rows, or two sides in either order, since judges differ.
pub(super) struct Size(Vec<usize>);

impl Size {
    pub fn read(text: &str) -> Option<Self> {
        let sides =
            tokens(text).flat_map(|it| it.split(['x', 'X', '×'])).filter(|it| !it.is_empty());
        let sides = sides.take(3).map(|side| side.parse().ok().filter(|_| !side.starts_with('0')));
        sides.collect::<Option<_>>().map(Self).filter(|size| matches!(size.0.len(), 1 | 2))
    }

    pub fn fits(&self, rows: usize, columns: usize) -> bool {
        self.0 == [rows] || self.0 == [rows, columns] || self.0 == [columns, rows]
    }
}
