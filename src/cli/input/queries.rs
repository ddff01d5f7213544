//! Queries in a pipe, one on each line, under the count or the header that a judge or a
//! spreadsheet puts first.

use std::io::Read;

use super::header::Header;
use super::lines::{Line, Lines};
use super::records::tokens;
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

/// Takes queries, and may let them wait so as to answer several at once.
pub(crate) trait Answerer {
    fn ask(&mut self, query: Query) -> Result<(), Error>;

    /// Answers all that wait. A reader calls this before it waits for input itself.
    fn catch_up(&mut self) -> Result<(), Error>;
}

/// Asks the query on each line, and gives their number.
pub(crate) fn ask_lines(source: impl Read, answerer: &mut impl Answerer) -> Result<u64, Error> {
    let mut lines = Lines::new(source, LONGEST_LINE);
    let (mut count, mut header, mut found, mut ahead) = (None, None, 0, None);
    while let Some(Line { number, text }) =
        if ahead.is_some() { ahead.take() } else { lines.next(|| answerer.catch_up())? }
    {
        if let (0, Ok(text)) = (found, &text) {
            let skip = |what: &str| {
                warn(format_args!("line {number}: skipped {:?} as {what}", excerpt(text.trim())));
            };
            let mut values = tokens(text).map(str::parse::<u64>);
            if let (None, Some(Ok(value)), None) = (count, values.next(), values.next()) {
                count = Some((number, value));
                skip("the count of queries");
                continue;
            }
            if text.trim_matches(' ').len() == 5 && text.trim_start().starts_with("sep=") {
                skip("a header");
                continue;
            }
            let names = Header::read(text).filter(|_| header.is_none());
            // Names that are squares too are a header only above numbers, so the next line decides.
            let are_squares = text.parse::<Squares>().is_ok();
            if names.is_some() && are_squares && is_numbered_alike(text) {
                ahead = lines.next(|| Ok(()))?;
            }
            if let Some(names) = names.filter(|_| !are_squares || ahead.iter().any(has_no_name)) {
                let names =
                    names.map_err(|it| Error::invalid(format_args!("line {number}"), it))?;
                skip(&format!("a header; each query goes {}", header.insert(names).meaning));
                continue;
            }
        }
        found += 1;
        let squares = text.and_then(|text| match &header {
            Some(header) => header.squares(&text),
            None => squares(&text),
        });
        answerer.ask(Query { line: number, squares, board: None })?;
    }
    match count {
        Some((line, count)) if count != found => Err(Error::Invalid(format!(
            "line {line}: {count} was read as the count of queries, but there are {found}; \
             correct it or, if it is the size of the board, give it with --size or --scan"
        ))),
        _ => Ok(found),
    }
}

fn squares(text: &str) -> Result<Squares, String> {
    let problem = match text.parse::<Squares>() {
        Ok(squares) if squares.is_bare && squares.len() > 2 => format!(
            "these {} numbers could be several squares, or a query with a size or an answer; \
             write each square as row,column",
            2 * squares.len()
        ),
        Err(_) if Header::read(text).is_some() => {
            return Err("a header must come first; remove any title or query above it".into());
        }
        Err(problem) if tokens(text).any(|token| token.parse::<u64>().is_ok()) => problem,
        squares => return squares,
    };
    Err(problem + ", or name each value with --scan")
}

fn has_no_name(line: &Line) -> bool {
    let is_name = |it: &str| it.contains(char::is_alphabetic) && it.parse::<f64>().is_err();
    line.text.as_ref().is_ok_and(|text| !tokens(text).any(is_name))
}

/// Whether names that are squares too have two letters and two numbers among them, as in `x1,y1,x2,y2`.
fn is_numbered_alike(text: &str) -> bool {
    let parts =
        tokens(text).map(|name| name.split_at(name.trim_end_matches(['0', '1', '2']).len()));
    let mut parts: Vec<_> = parts.collect();
    parts.sort_unstable();
    matches!(parts[..], [a, b, c, d] if a.0 == b.0 && c.0 == d.0 && a.1 == c.1 && b.1 == d.1 && a.1 != b.1)
}
