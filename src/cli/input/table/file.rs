//! Reads a file of bounded size into lines, and reports on it by name.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::matrix;
use super::row::{Remark, Row};
use crate::cli::Error;
use crate::cli::error::warn;
use crate::cli::input::cells::DELIMITERS;
use crate::cli::input::{Line, Lines};

const MAX_BYTES: u64 = 64 << 20;
const MAX_LINES: u64 = 2_000_000;

/// After this many skipped lines, the rest are only counted.
const MOST_NOTES: usize = 10;

/// The lines of a file, except those with nothing on them.
pub(super) struct Table {
    pub rows: Vec<Row<'static>>,
    /// The line on which a matrix begins. Brackets mark its rows, so none of them is a title.
    pub matrix: Option<u64>,
}

/// A value that was read, and the lines that were skipped for it.
pub(super) type Reading<T> = Result<(T, Vec<Remark>), Remark>;

/// Reads a file, or standard input for `-`.
pub(super) fn load<T>(path: &Path, parse: impl FnOnce(&Table) -> Reading<T>) -> Result<T, Error> {
    let name = name(path);
    let table = read_bounded(path).map_err(Remark::on_file).and_then(|bytes| Table::new(&bytes));
    let (value, mut notes) =
        table.and_then(|table| parse(&table)).map_err(|fault| Error::invalid(&name, fault))?;
    notes.sort();
    for note in notes.iter().take(MOST_NOTES) {
        warn(format_args!("{name}: {note}"));
    }
    if notes.len() > MOST_NOTES {
        warn(format_args!("{name}: skipped {} more lines", notes.len() - MOST_NOTES));
    }
    Ok(value)
}

pub(super) fn name(path: &Path) -> Cow<'_, str> {
    if path == "-" { "standard input".into() } else { path.to_string_lossy() }
}

/// Reads to the end, unless the length, known or found, exceeds the limit.
pub(super) fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    let (source, known_length): (Box<dyn Read>, _) = if path == "-" {
        (Box::new(io::stdin()), 0)
    } else {
        let file = File::open(path)?;
        let length = file.metadata()?.len();
        (Box::new(file), length)
    };
    let mut bytes = Vec::with_capacity(known_length.min(MAX_BYTES) as usize);
    if known_length > MAX_BYTES
        || source.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES
    {
        return Err(io::Error::other(format!("a file may be at most {} MiB", MAX_BYTES >> 20)));
    }
    Ok(bytes)
}

impl Table {
    pub fn new(bytes: &[u8]) -> Result<Self, Remark> {
        let mut rows = Vec::new();
        for line in Lines::new(bytes, usize::MAX) {
            let Line { number, text } = line.map_err(Remark::on_file)?;
            if number > MAX_LINES {
                return Err(Remark::on_file(format!("a file may have at most {MAX_LINES} lines")));
            }
            let text = text.map_err(|problem| Remark::at(number, problem))?;
            if !text.trim().is_empty() || text.contains(DELIMITERS) {
                rows.push(Row { line: number, text: text.into() });
            }
        }
        Ok(match matrix::rows(&rows, MAX_LINES as usize)? {
            Some((line, rows)) => Self { rows, matrix: Some(line) },
            None => Self { rows, matrix: None },
        })
    }

    pub fn is_in_matrix(&self, row: &Row) -> bool {
        self.matrix.is_some_and(|first| first <= row.line)
    }

    /// Finds a blank line among some of the rows, unless they are all spaced alike.
    pub fn gap(&self, rows: &[Row]) -> Option<Remark> {
        let gaps = || rows.windows(2).map(|pair| (pair[0].line, pair[1].line));
        let usual = gaps().map(|(one, other)| one.abs_diff(other)).min();
        let (one, other) = gaps().find(|&(one, other)| Some(one.abs_diff(other)) != usual)?;
        let problem = "a blank line separates the rows; remove it, or keep one board in each file";
        self.matrix.is_none().then(|| Remark::at(one.min(other) + 1, problem))
    }
}
