//! Why a solver gave no answer.

use crate::board::{self, Square};

/// A question that is malformed, or that the [`Budget`](super::Budget) did not see through.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A square, a window or a grid does not fit the board.
    #[error(transparent)]
    Board(#[from] board::Error),
    /// A duel was asked for on the infinite board.
    #[error("an infinite board has no best duel board; give it a size")]
    InfiniteDuel,
    /// A pin lies on a blocked square.
    #[error("{0} is blocked, so it cannot hold a knight; remove the pin or the block")]
    BlockedPin(Square),
    /// A square is pinned to both colours.
    #[error("{0} is pinned both white and black; keep one of the pins")]
    DoublePin(Square),
    /// A route through several targets was asked for, with none.
    #[error("there is no target; give at least one")]
    NoTargets,
    /// A route through several targets was given one twice.
    #[error("{0} is a target twice; list it once")]
    DoubleTarget(Square),
    /// A route through several targets has more moves than an `i64` can count.
    #[error("the route has over 9*10^18 moves; choose targets that are closer together")]
    RouteTooLong,
    /// A route through several targets was to take pieces and also to avoid attacks.
    #[error(
        "each capture would change the attacks; ask for one of the two, or for one target at a time"
    )]
    CapturesUnderAttack,
    /// A route to be checked has no square.
    #[error("the route is empty; give at least its start")]
    EmptyRoute,
    /// A target of a walk lies on a blocked square other than the start.
    #[error("{0} is blocked or attacked, so no move can land on it; choose another target")]
    BlockedTarget(Square),
    /// The means of a walk were asked for on the infinite board.
    #[error("a walk on the infinite board has no means to compute; give the board a size")]
    InfiniteAnalysis,
    /// Doubles cannot give the promised accuracy on this board.
    #[error("the answer cannot be computed accurately enough on this board; use a smaller one")]
    Inaccurate,
    /// A walk is longer than any allowed.
    #[error("{0} is out of range; use 0 to 10^18 steps")]
    Steps(u64),
    /// A walk was asked for a layer that it has passed or will not reach.
    #[error("step {step} is out of order; ask for a step from {earliest} to {last}")]
    #[non_exhaustive]
    StepOrder {
        /// The step asked for.
        step: u64,
        /// The step asked for before.
        earliest: u64,
        /// The last step of the walk.
        last: u64,
    },
    /// The answer needs more operations than this limit.
    #[error("the answer needs more than {0} operations")]
    Work(u64),
    /// The answer needs more bytes of memory than this limit.
    #[error("the answer needs more than {0} bytes of memory")]
    Memory(u64),
    /// Other work holds the memory that this work needs.
    #[error("other calls hold the memory that this one needs")]
    Busy,
    /// The budget was cancelled.
    #[error("the work was cancelled")]
    Cancelled,
    /// The server's short trial of a call ran out. No budget that a caller can make gives this.
    #[doc(hidden)]
    #[error("the work is too much for a trial")]
    TrialEnded,
}
