//! The marks that a grid is made of, and how a row of them is told from a title.

use std::str::FromStr;

use super::rows::Kind;
use super::size::Size;
use crate::board::{excerpt, is_chess_piece};
use crate::cli::input::number::whole_float;
use crate::cli::input::records::{Layout, delimiter, has_word, tokens};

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

/// The names of the kinds in `--marks`, and the meanings that each one replaces.
const KINDS: [(&str, &[u8]); 4] = [
    ("free", &[FREE]),
    ("blocked", &[BLOCKED, STAR, AT]),
    ("start", &[START]),
    ("target", &[TARGET, SOLE_TARGET]),
];

const USUAL: [(&str, u8); 6] = [
    (".0_", FREE),
    ("#X1", BLOCKED),
    ("*", STAR),
    ("@", AT),
    ("KS", START),
    ("TDEGH", SOLE_TARGET),
];

/// Usual marks that are common in titles too.
const WEAK: &str = "_*@STDEGH";

#[derive(Clone, Debug)]
pub(crate) struct Marks {
    /// The meaning of each ASCII character, or 0.
    ascii: [u8; 128],
    /// Marks of several characters, or outside ASCII.
    others: Vec<(String, u8)>,
    /// The capitals and signs that are marks, and yet do not make a line look like a row.
    weak: String,
    advice: &'static str,
}

impl Marks {
    fn new(sets: &[(&str, u8)], weak: &str, advice: &'static str) -> Self {
        let mut ascii = [0; 128];
        for &(marks, meaning) in sets {
            for mark in marks.bytes().flat_map(|mark| [mark, mark.to_ascii_lowercase()]) {
                ascii[usize::from(mark)] = meaning;
            }
        }
        Self { ascii, others: Vec::new(), weak: weak.into(), advice }
    }

    pub(super) fn usual() -> Self {
        let advice = "use . or 0 for a free square, #, X or 1 for a blocked one, K for the start \
                      and T for the target, name other marks with --marks, or give a chess position \
                      with --fen";
        Self::new(&USUAL, WEAK, advice)
    }

    /// Swamp can be entered from open ground, and water cannot.
    pub(super) fn moving_ai() -> Self {
        let advice =
            "a Moving AI map has ., G or S for a free square and @, O, T or W for a blocked one";
        Self::new(&[(".0GS", FREE), ("#X1@OTW", BLOCKED), ("K", START)], "", advice)
    }

    /// Those of a duel board.
    pub(crate) fn knights() -> Self {
        let advice = "use W or B for a knight and # or . for a square without one";
        Self::new(&[("W", b'W'), ("B", b'B'), ("#.", BLOCKED)], ".", advice)
    }

    fn named(&self, text: &str) -> Option<u8> {
        let found = self.others.iter().find(|(mark, _)| mark.eq_ignore_ascii_case(text));
        found.map(|&(_, meaning)| meaning)
    }

    /// The meaning of a whole cell, in which `1.0` is `1`.
    fn meaning(&self, cell: &str) -> Option<u8> {
        match *cell.as_bytes() {
            [] => self.ascii.contains(&FREE).then_some(FREE),
            [mark] => Some(self.ascii[usize::from(mark)]).filter(|&meaning| meaning != 0),
            _ => self.named(cell).or_else(|| self.meaning(&whole_float(cell)?.to_string())),
        }
    }

    fn is_strong(&self, mark: char) -> bool {
        self.meaning(mark.encode_utf8(&mut [0; 4])).is_some()
            && !self.weak.contains(mark.to_ascii_uppercase())
    }

    fn has_word(&self, text: &str) -> bool {
        let is_capitals = !text.contains(char::is_lowercase);
        let is_mark = |letter| is_capitals && self.is_strong(letter);
        tokens(text).any(|it| self.named(it).is_none() && has_word(it, is_mark))
    }
}

impl Kind for Marks {
    type Value = u8;
    const MOST: (usize, &str) = (usize::MAX, "marks");
    const TO_DECIDE: &str = "remove a size, or write the rows with other marks; --marks names them";

    fn value(&self, cell: &str) -> Result<u8, &'static str> {
        self.meaning(cell).ok_or(self.advice)
    }

    /// Blank cells are free squares in a spreadsheet that has no free mark at all.
    fn layout<'a>(&self, last: &str, mut lines: impl Iterator<Item = &'a str>) -> Layout {
        let marks_free = |text: &str| {
            let is_free = |cell| !str::is_empty(cell) && self.meaning(cell) == Some(FREE);
            (tokens(text).any(is_free) || Layout::of(text).cells(text).any(is_free))
                && !self.has_word(text)
                && Size::read(text).is_none()
        };
        match (delimiter(last), Layout::of(last)) {
            (None, _) if self.meaning(" ").is_some() => Layout::Verbatim,
            (Some(it), _) if self.meaning("").is_some() && !lines.any(marks_free) => {
                Layout::Sheet(it)
            }
            (_, Layout::Bare)
                if tokens(last).any(|it| it.is_ascii() && self.named(it).is_some()) =>
            {
                Layout::Spaced
            }
            (_, layout) => layout,
        }
    }

    /// A title is less than half marks, and is neither one slip away from a row nor a row with a note.
    fn is_title(&self, text: &str, layout: Layout, width: usize) -> bool {
        let strong = |token: &str| match self.meaning(token) {
            Some(_) if token.len() > 1 => token.chars().count(),
            _ if token.chars().all(char::is_alphabetic) && self.has_word(token) => 0,
            _ => token.chars().filter(|&mark| self.is_strong(mark)).count(),
        };
        let row = || layout.cells(text).take_while(|it| self.meaning(it).is_some());
        let has_row = row().count() >= width && row().any(|it| strong(it) > 0);
        let length = tokens(text).map(|token| token.chars().count()).sum::<usize>();
        let has_word = self.has_word(text);
        let is_phrase = has_word && !matches!(layout, Layout::Sheet(_) | Layout::Delimited(_));
        let cells = || if is_phrase { Layout::of(text) } else { layout }.cells(text);
        let marks = cells().filter(|it| !it.is_empty() && self.meaning(it).is_some()).count();
        let (count, others) =
            (cells().count(), cells().filter(|it| self.meaning(it).is_none()).count());
        let is_like_row = if has_word {
            let is_one_word = text.trim().chars().all(char::is_alphabetic);
            let mut letters = text.chars().filter(|mark| mark.is_alphabetic());
            length == width && letters.all(is_chess_piece)
                || count == width && others == 1 && marks > usize::from(is_phrase) && !is_one_word
        } else {
            length == width || count == width || others == 0 && count.abs_diff(width) == 1
        };
        2 * tokens(text).map(strong).sum::<usize>() < length && !is_like_row && !has_row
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
            marks.ascii.iter_mut().filter(|old| meanings.contains(old)).for_each(|old| *old = 0);
            for mark in list.split('/').map(|mark| if mark == " " { mark } else { mark.trim() }) {
                if mark != " " && !tokens(mark).eq([mark]) {
                    return Err("a mark is one space, or has no space, quote or semicolon".into());
                }
                marks.weak = marks.weak.replace(&mark.to_ascii_uppercase(), "");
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
