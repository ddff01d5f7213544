//! Matrices in brackets, as JSON, Python, C and MATLAB write them.

use super::file::Remark;
use crate::cli::input::records::{CLOSING, OPENING, RECORD_END, Record, records};

const NOT_ONE_LIST: &str = "the brackets do not make one list of rows; keep one board in each file";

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
    let mut rows = Rows { text: String::with_capacity(text.len()), line: 1 };
    lines.clone().take_while(|it| it.line < first).for_each(|it| rows.write(it.line, it.text));
    let marks = lines.skip_while(|it| it.line < first).flat_map(|Record { line, text }| {
        let marks = if line == first { opening } else { text }.chars().chain(['\n']);
        marks.map(move |mark| (line, if mark == '\'' { '"' } else { mark }))
    });
    // One pair of brackets holds strings that are rows, or rows on lines or between semicolons.
    let is_flat = marks.clone().filter(|it| OPENING.contains(&it.1)).nth(1).is_none();
    let quoted = marks.clone().skip_while(|it| it.1 != '"').skip(1).take_while(|it| it.1 != '"');
    let row_ends = if is_flat && quoted.take(2).count() == 2 { ";\n," } else { ";\n" };

    let is_stray = |&mark: &char| !mark.is_whitespace() && !",;".contains(mark);
    let (mut depth, mut row_depth, mut has_ended) = (0, None, false);
    // The line of the last opening bracket and the text since, until another bracket comes.
    let mut open: Option<(u32, String)> = None;
    for (line, mark) in marks {
        let refuse = |problem: &str| Err(Remark::at(line, problem));
        let mut stray = None;
        if OPENING.contains(&mark) {
            stray = open.replace((line, String::new())).and_then(|it| it.1.chars().find(is_stray));
            depth += 1;
        } else if CLOSING.contains(&mark) {
            match open.take() {
                None if depth == 0 => return refuse("a closing bracket has no opening bracket"),
                None => has_ended = true,
                Some(_) if has_ended || *row_depth.get_or_insert(depth) != depth => {
                    return refuse(NOT_ONE_LIST);
                }
                Some((_, row)) if !is_flat && row.trim().is_empty() => {
                    return refuse("a row of the matrix is empty");
                }
                Some((line, row)) => rows.write(line, &row),
            }
            depth -= 1;
        } else if let Some((from, row)) = &mut open {
            if is_flat && row_ends.contains(mark) {
                rows.write(*from, &std::mem::take(row));
                *from = line + u32::from(mark == '\n');
            } else {
                row.push(mark);
            }
        } else {
            stray = Some(mark).filter(is_stray);
        }
        if let Some(mark) = stray {
            return refuse(&format!("{mark:?} is outside the rows; give the matrix alone"));
        }
    }
    if depth > 0 {
        return Err(Remark::at(last.line, "a bracket of the matrix is never closed"));
    }
    Ok(Some((first, rows.text)))
}

/// The line from the bracket that opens a matrix, which may follow `grid =` or `np.array`.
fn from_bracket(text: &str) -> Option<&str> {
    let value = text.split_once('=').map_or(text, |(_, value)| value).trim_start();
    let call = value.trim_start_matches(|mark: char| mark.is_alphabetic() || "._".contains(mark));
    call.starts_with(OPENING).then_some(call)
}

struct Rows {
    text: String,
    line: u32,
}

impl Rows {
    /// A long row may be wrapped, and indented with tabs.
    fn write(&mut self, line: u32, row: &str) {
        self.text.extend((self.line..line).map(|_| '\n'));
        self.line = line;
        self.text.extend(row.chars().map(|mark| if mark.is_whitespace() { ' ' } else { mark }));
        self.text.push(RECORD_END);
    }
}
