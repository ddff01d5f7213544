//! Every way that a call can fail.

use std::fmt::Display;

use super::fault::{Change, Fault, Remedy};
use super::limits::{Limit, Limits};
use crate::board::{self, Square};
use crate::solver::{self, Budget, PutAside};

/// A failed call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Error {
    Invalid(Box<Fault>),
    Exceeded(Box<Excess>),
    /// The answer is too large for a client with default limits, and only because this field was
    /// left out.
    NeedsField(&'static str),
    /// The answer is too large for such a client, and no field lifts that limit.
    TooLarge(Remedy),
    Inaccurate,
    /// The search for a puzzle found none.
    NoPuzzle(Box<Fault>),
    /// Worth another try, here or on another replica.
    Unavailable(Refusal),
    Deadline,
    Cancelled,
    /// The work is too much for an I/O thread. The server starts it again, so no client sees this.
    NeedsComputeThread,
    Internal,
}

/// A request that is over a limit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Excess {
    limit: Limit,
    allowed: u64,
    /// The least that the request is known to need, or 0.
    needed: u64,
    /// Its `problem` is what the message adds to those numbers.
    fault: Fault,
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
        let change = if limit == Limit::Alternatives { Change::Lower } else { Change::Shorten };
        let allowed = self.get(limit);
        if count > allowed {
            return Err(Error::exceeded(limit, allowed, count).because_of(change, field));
        }
        Ok(())
    }
}

impl Error {
    pub(crate) fn invalid(field: impl Into<String>, problem: impl Display) -> Self {
        let (field, problem) = (field.into(), problem.to_string());
        Self::Invalid(Box::new(Fault { field, problem, ..Fault::default() }))
    }

    /// The refusal of two fields, either of which would do alone.
    pub(super) fn conflict(field: &str, other: &str, problem: impl Display) -> Self {
        Self::invalid(field, problem).or(Change::Omit, field).or(Change::Omit, other)
    }

    fn about(field: &str, square: Square, problem: impl Display) -> Self {
        Self::invalid(field, problem).edited(|fault| fault.square = Some(square))
    }

    pub(crate) fn exceeded(limit: Limit, allowed: u64, needed: u64) -> Self {
        let fault = Fault { flag: Some(limit.flag().into()), ..Fault::default() };
        Self::Exceeded(Box::new(Excess { limit, allowed, needed, fault }))
    }

    fn edited(mut self, edit: impl FnOnce(&mut Fault)) -> Self {
        match &mut self {
            Self::Invalid(fault) => edit(fault),
            Self::Exceeded(excess) => edit(&mut excess.fault),
            _ => {}
        }
        self
    }

    /// Adds a remedy.
    pub(super) fn or(self, change: Change, field: &str) -> Self {
        self.edited(|fault| fault.remedies.push(change.of(field)))
    }

    /// Names the invalid field anew, given its name so far.
    pub(super) fn at(self, name: impl FnOnce(&str) -> String) -> Self {
        if let Self::Invalid(_) = self {
            self.edited(|it| it.field = name(&it.field))
        } else {
            self
        }
    }

    /// Names an entry of a list as the invalid field.
    pub(super) fn at_index(self, list: &str, index: Option<usize>) -> Self {
        self.at(|_| format!("{list}[{}]", index.unwrap_or_default()))
    }

    /// Names the field that causes a refusal for a limit, and the one remedy for it.
    pub(crate) fn because_of(self, change: Change, cause: &str) -> Self {
        self.edited(|fault| (fault.field, fault.remedies) = (cause.into(), vec![change.of(cause)]))
    }

    /// Adds to a refusal for work or memory how much was needed, and the request's remedies unless
    /// the cause is already known.
    pub(super) fn advising(
        mut self,
        budget: &Budget,
        all: impl FnOnce(Limit) -> Vec<Remedy>,
    ) -> Self {
        if let Self::Exceeded(excess) = &mut self
            && matches!(excess.limit, Limit::Work | Limit::Memory)
        {
            excess.needed = budget.needed();
            if excess.fault.remedies.is_empty() {
                excess.fault.remedies = all(excess.limit);
            }
        }
        self
    }

    /// The parts of the message.
    pub(super) fn fault(&self) -> Fault {
        let plain = |problem: &str| Fault { problem: problem.into(), ..Fault::default() };
        match self {
            Self::Invalid(fault) | Self::NoPuzzle(fault) => (**fault).clone(),
            Self::Exceeded(it) => {
                let problem = it.limit.excess(it.needed, it.allowed) + &it.fault.problem;
                Fault { problem, ..it.fault.clone() }
            }
            &Self::NeedsField(field) => Fault {
                field: field.into(),
                remedies: vec![Change::Set.of(field)],
                ..plain(
                    "not set, and the answer would exceed the 4 MiB that gRPC clients accept unless \
                     their receive limit is raised",
                )
            },
            Self::TooLarge(remedy) => Fault {
                field: remedy.field.clone(),
                remedies: vec![remedy.clone()],
                ..plain("the answer would exceed the 4 MiB that gRPC clients accept")
            },
            Self::Inaccurate => {
                Fault { field: "board".into(), ..plain(&solver::Error::Inaccurate.to_string()) }
            }
            Self::Unavailable(refusal) => plain(&format!("{refusal}; try again")),
            Self::Deadline => plain(
                "the deadline expired before the answer was complete; allow more time or ask for less",
            ),
            Self::Cancelled => plain("the call was cancelled"),
            Self::NeedsComputeThread | Self::Internal => {
                plain("the server failed on this call, which is a bug; please report the request")
            }
        }
    }
}

impl From<solver::Error> for Error {
    fn from(error: solver::Error) -> Self {
        use solver::Error as Solver;
        match error {
            Solver::Board(board::Error::UnknownMoves(square, letter)) => {
                let problem = format!("holds {letter:?}, whose attacks are unknown");
                Self::about("board.attacked_by", square, problem).or(Change::Set, "board.cleared")
            }
            Solver::Board(board::Error::TooLargeForAttacks) => {
                Self::invalid("board.attacked_by", error)
            }
            Solver::Board(_)
            | Solver::InfiniteDuel
            | Solver::InfiniteAnalysis
            | Solver::InfiniteTour
            | Solver::Wish(_) => Self::invalid("board", error),
            Solver::BlockedPin(square) => Self::about("black", square, Solver::BLOCKED_PIN),
            Solver::DoublePin(square) => Self::about("black", square, Solver::DOUBLE_PIN),
            Solver::BlockedTarget(square) => Self::about("targets", square, Solver::BLOCKED_TARGET),
            Solver::DoubleTarget(square) => Self::about("targets", square, Solver::DOUBLE_TARGET),
            Solver::NoTargets | Solver::RouteTooLong => Self::invalid("targets", error),
            Solver::TwoEnemies => Self::conflict("board.capturable", "board.attacked_by", error),
            Solver::TourWithCosts => {
                Self::invalid("board.costs", error).or(Change::Omit, "board.costs")
            }
            Solver::TourWithCaptures => {
                Self::invalid("board.capturable", error).or(Change::Omit, "board.capturable")
            }
            Solver::Steps(_) | Solver::StepOrder { .. } => Self::invalid("steps", error),
            Solver::Work(allowed) => Self::exceeded(Limit::Work, allowed, 0),
            Solver::Memory(allowed) => Self::exceeded(Limit::Memory, allowed, 0),
            Solver::TooManyTargets { fitting, cause } => Self::from(*cause)
                .edited(|fault| fault.problem = format!(", and {}", Solver::fitting(fitting)))
                .because_of(Change::Shorten, "targets"),
            Solver::Inaccurate => Self::Inaccurate,
            Solver::PutAside(PutAside::Busy) => Self::Unavailable(Refusal::MemoryFull),
            Solver::Cancelled => Self::Cancelled,
            Solver::PutAside(PutAside::TrialEnded) => Self::NeedsComputeThread,
        }
    }
}
