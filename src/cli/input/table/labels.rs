//! Labels around a table: a line that counts its columns, and cells that count its rows.

use super::file::Reading;
use super::heading::{Size, is_word};
use super::row::{Remark, Row};
use crate::board::Square;
use crate::cli::input::cells::{DELIMITERS, fields, is_padding, is_separator, tokens};
use crate::cli::input::number::whole_float;

/// Fewer digits in order, before other digits, are as likely to be squares as labels.
const FEWEST_BARE_LABELS: usize = 4;

/// A table without its labels.
pub(super) struct Unlabelled<'a> {
    pub rows: Vec<Row<'a>>,
    notes: Vec<Remark>,
    /// The line that labels the columns, and how many it labels.
    columns: Option<(u64, usize)>,
}

impl<'a> Unlabelled<'a> {
    /// Gives `None` for a table that has no labels.
    pub fn of(lines: &'a [Row]) -> Option<Self> {
        let is_heading = |row: &&Row| {
            count_columns(&row.text).is_none()
                && (Size::read(&row.text).is_some()
                    || !row.is_filled()
                    || tokens(&row.text).any(|token| is_word(token, |_| false)))
        };
        let (heading, mut body) = lines.split_at(lines.iter().take_while(is_heading).count());
        let rows = heading.iter().map(Row::borrowed).collect();
        let mut table = Self { rows, notes: Vec::new(), columns: None };

        if let Some((top, rest)) = body.split_first().filter(|(top, _)| table.take_columns(top)) {
            body = rest;
            table.notes.push(top.skipped("the labels of the columns"));
        }
        let filled = body.iter().rposition(Row::is_filled)?;
        // Below the rows, numbers in order could be a row of their own.
        let bottom = &body[filled];
        let has_letters = tokens(&bottom.text).all(|label| label.starts_with(char::is_alphabetic));
        if has_letters && table.take_columns(bottom) {
            body = &body[..filled];
            table.notes.push(bottom.skipped("the labels of the columns"));
        }
        if !table.take_labelled_rows(&body[..body.len().min(filled + 1)]) {
            table.columns?;
            table.rows.extend(body.iter().map(Row::borrowed));
        }
        Some(table)
    }

    /// Whether the line that labels the columns is among some that were skipped as titles.
    pub fn is_among(&self, titles: &[Remark]) -> bool {
        self.columns.is_some_and(|(line, _)| titles.iter().any(|title| title.line == Some(line)))
    }

    /// Adds the notes about labels to a reading of the rows, which must be as wide as the labels.
    pub fn complete<T>(&self, reading: Reading<T>, width: impl Fn(&T) -> usize) -> Reading<T> {
        let (value, notes) = reading?;
        match (self.columns, width(&value)) {
            (Some((line, count)), width) if count != width => Err(Remark::at(
                line,
                format!("this labels {count} columns, but the rows have {width} squares"),
            )),
            _ => Ok((value, [&notes[..], &self.notes].concat())),
        }
    }

    fn take_columns(&mut self, row: &Row) -> bool {
        let count = count_columns(&row.text);
        self.columns = self.columns.or(count.map(|count| (row.line, count)));
        count.is_some()
    }

    /// Adds the rows without their first cells, if those count them. Rows that are counted
    /// downward, as in a chess diagram, are turned over.
    fn take_labelled_rows(&mut self, body: &'a [Row]) -> bool {
        let Some(first) = body.first() else { return false };
        let has_digits = split_label(first).1.text.contains(|mark: char| mark.is_ascii_digit());
        let is_wider = match self.columns {
            Some((_, count)) => fields(&first.text).count() != count,
            None => body.len() >= if has_digits { FEWEST_BARE_LABELS } else { 2 },
        };
        let labels = || body.iter().map(|row| split_label(row).0);
        let rows = body.iter().map(|row| split_label(row).1);
        let order = if is_wider && count(labels()).is_some() {
            self.rows.extend(rows);
            ""
        } else if is_wider && count(labels().rev()).is_some() {
            self.rows.extend(rows.rev());
            "; they count down, so the last row is rank 1"
        } else {
            return false;
        };
        self.notes
            .push(first.remark(format!("skipped the first cell of each row as its label{order}")));
        true
    }
}

/// The first cell of a row, and the rest.
fn split_label<'a>(row: &'a Row) -> (&'a str, Row<'a>) {
    let text = row.text.trim_start_matches(' ');
    let (label, rest) = text
        .split_once(DELIMITERS)
        .or_else(|| text.split_once(char::is_whitespace))
        .unwrap_or((text, ""));
    (label.trim_matches(is_padding), Row { line: row.line, text: rest.into() })
}

/// How many columns a line labels. A blank or a word may stand in the corner.
fn count_columns(text: &str) -> Option<usize> {
    let text = text.trim_end_matches(is_separator);
    let has_corner = fields(text).next()?.parse::<f64>().is_err();
    let after_corner = || count(fields(text).skip(1)).filter(|&count| has_corner && count >= 2);
    count(fields(text)).filter(|&count| count >= 3).or_else(after_corner)
}

/// How many labels there are, if they count up from the start: `0 1 2`, `A B C` or `V1 V2 V3`.
fn count<'a>(mut labels: impl Iterator<Item = &'a str>) -> Option<usize> {
    let (kind, first) = ordinal(labels.next()?).filter(|&(_, first)| first <= 1)?;
    labels
        .try_fold(1, |count, label| (ordinal(label)? == (kind, first + count)).then_some(count + 1))
}

/// The number of a label, and the text before it; or no text for a label that is all letters.
fn ordinal(label: &str) -> Option<(Option<&str>, usize)> {
    if let Some(number) = whole_float(label) {
        return Some((Some(""), number.try_into().ok()?));
    }
    let stem = label.trim_end_matches(|mark: char| mark.is_ascii_digit());
    match label[stem.len()..].parse() {
        Ok(number) => Some((Some(stem), number)).filter(|_| !stem.ends_with('.')),
        Err(_) if label.len() <= 4 => {
            Some((None, format!("{label}1").parse::<Square>().ok()?.column as usize + 1))
        }
        Err(_) => None,
    }
}
