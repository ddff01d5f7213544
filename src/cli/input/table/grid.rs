//! Boards saved as rows of marks.
//!
//! A title or a size may stand above the rows. The danger is to take a mistyped first row for one
//! of those, so a line that could be either is refused.

use std::path::Path;

use super::file::{self, Reading, Table};
use super::heading::{Size, moving_ai_size};
use super::labels::Unlabelled;
use super::marks::{AT, BLANK, BLOCKED, FREE, Marks, SOLE_TARGET, STAR, START, TARGET};
use super::row::{Remark, Row};
use crate::board::{Square, is_chess_piece};
use crate::cli::Error;
use crate::cli::input::cells::{DELIMITERS, fields, tokens};

/// Bounds the memory that targets take. No request takes so many by default.
const MOST_TARGETS: usize = 1_000_000;

/// Rows as the proto wants them: of one length, with nothing between the marks.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Grid {
    pub rows: Vec<String>,
    /// The start and the targets are free in `rows`.
    pub start: Option<Square>,
    pub targets: Vec<Square>,
}

impl Grid {
    /// Reads free and blocked squares from a file, or from standard input for `-`.
    pub fn load(path: &Path, marks: Option<&Marks>) -> Result<Self, Error> {
        file::load(path, |table| Self::parse(table, marks))
    }

    /// Reads a board of white and black knights.
    pub fn load_knights(path: &Path) -> Result<Self, Error> {
        file::load(path, |table| {
            let read = |empty| {
                let marks = Marks::knights(empty);
                Reader { has_free_squares: false, ..Reader::lenient(table, &marks) }.read_any()
            };
            // Without the dot first, so that dots in a title do not make it look like a row.
            read("#").or_else(|_| read("#."))
        })
    }

    pub(super) fn parse(table: &Table, marks: Option<&Marks>) -> Reading<Self> {
        if let Some(size) = moving_ai_size(&table.rows) {
            return Reader::new(table, marks.unwrap_or(&Marks::moving_ai())).read_map(size);
        }
        let (plain, usual) = (Marks::plain(), Marks::usual());
        let reading = match marks {
            Some(marks) => Reader::new(table, marks).read_any(),
            // The plain marks go first, so that a title such as "Test" is not a row of targets.
            None => Reader::lenient(table, &plain).read(&table.rows).or_else(|_| {
                Reader { title_marks: &plain, ..Reader::new(table, &usual) }.read_any()
            }),
        };
        reading.map_err(|mut fault| {
            if marks.is_none() && table.rows.iter().any(|row| has_chess_pieces(&row.text)) {
                let (problem, _) = fault.text.split_once("; ").unwrap_or((&fault.text, ""));
                fault.text = format!(
                    "{problem}; give a chess position with --fen, or name these marks with --marks"
                );
            }
            fault
        })
    }

    fn width(&self) -> usize {
        self.rows.first().map_or(0, String::len)
    }
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    table: &'a Table,
    marks: &'a Marks,
    /// The marks that do not count as the letters of a word.
    title_marks: &'a Marks,
    has_free_squares: bool,
    /// Whether a line of marks with a long word among them is a title, as it is in released input.
    is_lenient: bool,
}

impl<'a> Reader<'a> {
    fn new(table: &'a Table, marks: &'a Marks) -> Self {
        Self { table, marks, title_marks: marks, has_free_squares: true, is_lenient: false }
    }

    fn lenient(table: &'a Table, marks: &'a Marks) -> Self {
        Self { is_lenient: true, ..Self::new(table, marks) }
    }

    /// Reads the table as it is, unless that fails or takes its labels for a title.
    fn read_any(self) -> Reading<Grid> {
        let plain = self.read(&self.table.rows);
        if plain.as_ref().is_ok_and(|(_, titles)| titles.is_empty()) {
            return plain;
        }
        let Some(unlabelled) = Unlabelled::of(&self.table.rows) else { return plain };
        let labelled = unlabelled.complete(self.read(&unlabelled.rows), Grid::width);
        match plain {
            Ok((grid, titles)) if labelled.is_err() || !unlabelled.is_among(&titles) => {
                Ok((grid, titles))
            }
            _ => labelled,
        }
    }

    fn read_map(self, (height, width): (usize, usize)) -> Reading<Grid> {
        let (header, body) = self.table.rows.split_at(4);
        let body: Vec<_> = body.iter().filter(|row| row.is_filled()).map(Row::borrowed).collect();
        let grid = self.read_body(&body)?;
        let found = (grid.rows.len(), grid.width());
        if found != (height, width) {
            let problem = format!(
                "the header says {height}x{width}, but the grid is {}x{}",
                found.0, found.1
            );
            return Err(header[1].remark(problem));
        }
        Ok((grid, vec![header[0].remark("read as a Moving AI map, with four lines of header")]))
    }

    fn read(self, lines: &[Row]) -> Reading<Grid> {
        let mut lines = self.fill_blanks(lines)?;
        lines.retain(Row::is_filled);
        let (first, width) = self.first_row(&lines)?;
        let (heading, body) = lines.split_at(first);
        let (sizes, titles): (Vec<_>, Vec<_>) =
            heading.iter().partition(|row| Size::read(&row.text).is_some());
        let has_blanks = body.iter().any(|row| row.text.contains(BLANK));
        titles.iter().try_for_each(|title| self.check_title(title, width, has_blanks))?;
        let grid = self.read_body(body)?;
        sizes.iter().try_for_each(|size| Size::check(size, body.len(), grid.width()))?;
        let mut notes: Vec<_> = titles.iter().map(|title| title.skipped("a title")).collect();
        // One delimiter too many would add a column unseen.
        if has_blanks {
            let size = format!("{}x{}", body.len(), grid.width());
            notes.push(Remark::on_file(format!("blank cells are free, so the board is {size}")));
        }
        Ok((grid, notes))
    }

    /// Makes the blank cells free, in a sheet that has no free mark at all.
    fn fill_blanks<'b>(self, lines: &'b [Row]) -> Result<Vec<Row<'b>>, Remark> {
        let is_heading = |index: usize| {
            let text = &lines[index].text;
            let is_size =
                || Size::read(text).is_some() && self.marks.read_row(&filled(text)).is_err();
            self.title_marks.has_word(text) || index < 2 && is_size()
        };
        let mut rows: Vec<_> = lines.iter().map(Row::borrowed).collect();
        let marks_free =
            |index: usize| self.marks.marks_free(&lines[index].text) && !is_heading(index);
        let is_sheet = || {
            lines
                .iter()
                .rfind(|row| row.is_filled())
                .is_none_or(|row| row.text.contains(DELIMITERS))
        };
        if !self.has_free_squares || !is_sheet() || (0..lines.len()).any(marks_free) {
            return Ok(rows);
        }
        for (index, row) in rows.iter_mut().enumerate() {
            if !row.text.contains(DELIMITERS) || is_heading(index) {
                continue;
            }
            if !row.is_filled() && index > 0 && self.title_marks.has_word(&lines[index - 1].text) {
                return Err(row.remark(
                    "this could be a row of free squares or a gap under the title; remove the title",
                ));
            }
            row.text = filled(&row.text).into();
        }
        Ok(rows)
    }

    /// Where the rows begin, and their width if any of them can be read.
    fn first_row(self, lines: &[Row]) -> Result<(usize, Option<usize>), Remark> {
        let width = |index: usize| {
            let text = &lines.get(index)?.text;
            let is_word =
                text.trim().chars().all(char::is_alphabetic) && self.title_marks.has_word(text);
            self.marks.read_row(text).ok().filter(|_| !is_word).map(|row| row.len())
        };
        let Some((first, top)) = (0..lines.len()).find_map(|index| Some((index, width(index)?)))
        else {
            let is_heading = |row: &&Row| {
                let is_title = self.title_marks.has_word(&row.text) && !is_chess_row(&row.text);
                Size::read(&row.text).is_some() || is_title
            };
            let last = lines.len().checked_sub(1).ok_or_else(Remark::no_rows)?;
            return Ok((lines.iter().take_while(is_heading).count().min(last), None));
        };
        // In a grid of 0 and 1, a size such as `10` is made of marks too.
        let (Some(size), Some(next)) = (Size::read(&lines[first].text), width(first + 1)) else {
            return Ok((first, Some(top)));
        };
        match (size.fits(lines.len() - first - 1, next), top == next) {
            (true, true) => Err(lines[first].remark(
                "this could be the size or the first row; remove it, or write the row with . and #",
            )),
            (true, false) => Ok((first + 1, Some(next))),
            (false, _) => Ok((first, Some(top))),
        }
    }

    /// Accepts a line above the rows if it is plainly not one of them.
    fn check_title(self, row: &Row, width: Option<usize>, has_blanks: bool) -> Result<(), Remark> {
        let text = &row.text;
        let length = tokens(text).map(|token| token.chars().count()).sum::<usize>();
        let is_doubtful = if self.title_marks.has_word(text) {
            2 * self.title_marks.count_known(text) >= length
                || Some(length) == width && is_chess_row(text)
                || has_blanks && self.marks.count_cells(text) > 0
                || !self.is_lenient && width.is_some_and(|it| self.marks.is_mostly_row(text, it))
        } else {
            2 * self.marks.count_known(text) >= length || Some(length) == width
        };
        match self.marks.read_row(text) {
            Err(fault) if self.table.is_in_matrix(row) => Err(row.remark(fault)),
            Err(fault) if is_doubtful => {
                Err(row.remark(format!("{fault}; if this line is a title, remove it")))
            }
            _ => Ok(()),
        }
    }

    fn read_body(self, body: &[Row]) -> Result<Grid, Remark> {
        let mut builder = Builder::default();
        let fault = body.iter().find_map(|row| {
            let squares = match self.marks.read_row(&row.text) {
                Ok(squares) => squares,
                Err(problem) => return Some(row.remark(problem)),
            };
            match builder.grid.width() {
                width if width > 0 && width != squares.len() => {
                    Some(row.ragged(squares.len(), &body[0], width))
                }
                _ => builder.push(squares, row.line).err().map(|problem| row.remark(problem)),
            }
        });
        match fault.into_iter().chain(self.table.gap(body)).min() {
            Some(first) => Err(first),
            None => builder.finish(),
        }
    }
}

/// A grid in the making.
#[derive(Default)]
struct Builder {
    grid: Grid,
    has_plain_walls: bool,
    /// How many of each doubtful wall there are, and the line of the last.
    stars: (usize, u64),
    ats: (usize, u64),
}

impl Builder {
    fn push(&mut self, mut row: Vec<u8>, line: u64) -> Result<(), String> {
        let Grid { rows, start, targets } = &mut self.grid;
        for (column, meaning) in (0..).zip(&mut row) {
            let square = Square::new(rows.len() as i64, column);
            match *meaning {
                BLOCKED => self.has_plain_walls = true,
                STAR => (self.stars, *meaning) = ((self.stars.0 + 1, line), BLOCKED),
                AT => (self.ats, *meaning) = ((self.ats.0 + 1, line), BLOCKED),
                START => {
                    if let Some(first) = start.replace(square) {
                        return Err(format!(
                            "both {first} and {square} are marked as the start; keep one"
                        ));
                    }
                    *meaning = FREE;
                }
                SOLE_TARGET if !targets.is_empty() => {
                    return Err(format!(
                        "the marks on {} and {square} could be targets or walls; say which, as \
                         in --marks target=T or --marks blocked=T",
                        targets[0]
                    ));
                }
                TARGET if targets.len() == MOST_TARGETS => {
                    return Err(format!("a grid may have at most {MOST_TARGETS} targets"));
                }
                TARGET | SOLE_TARGET => {
                    targets.push(square);
                    *meaning = FREE;
                }
                _ => {}
            }
        }
        rows.push(String::from_utf8(row).expect("every meaning is ASCII"));
        Ok(())
    }

    fn finish(self) -> Result<Grid, Remark> {
        let (mark, line) = match (self.stars, self.ats) {
            ((1, line), _) if self.has_plain_walls => ('*', line),
            (_, (1, line)) => ('@', line),
            _ if self.grid.rows.is_empty() => return Err(Remark::no_rows()),
            _ => return Ok(self.grid),
        };
        let problem = format!(
            "the single {mark:?} could be a wall, the start or the target; say which, as in --marks 'start={mark}'"
        );
        Err(Remark::at(line, problem))
    }
}

/// A row of a sheet, with a mark in each blank cell.
fn filled(text: &str) -> String {
    let mut filled = String::new();
    for field in fields(text) {
        if field.is_empty() {
            filled.push(BLANK);
        } else {
            filled.push_str(field);
        }
        filled.push(',');
    }
    filled
}

/// Whether every letter of a line is that of a chess piece.
fn is_chess_row(text: &str) -> bool {
    text.chars().filter(|mark| mark.is_alphabetic()).all(is_chess_piece)
}

/// Whether a line of a diagram has chess pieces that no grid would have.
fn has_chess_pieces(text: &str) -> bool {
    text.contains(|mark| ('♔'..='♟').contains(&mark))
        || text.contains(|mark| "pnbrqkPNRQ".contains(mark)) && is_chess_row(text)
}
