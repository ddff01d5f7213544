//! Boards saved as rows of marks.

use std::path::Path;

use super::file::{self, Reading, Remark};
use super::marks::{AT, BLOCKED, FREE, Marks, SOLE_TARGET, STAR, START, TARGET};
use super::rows::{Reader, Table};
use crate::board::Square;
use crate::cli::Error;
use crate::cli::input::records::{records, tokens};

/// Bounds the memory that targets take. No request takes so many by default.
const MOST_TARGETS: usize = 1_000_000;

#[derive(Debug, PartialEq)]
pub(crate) struct Grid {
    pub columns: usize,
    /// The proto's mark for each square, row by row. The start and the targets are free.
    pub squares: Vec<u8>,
    pub start: Option<Square>,
    pub targets: Vec<Square>,
}

impl Grid {
    /// Reads free and blocked squares from a file, or from standard input for `-`.
    pub fn load(path: &Path, marks: Option<&Marks>) -> Result<Self, Error> {
        file::load(path, |text| Self::parse(text, marks))
    }

    /// The rows as the proto wants them. `source` names the file, in case there is no room for them
    /// and for the board that they become, whose walls are kept in tiles of 8x8.
    pub fn rows(&self, source: &str) -> Result<Vec<String>, Error> {
        const ROW_BYTES: usize = 40;
        const TILE_BYTES: usize = 96;
        let rows = self.squares.chunks(self.columns);
        let walls = self.squares.iter().map(|&mark| usize::from(mark != FREE)).sum::<usize>();
        let tiles = walls.min(rows.len().div_ceil(8) * self.columns.div_ceil(8));
        let text = (rows.len() + 2) * (self.columns + ROW_BYTES);
        Error::unless_room_for(source, text + TILE_BYTES * tiles)?;
        Ok(rows.map(|row| String::from_utf8_lossy(row).into_owned()).collect())
    }

    pub(super) fn parse(text: &str, given: Option<&Marks>) -> Reading<Self> {
        let map = moving_ai_header(text);
        let usual = if map.is_some() { Marks::moving_ai() } else { Marks::usual() };
        let mut reader = Reader::new(given.unwrap_or(&usual), text, map.map(|map| map.1))?;
        reader.first_line = map.map_or(1, |map| map.0 + 1);
        // Fewer than four digits in order are as likely to be mistyped squares as labels.
        let reading = reader.whole().or_else(|fault| reader.unlabelled(4).unwrap_or(Err(fault)));
        let (table, mut notes) = reading?;
        notes.extend(map.map(|_| Remark::on_file("read as a Moving AI map")));
        Ok((Self::from_marks(table)?, notes))
    }

    fn from_marks(Table { columns, mut values, lines }: Table<u8>) -> Result<Self, Remark> {
        let place = |index| Square::new((index / columns) as i64, (index % columns) as i64);
        let is_single = |mark| values.split(|&it| it == mark).take(3).count() == 2;
        let doubtful = [(STAR, is_single(STAR) && values.contains(&BLOCKED)), (AT, is_single(AT))];
        let (mut start, mut targets) = (None, Vec::new());
        for (index, mark) in values.iter_mut().enumerate() {
            let here = || place(index);
            let refuse = |problem| Err(Remark::at(lines[index / columns], problem));
            match (*mark, start, &targets[..]) {
                (STAR | AT, ..) if doubtful.contains(&(*mark, true)) => {
                    let mark = char::from(*mark);
                    return refuse(format!(
                        "the single {mark:?} could be a wall, the start or the target; say which, \
                         as in --marks 'start={mark}'"
                    ));
                }
                (STAR | AT, ..) => *mark = BLOCKED,
                (START, None, _) => (start, *mark) = (Some(here()), FREE),
                (START, Some(first), _) => {
                    let both = format!("both {first} and {}", here());
                    return refuse(format!("{both} are marked as the start; keep one"));
                }
                (SOLE_TARGET, _, [first, ..]) => {
                    return refuse(format!(
                        "the marks on {first} and {} could be targets or walls; say which, as in \
                         --marks target=T or --marks blocked=T",
                        here()
                    ));
                }
                (TARGET, ..) if targets.len() == MOST_TARGETS => {
                    return refuse(format!("a grid may have at most {MOST_TARGETS} targets"));
                }
                (TARGET | SOLE_TARGET, ..) => {
                    targets.push(here());
                    *mark = FREE;
                }
                _ => {}
            }
        }
        Ok(Self { columns, squares: values, start, targets })
    }
}

/// The last of the four lines that lead a map of the Moving AI benchmarks, and the size that they give.
fn moving_ai_header(text: &str) -> Option<(u32, (usize, usize))> {
    let header = records(text).filter(|record| !record.text.trim().is_empty()).take(4);
    let value = |name: &str| {
        header.clone().find_map(|record| {
            let mut words = tokens(record.text);
            words.next()?.eq_ignore_ascii_case(name).then(|| words.next().unwrap_or(""))
        })
    };
    value("type").and(value("map"))?;
    let size = (value("height")?.parse().ok()?, value("width")?.parse().ok()?);
    Some((header.last()?.line, size))
}
