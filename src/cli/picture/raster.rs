//! A picture laid out in cells: one for each square, or, in an overview, one for each block of squares.

use super::Picture;
use super::mark::{Colour, Mark};
use crate::board::{Square, Window, file_name};

/// The thin side of a long board is not shrunk below this many cells to keep its proportions.
const THIN_SIDE: u64 = 16;

/// Rows are counted upward, like ranks.
pub(super) struct Raster<'a> {
    pub rows: usize,
    pub columns: usize,
    window: Window,
    /// The rows and the columns of squares in one cell.
    block: (u64, u64),
    cells: Vec<Option<Mark<'a>>>,
}

impl<'a> Raster<'a> {
    pub fn full(picture: &Picture<'a>) -> Self {
        Self::within(picture, usize::MAX, usize::MAX)
    }

    /// Shrinks the picture, if need be, to this many cells. The cost follows the cells and the
    /// marks, so the window can be of any size.
    pub fn within(picture: &Picture<'a>, most_rows: usize, most_columns: usize) -> Self {
        let window = picture.window;
        let (height, width) = (window.rows() as u64, window.columns() as u64);
        let tall = height.div_ceil(most_rows.max(1) as u64);
        let wide = width.div_ceil(most_columns.max(1) as u64);
        let block = (
            tall.max(wide.min(height.div_ceil(THIN_SIDE))),
            wide.max(tall.min(width.div_ceil(THIN_SIDE))),
        );
        let (rows, columns) = (height.div_ceil(block.0) as usize, width.div_ceil(block.1) as usize);
        let mut raster = Self { rows, columns, window, block, cells: vec![None; rows * columns] };
        for &(square, mark) in &picture.marks {
            if let Some((row, column)) = raster.cell_of(square) {
                let cell = &mut raster.cells[row * columns + column];
                if cell.is_none_or(|other| other.weight() <= mark.weight()) {
                    *cell = Some(mark);
                }
            }
        }
        raster
    }

    pub fn is_overview(&self) -> bool {
        self.block != (1, 1)
    }

    pub fn cell_of(&self, square: Square) -> Option<(usize, usize)> {
        let first = self.window.first();
        self.window.contains(square).then(|| {
            let row = square.row.abs_diff(first.row) / self.block.0;
            (row as usize, (square.column.abs_diff(first.column) / self.block.1) as usize)
        })
    }

    /// The first square of a cell.
    fn square(&self, row: usize, column: usize) -> Square {
        let first = self.window.first();
        Square::new(
            first.row + (row as u64 * self.block.0) as i64,
            first.column + (column as u64 * self.block.1) as i64,
        )
    }

    pub fn mark(&self, row: usize, column: usize) -> Option<Mark<'a>> {
        self.cells[row * self.columns + column]
    }

    /// The marks, each with its row and column.
    pub fn marks(&self) -> impl Iterator<Item = ((usize, usize), Mark<'a>)> {
        let place = |index| (index / self.columns, index % self.columns);
        self.cells
            .iter()
            .enumerate()
            .filter_map(move |(index, mark)| Some((place(index), (*mark)?)))
    }

    pub fn colour(&self, row: usize, column: usize) -> Colour {
        match self.mark(row, column) {
            Some(mark) => mark.colour(),
            None if self.is_overview() => Colour::PLAIN,
            None => Colour::chequer(self.square(row, column)),
        }
    }

    pub fn rank(&self, row: usize) -> String {
        rank_label(self.window, self.square(row, 0).row)
    }

    pub fn file(&self, column: usize) -> String {
        file_label(self.window, self.square(0, column).column)
    }

    /// What a reader must be told. Without labels in the cells, that includes the scale of the shades.
    pub fn notes(&self, picture: &Picture, has_labels: bool) -> Vec<String> {
        let (rows, columns) = self.block;
        let notes = [
            (!has_names(self.window)).then(|| "rows and columns count from 0".to_owned()),
            self.is_overview().then(|| format!("each cell is {rows}x{columns} squares")),
            picture
                .darkest
                .as_ref()
                .filter(|_| !has_labels)
                .map(|top| format!("shades run up to {top}")),
            (!has_labels).then(|| "--window shows the detail".to_owned()),
        ];
        notes.into_iter().flatten().collect()
    }
}

/// The widths of the longest label of a rank and of a file.
pub(super) fn label_widths(window: Window) -> (usize, usize) {
    let widths =
        |at: Square| (rank_label(window, at.row).len(), file_label(window, at.column).len());
    let (first, last) = (widths(window.first()), widths(window.last()));
    (first.0.max(last.0), first.1.max(last.1))
}

/// Where some squares have no name, both edges give the numbers that such squares are printed with.
fn has_names(window: Window) -> bool {
    window.first().row >= 0 && window.first().column >= 0
}

fn rank_label(window: Window, row: i64) -> String {
    (row + i64::from(has_names(window))).to_string()
}

fn file_label(window: Window, column: i64) -> String {
    file_name(column).filter(|_| has_names(window)).unwrap_or_else(|| column.to_string())
}
