//! Tables of what it costs to land on each square.

use std::path::Path;

use super::file::{self, Reading, Remark};
use super::rows::{Kind, Reader};
use crate::board::{MAX_COST, Window};
use crate::cli::Error;
use crate::cli::input::number::{could_be_thousands, whole_float};
use crate::cli::input::records::{Layout, has_word, is_separator, tokens};

const MAYBE_LABELS: &str = "the first row or column could be costs or labels; --size says which";

#[derive(Debug, PartialEq)]
pub(crate) struct Costs {
    pub rows: usize,
    pub columns: usize,
    /// Row by row.
    pub values: Vec<i32>,
}

impl Costs {
    /// Reads a file, or standard input for `-`. It must have the shape of the board, if that is known.
    pub fn load(path: &Path, board: Option<Window>) -> Result<Self, Error> {
        let shape = board.map(|board| (board.rows() as usize, board.columns() as usize));
        file::load(path, |text| Self::parse(text, shape))
    }

    pub(super) fn parse(text: &str, shape: Option<(usize, usize)>) -> Reading<Self> {
        let kind = Numbers { is_one_column: shape.is_some_and(|(_, columns)| columns == 1) };
        let reader = Reader::new(&kind, text, shape)?;
        let (table, notes) = match reader.whole() {
            Ok(reading) if shape.is_some() || reader.matrix.is_some() => reading,
            Ok(reading) if reader.unlabelled(3).is_none_or(|it| it.is_err()) => reading,
            // Examples often count 1, 2, 3, and few boards are smaller.
            Ok((all, notes)) if all.shape() == (3, 3) && all.values[0] > 0 && notes.is_empty() => {
                (all, vec![Remark::on_file(format!("read as 3x3, though {MAYBE_LABELS}"))])
            }
            Ok((all, _)) => return Err(Remark::at(all.lines[0], MAYBE_LABELS)),
            Err(fault) => match reader.unlabelled(3) {
                None | Some(Err(Remark { line: None, .. })) => return Err(fault),
                Some(reading) => reading?,
            },
        };
        let (rows, columns) = table.shape();
        Ok((Self { rows, columns, values: table.values }, notes))
    }
}

struct Numbers {
    is_one_column: bool,
}

impl Kind for Numbers {
    type Value = i32;
    /// A file of single digits takes four times its size in memory, and a request copies that.
    const MOST: (usize, &str) = (25_000_000, "costs");
    const TO_DECIDE: &str = "give --size to say which";

    fn value(&self, cell: &str) -> Result<i32, &'static str> {
        let cost = cell.parse().ok().or_else(|| whole_float(cell));
        match cost.filter(|cost| (0..=MAX_COST.into()).contains(cost)) {
            Some(_) if could_be_thousands(cell) => {
                Err("the point could be a decimal point or a thousands separator, so leave it out")
            }
            Some(cost) => Ok(cost as i32),
            None => Err(
                "give a whole number from 0 to 1000000, and block squares with --blocked or --grid",
            ),
        }
    }

    /// One number on each line is a row of digits, unless the board is one square wide.
    fn layout<'a>(&self, last: &str, _: impl Iterator<Item = &'a str>) -> Layout {
        let has_digits = last.chars().all(|mark| mark.is_ascii_digit() || is_separator(mark));
        match Layout::of(last) {
            Layout::Bare if self.is_one_column || !has_digits => Layout::Spaced,
            layout => layout,
        }
    }

    /// A title has a word or stands alone, and has no number unless it is a phrase such as "Level 2".
    fn is_title(&self, text: &str, layout: Layout, width: usize) -> bool {
        let numbers = tokens(text).filter(|token| token.parse::<f64>().is_ok()).count();
        let is_phrase = match (layout, Layout::of(text)) {
            (_, Layout::Delimited(_)) => false,
            (Layout::Delimited(_), _) => true,
            _ => numbers == 1 && !text.trim().starts_with(char::is_numeric),
        };
        // A header that is one short may leave out the name of a column of labels.
        let is_short = matches!(layout, Layout::Delimited(_))
            && Layout::of(text) == layout
            && layout.cells(text).count() + 1 == width;
        let is_alone =
            layout != Layout::Bare && width > 1 && (numbers, tokens(text).count()) == (0, 1);
        (is_alone || has_word(text, |_| false)) && !is_short && (numbers == 0 || is_phrase)
    }
}
