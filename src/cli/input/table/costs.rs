//! Tables of what it costs to land on each square.

use std::path::Path;

use super::file::{self, Reading, Table};
use super::heading::{Size, is_word};
use super::labels::Unlabelled;
use super::row::{Remark, Row};
use crate::board::{MAX_COST, Window, excerpt};
use crate::cli::Error;
use crate::cli::input::cells::{DELIMITERS, fields, is_padding, tokens};
use crate::cli::input::number::{could_be_thousands, whole_float};

/// A file of single digits takes four times its size in memory, and a request copies that.
const MAX_SQUARES: usize = 25_000_000;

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
        file::load(path, |table| Self::parse(table, shape))
    }

    pub(super) fn parse(table: &Table, shape: Option<(usize, usize)>) -> Reading<Self> {
        let plain = Self::read(table, &table.rows, shape);
        if plain.is_ok() && (shape.is_some() || table.matrix.is_some()) {
            return plain;
        }
        let Some(unlabelled) = Unlabelled::of(&table.rows) else { return plain };
        let labelled =
            unlabelled.complete(Self::read(table, &unlabelled.rows, shape), |costs| costs.columns);
        let (costs, titles) = match plain {
            Ok(reading) => reading,
            Err(fault) => return labelled.map_err(|it| if it.line.is_some() { it } else { fault }),
        };
        match labelled {
            Ok(reading) if unlabelled.is_among(&titles) => Ok(reading),
            Ok((inner, _)) if costs.could_label(&inner) || !titles.is_empty() => {
                Err(Remark::on_file(
                    "the first row or column could be costs or labels; give --size to say which",
                ))
            }
            _ => Ok((costs, titles)),
        }
    }

    /// Whether the first row or column, which counts up, is likely to be labels around `inner`.
    ///
    /// A data frame is saved with labels from 0. Costs that count from 1 are too usual to doubt, unless
    /// they are all that keeps the table from being square.
    fn could_label(&self, inner: &Self) -> bool {
        let first_column = self.values.iter().copied().step_by(self.columns);
        self.values[..self.columns].iter().copied().eq(0..self.columns as i32)
            || first_column.eq(0..self.rows as i32)
            || inner.rows == inner.columns && self.rows != self.columns
    }

    fn read(table: &Table, lines: &[Row], shape: Option<(usize, usize)>) -> Reading<Self> {
        let lines: Vec<_> = lines.iter().filter(|row| row.is_filled()).map(Row::borrowed).collect();
        let (titles, mut body) = lines.split_at(
            lines.iter().take_while(|row| is_title(row) && !table.is_in_matrix(row)).count(),
        );
        // One number on each line is a row of digits, unless the board is one square wide.
        let has_digits = shape.is_none_or(|(_, columns)| columns > 1)
            && body.last().is_some_and(|row| tokens(&row.text).nth(1).is_none());
        let read =
            |row: &Row| read_row(&row.text, has_digits).map_err(|problem| row.remark(problem));

        let count =
            |row: &Row| if has_digits { row.text.trim().len() } else { tokens(&row.text).count() };
        let is_long = body.iter().map(|row| row.text.len()).sum::<usize>() > MAX_SQUARES;
        if is_long && body.iter().map(count).sum::<usize>() > MAX_SQUARES {
            return Err(Remark::on_file(format!("there may be at most {MAX_SQUARES} costs")));
        }
        if let [top, next, ..] = body
            && let Some(size) = Size::read(&top.text).filter(|_| !table.is_in_matrix(top))
        {
            let (rows, columns) = (body.len() - 1, read(next)?.len());
            let could_be_row = read(top).is_ok_and(|row| row.len() == columns);
            if could_be_row && shape.is_none() && size.fits(rows, columns) {
                return Err(
                    top.remark("this could be the size or the first row; give --size to say which")
                );
            }
            if !could_be_row || shape == Some((rows, columns)) {
                Size::check(top, rows, columns)?;
                body = &body[1..];
            }
        }
        let mut values = read(body.first().ok_or_else(Remark::no_rows)?)?;
        let (rows, columns) = (body.len(), values.len());
        let fault = body[1..].iter().find_map(|row| match read(row) {
            Ok(costs) if costs.len() == columns => {
                values.extend(costs);
                None
            }
            Ok(costs) => Some(row.ragged(costs.len(), &body[0], columns)),
            Err(fault) => Some(fault),
        });
        if let Some(first) = fault.into_iter().chain(table.gap(body)).min() {
            return Err(first);
        }
        if let Some((height, width)) = shape.filter(|&shape| shape != (rows, columns)) {
            return Err(Remark::on_file(format!(
                "the table of costs is {rows}x{columns} but the board is {height}x{width}; give one for each square"
            )));
        }
        Ok((
            Self { rows, columns, values },
            titles.iter().map(|row| row.skipped("a title")).collect(),
        ))
    }
}

/// A title has a word, and no number unless it is a phrase such as "Level 2".
fn is_title(row: &Row) -> bool {
    let numbers = tokens(&row.text).filter(|token| token.parse::<f64>().is_ok()).count();
    let is_phrase = fields(&row.text).filter(|field| !field.is_empty()).count() == 1
        || !row.text.contains(DELIMITERS)
            && !row.text.trim().starts_with(|mark: char| mark.is_ascii_digit())
            && numbers <= 1;
    tokens(&row.text).any(|token| is_word(token, |_| false)) && (numbers == 0 || is_phrase)
}

fn read_row(text: &str, has_digits: bool) -> Result<Vec<i32>, String> {
    // A spreadsheet pads short rows with empty cells, so those at the end mean nothing.
    let text =
        text.trim_end_matches(|mark: char| mark.is_whitespace() || DELIMITERS.contains(&mark));
    let digits = text.trim_matches(is_padding);
    if has_digits && digits.bytes().all(|mark| mark.is_ascii_digit()) {
        return Ok(digits.bytes().map(|digit| i32::from(digit - b'0')).collect());
    }
    let read = |(index, cell): (usize, &str)| {
        let cost = cell.parse().ok().or_else(|| whole_float(cell));
        let advice = match cost.filter(|cost| (0..=MAX_COST.into()).contains(cost)) {
            Some(_) if could_be_thousands(cell) => {
                "the point could be a decimal point or a thousands separator, so leave it out"
            }
            Some(cost) => return Ok(cost as i32),
            None => {
                "give a whole number from 0 to 1000000, and block squares with --blocked or --grid"
            }
        };
        Err(format!("square {} is {:?}; {advice}", index + 1, excerpt(cell)))
    };
    fields(text).enumerate().map(read).collect()
}
