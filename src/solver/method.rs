//! The methods that the solvers choose among, by name.

/// A way of finding an answer. Each solver notes on its budget which one gave the result, so that a
/// test of a method cannot pass because another one ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Method {
    // Routes.
    Formula,
    AimedFlood,
    Flood,
    Portals,
    GuidedSearch,
    Dijkstra,
    // Duel boards.
    Components,
    MinimumCut,
    // Walks.
    Stepping,
    Lanczos,
    RateBounds,
    Squaring,
}
