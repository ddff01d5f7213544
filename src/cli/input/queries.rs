//! Queries in a pipe, one on each line, under the count or the header that a judge or a
//! spreadsheet puts first.

use std::cmp::Ordering;
use std::io::Read;

use super::cells::{fields, tokens};
use super::{Line, Lines, Squares};
use crate::board::excerpt;
use crate::cli::Error;
use crate::cli::error::warn;

const LONGEST_LINE: usize = 1 << 16;

/// Words in the names of the columns for the start, and for the target.
const STARTS: [&str; 7] = ["start", "from", "source", "src", "origin", "begin", "knight"];
const TARGETS: [&str; 8] = ["target", "to", "destination", "dest", "dst", "end", "goal", "finish"];

/// A line's number, and its squares or what is wrong with it.
type Query = (u64, Result<Squares, String>);

pub(crate) struct Queries<R> {
    lines: Lines<R>,
    /// A line that was read to judge the one before it.
    ahead: Option<Line>,
    /// The number of the count line, and its value.
    count: Option<(u64, u64)>,
    header: Option<Order>,
    found: u64,
}

/// How a header orders the numbers of a square.
#[derive(Clone, Copy, PartialEq)]
enum Order {
    RowFirst,
    ColumnFirst,
}

/// The end of a route that a column's name stands for, in the order in which they must come.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum End {
    Start,
    Unknown,
    Target,
}

impl<R: Read> Queries<R> {
    pub fn new(source: R) -> Self {
        let lines = Lines::new(source, LONGEST_LINE);
        Self { lines, ahead: None, count: None, header: None, found: 0 }
    }

    /// Whether [`read`](Self::read) will return without waiting for the writer.
    pub fn is_ready(&self) -> bool {
        self.ahead.is_some() || self.lines.is_ready()
    }

    /// Reads one line, and adds its query if it has one. Gives `false` at the end.
    pub fn read(&mut self, mut add: impl FnMut(Query)) -> Result<bool, Error> {
        let Some(line) = self.line()? else { return Ok(false) };
        if is_empty(&line) {
            return Ok(true);
        }
        if let (0, Ok(text)) = (self.found, &line.text)
            && self.is_preamble(line.number, text.trim())?
        {
            return Ok(true);
        }
        self.found += 1;
        add((line.number, line.text.and_then(|text| self.squares(&text))));
        Ok(true)
    }

    /// Gives the number of queries, which must be the one that a count line gave.
    pub fn finish(self) -> Result<u64, Error> {
        match self.count {
            Some((line, count)) if count != self.found => Err(Error::Invalid(format!(
                "line {line}: {count} was read as the count of queries, but there are {}; \
                 correct it or, if it is the size of the board, give it with --size",
                self.found
            ))),
            _ => Ok(self.found),
        }
    }

    fn line(&mut self) -> Result<Option<Line>, Error> {
        let line = self.ahead.take().map(Ok).or_else(|| self.lines.next());
        line.transpose().map_err(|error| Error::invalid("standard input", error))
    }

    fn squares(&self, text: &str) -> Result<Squares, String> {
        let mut squares: Squares = text.parse()?;
        if squares.is_bare && squares.len() > 2 {
            return Err(format!(
                "these {} numbers could be several squares, or a query with a size or an answer; \
                 give four numbers, or write each square as row,column",
                2 * squares.len()
            ));
        }
        squares.is_column_first = self.header == Some(Order::ColumnFirst);
        Ok(squares)
    }

    /// Takes note of a line above the queries, if this is one.
    fn is_preamble(&mut self, number: u64, text: &str) -> Result<bool, Error> {
        let skip = |what: &str| {
            warn(format_args!("line {number}: skipped {:?} as {what}", excerpt(text)));
            Ok(true)
        };
        if let (None, Some(count)) = (self.count, count(text)) {
            self.count = Some((number, count));
            return skip("the count of queries");
        }
        if text.len() == 5 && text.starts_with("sep=") {
            return skip("a header");
        }
        if self.header.is_some() {
            return Ok(false);
        }
        let names: Vec<_> = fields(text).filter(|name| !name.is_empty()).collect();
        let axes: Option<Vec<_>> = names.iter().map(|name| axis(name)).collect();
        let is_route = text.parse::<Squares>().is_ok();
        let first_axis = match axes.as_deref() {
            Some(&[first, second, third, fourth])
                if !is_route || is_numbered_alike(&names) && self.numbers_follow()? =>
            {
                if first == second || (first, second) != (third, fourth) {
                    return Err(out_of_order(number, text));
                }
                Some(first)
            }
            _ if !is_route
                && names.len() == 2
                && names.iter().all(|it| end(it) != End::Unknown && axis(it).is_none()) =>
            {
                None
            }
            _ => return Ok(false),
        };
        let (first, last) = (names[0], names[names.len() - 1]);
        if is_reversed(first, last) {
            return Err(out_of_order(number, text));
        }
        self.header =
            Some(if first_axis == Some('c') { Order::ColumnFirst } else { Order::RowFirst });
        skip(match first_axis {
            Some('c') => "a header; the first number of each square is its column",
            Some(_) => "a header; the first number of each square is its row",
            None => "a header",
        })
    }

    /// Whether the next line with anything on it has numbers and no names. This is the one place
    /// that waits for input while an answer may be owed.
    fn numbers_follow(&mut self) -> Result<bool, Error> {
        while let Some(line) = self.line()? {
            if !is_empty(&line) {
                let is_letter = |mark: char| mark.is_alphabetic() && mark != 'e';
                let are_numbers = line.text.as_ref().is_ok_and(|text| {
                    !text.contains(is_letter) && !tokens(text).any(|it| it.starts_with('e'))
                });
                self.ahead = Some(line);
                return Ok(are_numbers);
            }
        }
        Ok(false)
    }
}

/// A spreadsheet saves an empty row as its delimiters.
fn is_empty(line: &Line) -> bool {
    line.text.as_ref().is_ok_and(|text| tokens(text).next().is_none())
}

fn count(text: &str) -> Option<u64> {
    let mut tokens = tokens(text);
    tokens.next()?.parse().ok().filter(|_| tokens.next().is_none())
}

/// The words of a name such as `start_row` or `startRow`, in small letters.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for mark in name.chars() {
        if mark.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if mark.is_alphabetic() { mark } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// The end that a column is for: `Target` for `goal`, `endrow` or `tx`.
fn end(name: &str) -> End {
    let words = words(name);
    let has = |ends: &[&str], initials: &str| {
        words.iter().any(|word| {
            let mut rests = ends.iter().filter_map(|end| word.strip_prefix(end));
            rests.any(|rest| rest.is_empty() || axis(rest).is_some())
                || word.len() == 2
                    && axis(word).is_some()
                    && word.contains(|it| initials.contains(it))
        })
    };
    if has(&STARTS, "sk") {
        End::Start
    } else if has(&TARGETS, "tdeg") {
        End::Target
    } else {
        End::Unknown
    }
}

/// Whether the first and the last name of a header put the target first, by their words or their numbers.
fn is_reversed(first: &str, last: &str) -> bool {
    let number = |name: &str| name.chars().next_back()?.to_digit(10);
    match end(first).cmp(&end(last)) {
        Ordering::Equal => {
            number(first).zip(number(last)).is_some_and(|(first, last)| first > last)
        }
        order => order.is_gt(),
    }
}

fn out_of_order(number: u64, header: &str) -> Error {
    Error::Invalid(format!(
        "line {number}: the header {:?} does not give the start and then the target; put the columns in that order",
        excerpt(header)
    ))
}

/// The letter of the coordinate that a column holds: `x` for `x1`, `sx` or `start_x`.
fn axis(name: &str) -> Option<char> {
    let letter = |word: &String| {
        let word =
            STARTS.iter().chain(&TARGETS).find_map(|end| word.strip_prefix(end)).unwrap_or(word);
        match word {
            "row" | "rank" => Some('r'),
            "col" | "column" | "file" => Some('c'),
            _ if word.len() <= 2 => word.chars().find(|&mark| "xyrcij".contains(mark)),
            _ => None,
        }
    };
    words(name).iter().find_map(letter)
}

/// Whether names that are squares too have two letters and two numbers among them, as in `x1,y1,x2,y2`.
fn is_numbered_alike(names: &[&str]) -> bool {
    let parts =
        names.iter().map(|name| name.split_at(name.trim_end_matches(['0', '1', '2']).len()));
    let mut parts: Vec<_> = parts.collect();
    parts.sort_unstable();
    matches!(parts[..], [a, b, c, d] if a.0 == b.0 && c.0 == d.0 && a.1 == c.1 && b.1 == d.1 && a.1 != b.1)
}
