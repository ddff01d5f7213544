//! What one call may ask for.

use crate::solver::Budget;

/// The limits of one call. Each is a flag of `knight serve`; [`Limit`](super::Limit) has their names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Limits {
    /// Operations, each about a nanosecond of one core.
    pub(crate) work: u64,
    /// Bytes of memory.
    pub(crate) memory: u64,
    pub(crate) request_bytes: u64,
    pub(crate) response_bytes: u64,
    /// Queries in a batch.
    pub(crate) queries: u64,
    /// Squares in one list of a request.
    pub(crate) squares: u64,
    pub(crate) alternatives: u64,
}

impl Limits {
    pub(crate) const DEFAULT: Self = Self {
        work: Budget::DEFAULT_WORK,
        memory: Budget::DEFAULT_MEMORY,
        request_bytes: 4 << 20,
        response_bytes: 64 << 20,
        queries: 100_000,
        squares: 100_000,
        alternatives: 1_000,
    };
}
