//! Labels around a table: a line that counts its columns, and cells that count its rows.

use super::file::Remark;
use super::size::Size;
use crate::board::Square;
use crate::cli::input::number::whole_float;
use crate::cli::input::records::Layout::{self, Delimited};
use crate::cli::input::records::{
    Record, cells, delimiter, has_word, is_filled, is_padding, is_separator, tokens,
};

#[derive(Default)]
pub(super) struct Labels {
    /// The lines that label the columns, and how many each labels.
    columns: Vec<(u32, usize)>,
    /// The empty columns on the left.
    margin: usize,
    /// The first line whose first cell is a label.
    rows: Option<u32>,
    /// Whether the rows are counted downward, as in a chess diagram.
    pub count_down: bool,
    pub notes: Vec<Remark>,
}

impl Labels {
    /// Gives `None` for a table that has no labels. Before digits, `fewest` must count the rows.
    pub fn find<'a>(
        all: &(impl Iterator<Item = Record<'a>> + Clone),
        fewest: usize,
    ) -> Option<Self> {
        let is_heading = |&Record { text, .. }: &Record| {
            count_columns(text).is_none()
                && (Size::read(text).is_some()
                    || has_word(text, |_| false)
                    || delimiter(text).is_some() && tokens(text).count() == 1)
        };
        let all = all.clone().filter(|record| is_filled(record.text));
        let wide =
            all.clone().filter(|it| !is_heading(it) || matches!(Layout::of(it.text), Delimited(_)));
        let margin = wide.map(|it| cells(it.text).take_while(|it| it.is_empty()).count()).min()?;
        let mut labels = Self { margin, ..Self::default() };
        labels.notes.extend((margin > 0).then(|| Remark::on_file("skipped empty columns")));
        let body = all.map(|it| without_margin(it, margin)).skip_while(is_heading);
        let (top, bottom) = (body.clone().next()?, body.clone().last()?);
        // Below the rows, numbers in order could be a row of their own.
        let has_letters = tokens(bottom.text).all(|label| label.starts_with(char::is_alphabetic));
        for record in [top].into_iter().chain(has_letters.then_some(bottom)) {
            if let Some(count) = count_columns(record.text) {
                labels.columns.push((record.line, count));
                labels.notes.push(Remark::skipped(record, "the labels of the columns"));
            }
        }
        let rows = body.filter(|record| labels.is_row(record.line));
        let first = rows.clone().next()?;
        let is_enough = |count| match labels.columns.first() {
            Some(&(_, columns)) => cells(first.text).count() != columns,
            None if split_label(first.text).1.contains(char::is_numeric) => count >= fewest,
            None => count >= 2,
        };
        let counts = |step| count(rows.clone().map(|row| split_label(row.text).0), step);
        if let Some(step) = [1, -1].into_iter().find(|&step| counts(step).is_some_and(is_enough)) {
            let order = if step < 0 { "; they count down, so the last row is rank 1" } else { "" };
            let note = format!("skipped the first cell of each row as its label{order}");
            labels.notes.push(Remark::at(first.line, note));
            (labels.rows, labels.count_down) = (Some(first.line), step < 0);
        }
        (!labels.notes.is_empty()).then_some(labels)
    }

    /// What is left of a record without its labels.
    pub fn strip<'a>(&self, record: Record<'a>) -> Option<Record<'a>> {
        let Record { line, text } = without_margin(record, self.margin);
        let has_label = self.rows.is_some_and(|first| first <= line);
        let text = if has_label { split_label(text).1 } else { text };
        self.is_row(line).then_some(Record { line, text })
    }

    fn is_row(&self, line: u32) -> bool {
        self.columns.iter().all(|labels| labels.0 != line)
    }

    pub fn check_width(&self, width: usize) -> Result<(), Remark> {
        self.columns.iter().find(|labels| labels.1 != width).map_or(Ok(()), |&(line, count)| {
            let problem = format!("this labels {count} columns, but the rows have {width} squares");
            Err(Remark::at(line, problem))
        })
    }
}

fn without_margin(Record { line, text }: Record, margin: usize) -> Record {
    let strip =
        |text, _| Some(split_label(text)).filter(|it| it.0.is_empty()).map_or(text, |it| it.1);
    Record { line, text: (0..margin).fold(text, strip) }
}

/// The first cell of a row, and the rest.
fn split_label(text: &str) -> (&str, &str) {
    let text = text.trim_start_matches(' ');
    let is_after_label = |mark| is_separator(mark) && mark != '"';
    let parts =
        delimiter(text).map_or_else(|| text.split_once(is_after_label), |it| text.split_once(it));
    let (label, rest) = parts.unwrap_or((text, ""));
    (label.trim_matches(is_padding), rest)
}

/// How many columns a line labels. A blank or a word may stand in the corner.
pub(super) fn count_columns(text: &str) -> Option<usize> {
    let text = text.trim_end_matches(is_separator);
    let has_corner = cells(text).next()?.parse::<f64>().is_err();
    let after_corner = || count(cells(text).skip(1), 1).filter(|&count| has_corner && count >= 2);
    count(cells(text), 1).filter(|&count| count >= 3).or_else(after_corner)
}

/// How many labels there are, if they count by `step` and the least is the first of its kind:
/// `0 1 2`, `A B C` or `V1 V2 V3`.
fn count<'a>(mut labels: impl Iterator<Item = &'a str>, step: i64) -> Option<usize> {
    let (kind, first) = ordinal(labels.next()?)?;
    let next =
        |last: i64, label| ordinal(label).filter(|&it| it == (kind, last + step)).map(|it| it.1);
    let last = labels.try_fold(first, next)?;
    (0..=1).contains(&first.min(last)).then_some(first.abs_diff(last) as usize + 1)
}

/// The number of a label, and the text before it; or no text for a label that is all letters.
fn ordinal(label: &str) -> Option<(Option<&str>, i64)> {
    if let Some(number) = whole_float(label) {
        return Some((Some(""), number));
    }
    let stem = label.trim_end_matches(|mark: char| mark.is_ascii_digit());
    match label[stem.len()..].parse::<u32>() {
        Ok(number) => Some((Some(stem), number.into())).filter(|_| !stem.ends_with('.')),
        Err(_) if label.len() <= 4 => {
            Some((None, format!("{label}1").parse::<Square>().ok()?.column + 1))
        }
        Err(_) => None,
    }
}
