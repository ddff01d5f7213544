//! Queries as a judge's program reads them: a stream of values, whatever the line breaks.

use std::io::Read;
use std::str::FromStr;

use clap::ValueEnum;

use super::lines::{Line, Lines};
use super::number::whole_number;
use super::queries::{Answerer, Query};
use super::records::{CLOSING, OPENING, cells, delimiter, is_separator, tokens};
use super::squares::Squares;
use crate::board::{Board, excerpt};
use crate::cli::Error;

const LONGEST_LINE: usize = 64 << 20;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Word {
    Count,
    Start,
    Target,
    Size,
    Rows,
    Columns,
    #[value(name = "_")]
    Skip,
}

/// What each value of the stream is.
#[derive(Clone)]
pub(crate) struct Pattern(Vec<Word>);

impl FromStr for Pattern {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let words: Result<Vec<_>, _> = tokens(text).map(|it| Word::from_str(it, true)).collect();
        let words = words.or(Err("use only count, start, target, size, rows, columns and _"))?;
        let times = |word| words.iter().filter(|&&it| it == word).count();
        if times(Word::Start).max(times(Word::Target)) != 1 {
            Err("give start, target or both, once each")
        } else if words[1..].contains(&Word::Count) {
            Err("count can only come first")
        } else if times(Word::Rows) != times(Word::Columns)
            || times(Word::Rows) + times(Word::Size) > 1
        {
            Err("give one size, or rows and columns once each")
        } else {
            Ok(Self(words))
        }
    }
}

impl Pattern {
    pub fn has_size(&self) -> bool {
        self.0.contains(&Word::Size) || self.0.contains(&Word::Rows)
    }

    /// Asks each query of a stream. `given` is the end that the pattern leaves out, if it does.
    pub fn ask(
        self,
        source: impl Read,
        given: Squares,
        answerer: &mut impl Answerer,
    ) -> Result<(), Error> {
        match (self.0.contains(&Word::Start) && self.0.contains(&Word::Target), given.len()) {
            (true, 0) | (false, 1) => Ok(()),
            (true, _) => Err(Error::invalid("--scan", "it reads both ends, so give no square")),
            (false, _) => Err(Error::invalid("--scan", "give the other end as the one argument")),
        }?;
        let mut scan = Scan { words: self.0, ends: [given.clone(), given], ..Scan::default() };
        let mut lines = Lines::new(source, LONGEST_LINE);
        let is_gap = |it| is_separator(it) || OPENING.contains(&it) || CLOSING.contains(&it);
        while let Some(Line { number, text }) = lines.next(|| answerer.catch_up())? {
            scan.line = number;
            let text = text.map_err(|it| scan.fault(&it))?;
            let last = cells(&text).enumerate().filter(|it| !it.1.is_empty()).map(|it| it.0).last();
            for (index, cell) in cells(&text).enumerate() {
                // An empty cell is a value, unless it only pads the line after a whole query.
                let is_value = cell.is_empty() && (Some(index) < last || scan.is_inside_query());
                // Nothing checks a skipped value, so it could take in the next row, or leave part of a note.
                let is_skipped = scan.words[scan.next] == Word::Skip && delimiter(&text).is_some();
                let is_shifted = is_skipped || scan.words[scan.next..] == [Word::Skip];
                if is_shifted && index == 0 && last > Some(0) && scan.is_inside_query() {
                    return Err(scan.fault("the row above lacks the cell that _ skips"));
                }
                let is_note =
                    is_skipped && (Some(index) == last || !cell.contains(char::is_numeric));
                for value in
                    cell.split(|it| !is_note && is_gap(it)).filter(|it| is_value || !it.is_empty())
                {
                    if let Some(query) = scan.take(value).map_err(|it| scan.fault(&it))? {
                        answerer.ask(query)?;
                    }
                }
            }
        }
        let end = match scan.left {
            _ if scan.is_inside_query() => "in the middle of a query".into(),
            Some(left @ 1..) => format!("{left} short of its count"),
            _ => return Ok(()),
        };
        Err(scan.fault(&format!("the input ends {end}")))
    }
}

#[derive(Default)]
struct Scan {
    line: u64,
    words: Vec<Word>,
    /// The place in `words` of the next value.
    next: usize,
    /// The queries still to come, once a count has been read.
    left: Option<i64>,
    /// The first number of a square.
    row: Option<String>,
    ends: [Squares; 2],
    sides: [Option<i64>; 2],
}

impl Scan {
    /// Gives the query that a value completes.
    fn take(&mut self, value: &str) -> Result<Option<Query>, String> {
        if self.left == Some(0) {
            return Err(format!("{:?} is past the last query that was counted", excerpt(value)));
        }
        let number = |what| {
            let number = whole_number(value).filter(|&number| number >= 0);
            number.ok_or_else(|| format!("{:?} is not {what}", excerpt(value)))
        };
        match self.words[self.next] {
            Word::Skip => {}
            _ if value.is_empty() => return Err("a cell is empty where a value should be".into()),
            Word::Count => {
                self.left = Some(number("a count")?);
                self.words.remove(0);
                return Ok(None);
            }
            Word::Size => self.sides = [Some(number("a size")?); 2],
            Word::Rows => self.sides[0] = Some(number("a number of rows")?),
            Word::Columns => self.sides[1] = Some(number("a number of columns")?),
            _ if self.row.is_none() && !value.starts_with(char::is_alphabetic) => {
                self.row = Some(value.into());
                return Ok(None);
            }
            end => {
                let text = self.row.take().map_or(value.into(), |row| format!("{row} {value}"));
                let square = Some(text.parse::<Squares>()?).filter(|square| square.len() == 1);
                self.ends[usize::from(end == Word::Target)] =
                    square.ok_or_else(|| format!("{:?} is not one square", excerpt(&text)))?;
            }
        }
        self.next = (self.next + 1) % self.words.len();
        if self.next > 0 {
            return Ok(None);
        }
        self.left = self.left.map(|left| left - 1);
        let mut squares = self.ends[0].clone();
        squares.append(&self.ends[1]);
        let board = self.sides[0].zip(self.sides[1]).map(|it| Board::rectangle(it.0, it.1));
        let board = board.transpose().map_err(|error| error.to_string())?;
        Ok(Some(Query { line: self.line, squares: Ok(squares), board }))
    }

    fn is_inside_query(&self) -> bool {
        self.next > 0 || self.row.is_some()
    }

    fn fault(&self, problem: &str) -> Error {
        Error::Invalid(format!("line {}: {problem}; check --scan", self.line))
    }
}
