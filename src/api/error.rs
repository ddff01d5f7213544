//! Every way that a call can fail, and the one place that gives each a gRPC status.

use std::collections::HashMap;
use std::fmt::Display;
use std::time::Duration;

use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use crate::solver;

/// The `domain` of every `google.rpc.ErrorInfo`.
const DOMAIN: &str = "knight.v1";

/// How long a client should wait before it tries an unavailable server again.
const RETRY_DELAY: Duration = Duration::from_millis(250);

/// A failed call. The message names the field, its value, the rule and the way out.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Error {
    #[error("{field}: {problem}")]
    Invalid { field: String, problem: String },
    #[error("{what} more than the limit of {allowed} {}; {advice}, or raise {}", limit.unit(), limit.flag())]
    Exceeded { what: String, limit: Limit, allowed: u64, advice: &'static str },
    /// The answer is too large for a stock client, and only because this field was left out.
    #[error(
        "{0}: left out, it makes an answer over the 4 MiB that stock clients accept; \
         set {0}, and raise the client's receive limit if you need that much"
    )]
    NeedsField(&'static str),
    /// Worth another try, here or on another replica. The text says why.
    #[error("{0}; try again")]
    Unavailable(&'static str),
    #[error("the deadline passed before the answer was complete; allow more time or ask for less")]
    Deadline,
    #[error("the call was cancelled")]
    Cancelled,
    #[error("the server failed on this call, which is a bug; please report the request")]
    Internal,
}

/// One of the [`Limits`](super::Limits).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Limit {
    Work,
    Memory,
    RequestBytes,
    ResponseBytes,
    Queries,
    Squares,
    Alternatives,
}

impl Limit {
    const fn flag(self) -> &'static str {
        match self {
            Self::Work => "--max-work",
            Self::Memory => "--max-call-memory",
            Self::RequestBytes => "--max-request-bytes",
            Self::ResponseBytes => "--max-response-bytes",
            Self::Queries => "--max-queries",
            Self::Squares => "--max-list-squares",
            Self::Alternatives => "--max-alternatives",
        }
    }

    const fn unit(self) -> &'static str {
        match self {
            Self::Work => "operations",
            Self::Memory => "bytes of memory",
            Self::RequestBytes | Self::ResponseBytes => "bytes",
            Self::Queries => "queries",
            Self::Squares => "squares",
            Self::Alternatives => "alternatives",
        }
    }
}

impl Error {
    pub(crate) fn invalid(field: impl Into<String>, problem: impl Display) -> Self {
        Self::Invalid { field: field.into(), problem: problem.to_string() }
    }

    /// `what` leads the sentence, as in "the request has", and `advice` is the caller's way out.
    pub(crate) fn exceeded(
        what: impl Into<String>,
        limit: Limit,
        allowed: u64,
        advice: &'static str,
    ) -> Self {
        Self::Exceeded { what: what.into(), limit, allowed, advice }
    }

    /// Gives a refusal for work or memory, which a solver makes, the way out that its RPC knows.
    pub(super) fn advising(mut self, cheaper: &'static str) -> Self {
        if let Self::Exceeded { limit: Limit::Work | Limit::Memory, advice, .. } = &mut self {
            *advice = cheaper;
        }
        self
    }

    /// Puts the name of the enclosing field before the name of the field at fault.
    pub(super) fn within(self, outer: impl Display) -> Self {
        match self {
            Self::Invalid { field, problem } => {
                Self::Invalid { field: format!("{outer}.{field}"), problem }
            }
            other => other,
        }
    }
}

impl From<solver::Error> for Error {
    fn from(error: solver::Error) -> Self {
        let too_much =
            |limit, allowed| Self::exceeded("the answer needs", limit, allowed, "ask for less");
        match error {
            solver::Error::Board(_) | solver::Error::InfiniteDuel => Self::invalid("board", error),
            solver::Error::BlockedPin(_) | solver::Error::DoublePin(_) => {
                Self::invalid("black", error)
            }
            solver::Error::Steps(_) | solver::Error::StepOrder { .. } => {
                Self::invalid("steps", error)
            }
            solver::Error::Work(allowed) => too_much(Limit::Work, allowed),
            solver::Error::Memory(allowed) => too_much(Limit::Memory, allowed),
            solver::Error::Busy => Self::Unavailable("other calls hold the memory pool"),
            solver::Error::Cancelled => Self::Cancelled,
        }
    }
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        let mut details = ErrorDetails::new();
        let mut facts = HashMap::new();
        let (code, reason) = match &error {
            Error::Invalid { field, problem } => {
                details.add_bad_request_violation(field, problem);
                (Code::InvalidArgument, "INVALID_FIELD")
            }
            Error::Exceeded { limit, .. } => {
                facts.insert("flag".to_owned(), limit.flag().to_owned());
                (Code::ResourceExhausted, "LIMIT_EXCEEDED")
            }
            Error::NeedsField(field) => {
                details.add_bad_request_violation(*field, "needed for an answer over 4 MiB");
                (Code::ResourceExhausted, "ANSWER_TOO_LARGE")
            }
            Error::Unavailable(_) => {
                details.set_retry_info(Some(RETRY_DELAY));
                (Code::Unavailable, "UNAVAILABLE")
            }
            Error::Deadline => (Code::DeadlineExceeded, "DEADLINE_EXCEEDED"),
            Error::Cancelled => (Code::Cancelled, "CANCELLED"),
            Error::Internal => (Code::Internal, "INTERNAL"),
        };
        details.set_error_info(reason, DOMAIN, facts);
        let mut status = Self::with_error_details(code, error.to_string(), details);
        if code == Code::Unavailable {
            // gRPC's own retry policy reads this header and not `RetryInfo`.
            status
                .metadata_mut()
                .insert("grpc-retry-pushback-ms", (RETRY_DELAY.as_millis() as u64).into());
        }
        status
    }
}
