//! Lines of standard input in any common encoding and with any line ending, read in bounded memory.

use std::io::{BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytes;

use super::records::is_filled;
use crate::cli::Error;

/// A line that goes on for this long after it was found too long may have no end.
const MOST_SKIPPED: usize = 64 << 20;

pub(super) const NOT_TEXT: &str =
    "this is not text; save it as UTF-8, or as UTF-16 with a byte-order mark";

pub(crate) struct Line {
    /// Counted from 1.
    pub number: u64,
    /// The line without its ending, or why it cannot be had.
    pub text: Result<String, String>,
}

/// Reads UTF-8, or UTF-16 after a byte-order mark. A line ends at LF, CRLF, CR or the end of input.
pub(crate) struct Lines<R> {
    reader: BufReader<DecodeReaderBytes<R, Vec<u8>>>,
    longest: usize,
    number: u64,
    /// An LF that comes next is the rest of the last line's ending.
    after_cr: bool,
}

impl<R: Read> Lines<R> {
    /// Lines of more than `longest` bytes are reported and not kept.
    pub fn new(source: R, longest: usize) -> Self {
        let reader = BufReader::with_capacity(1 << 16, DecodeReaderBytes::new(source));
        Self { reader, longest, number: 0, after_cr: false }
    }

    /// The next line that has more than spaces and delimiters, which is how a spreadsheet saves an
    /// empty row. Calls `before_wait` whenever it may have to wait for the writer.
    pub fn next(
        &mut self,
        mut before_wait: impl FnMut() -> Result<(), Error>,
    ) -> Result<Option<Line>, Error> {
        let (mut bytes, mut length) = (Vec::new(), 0);
        while length <= self.longest + MOST_SKIPPED {
            if self.reader.buffer().is_empty() {
                before_wait()?;
            }
            let buffer =
                self.reader.fill_buf().map_err(|it| Error::invalid("standard input", it))?;
            let end = buffer.iter().position(|byte| b"\n\r".contains(byte)).unwrap_or(buffer.len());
            let (ending, is_last) = (buffer.get(end).copied(), buffer.is_empty());
            bytes.extend_from_slice(&buffer[..end.min(self.longest - bytes.len())]);
            length += end;
            self.reader.consume(end + usize::from(ending.is_some()));
            let after_cr = std::mem::replace(&mut self.after_cr, ending == Some(b'\r'));
            if ending.is_none() && !is_last || after_cr && end == 0 && ending == Some(b'\n') {
                continue;
            }
            self.number += 1;
            let text = match std::mem::take(&mut length) {
                length if length > self.longest => {
                    Err(format!("the line is longer than {} bytes", self.longest))
                }
                _ if bytes.contains(&0) => Err(NOT_TEXT.into()),
                // Only a title can hold other letters, so a legacy code page loses nothing.
                _ => Ok(String::from_utf8_lossy(&bytes).into_owned()),
            };
            let is_kept = text.as_deref().map_or(true, is_filled);
            if is_kept || is_last {
                return Ok(is_kept.then_some(Line { number: self.number, text }));
            }
            bytes.clear();
        }
        let problem = format!("line {} has no end in {} MiB", self.number + 1, length >> 20);
        Err(Error::invalid("standard input", problem))
    }
}
