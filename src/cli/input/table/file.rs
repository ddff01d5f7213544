//! Reads a file of bounded size as text, and reports on it by name.

use std::borrow::Cow;
use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::board::excerpt;
use crate::cli::Error;
use crate::cli::error::warn;
use crate::cli::input::lines::NOT_TEXT;
use crate::cli::input::records::{Layout, RECORD_END, Record, has_word, is_filled, records};

const MAX_BYTES: u64 = 64 << 20;

/// What is wrong with a line, or what was done about it.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Remark {
    /// `None` for the file as a whole.
    pub line: Option<u32>,
    pub text: String,
}

impl Remark {
    pub fn at(line: u32, text: impl Into<String>) -> Self {
        Self { line: Some(line), text: text.into() }
    }

    pub fn on_file(text: impl Into<String>) -> Self {
        Self { line: None, text: text.into() }
    }

    pub fn skipped(record: Record, what: &str) -> Self {
        Self::at(record.line, format!("skipped {:?} as {what}", excerpt(record.text.trim())))
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.line.map_or(Ok(()), |line| write!(f, "line {line}: "))?;
        f.write_str(&self.text)
    }
}

/// A value that was read, with notes on what was skipped for it.
pub(super) type Reading<T> = Result<(T, Vec<Remark>), Remark>;

/// Reads a file, or standard input for `-`.
pub(super) fn load<T>(path: &Path, parse: impl Fn(&str) -> Reading<T>) -> Result<T, Error> {
    let name = name(path);
    let bytes = read_bounded(path).map_err(|error| Error::invalid(&name, error))?;
    // For the text, a matrix's copy of it, and a value for each character.
    Error::unless_room_for(&name, 6 * bytes.len())?;
    // Only a title can hold other letters, so a legacy code page loses nothing.
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let reading = match text.find(RECORD_END) {
        Some(at) => Err(Remark::at(records(&text[..at]).last().map_or(1, |it| it.line), NOT_TEXT)),
        None => parse(&text).map_err(|fault| blame_footer(&text, &parse, fault)),
    };
    let (value, mut notes) = reading.map_err(|fault| Error::invalid(&name, fault))?;
    notes.sort_by_key(|note| note.line.unwrap_or(u32::MAX));
    for note in notes {
        warn(format_args!("{name}: {note}"));
    }
    Ok(value)
}

/// The last line sets the layout, so text under a table makes its good rows look bad. That text is not
/// skipped, since a legend may give the marks other meanings.
fn blame_footer<T>(text: &str, parse: impl Fn(&str) -> Reading<T>, fault: Remark) -> Remark {
    let lines = records(text).filter(|it| fault.line.is_some() && is_filled(it.text));
    let is_row = |(above, it): &(Record, Record)| {
        Layout::of(above.text) == Layout::of(it.text) && !has_word(it.text, |_| false)
    };
    let pairs = lines.clone().zip(lines.clone().skip(1)).skip_while(|it| !is_row(it));
    let footer = pairs
        .take_while(is_row)
        .last()
        .and_then(|(_, row)| lines.clone().find(|it| it.line > row.line));
    let Some(Record { line, text: words }) = footer else { return fault };
    let problem = format!("{:?} is not a row; remove the text under the table", excerpt(words));
    let above = &text[..words.as_ptr().addr() - text.as_ptr().addr()];
    let other = parse(above).err().unwrap_or(Remark::at(line, problem));
    if other.line > fault.line { other } else { fault }
}

pub(super) fn name(path: &Path) -> Cow<'_, str> {
    if path == "-" { "standard input".into() } else { path.to_string_lossy() }
}

/// Reads to the end, unless the length, known or found, exceeds the limit.
pub(super) fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    let file = (path != "-").then(|| File::open(path)).transpose()?;
    let length = file.as_ref().map_or(Ok(0), |file| file.metadata().map(|it| it.len()))?;
    let source = file.map_or(Box::new(io::stdin()) as Box<dyn Read>, |file| Box::new(file));
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(length.min(MAX_BYTES) as usize)?;
    if length > MAX_BYTES || source.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES
    {
        return Err(io::Error::other(format!("a file may be at most {} MiB", MAX_BYTES >> 20)));
    }
    Ok(bytes)
}
