//! Boards saved as rows of marks, by an editor, a spreadsheet or a contest judge.
//!
//! A title or a size may stand above the rows. The danger is to take a mistyped first row for one
//! of those, so a line that could be either is refused.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::{Line, Lines};
use crate::board::{Square, excerpt};
use crate::cli::Error;

const MAX_BYTES: u64 = 64 << 20;
const MAX_LINES: u64 = 2_000_000;

/// What a spreadsheet puts between cells. Two in a row enclose an empty cell, unlike two spaces.
const DELIMITERS: [char; 3] = [',', ';', '\t'];

/// The characters that one kind of grid is made of.
#[derive(Clone, Copy)]
pub(in crate::cli) struct Marks {
    capitals: &'static [u8],
    advice: &'static str,
}

impl Marks {
    pub const BLOCKS: Self = Self {
        capitals: b".0#X1K",
        advice: "use . or 0 for a free square, #, X or 1 for a blocked one and K for the start",
    };
    pub const KNIGHTS: Self =
        Self { capitals: b"WB#", advice: "use W or B for a knight and # for a square without one" };

    fn has(self, mark: char) -> bool {
        u8::try_from(mark.to_ascii_uppercase()).is_ok_and(|mark| self.capitals.contains(&mark))
    }
}

/// Rows as the contract wants them: of one length, in capitals, with nothing between the marks.
pub(in crate::cli) struct Grid {
    pub rows: Vec<String>,
    /// Where a `K` was. That square is free in `rows`.
    pub start: Option<Square>,
}

/// A line that is not blank, and its number.
type Numbered = (u64, String);

impl Grid {
    /// Reads a file, or standard input for `-`.
    pub fn load(path: &Path, marks: Marks) -> Result<Self, Error> {
        let (name, bytes) = if path == "-" {
            ("standard input".into(), read_bounded(io::stdin(), 0))
        } else {
            let read = |file: File| read_bounded(&file, file.metadata()?.len());
            (path.to_string_lossy(), File::open(path).and_then(read))
        };
        let bytes = bytes.map_err(|error| Error::invalid(&name, error))?;
        Self::parse(&bytes, marks).map_err(|problem| Error::invalid(&name, problem))
    }

    fn parse(bytes: &[u8], marks: Marks) -> Result<Self, String> {
        let lines = filled_lines(bytes)?;
        let (heading, body) = lines.split_at(first_row(&lines, marks)?);
        let mut grid = Self { rows: Vec::with_capacity(body.len()), start: None };
        for (number, text) in body {
            let row = read_row(text, marks).and_then(|row| grid.push(row, body[0].0));
            row.map_err(|problem| at(*number, &problem))?;
        }
        refuse_gap(body)?;
        for (number, text) in heading {
            grid.check_heading(text, marks).map_err(|problem| at(*number, &problem))?;
        }
        Ok(grid)
    }

    fn width(&self) -> usize {
        self.rows.first().map_or(0, String::len)
    }

    fn push(&mut self, mut row: String, first_line: u64) -> Result<(), String> {
        if !self.rows.is_empty() && row.len() != self.width() {
            return Err(format!(
                "this row has {} squares but line {first_line} has {}; make all rows the same length",
                row.len(),
                self.width()
            ));
        }
        while let Some(column) = row.find('K') {
            let square = Square::new(self.rows.len() as i64, column as i64);
            if let Some(first) = self.start.replace(square) {
                return Err(format!("K marks both {first} and {square}; keep one start"));
            }
            row.replace_range(column..=column, ".");
        }
        self.rows.push(row);
        Ok(())
    }

    /// Accepts a line above the rows if it is their size, or is plainly not one of them.
    fn check_heading(&self, text: &str, marks: Marks) -> Result<(), String> {
        let (rows, columns) = (self.rows.len(), self.width());
        if let Some(size) = read_size(text) {
            return if size.fits(rows, columns) {
                Ok(())
            } else {
                Err(format!(
                    "{:?} reads as a size, but the rows below make {rows}x{columns}; correct one or the other",
                    excerpt(text.trim())
                ))
            };
        }
        let length = cells(text).map(|cell| cell.chars().count()).sum::<usize>();
        let known = text.chars().filter(|&mark| marks.has(mark)).count();
        let is_word = |cell: &str| {
            let letters = cell.chars().filter(|&mark| mark.is_alphabetic() && !marks.has(mark));
            let mut letters: Vec<_> = letters.collect();
            letters.sort_unstable();
            letters.dedup();
            letters.len() >= 3
        };
        match read_row(text, marks) {
            Err(fault) if 2 * known >= length || length == columns && !cells(text).any(is_word) => {
                Err(format!("{fault}; if this line is a title, remove it"))
            }
            _ => Ok(()),
        }
    }
}

/// Reads to the end, unless the length, known or found, is past the limit.
fn read_bounded(source: impl Read, known_length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if known_length > MAX_BYTES
        || source.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES
    {
        return Err(io::Error::other(format!("a grid may be at most {} MiB", MAX_BYTES >> 20)));
    }
    Ok(bytes)
}

fn filled_lines(bytes: &[u8]) -> Result<Vec<Numbered>, String> {
    let mut lines = Vec::new();
    for line in Lines::new(bytes, usize::MAX) {
        let Line { number, text } = line.map_err(|error| error.to_string())?;
        if number > MAX_LINES {
            return Err(format!("a grid may have at most {MAX_LINES} lines"));
        }
        let text = text.map_err(|problem| at(number, &problem))?;
        if cells(&text).next().is_some() {
            lines.push((number, text));
        }
    }
    if lines.is_empty() {
        Err("there are no rows; give one on each line".into())
    } else {
        Ok(lines)
    }
}

/// Where the rows begin. If no line is a row, the fault of the last is the one to report.
fn first_row(lines: &[Numbered], marks: Marks) -> Result<usize, String> {
    let row = |index: usize| read_row(&lines.get(index)?.1, marks).ok();
    let Some((first, top)) = (0..lines.len()).find_map(|index| Some((index, row(index)?))) else {
        return Ok(lines.len() - 1);
    };
    // In a grid of 0 and 1, a size such as `10` is made of marks too.
    let (number, text) = &lines[first];
    let (Some(size), Some(next)) = (read_size(text), row(first + 1)) else { return Ok(first) };
    match (size.fits(lines.len() - first - 1, next.len()), top.len() == next.len()) {
        (true, true) => Err(at(
            *number,
            "this could be the size or the first row; remove it, or write the row with . and #",
        )),
        (is_size, _) => Ok(first + usize::from(is_size)),
    }
}

/// Refuses blank lines among the rows, unless all the rows are spaced alike.
fn refuse_gap(rows: &[Numbered]) -> Result<(), String> {
    let gaps = || rows.windows(2).map(|pair| (pair[0].0, pair[1].0 - pair[0].0));
    let usual = gaps().map(|(_, gap)| gap).min();
    match gaps().find(|&(_, gap)| Some(gap) != usual) {
        Some((number, _)) => Err(at(
            number + 1,
            "a blank line separates the rows; remove it, or keep one board in each file",
        )),
        None => Ok(()),
    }
}

fn is_padding(mark: char) -> bool {
    mark.is_whitespace() || mark == '"'
}

fn cells(text: &str) -> impl Iterator<Item = &str> {
    text.split(|mark| is_padding(mark) || DELIMITERS.contains(&mark))
        .filter(|cell| !cell.is_empty())
}

fn read_row(text: &str, marks: Marks) -> Result<String, String> {
    let mut row: String = cells(text).collect();
    if let Some((index, mark)) = row.chars().enumerate().find(|&(_, mark)| !marks.has(mark)) {
        return Err(format!("square {} is {mark:?}; {}", index + 1, marks.advice));
    }
    if cells(text).nth(1).is_some()
        && let Some(cell) = cells(text).find(|cell| cell.len() > 1)
    {
        return Err(format!(
            "the cell {:?} has more than one mark; give one to each",
            excerpt(cell)
        ));
    }
    // A spreadsheet pads short rows with empty cells, so those at the end mean nothing.
    let text =
        text.trim_start().trim_end_matches(|mark| is_padding(mark) || DELIMITERS.contains(&mark));
    if let Some(index) = text.split(DELIMITERS).position(|cell| cell.chars().all(is_padding)) {
        return Err(format!("square {} is empty; {}", index + 1, marks.advice));
    }
    row.make_ascii_uppercase();
    Ok(row)
}

/// A size line: a count of rows, or two sides in either order, since judges differ.
struct Size(usize, Option<usize>);

impl Size {
    fn fits(&self, rows: usize, columns: usize) -> bool {
        match *self {
            Self(count, None) => count == rows,
            Self(one, Some(other)) => [(rows, columns), (columns, rows)].contains(&(one, other)),
        }
    }
}

fn read_size(text: &str) -> Option<Size> {
    let sides = cells(text).flat_map(|cell| cell.split(['x', 'X', '×']));
    let mut sides = sides
        .filter(|side| !side.is_empty())
        .map(|side| side.parse().ok().filter(|_| !side.starts_with('0')));
    match (sides.next()?, sides.next(), sides.next()) {
        (Some(count), None, _) => Some(Size(count, None)),
        (Some(one), Some(Some(other)), None) => Some(Size(one, Some(other))),
        _ => None,
    }
}

fn at(number: u64, problem: &str) -> String {
    format!("line {number}: {problem}")
}
