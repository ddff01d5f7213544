//! Text to records, and records to cells.

use csv_core::{ReadFieldResult, ReaderBuilder};

/// What a spreadsheet puts between cells. Two in a row enclose an empty cell, unlike two spaces.
/// The first that a line has is its delimiter, since a comma may be part of a number.
const DELIMITERS: [char; 3] = ['\t', ';', ','];

/// The brackets that may enclose a square or a row.
pub(super) const OPENING: [char; 3] = ['(', '[', '{'];
pub(super) const CLOSING: [char; 3] = [')', ']', '}'];

/// Ends a record without ending its line, as in a matrix. No text holds it.
pub(super) const RECORD_END: char = '\0';

#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    /// Counted from 1.
    pub line: u32,
    pub text: &'a str,
}

/// The lines of a text, except empty ones and Markdown's fences. None is stored, so a file of short
/// lines takes no more memory than any other.
pub(super) fn records(text: &str) -> impl Iterator<Item = Record<'_>> + Clone {
    let (mut rest, mut next_line) = (text, 1);
    let all = std::iter::from_fn(move || {
        let length = rest.bytes().position(|byte| matches!(byte, b'\n' | b'\r' | 0));
        let (text, after) = rest.split_at(length.or((!rest.is_empty()).then_some(rest.len()))?);
        let record = Record { line: next_line, text };
        next_line += u32::from(!after.starts_with(RECORD_END));
        rest = after.strip_prefix("\r\n").or(after.get(1..)).unwrap_or("");
        Some(record)
    });
    all.filter(|record| !record.text.is_empty() && !record.text.starts_with("```"))
}

pub(super) fn is_padding(mark: char) -> bool {
    mark.is_whitespace() || mark == '"'
}

pub(super) fn is_separator(mark: char) -> bool {
    is_padding(mark) || DELIMITERS.contains(&mark)
}

/// What stands between spaces, quotes and delimiters of any kind. None is empty.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = &str> {
    text.split(is_separator).filter(|token| !token.is_empty())
}

pub(super) fn is_filled(text: &str) -> bool {
    text.contains(|mark| !is_separator(mark))
}

/// Whether a line only frames a table, as `|---|---|` and a fence do in Markdown.
pub(super) fn is_border(text: &str) -> bool {
    let has_rule = || ["--", "==", "|-", "| -", ":-"].iter().any(|run| text.contains(run));
    text.starts_with("```") || text.chars().all(|mark| "|+-=: ,;\t".contains(mark)) && has_rule()
}

/// Whether a run of letters has three different ones that are not `ignored`.
pub(super) fn has_word(text: &str, ignored: impl Fn(char) -> bool) -> bool {
    text.split(|mark: char| !mark.is_alphabetic()).any(|run| {
        let mut letters = run.chars().filter(|&mark| !ignored(mark));
        let Some(first) = letters.next() else { return false };
        let second = letters.find(|&letter| letter != first);
        letters.any(|letter| letter != first && Some(letter) != second)
    })
}

pub(super) fn delimiter(text: &str) -> Option<char> {
    DELIMITERS.into_iter().find(|&delimiter| text.contains(delimiter))
}

/// The cells of one line on its own, with any empty ones.
pub(super) fn cells(text: &str) -> impl Iterator<Item = &str> {
    delimiter(text).map_or(Layout::Spaced, Layout::Sheet).cells(text)
}

/// How the cells of a record are told apart.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    /// Empty cells at the end are a spreadsheet's padding.
    Delimited(char),
    /// Every cell counts, even an empty one.
    Sheet(char),
    Spaced,
    /// Each character is a cell, but for the padding around them all.
    Bare,
    /// Each character is a cell, even a space.
    Verbatim,
}

impl Layout {
    /// The layout that one line shows.
    pub fn of(text: &str) -> Self {
        let text = text.trim_matches(is_separator);
        let spaced = if text.contains(is_padding) { Self::Spaced } else { Self::Bare };
        delimiter(text).map_or(spaced, Self::Delimited)
    }

    pub fn has_cells(self, text: &str) -> bool {
        match self {
            Self::Sheet(delimiter) => text.contains(delimiter) || is_filled(text),
            Self::Verbatim => true,
            _ => is_filled(text),
        }
    }

    /// The cells, without the quotes and spaces around each.
    pub fn cells(self, text: &str) -> Box<dyn Iterator<Item = &str> + '_> {
        let trim = |cell| str::trim_matches(cell, is_padding);
        let short = text.trim_start().trim_end_matches(is_separator);
        match self {
            Self::Delimited(delimiter) => Self::Sheet(delimiter).cells(short),
            Self::Sheet(delimiter) if text.contains('"') => {
                Box::new(quoted_cells(text, delimiter).map(trim))
            }
            // Making a CSV reader takes longer than splitting most lines.
            Self::Sheet(delimiter) => Box::new(text.split(delimiter).map(trim)),
            Self::Spaced => Box::new(short.split(is_padding).filter(|cell| !cell.is_empty())),
            Self::Bare => Self::Verbatim.cells(trim(short)),
            Self::Verbatim => {
                Box::new(text.char_indices().map(|(at, mark)| &text[at..at + mark.len_utf8()]))
            }
        }
    }
}

/// A delimiter between quotes is part of its cell.
fn quoted_cells(text: &str, delimiter: char) -> impl Iterator<Item = &str> {
    let mut reader = ReaderBuilder::new().delimiter(delimiter as u8).build();
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let (text, mut length) = (rest.take()?, 0);
        while length < text.len() {
            let (result, read, _) = reader.read_field(&text.as_bytes()[length..], &mut [0; 64]);
            length += read;
            if matches!(result, ReadFieldResult::Field { record_end: false }) {
                rest = Some(&text[length..]);
                return Some(&text[..length - 1]);
            }
        }
        Some(text)
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn quoted_cells_read_back(cells in prop::collection::vec("([aé0][aé0, ]{0,90}[aé0])?", 2..5)) {
            let quote = |cell: &String| if cell.is_empty() { String::new() } else { format!("\"{cell}\"") };
            for delimiter in DELIMITERS {
                let line = cells.iter().map(quote).collect::<Vec<_>>().join(&delimiter.to_string());
                prop_assert_eq!(&Layout::Sheet(delimiter).cells(&line).collect::<Vec<_>>(), &cells);
            }
        }
    }
}
