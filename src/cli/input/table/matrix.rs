//! Matrices in brackets, as JSON, Python, C and MATLAB write them.

use super::row::{Remark, Row};
use crate::cli::input::cells::{CLOSING, OPENING};

/// The line on which a matrix begins, and its rows under any lines above it.
type Matrix = (u64, Vec<Row<'static>>);

/// Gives `None` unless the file ends in a matrix.
pub(super) fn rows(lines: &[Row], most: usize) -> Result<Option<Matrix>, Remark> {
    let is_closed =
        |last: &Row| last.text.trim_end().trim_end_matches([';', ',']).ends_with(CLOSING);
    let first = lines.iter().position(|line| from_bracket(&line.text).is_some());
    let Some(first) = first.filter(|_| lines.last().is_some_and(is_closed)) else {
        return Ok(None);
    };
    let mut reader = Reader { most, ..Reader::default() };
    for (index, Row { line, text }) in lines[first..].iter().enumerate() {
        let text = from_bracket(text).filter(|_| index == 0).unwrap_or(text);
        for mark in text.chars().chain(['\n']) {
            reader.take(mark, *line).map_err(|problem| Remark::at(*line, problem))?;
        }
    }
    if reader.depth > 0 {
        return Err(lines[lines.len() - 1].remark("a bracket of the matrix is never closed"));
    }
    let rows = match &reader.rows[..] {
        [only] if reader.row_depth == Some(1) => split_flat(only, most)?,
        _ => reader.rows.into_iter().map(on_one_line).collect(),
    };
    let above = lines[..first].iter().map(|row| Row { text: row.text.to_string().into(), ..*row });
    Ok(Some((lines[first].line, above.chain(rows).collect())))
}

/// The line from the bracket that opens a matrix, which may follow `grid =` or `np.array`.
fn from_bracket(text: &str) -> Option<&str> {
    let value = text.split_once('=').map_or(text, |(_, value)| value).trim_start();
    let call = value.trim_start_matches(|mark: char| mark.is_alphabetic() || "._".contains(mark));
    call.starts_with(OPENING).then_some(call)
}

/// Collects what stands in the innermost brackets.
#[derive(Default)]
struct Reader {
    rows: Vec<Row<'static>>,
    most: usize,
    depth: usize,
    /// The depth of the first row.
    row_depth: Option<usize>,
    /// Whether the list that holds the rows has been closed.
    has_ended: bool,
    /// The line of the last opening bracket and the text since, until another bracket comes.
    open: Option<(u64, String)>,
}

impl Reader {
    fn take(&mut self, mark: char, line: u64) -> Result<(), String> {
        let is_between = |mark: char| mark.is_whitespace() || ",;".contains(mark);
        let stray = |mark: char| format!("{mark:?} is outside the rows; give the matrix alone");
        if OPENING.contains(&mark) {
            let before = self.open.replace((line, String::new())).unwrap_or_default().1;
            self.depth += 1;
            return before.chars().find(|&mark| !is_between(mark)).map(stray).map_or(Ok(()), Err);
        }
        if CLOSING.contains(&mark) {
            match self.open.take() {
                Some((line, text)) => self.push(Row { line, text: text.into() })?,
                None => self.has_ended = true,
            }
            self.depth =
                self.depth.checked_sub(1).ok_or("a closing bracket has no opening bracket")?;
            return Ok(());
        }
        match &mut self.open {
            Some((_, text)) => text.push(if mark == '\'' { '"' } else { mark }),
            None if is_between(mark) => {}
            None => return Err(stray(mark)),
        }
        Ok(())
    }

    fn push(&mut self, row: Row<'static>) -> Result<(), String> {
        if self.has_ended || *self.row_depth.get_or_insert(self.depth) != self.depth {
            return Err(
                "the brackets do not make one list of rows; keep one board in each file".into()
            );
        }
        if row.text.trim().is_empty() || self.rows.len() == self.most {
            return Err(format!("give from 1 to {} rows, none of them empty", self.most));
        }
        self.rows.push(row);
        Ok(())
    }
}

/// A long row may be wrapped, and indented with tabs.
fn on_one_line(Row { line, text }: Row) -> Row<'static> {
    Row { line, text: text.replace(char::is_whitespace, " ").into() }
}

/// Splits what one pair of brackets holds: strings that are rows, or rows on lines or between semicolons.
fn split_flat(all: &Row, most: usize) -> Result<Vec<Row<'static>>, Remark> {
    let has_strings = all.text.split('"').nth(1).is_some_and(|first| first.chars().count() > 1);
    let is_break = |mark| mark == ';' || has_strings && mark == ',';
    if all.text.matches(is_break).count() > most {
        return Err(all.remark(format!("a matrix may have at most {most} rows")));
    }
    let mut rows = Vec::new();
    for (line, text) in (all.line..).zip(all.text.lines()) {
        let parts = text.split(is_break).filter(|part| !part.trim().is_empty());
        rows.extend(parts.map(|part| on_one_line(Row { line, text: part.into() })));
    }
    Ok(rows)
}
