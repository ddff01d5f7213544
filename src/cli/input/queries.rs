//! Queries in a pipe, one on each line, perhaps under titles, a count and a header.

use std::io::Read;
use std::sync::Once;

use super::header::{Header, puts_target_first};
use super::lines::{Line, Lines};
use super::records::{cells, has_word, is_border, is_separator, tokens};
use super::squares::Squares;
use crate::board::{Board, excerpt};
use crate::cli::Error;
use crate::cli::error::warn;

const LONGEST_LINE: usize = 1 << 16;

const NO_HEADER: &str = "may be a header, but does not name one start and one target; \
                         name the columns start,target or x1,y1,x2,y2, or remove this line";
const TOO_MANY: &str = "these numbers could be several squares, or a query with a size or an \
                        answer; write each square as row,column";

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

/// Asks the query on each line, and gives their number. A query has at least `fewest` squares.
pub(crate) fn ask_lines(
    source: impl Read,
    fewest: usize,
    answerer: &mut impl Answerer,
) -> Result<usize, Error> {
    let mut lines = Lines::new(source, LONGEST_LINE);
    let (mut count, mut header, mut found, mut title) = (None, None::<Header>, 0, None);
    // These blame a line that may name the columns in a way that we cannot follow. A `doubt` stops any
    // row under it, and a `suspect` only one of four numbers.
    let (mut doubt, mut suspect, mut last_line, gap_note) = (None, None, 0, Once::new());
    // Bad lines at the top are titles if a header follows. The writer is never kept waiting for them.
    let mut held = Vec::new();
    while let Some(Line { number, mut text }) = lines.next(|| {
        held.drain(..).try_for_each(|query| answerer.ask(query)).and_then(|()| answerer.catch_up())
    })? {
        if std::mem::replace(&mut last_line, number) + 1 < number && found > held.len() {
            gap_note.call_once(|| warn(format_args!("line {}: skipped empty rows", number - 1)));
        }
        let line = format_args!("line {number}");
        // A spreadsheet saves a line break in a note as it is, between quotes.
        while let Some(row) = text.as_mut().ok().filter(|it| header.is_some() && is_in_quotes(it)) {
            let more = lines.next(|| answerer.catch_up())?.filter(|_| row.len() < LONGEST_LINE);
            let more = more.ok_or_else(|| Error::invalid(line, "a quote is not closed"))?;
            (*row, last_line) = (format!("{row} {}", more.text.unwrap_or_default()), more.number);
        }
        let read = |it| header.as_ref().map_or_else(|| squares(it, fewest), |by| by.squares(it));
        let squares = text.as_deref().map_err(String::clone).and_then(read);
        let (text, length) = (text.unwrap_or_default(), squares.as_ref().ok().map(Squares::len));
        // Names such as `x1,y1,x2,y2` are squares too.
        let names = length.is_none_or(|it| it == 4).then(|| Header::read(&text)).flatten();
        let shown = || excerpt(text.trim());
        let blame = |problem| Error::invalid(line, format!("{:?} {problem}", shown()));
        let has_numbers = found < 2 && squares.as_ref().is_ok_and(Squares::has_numbers);
        let words = || tokens(&text).filter(|it| it.starts_with(char::is_alphabetic)).count();
        suspect = (found == 0 && words() == 4).then(|| blame(NO_HEADER)).or(suspect);
        let skip = |what: &str| warn(format_args!("{line}: skipped {:?} as {what}", shown()));
        let (is_top, alone) = (found == 0 && squares.is_err(), text.trim_matches(is_separator));
        if let Some(Ok(names)) = names {
            found -= held.len();
            held.drain(..).for_each(|it| warn(format_args!("line {}: skipped a title", it.line)));
            skip(&format!("a header; {}", header.insert(names).describe()));
            (doubt, suspect, title) = (None, None, None);
        } else if let Some(Err(problem)) = names {
            doubt = Some(Error::invalid(line, problem));
        } else if squares.is_err() && (is_border(&text) || alone == "sep=") {
            skip("formatting");
        } else if length == Some(0) {
            skip("a row with no query");
        } else if is_top && let (None, Ok(value)) = (count, alone.parse::<usize>()) {
            count = Some((number, value));
            skip("the count of queries");
        } else if is_top && header.is_none() && is_title(&text) {
            skip("a title");
            title = Some(blame("is not a query, and none follows; give one on each line"));
            // It could be a header, or a query in words.
            let values = tokens(&text).filter(|it| it.contains(char::is_numeric)).count();
            if values > 1 || alone.contains([',', ';', '\t', '|']) || puts_target_first(&text) {
                doubt = Some(blame(NO_HEADER));
            }
        } else if let Some(doubt) =
            doubt.take().or(suspect.take_if(|_| has_numbers && cells(&text).count() == 4))
        {
            return Err(doubt);
        } else {
            let may_be_title = header.is_none() && squares.is_err() && found == held.len();
            held.push(Query { line: number, squares, board: None });
            (found, title) = (found + 1, None);
            if !may_be_title {
                held.drain(..).try_for_each(|query| answerer.ask(query))?;
            }
        }
    }
    match (doubt.or(title), count) {
        (Some(doubt), _) => Err(doubt),
        (_, Some((line, count))) if count != found => Err(Error::Invalid(format!(
            "line {line}: {count} was read as the count of queries, but there are {found}; \
             correct it or, if it is the size of the board, give it with --size or --scan"
        ))),
        _ => Ok(found),
    }
}

fn is_in_quotes(text: &str) -> bool {
    let opens_cell = |before: &str| before.is_empty() || before.ends_with([',', ';', '\t']);
    text.matches('"').count() % 2 == 1 && text.rsplit('"').nth(1).is_some_and(opens_cell)
}

/// Whether a line begins with a word, has two, or is like a date, unlike a query with a slip in it.
fn is_title(text: &str) -> bool {
    let words = || tokens(text).filter(|token| token.contains(char::is_alphabetic));
    let mut odd = words().filter(|it| it.parse::<Squares>().is_err() && it.parse::<f64>().is_err());
    let Some(first) = words().next() else { return tokens(text).count() == 1 };
    has_word(first, |_| false) || odd.nth(1).is_some()
}

fn squares(text: &str, fewest: usize) -> Result<Squares, String> {
    let problem = match text.parse::<Squares>() {
        Ok(squares) if squares.is_bare && squares.len() > 2 => TOO_MANY.into(),
        Ok(squares) if squares.len() < fewest => "a route needs a start and a target".into(),
        Err(problem) if tokens(text).any(|token| token.parse::<u64>().is_ok()) => problem,
        squares => return squares,
    };
    Err(problem + ", or name each value with --scan")
}
