//! The methods that the solvers choose among: their names, and the one shape in which they are listed.

use super::Error;

/// The name of a way to find an answer. Each solver notes on its budget which one gave the result, so
/// that a test of a method cannot pass because another one ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Method {
    // Routes.
    Formula,
    AimedFlood,
    Flood,
    Portals,
    GuidedSearch,
    Connectivity,
    Dijkstra,
    States,
    // Duel boards.
    Components,
    MinimumCut,
    // Walks.
    Stepping,
    Lanczos,
    RateBounds,
    Squaring,
}

/// An entry in a list of the ways to find an answer `A` to a question `Q`.
pub(super) struct Choice<Q, A> {
    pub(super) method: Method,
    pub(super) applies: fn(&Q) -> bool,
    /// About how many operations it takes.
    pub(super) cost: fn(&Q) -> u64,
    /// Given about how many operations it may take. `None` means that it gave up.
    pub(super) run: fn(&mut Q, u64) -> Result<Option<A>, Error>,
}
