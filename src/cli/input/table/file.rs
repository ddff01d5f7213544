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
use crate::cli::input::records::{RECORD_END, Record, records};

const MAX_BYTES: u64 = 64 << 20;

/// What is wrong with a line, or what was done about it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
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
pub(super) fn load<T>(path: &Path, parse: impl FnOnce(&str) -> Reading<T>) -> Result<T, Error> {
    let name = name(path);
    let bytes = read_bounded(path).map_err(|error| Error::invalid(&name, error))?;
    // For the text, a matrix's copy of it, and a value for each character.
    Error::unless_room_for(&name, 6 * bytes.len())?;
    // Only a title can hold other letters, so a legacy code page loses nothing.
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let reading = match text.find(RECORD_END) {
        Some(at) => Err(Remark::at(records(&text[..at]).last().map_or(1, |it| it.line), NOT_TEXT)),
        None => parse(&text),
    };
    let (value, mut notes) = reading.map_err(|fault| Error::invalid(&name, fault))?;
    notes.sort();
    for note in notes {
        warn(format_args!("{name}: {note}"));
    }
    Ok(value)
}

pub(super) fn name(path: &Path) -> Cow<'_, str> {
    if path == "-" { "standard input".into() } else { path.to_string_lossy() }
}

/// Reads to the end, unless the length, known or found, exceeds the limit.
pub(super) fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    let (source, known_length): (Box<dyn Read>, _) = if path == "-" {
        (Box::new(io::stdin()), 0)
    } else {
        let file = File::open(path)?;
        let length = file.metadata()?.len();
        (Box::new(file), length)
    };
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(known_length.min(MAX_BYTES) as usize)?;
    if known_length > MAX_BYTES
        || source.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES
    {
        return Err(io::Error::other(format!("a file may be at most {} MiB", MAX_BYTES >> 20)));
    }
    Ok(bytes)
}
