//! The unit of fairness.

use std::sync::atomic::{AtomicBool, AtomicU64};

/// How many classes of job the queue tells apart.
pub(super) const CLASSES: usize = 6;

/// What the calls of one connection have had of the pool, together.
#[derive(Debug, Default)]
pub(crate) struct Share {
    /// Its virtual time in each class of the queue.
    pub(super) served: [AtomicU64; CLASSES],
    /// Whether its last job that looked short proved long.
    pub(super) was_long: AtomicBool,
    /// The memory of its requests.
    pub(super) request_bytes: AtomicU64,
}
