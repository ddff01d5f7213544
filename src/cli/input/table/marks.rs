//! The marks that a grid is made of, and how one row of them is read.

use std::str::FromStr;

use super::heading::is_word;
use crate::board::excerpt;
use crate::cli::input::cells::{DELIMITERS, fields, is_padding, is_separator, tokens};
use crate::cli::input::number::whole_float;

// What a mark means, as the byte that stands for it in a row that has been read.
pub(super) const FREE: u8 = b'.';
pub(super) const BLOCKED: u8 = b'#';
pub(super) const START: u8 = b'K';
pub(super) const TARGET: u8 = b'T';
/// A target, unless there are several: `T` is also a tree, and `H` a hole.
pub(super) const SOLE_TARGET: u8 = b't';
/// Walls that some puzzles use once, for the start or the target.
pub(super) const STAR: u8 = b'*';
pub(super) const AT: u8 = b'@';

/// Stands in for a blank cell that is free. No line of text holds it.
pub(super) const BLANK: char = '\0';

/// The names of the kinds in `--marks`, and the meanings that each one replaces.
const KINDS: [(&str, &[u8]); 4] = [
    ("free", &[FREE]),
    ("blocked", &[BLOCKED, STAR, AT]),
    ("start", &[START]),
    ("target", &[TARGET, SOLE_TARGET]),
];

const PLAIN: [(&str, u8); 3] = [(".0", FREE), ("#X1", BLOCKED), ("K", START)];
const COMMON: [(&str, u8); 5] =
    [("_", FREE), ("*", STAR), ("@", AT), ("S", START), ("TDEGH", SOLE_TARGET)];
const MOVING_AI: [(&str, u8); 2] = [("GS", FREE), ("@OTW", BLOCKED)];

const USUAL_ADVICE: &str = "use . or 0 for a free square, #, X or 1 for a blocked one, K for the \
                            start and T for the target, or name other marks with --marks";

#[derive(Clone, Debug)]
pub(crate) struct Marks {
    /// The meaning of each ASCII character, or 0.
    ascii: [u8; 128],
    /// Marks of several characters, or outside ASCII.
    others: Vec<(String, u8)>,
    advice: &'static str,
}

impl Marks {
    fn new<'a>(sets: impl IntoIterator<Item = &'a (&'a str, u8)>, advice: &'static str) -> Self {
        let mut ascii = [0; 128];
        for &(marks, meaning) in sets {
            for mark in marks.bytes().flat_map(|mark| [mark, mark.to_ascii_lowercase()]) {
                ascii[usize::from(mark)] = meaning;
            }
        }
        ascii[BLANK as usize] = FREE;
        Self { ascii, others: Vec::new(), advice }
    }

    /// The marks of the proto, and `K`.
    pub(super) fn plain() -> Self {
        Self::new(&PLAIN, USUAL_ADVICE)
    }

    pub(super) fn usual() -> Self {
        Self::new(PLAIN.iter().chain(&COMMON), USUAL_ADVICE)
    }

    /// Swamp can be entered from open ground, and water cannot.
    pub(super) fn moving_ai() -> Self {
        let advice =
            "a Moving AI map has ., G or S for a free square and @, O, T or W for a blocked one";
        Self::new(PLAIN.iter().chain(&MOVING_AI), advice)
    }

    /// `empty` has the marks for a square without a knight.
    pub(super) fn knights(empty: &str) -> Self {
        let advice = "use W or B for a knight and # or . for a square without one";
        Self::new(&[("W", b'W'), ("B", b'B'), (empty, BLOCKED)], advice)
    }

    fn of_char(&self, mark: char) -> Option<u8> {
        match self.ascii.get(mark as usize) {
            Some(&meaning) => (meaning != 0).then_some(meaning),
            None => self.of_text(mark.encode_utf8(&mut [0; 4])),
        }
    }

    fn of_text(&self, text: &str) -> Option<u8> {
        let found = self.others.iter().find(|(mark, _)| mark.eq_ignore_ascii_case(text));
        found.map(|&(_, meaning)| meaning)
    }

    /// The meaning of a whole cell, in which `1.0` is `1`.
    fn of_cell(&self, cell: &str) -> Option<u8> {
        match *cell.as_bytes() {
            [mark] => self.of_char(mark.into()),
            _ => self.of_text(cell).or_else(|| self.of_cell(&whole_float(cell)?.to_string())),
        }
    }

    pub(super) fn has(&self, mark: char) -> bool {
        self.of_char(mark).is_some()
    }

    /// How many characters of a line belong to marks.
    pub(super) fn count_known(&self, text: &str) -> usize {
        let count = |token: &str| match self.of_cell(token) {
            Some(_) => token.chars().count(),
            None => token.chars().filter(|&mark| self.has(mark)).count(),
        };
        tokens(text).map(count).sum()
    }

    pub(super) fn has_word(&self, text: &str) -> bool {
        tokens(text).any(|token| self.of_text(token).is_none() && is_word(token, |it| self.has(it)))
    }

    pub(super) fn marks_free(&self, text: &str) -> bool {
        let has_cells = tokens(text).nth(1).is_some();
        tokens(text).any(|token| match self.of_token(token, has_cells) {
            Some(meaning) => meaning == FREE,
            None => token.chars().any(|mark| self.of_char(mark) == Some(FREE)),
        })
    }

    /// How many cells of a line are marks.
    pub(super) fn count_cells(&self, text: &str) -> usize {
        fields(text).filter(|cell| self.of_cell(cell).is_some()).count()
    }

    /// Whether a line has this many cells, and most of them are marks.
    pub(super) fn is_mostly_row(&self, text: &str, width: usize) -> bool {
        fields(text).filter(|cell| !cell.is_empty()).count() == width
            && 2 * self.count_cells(text) > width
    }

    /// Alone on its line, `1.0` is three marks.
    fn of_token(&self, token: &str, is_cell: bool) -> Option<u8> {
        if is_cell { self.of_cell(token) } else { self.of_text(token) }
    }

    /// The meaning of each square. The marks stand side by side, or each in a cell of its own.
    pub(super) fn read_row(&self, text: &str) -> Result<Vec<u8>, String> {
        // Large grids are bare ASCII marks, which need no splitting.
        if self.others.is_empty() {
            let meaning = |mark| self.ascii.get(usize::from(mark)).copied().unwrap_or(0);
            if text.bytes().all(|mark| meaning(mark) != 0) {
                return Ok(text.bytes().map(meaning).collect());
            }
        }
        let has_cells = tokens(text).nth(1).is_some();
        let mut row = Vec::with_capacity(if has_cells { 0 } else { text.len() });
        for token in tokens(text) {
            if let Some(meaning) = self.of_token(token, has_cells) {
                row.push(meaning);
                continue;
            }
            let place = row.len() + 1;
            for mark in token.chars() {
                row.push(self.of_char(mark).ok_or_else(|| match token.chars().nth(1) {
                    Some(_) if has_cells => {
                        format!("square {place} is {:?}; {}", excerpt(token), self.advice)
                    }
                    _ => format!("square {} is {mark:?}; {}", row.len() + 1, self.advice),
                })?);
            }
            if has_cells {
                let cell = excerpt(token);
                return Err(format!(
                    "the cell {cell:?} has more than one mark; put one mark in each cell"
                ));
            }
        }
        // A spreadsheet pads short rows with empty cells, so those at the end mean nothing.
        let text = text.trim_start().trim_end_matches(is_separator);
        match text.split(DELIMITERS).position(|cell| cell.chars().all(is_padding)) {
            Some(index) => Err(format!("square {} is empty; {}", index + 1, self.advice)),
            None => Ok(row),
        }
    }
}

/// Reads `free=1,blocked=0/2`. A kind that is not named keeps those of its usual marks that are left.
impl FromStr for Marks {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut marks = Self { advice: "--marks does not list it", ..Self::usual() };
        let mut given: Vec<(&str, u8)> = Vec::new();
        for part in text.split(',') {
            let (name, list) = part.split_once('=').unwrap_or(("", part));
            let kind = KINDS.iter().find(|kind| kind.0.eq_ignore_ascii_case(name.trim()));
            let (_, meanings) = kind.ok_or(
                "give marks for free, blocked, start or target, such as free=1,blocked=0/2",
            )?;
            marks.ascii[1..]
                .iter_mut()
                .filter(|old| meanings.contains(old))
                .for_each(|old| *old = 0);
            for mark in list.split('/').map(str::trim) {
                if !tokens(mark).eq([mark]) {
                    return Err(
                        "a mark cannot be empty, or have a space, a quote or a semicolon".into()
                    );
                }
                if given.iter().any(|&(other, meaning)| other == mark && meaning != meanings[0]) {
                    return Err(format!("{:?} is given two meanings; keep one", excerpt(mark)));
                }
                given.push((mark, meanings[0]));
            }
        }
        // A letter stands for its other case too, unless that has a meaning of its own.
        let spellings = [u8::to_ascii_lowercase, u8::to_ascii_uppercase, u8::clone];
        for spell in spellings {
            for &(mark, meaning) in given.iter().filter(|(mark, _)| mark.len() == 1) {
                marks.ascii[usize::from(spell(&mark.as_bytes()[0]))] = meaning;
            }
        }
        let others = given.iter().filter(|(mark, _)| mark.len() > 1);
        marks.others = others.map(|&(mark, meaning)| (mark.to_owned(), meaning)).collect();
        Ok(marks)
    }
}
