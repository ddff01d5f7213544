//! Queries in a pipe, one on each line, under the count or the header that a judge or a
//! spreadsheet puts first.

use std::io::Read;

use super::header::Header;
use super::lines::{Line, Lines};
use super::records::{is_filled, tokens};
use super::squares::Squares;
use crate::board::{Board, excerpt};
use crate::cli::Error;
use crate::cli::error::warn;

const LONGEST_LINE: usize = 1 << 16;

pub(crate) struct Query {
    pub line: u64,
    /// Or what is wrong with them.
    pub squares: Result<Squares, String>,
    /// The query's own board, if it gives a size.
    pub board: Option<Board>,
}

pub(crate) trait Queries {
    /// Whether [`read`](Self::read) will return without waiting for the writer.
    fn is_ready(&self) -> bool;

    /// Reads a little more, and adds a query if that completes one. Gives `false` at the end.
    fn read(&mut self, add: impl FnMut(Query)) -> Result<bool, Error>;
}

pub(crate) struct LineQueries<R> {
    lines: Lines<R>,
    /// A line that was read to judge the one before it.
    ahead: Option<Line>,
    /// The number of the count line, and its value.
    count: Option<(u64, u64)>,
    header: Option<Header>,
    found: u64,
}

impl<R: Read> Queries for LineQueries<R> {
    fn is_ready(&self) -> bool {
        self.ahead.is_some() || self.lines.is_ready()
    }

    fn read(&mut self, mut add: impl FnMut(Query)) -> Result<bool, Error> {
        let Some(Line { number, text }) = self.line()? else {
            return match self.count {
                Some((line, count)) if count != self.found => Err(Error::Invalid(format!(
                    "line {line}: {count} was read as the count of queries, but there are {}; \
                     correct it or, if it is the size of the board, give it with --size or --scan",
                    self.found
                ))),
                _ => Ok(false),
            };
        };
        // A spreadsheet saves an empty row as its delimiters.
        if let Ok(text) = &text
            && (!is_filled(text) || self.found == 0 && self.is_preamble(number, text)?)
        {
            return Ok(true);
        }
        self.found += 1;
        add(Query {
            line: number,
            squares: text.and_then(|text| self.squares(&text)),
            board: None,
        });
        Ok(true)
    }
}

impl<R: Read> LineQueries<R> {
    pub fn new(source: R) -> Self {
        let lines = Lines::new(source, LONGEST_LINE);
        Self { lines, ahead: None, count: None, header: None, found: 0 }
    }

    fn line(&mut self) -> Result<Option<Line>, Error> {
        let line = self.ahead.take().map(Ok).or_else(|| self.lines.next());
        line.transpose().map_err(|error| Error::invalid("standard input", error))
    }

    fn squares(&self, text: &str) -> Result<Squares, String> {
        if let Some(header) = &self.header {
            return header.squares(text);
        }
        let problem = match text.parse::<Squares>() {
            Ok(squares) if squares.is_bare && squares.len() > 2 => format!(
                "these {} numbers could be several squares, or a query with a size or an answer; \
                 write each square as row,column",
                2 * squares.len()
            ),
            Err(problem) if tokens(text).any(|token| token.parse::<u64>().is_ok()) => problem,
            squares => return squares,
        };
        Err(problem + ", or name each value with --scan")
    }

    /// Takes note of a line above the queries, if this is one.
    fn is_preamble(&mut self, number: u64, text: &str) -> Result<bool, Error> {
        let skip = |what: &str| {
            warn(format_args!("line {number}: skipped {:?} as {what}", excerpt(text.trim())));
            Ok(true)
        };
        let mut values = tokens(text).map(str::parse);
        if let (None, Some(Ok(count)), None) = (self.count, values.next(), values.next()) {
            self.count = Some((number, count));
            return skip("the count of queries");
        }
        if text.trim_matches(' ').len() == 5 && text.trim_start().starts_with("sep=") {
            return skip("a header");
        }
        let Some(header) = Header::read(text).filter(|_| self.header.is_none()) else {
            return Ok(false);
        };
        if text.parse::<Squares>().is_ok() && !(is_numbered_alike(text) && self.numbers_follow()?) {
            return Ok(false);
        }
        let header =
            header.map_err(|problem| Error::invalid(format_args!("line {number}"), problem))?;
        let header = self.header.insert(header);
        skip(&format!("a header; each query goes {}", header.meaning))
    }

    /// Whether the next line with anything on it has numbers and no names. This is the one place
    /// that waits for input while an answer may be owed.
    fn numbers_follow(&mut self) -> Result<bool, Error> {
        while let Some(line) = self.line()? {
            if line.text.as_deref().map_or(true, is_filled) {
                let is_name = |token: &str| {
                    token.contains(char::is_alphabetic) && token.parse::<f64>().is_err()
                };
                let are_numbers = line.text.as_ref().is_ok_and(|text| !tokens(text).any(is_name));
                self.ahead = Some(line);
                return Ok(are_numbers);
            }
        }
        Ok(false)
    }
}

/// Whether names that are squares too have two letters and two numbers among them, as in `x1,y1,x2,y2`.
fn is_numbered_alike(text: &str) -> bool {
    let parts =
        tokens(text).map(|name| name.split_at(name.trim_end_matches(['0', '1', '2']).len()));
    let mut parts: Vec<_> = parts.collect();
    parts.sort_unstable();
    matches!(parts[..], [a, b, c, d] if a.0 == b.0 && c.0 == d.0 && a.1 == c.1 && b.1 == d.1 && a.1 != b.1)
}
