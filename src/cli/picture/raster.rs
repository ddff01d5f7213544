//! A picture laid out in cells: one for each square, or, in an overview, one for each block of squares.

use super::colour::Colour;
use super::model::{Form, Picture};
use super::symbol::Symbol;
use crate::board::{Square, file_name};

/// The thin side of a long board is not shrunk below this many cells to keep its proportions.
const THIN_SIDE: u64 = 16;

/// Rows are counted upward, like ranks.
pub(super) struct Raster<'a, 'p> {
    pub rows: usize,
    pub columns: usize,
    picture: &'a Picture<'p>,
    /// The rows and the columns of squares in one cell.
    block: (u64, u64),
    /// The symbol of highest weight in each cell, in an overview.
    cells: Vec<Option<Symbol<'a>>>,
}

impl<'a, 'p> Raster<'a, 'p> {
    pub fn full(picture: &'a Picture<'p>) -> Self {
        Self::within(picture, usize::MAX, usize::MAX)
    }

    /// Shrinks the picture, if need be, to this many cells. The cost follows the cells and the
    /// symbols, so the window can be of any size.
    pub fn within(picture: &'a Picture<'p>, most_rows: usize, most_columns: usize) -> Self {
        let window = picture.window;
        let (height, width) = (window.rows() as u64, window.columns() as u64);
        let tall = height.div_ceil(most_rows.max(1) as u64);
        let wide = width.div_ceil(most_columns.max(1) as u64);
        let block = (
            tall.max(wide.min(height.div_ceil(THIN_SIDE))),
            wide.max(tall.min(width.div_ceil(THIN_SIDE))),
        );
        let (rows, columns) = (height.div_ceil(block.0) as usize, width.div_ceil(block.1) as usize);
        let mut raster = Self { rows, columns, picture, block, cells: Vec::new() };
        if !raster.is_overview() {
            return raster;
        }
        raster.cells = vec![None; rows * columns];
        for (square, symbol) in picture.symbols() {
            if let Some((row, column)) = raster.cell_of(square) {
                let cell = &mut raster.cells[row * columns + column];
                if cell.is_none_or(|other| other.weight() <= symbol.weight()) {
                    *cell = Some(symbol);
                }
            }
        }
        raster
    }

    pub fn is_overview(&self) -> bool {
        self.block != (1, 1)
    }

    pub fn cell_of(&self, square: Square) -> Option<(usize, usize)> {
        let first = self.picture.window.first();
        self.picture.window.contains(square).then(|| {
            let row = square.row.abs_diff(first.row) / self.block.0;
            (row as usize, (square.column.abs_diff(first.column) / self.block.1) as usize)
        })
    }

    /// The first square of a cell.
    pub fn square(&self, row: usize, column: usize) -> Square {
        let first = self.picture.window.first();
        Square::new(
            first.row + (row as u64 * self.block.0) as i64,
            first.column + (column as u64 * self.block.1) as i64,
        )
    }

    pub fn symbol(&self, row: usize, column: usize) -> Option<Symbol<'a>> {
        if self.is_overview() {
            self.cells[row * self.columns + column]
        } else {
            self.picture.symbol(self.square(row, column))
        }
    }

    /// The symbols, each with its row and column.
    pub fn symbols(&self) -> impl Iterator<Item = ((usize, usize), Symbol<'a>)> {
        let cells =
            (0..self.rows).flat_map(|row| (0..self.columns).map(move |column| (row, column)));
        cells.filter_map(|(row, column)| Some(((row, column), self.symbol(row, column)?)))
    }

    pub fn colour(&self, row: usize, column: usize, is_rich: bool) -> Colour {
        match self.symbol(row, column) {
            Some(symbol) => symbol.colour(is_rich),
            None if self.is_overview() => Colour::PLAIN,
            None => Colour::chequer(self.square(row, column)),
        }
    }

    pub fn rank(&self, row: usize) -> String {
        self.picture.rank_label(self.square(row, 0).row)
    }

    pub fn file(&self, column: usize) -> String {
        self.picture.file_label(self.square(0, column).column)
    }

    /// What a reader must be told.
    pub fn notes(&self, has_labels: bool, form: Form) -> Vec<String> {
        let (rows, columns) = self.block;
        let origin = self.picture.background.setup.notation.origin;
        let notes = [
            (!self.picture.has_names()).then(|| format!("rows and columns count from {origin}")),
            self.is_overview().then(|| format!("each cell is {rows}x{columns} squares")),
            (!has_labels).then(|| "--window shows the detail".to_owned()),
        ];
        let keys = self.picture.keys(form).filter(|_| has_labels);
        keys.chain(notes.into_iter().flatten()).collect()
    }
}

impl Picture<'_> {
    /// The widths of the longest label of a rank and of a file.
    pub(super) fn label_widths(&self) -> (usize, usize) {
        let widths = |at: Square| (self.rank_label(at.row).len(), self.file_label(at.column).len());
        let (first, last) = (widths(self.window.first()), widths(self.window.last()));
        (first.0.max(last.0), first.1.max(last.1))
    }

    /// Where some squares have no name, both edges give the numbers that such squares are printed with.
    fn has_names(&self) -> bool {
        self.background.setup.notation.names(self.window.first())
    }

    fn rank_label(&self, row: i64) -> String {
        (row + if self.has_names() { 1 } else { self.background.setup.notation.origin }).to_string()
    }

    fn file_label(&self, column: i64) -> String {
        let name = file_name(column).filter(|_| self.has_names());
        name.unwrap_or_else(|| (column + self.background.setup.notation.origin).to_string())
    }
}
