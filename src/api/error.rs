//! Every way that a call can fail.

use std::fmt::Display;

use super::limits::{Limit, Limits};
use crate::solver::{self, Budget};

/// A failed call. The message names the field, its value, the rule and the remedy.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Error {
    #[error("{field}: {problem}")]
    Invalid { field: String, problem: String },
    /// `needed` is the least that the request is known to need, or 0.
    #[error(
        "{what} {} the limit of {allowed} {}; {advice}, or raise {}",
        excess(*needed, *allowed), limit.unit(), limit.flag()
    )]
    Exceeded { what: String, limit: Limit, allowed: u64, needed: u64, advice: String },
    /// The answer is too large for a client with default limits, and only because this field was
    /// left out.
    #[error(
        "{0}: not set, and the answer would exceed the 4 MiB that gRPC clients accept by default; \
         set {0}, and raise the client's receive limit if you need a larger answer"
    )]
    NeedsField(&'static str),
    #[error("board: {}", solver::Error::Inaccurate)]
    Inaccurate,
    /// Worth another try, here or on another replica.
    #[error("{0}; try again")]
    Unavailable(Refusal),
    #[error("the deadline expired before the answer was complete; allow more time or ask for less")]
    Deadline,
    #[error("the call was cancelled")]
    Cancelled,
    /// The work is too much for an I/O thread. The server starts it again, so no client sees this.
    #[error("the work must start again on a compute thread")]
    NeedsComputeThread,
    #[error("the server failed on this call, which is a bug; please report the request")]
    Internal,
}

/// How far over a limit a request is, as in "at least 12 times".
fn excess(needed: u64, allowed: u64) -> String {
    match needed / allowed.max(1) {
        // A search that just ran out knows no more than that it needs more.
        0 | 1 => "more than".into(),
        times @ ..1_000 => format!("at least {times} times"),
        times => format!("at least 10^{} times", times.ilog10()),
    }
}

/// Why the server cannot take a call just now.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Refusal {
    #[error("every compute thread is busy and the queue is full")]
    QueueFull,
    #[error("other calls are using the server's memory")]
    MemoryFull,
    #[error("the server is shutting down")]
    ShuttingDown,
}

impl Limits {
    /// Refuses a field that counts more than a limit allows.
    pub(crate) fn check(&self, limit: Limit, field: &str, count: u64) -> Result<(), Error> {
        let allowed = self.get(limit);
        if count > allowed {
            return Err(Error::exceeded(format!("{field}: {count} is"), limit, allowed));
        }
        Ok(())
    }
}

impl Error {
    pub(crate) fn invalid(field: impl Into<String>, problem: impl Display) -> Self {
        Self::Invalid { field: field.into(), problem: problem.to_string() }
    }

    /// `what` leads the sentence, as in "the request has".
    pub(crate) fn exceeded(what: impl Display, limit: Limit, allowed: u64) -> Self {
        Self::Exceeded {
            what: what.to_string(),
            limit,
            allowed,
            needed: 0,
            advice: limit.advice().into(),
        }
    }

    /// Says in a refusal how far over the limit the request is, given the least that it needs.
    pub(super) fn needing(mut self, least: u64) -> Self {
        if let Self::Exceeded { needed, .. } = &mut self {
            *needed = least.max(*needed);
        }
        self
    }

    /// Adds to a refusal for work or memory how far over the limit the request is. Unless the cause
    /// is already known, it also adds the remedies that apply.
    pub(super) fn advising(mut self, budget: &Budget, remedies: &[(bool, &str)]) -> Self {
        let Self::Exceeded { limit: limit @ (Limit::Work | Limit::Memory), advice, .. } = &mut self
        else {
            return self;
        };
        let applying: Vec<_> =
            remedies.iter().filter_map(|&(applies, text)| applies.then_some(text)).collect();
        if advice == limit.advice() && !applying.is_empty() {
            *advice = applying.join(", ");
        }
        self.needing(budget.needed())
    }

    /// Names the field that causes a refusal for a limit, and the one remedy for it.
    pub(super) fn because_of(mut self, field: &str, remedy: &str) -> Self {
        if let Self::Exceeded { what, advice, .. } = &mut self {
            *what = format!("{field}: {what}");
            remedy.clone_into(advice);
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
        let too_much = |limit, allowed| Self::exceeded("the answer needs", limit, allowed);
        match error {
            solver::Error::Board(_)
            | solver::Error::InfiniteDuel
            | solver::Error::InfiniteAnalysis => Self::invalid("board", error),
            solver::Error::BlockedPin(_) | solver::Error::DoublePin(_) => {
                Self::invalid("black", error)
            }
            solver::Error::NoTargets
            | solver::Error::BlockedTarget(_)
            | solver::Error::DoubleTarget(_)
            | solver::Error::RouteTooLong => Self::invalid("targets", error),
            solver::Error::CapturesUnderAttack => Self::invalid(
                "allow_capture",
                "with board.attacked_by, each capture would change the attacks; leave out one of the two, or ask for one target at a time",
            ),
            solver::Error::EmptyRoute => Self::invalid("path", error),
            solver::Error::Steps(_) | solver::Error::StepOrder { .. } => {
                Self::invalid("steps", error)
            }
            solver::Error::Work(allowed) => too_much(Limit::Work, allowed),
            solver::Error::Memory(allowed) => too_much(Limit::Memory, allowed),
            solver::Error::Inaccurate => Self::Inaccurate,
            solver::Error::Busy => Self::Unavailable(Refusal::MemoryFull),
            solver::Error::Cancelled => Self::Cancelled,
            solver::Error::TrialEnded => Self::NeedsComputeThread,
        }
    }
}
