//! The lines of a file, and what can be said about one.

use std::borrow::Cow;
use std::fmt;

use crate::board::excerpt;
use crate::cli::input::cells::is_separator;

/// A row, or a line above the rows.
#[derive(Clone)]
pub(super) struct Row<'a> {
    /// The number of the line on which it begins.
    pub line: u64,
    pub text: Cow<'a, str>,
}

/// What is wrong with a line, or what was done about it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Remark {
    /// `None` for the file as a whole.
    pub line: Option<u64>,
    pub text: String,
}

impl Row<'_> {
    /// Whether it has more than spaces, quotes and delimiters.
    pub fn is_filled(&self) -> bool {
        self.text.contains(|mark| !is_separator(mark))
    }

    pub fn remark(&self, text: impl Into<String>) -> Remark {
        Remark::at(self.line, text)
    }

    pub fn skipped(&self, what: &str) -> Remark {
        self.remark(format!("skipped {:?} as {what}", excerpt(self.text.trim())))
    }

    pub fn borrowed(&self) -> Row<'_> {
        Row { line: self.line, text: Cow::Borrowed(&self.text) }
    }

    /// The fault of a row that is not as long as the first.
    pub fn ragged(&self, length: usize, first: &Row, expected: usize) -> Remark {
        let first = if first.line == self.line {
            "the first".into()
        } else {
            format!("line {}", first.line)
        };
        self.remark(format!(
            "this row has {length} squares but {first} has {expected}; make all rows the same length"
        ))
    }
}

impl Remark {
    pub fn at(line: u64, text: impl Into<String>) -> Self {
        Self { line: Some(line), text: text.into() }
    }

    pub fn on_file(text: impl fmt::Display) -> Self {
        Self { line: None, text: text.to_string() }
    }

    pub fn no_rows() -> Self {
        Self::on_file("there are no rows; give one on each line")
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.line.map_or(Ok(()), |line| write!(f, "line {line}: "))?;
        f.write_str(&self.text)
    }
}
