//! Lines of text in any common encoding and with any line ending, read in bounded memory.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytes;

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
    /// The last line was too long, and the rest of it is still to be skipped.
    is_unfinished: bool,
}

impl<R: Read> Lines<R> {
    /// Lines of more than `longest` bytes are reported and not kept.
    pub fn new(source: R, longest: usize) -> Self {
        let reader = BufReader::with_capacity(1 << 16, DecodeReaderBytes::new(source));
        Self { reader, longest, number: 0, after_cr: false, is_unfinished: false }
    }

    /// Whether the next line can be had without waiting for the writer.
    pub fn is_ready(&self) -> bool {
        !self.is_unfinished
            && self.reader.buffer()[self.rest_of_ending()..].iter().copied().any(is_ending)
    }

    fn rest_of_ending(&self) -> usize {
        usize::from(self.after_cr && self.reader.buffer().first() == Some(&b'\n'))
    }

    fn read(&mut self) -> io::Result<Option<Line>> {
        if self.is_unfinished && !self.scan(MOST_SKIPPED, |_| {})? {
            let problem = format!("line {} has no end in {} MiB", self.number, MOST_SKIPPED >> 20);
            return Err(io::Error::other(problem));
        }
        self.reader.fill_buf()?;
        self.reader.consume(self.rest_of_ending());
        if self.reader.fill_buf()?.is_empty() {
            return Ok(None);
        }
        let mut bytes = Vec::new();
        self.is_unfinished = !self.scan(self.longest, |piece| bytes.extend_from_slice(piece))?;
        self.number += 1;
        Ok(Some(Line { number: self.number, text: self.decode(bytes) }))
    }

    /// Hands over the rest of a line in pieces. Gives up, with `false`, after more than `most` bytes.
    fn scan(&mut self, most: usize, mut take: impl FnMut(&[u8])) -> io::Result<bool> {
        let mut taken = 0;
        while taken <= most {
            let buffer = self.reader.fill_buf()?;
            let length = buffer.iter().copied().position(is_ending).unwrap_or(buffer.len());
            let ending = buffer.get(length).copied();
            take(&buffer[..length]);
            taken += length;
            self.reader.consume(length + usize::from(ending.is_some()));
            if ending.is_some() || length == 0 {
                self.after_cr = ending == Some(b'\r');
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn decode(&self, bytes: Vec<u8>) -> Result<String, String> {
        if bytes.len() > self.longest {
            Err(format!("the line is longer than {} bytes", self.longest))
        } else if bytes.contains(&0) {
            Err(NOT_TEXT.into())
        } else {
            // Only a title can hold other letters, so a legacy code page loses nothing.
            Ok(String::from_utf8(bytes)
                .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
        }
    }
}

fn is_ending(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

impl<R: Read> Iterator for Lines<R> {
    type Item = io::Result<Line>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}

impl Line {
    pub fn is_blank(&self) -> bool {
        self.text.as_ref().is_ok_and(|text| text.trim().is_empty())
    }
}
