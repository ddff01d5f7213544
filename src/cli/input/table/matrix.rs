//! Matrices in brackets, as JSON, Python, C and MATLAB write them.

use super::file::Remark;
use crate::cli::input::records::{CLOSING, OPENING, RECORD_END, records};

/// The line on which a matrix begins, and the text with a record for each row and no brackets. Lines
/// keep their numbers. Gives `None` unless the text ends in a matrix.
pub(super) fn unwrap(text: &str) -> Result<Option<(u32, String)>, Remark> {
    let lines = records(text).filter(|record| !record.text.trim().is_empty());
    let first = lines.clone().find_map(|it| Some((it.line, from_bracket(it.text)?)));
    let Some(((first, opening), last)) = first.and_then(|it| Some((it, lines.clone().last()?)))
    else {
        return Ok(None);
    };
    if !last.text.trim_end().trim_end_matches([';', ',']).ends_with(CLOSING) {
        return Ok(None);
    }
    let mut writer =
        Writer { text: String::with_capacity(text.len()), line: 1, ..Writer::default() };
    for record in lines {
        if record.line < first {
            writer.write(record.line, record.text);
            continue;
        }
        for mark in if record.line == first { opening } else { record.text }.chars() {
            writer.take(mark, record.line).map_err(|problem| Remark::at(record.line, problem))?;
        }
        writer.open.iter_mut().for_each(|(_, row)| row.push('\n'));
    }
    if writer.depth > 0 {
        return Err(Remark::at(last.line, "a bracket of the matrix is never closed"));
    }
    match writer.held.take() {
        Some((line, all)) if writer.row_depth == Some(1) && writer.rows == 1 => {
            writer.write_flat(line, &all);
        }
        row => row.iter().for_each(|(line, row)| writer.write(*line, row)),
    }
    Ok(Some((first, writer.text)))
}

/// The line from the bracket that opens a matrix, which may follow `grid =` or `np.array`.
fn from_bracket(text: &str) -> Option<&str> {
    let value = text.split_once('=').map_or(text, |(_, value)| value).trim_start();
    let call = value.trim_start_matches(|mark: char| mark.is_alphabetic() || "._".contains(mark));
    call.starts_with(OPENING).then_some(call)
}

/// Writes what stands in the innermost brackets.
#[derive(Default)]
struct Writer {
    text: String,
    line: u32,
    depth: usize,
    rows: usize,
    /// The depth of the first row.
    row_depth: Option<usize>,
    /// Whether the list that holds the rows has been closed.
    has_ended: bool,
    /// The line of the last opening bracket and the text since, until another bracket comes.
    open: Option<(u32, String)>,
    /// The last row, which may prove to be the whole matrix.
    held: Option<(u32, String)>,
}

impl Writer {
    fn take(&mut self, mark: char, line: u32) -> Result<(), String> {
        let is_between = |mark: char| mark.is_whitespace() || ",;".contains(mark);
        let stray = |mark: char| format!("{mark:?} is outside the rows; give the matrix alone");
        if OPENING.contains(&mark) {
            let before = self.open.replace((line, String::new())).unwrap_or_default().1;
            self.depth += 1;
            return before.chars().find(|&mark| !is_between(mark)).map(stray).map_or(Ok(()), Err);
        }
        if CLOSING.contains(&mark) {
            match self.open.take() {
                Some(row) => self.close(row)?,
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

    fn close(&mut self, row: (u32, String)) -> Result<(), &'static str> {
        if self.has_ended || *self.row_depth.get_or_insert(self.depth) != self.depth {
            return Err("the brackets do not make one list of rows; keep one board in each file");
        }
        if row.1.trim().is_empty() {
            return Err("a row of the matrix is empty");
        }
        self.rows += 1;
        self.held.replace(row).iter().for_each(|(line, row)| self.write(*line, row));
        Ok(())
    }

    /// A long row may be wrapped, and indented with tabs.
    fn write(&mut self, line: u32, row: &str) {
        self.text.extend((self.line..line).map(|_| '\n'));
        self.line = line;
        self.text.extend(row.chars().map(|mark| if mark.is_whitespace() { ' ' } else { mark }));
        self.text.push(RECORD_END);
    }

    /// Splits what one pair of brackets holds: strings that are rows, or rows on lines or between
    /// semicolons.
    fn write_flat(&mut self, first: u32, all: &str) {
        let has_strings = all.split('"').nth(1).is_some_and(|first| first.chars().count() > 1);
        for (line, text) in (first..).zip(all.lines()) {
            let rows = text.split(|mark| mark == ';' || has_strings && mark == ',');
            rows.for_each(|row| self.write(line, row));
        }
    }
}
