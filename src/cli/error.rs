//! Every way that a command can fail, and the one place that gives each an exit status.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use tonic::Status;

use crate::{api, board, server};

#[derive(Debug, thiserror::Error)]
pub(super) enum Error {
    /// The question is at fault.
    #[error("{0}")]
    Invalid(String),
    /// The question is valid, but its answer exceeds a limit.
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    Failed(String),
    /// A back end's refusal, until [`Terms`](super::terms::Terms) words it as one of the above.
    #[error("{0}")]
    Status(#[from] Status),
    /// Only writes to standard output may convert to this with `?`.
    #[error("cannot write the answer: {0}")]
    Output(#[from] io::Error),
    /// Some lines of input got no answer, and each has said why.
    #[error("some lines have no answer")]
    Lines { any_invalid: bool },
    /// The user has seen enough of an animation.
    #[error("stopped")]
    Stopped,
}

impl Error {
    /// Bad input, with the flag or the file that it came from.
    pub(super) fn invalid(source: impl Display, problem: impl Display) -> Self {
        Self::Invalid(format!("{source}: {problem}"))
    }

    /// Refuses input that the system has no memory for, since a failed allocation aborts.
    pub(super) fn unless_room_for(source: &str, bytes: usize) -> Result<(), Self> {
        let mut room = Vec::<u8>::new();
        room.try_reserve_exact(bytes).map_err(|_| {
            let problem = format!("needs about {} MiB, which is not available", bytes >> 20);
            Self::Refused(format!(
                "{source}: it {problem}; use a smaller board, or allow more memory"
            ))
        })?;
        // The compiler may remove an allocation that nothing uses.
        std::hint::black_box(room);
        Ok(())
    }

    pub(super) fn report(self) -> ExitCode {
        match &self {
            // The reader has all that it wants, as in `knight walk ... | head`.
            Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                return ExitCode::SUCCESS;
            }
            Self::Lines { .. } => {}
            _ => warn(&self),
        }
        match self {
            Self::Invalid(_) | Self::Lines { any_invalid: true } => ExitCode::from(2),
            _ => ExitCode::FAILURE,
        }
    }
}

/// Writes one line to standard error. A file name or a server's text cannot drive the terminal.
pub(super) fn warn(message: impl Display) {
    let line = format!("knight: {}\n", escape(&message.to_string()));
    // If standard error is closed there is nobody left to tell.
    let _ = io::stderr().write_all(line.as_bytes());
}

/// Spells out control characters, and those that turn the direction of text.
pub(super) fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for mark in text.chars() {
        if mark.is_control() || matches!(mark, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            escaped.extend(mark.escape_default());
        } else {
            escaped.push(mark);
        }
    }
    escaped
}

/// By way of its status, so that it reads as it would from a server.
impl From<api::Error> for Error {
    fn from(error: api::Error) -> Self {
        Status::from(error).into()
    }
}

impl From<board::Error> for Error {
    fn from(error: board::Error) -> Self {
        Self::Invalid(error.to_string())
    }
}

impl From<server::Error> for Error {
    fn from(error: server::Error) -> Self {
        let kind = if error.is_bad_setting() { Self::Invalid } else { Self::Failed };
        kind(error.to_string())
    }
}
