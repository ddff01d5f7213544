//! Standard output: what it can show, and the forms that answers take on it.

pub(super) mod chance;

use std::io::{self, BufWriter, Stdout, Write};

use anstream::{AutoStream, ColorChoice};
use prost_reflect::DynamicMessage;
use terminal_size::{Height, Width};

use crate::api::pb;

/// Buffered, so a command that goes on working must flush what it has so far.
pub(super) struct Output {
    stdout: BufWriter<Stdout>,
    /// Whether escape codes are welcome: on a terminal, unless `NO_COLOR` is set.
    pub has_escapes: bool,
}

/// The size of a terminal, in characters.
#[derive(Clone, Copy)]
pub(super) struct Screen {
    pub width: usize,
    pub height: usize,
}

impl Output {
    pub fn open() -> Self {
        let stdout = io::stdout();
        let has_escapes = AutoStream::choice(&stdout) != ColorChoice::Never;
        Self { stdout: BufWriter::with_capacity(1 << 16, stdout), has_escapes }
    }

    /// The terminal as it is now, or `None` for a pipe or a file.
    pub fn screen(&self) -> Option<Screen> {
        let stdout = self.stdout.get_ref();
        io::IsTerminal::is_terminal(stdout).then(|| {
            let (Width(width), Height(height)) =
                terminal_size::terminal_size_of(stdout).unwrap_or((Width(80), Height(24)));
            Screen { width: width.into(), height: height.into() }
        })
    }

    /// Prints a message as one line of proto3 JSON.
    pub fn json<M: prost::Name>(&mut self, message: &M) -> io::Result<()> {
        let mut dynamic = DynamicMessage::new(pb::descriptor::<M>());
        dynamic.transcode_from(message)?;
        serde_json::to_writer(&mut *self, &dynamic)?;
        writeln!(self)
    }

    /// Prints items with a space between them, and no line ending.
    pub fn spaced(&mut self, items: impl IntoIterator<Item: std::fmt::Display>) -> io::Result<()> {
        let mut gap = "";
        for item in items {
            write!(self, "{gap}{item}")?;
            gap = " ";
        }
        Ok(())
    }
}

/// The length of a route: `1 move`, or `4 moves at cost 12`.
pub(super) fn length(moves: i64, cost: Option<i64>) -> String {
    let cost = cost.map_or_else(String::new, |cost| format!(" at cost {cost}"));
    format!("{moves} move{}{cost}", if moves == 1 { "" } else { "s" })
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stdout.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stdout.flush()
    }
}
