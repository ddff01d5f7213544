//! Finds the rows of a table under its heading, and reads them.
//!
//! The last line is always a row, so it decides the layout and the width for the whole file. The
//! heading is the sizes and titles above the first line that could be a row.

use std::borrow::Cow;

use super::file::{Reading, Remark};
use super::labels::{Labels, count_columns};
use super::matrix;
use super::size::Size;
use crate::board::excerpt;
use crate::cli::input::header::names_coordinates;
use crate::cli::input::records::{Layout, Record, is_border, is_filled, is_separator, records};

/// A request takes some 30 bytes for each row, however short it is.
const MOST_ROWS: usize = 2_000_000;

const BY_SQUARE: &str = "under this header each line is one square; give a line for each row";

/// What the cells of a table mean.
pub(super) trait Kind {
    type Value: Copy;
    /// The most values, and what they are called.
    const MOST: (usize, &'static str);
    /// How to say whether the first line is a size or a row.
    const TO_DECIDE: &'static str;

    /// The value of a cell, or what to write instead.
    fn value(&self, cell: &str) -> Result<Self::Value, &'static str>;

    /// The layout of some lines, given the last that has any cell filled.
    fn layout<'a>(&self, last: &str, lines: impl Iterator<Item = &'a str>) -> Layout;

    /// Whether a line that cannot be read as a row is plainly not a mistyped one.
    fn is_title(&self, text: &str, layout: Layout, width: usize) -> bool;
}

pub(super) struct Table<V> {
    pub columns: usize,
    /// Row by row.
    pub values: Vec<V>,
    /// The line of each row.
    pub lines: Vec<u32>,
}

impl<V> Table<V> {
    pub fn shape(&self) -> (usize, usize) {
        (self.lines.len(), self.columns)
    }
}

pub(super) struct Reader<'a, K> {
    pub kind: &'a K,
    text: Cow<'a, str>,
    /// The line on which a matrix begins. Brackets mark its rows, so none of them is a heading.
    pub matrix: Option<u32>,
    /// The rows and columns that the table should have, if they are known.
    shape: Option<(usize, usize)>,
    /// The lines before this one have been read already.
    pub first_line: u32,
}

impl<'a, K: Kind> Reader<'a, K> {
    pub fn new(kind: &'a K, text: &'a str, shape: Option<(usize, usize)>) -> Result<Self, Remark> {
        let (matrix, unwrapped) = matrix::unwrap(text)?.unzip();
        let is_framed = ["|", "-"].iter().all(|mark| kind.value(mark).is_err())
            && records(text).any(|record| is_border(record.text));
        let unwrapped = unwrapped.or_else(|| is_framed.then(|| without_frame(text)));
        let text = unwrapped.map_or(text.into(), Cow::Owned);
        Ok(Self { kind, text, matrix, shape, first_line: 1 })
    }

    fn records(&self) -> impl Iterator<Item = Record<'_>> + Clone {
        records(&self.text).skip_while(|record| record.line < self.first_line)
    }

    /// Reads the table as it stands.
    pub fn whole(&self) -> Reading<Table<K::Value>> {
        self.read(&self.records(), Vec::new())
    }

    /// Reads the table without its labels, if it has anything like them.
    pub fn unlabelled(&self, fewest: usize) -> Option<Reading<Table<K::Value>>> {
        let labels = Labels::find(&self.records(), fewest)?;
        let rows = self.records().filter_map(|record| labels.strip(record));
        Some(self.read(&rows, labels.notes.clone()).and_then(|(mut table, notes)| {
            labels.check_width(table.columns)?;
            if labels.count_down {
                table.lines.reverse();
                table.values.reverse();
                table.values.chunks_mut(table.columns).for_each(<[_]>::reverse);
            }
            Ok((table, notes))
        }))
    }

    fn read<'b>(
        &self,
        all: &(impl Iterator<Item = Record<'b>> + Clone),
        mut notes: Vec<Remark>,
    ) -> Reading<Table<K::Value>> {
        let texts = all.clone().map(|record| record.text);
        let last = texts.clone().filter(|text| is_filled(text)).last();
        let last = last.or_else(|| texts.clone().last()).unwrap_or("");
        let layout = self.kind.layout(last, texts);
        let lines = all.clone();
        let all = all.clone().filter(|record| layout.has_cells(record.text));
        let (count, width) = (all.clone().count(), layout.cells(last).count());
        if count == 0 {
            return Err(Remark::on_file("there are no rows; give one on each line"));
        }

        let (mut above, mut title) = (0, None::<Record>);
        for record in all.clone().take(count - 1) {
            if title.is_some_and(|it| it.line + 1 == record.line) && !is_filled(record.text) {
                let problem = "this could be a row of free squares or a gap under the title";
                return Err(Remark::at(
                    record.line,
                    format!("{problem}; remove the title and any gap"),
                ));
            }
            if !self.is_heading(record, layout, (count - above - 1, width))? {
                break;
            }
            above += 1;
            title = Size::read(record.text).map_or(Some(record), |_| title);
        }
        let table = self.body(all.clone().skip(above), layout, (count - above, width))?;
        let (rows, columns) = table.shape();
        let first = all.clone().take(above).find(|it| Size::read(it.text).is_none());
        let what = format!("a title; the rows begin on line {}", table.lines[0]);
        notes.extend(first.map(|record| Remark::skipped(record, &what)));
        let is_wrong = |it: &Record| Size::read(it.text).is_some_and(|it| !it.fits(rows, columns));
        if let Some(Record { line, text }) = all.take(above).find(is_wrong) {
            let (text, advice) = (excerpt(text.trim()), "correct one or the other");
            let problem = format!("looks like a size, but the grid below is {rows}x{columns}");
            return Err(Remark::at(line, format!("{text:?} {problem}; {advice}")));
        }
        if let Some((height, width)) = self.shape.filter(|&shape| shape != (rows, columns)) {
            let problem = format!("is {rows}x{columns} but the board is {height}x{width}");
            return Err(Remark::on_file(format!("the table of {} {problem}", K::MOST.1)));
        }
        // An empty cell or row could be meant as squares or as nothing, so the notes say which.
        let empty = lines.filter(|it| it.line >= table.lines[0]).find_map(|it| match layout {
            Layout::Sheet(_) if layout.cells(it.text).any(str::is_empty) => Some("free"),
            Layout::Delimited(mark) if it.text.trim_end_matches([' ', '"']).ends_with(mark) => {
                Some("skipped")
            }
            _ => None,
        });
        notes.extend(empty.map(|what| Remark::on_file(format!("empty cells are {what}"))));
        let gap = table.lines.windows(2).find(|it| self.matrix.is_none() && it[0] + 1 < it[1]);
        notes.extend(gap.map(|pair| Remark::at(pair[0] + 1, "skipped a line with no squares")));
        if !notes.is_empty() {
            notes.push(Remark::on_file(format!("the board is {rows}x{columns}")));
        }
        Ok((table, notes))
    }

    /// Whether a line is a size or a title, given the shape of what is below it.
    fn is_heading(
        &self,
        Record { line, text }: Record,
        layout: Layout,
        below: (usize, usize),
    ) -> Result<bool, Remark> {
        if self.matrix.is_some_and(|first| first <= line) {
            return Ok(false);
        }
        let cells = || layout.cells(text);
        let is_row = cells().count() == below.1 && cells().all(|it| self.kind.value(it).is_ok());
        match Size::read(text) {
            Some(size) if is_row && size.fits(below.0, below.1) && !cells().any(str::is_empty) => {
                let problem = format!("this could be the size or the first row; {}", K::TO_DECIDE);
                self.shape.map(|shape| shape == below).ok_or(Remark::at(line, problem))
            }
            Some(_) => Ok(!is_row),
            None if is_row || count_columns(text).is_some() => Ok(false),
            None if names_coordinates(text) => Err(Remark::at(line, BY_SQUARE)),
            None => Ok(self.kind.is_title(text, layout, below.1)),
        }
    }

    /// `shape` is that of the rows if they are all like the last.
    fn body<'b>(
        &self,
        rows: impl Iterator<Item = Record<'b>>,
        layout: Layout,
        shape: (usize, usize),
    ) -> Result<Table<K::Value>, Remark> {
        let squares = shape.0.saturating_mul(shape.1).min(self.text.len() + 1);
        for (count, (most, name)) in [(shape.0, (MOST_ROWS, "rows")), (squares, K::MOST)] {
            if count > most {
                return Err(Remark::on_file(format!("there may be at most {most} {name}")));
            }
        }
        let (mut values, mut lines) = (Vec::with_capacity(squares), Vec::with_capacity(shape.0));
        let mut columns = 0;
        for Record { line, text } in rows {
            let before = values.len();
            for (index, cell) in layout.cells(text).enumerate() {
                let is_missing = cell.is_empty() && !matches!(layout, Layout::Sheet(_));
                let value = if is_missing { Err("fill it") } else { self.kind.value(cell) };
                values.push(value.map_err(|advice| bad_cell(line, index, cell, advice))?);
            }
            let length = values.len() - before;
            if lines.is_empty() {
                columns = length;
            } else if length != columns {
                let problem = format!("this row has {length} squares but the first has {columns}");
                return Err(Remark::at(line, format!("{problem}; make all rows the same length")));
            }
            lines.push(line);
        }
        Ok(Table { columns, values, lines })
    }
}

/// The text with delimiters for a Markdown table's bars, and empty lines for its borders and a blank header.
fn without_frame(text: &str) -> String {
    let mut is_header = true;
    let lines = text.split_inclusive(['\n', '\r']).map(|line| {
        let (row, end) = line.split_at(line.trim_end().len());
        is_header &= !is_border(row);
        let is_blank = is_border(row) || is_header && !is_filled(&row.replace('|', ""));
        let row = if is_blank { "" } else { row.trim_start() };
        let row = row.strip_prefix('|').map_or(row, |it| it.strip_suffix('|').unwrap_or(it));
        row.replace('|', ";") + end
    });
    lines.collect()
}

#[cold]
fn bad_cell(line: u32, index: usize, cell: &str, advice: &str) -> Remark {
    let mixed = "use one delimiter throughout, and no decimal commas or thousands separators";
    let advice = if cell.contains(is_separator) { mixed } else { advice };
    let cell = if cell.is_empty() { "empty".into() } else { format!("{:?}", excerpt(cell)) };
    Remark::at(line, format!("square {} is {cell}; {advice}", index + 1))
}
