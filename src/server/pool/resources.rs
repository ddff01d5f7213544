//! The pool as a whole: its size, its load, and how long a refused client should stay away.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use super::fair_queue::QueueLimits;
use super::memory::Memory;
use super::scheduler::Scheduler;
use crate::api::{Limits, RETRY_DELAY, Refusal};

/// With its jitter, four of these fit well within a client's timeout of a minute.
const LONGEST_RETRY_DELAY: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Capacity {
    pub(crate) threads: usize,
    pub(crate) queue: QueueLimits,
    pub(crate) memory: u64,
    /// Of one call.
    pub(crate) limits: Limits,
}

#[derive(Debug)]
pub(crate) struct Pool {
    pub(crate) limits: Limits,
    pub(super) scheduler: Scheduler,
    pub(super) memory: Arc<Memory>,
    /// Calls are numbered from 1.
    pub(super) next_id: AtomicU64,
}

/// A reading of a [`Pool`].
pub(crate) struct Usage {
    pub(crate) threads: u64,
    pub(crate) busy_threads: u64,
    pub(crate) queued_calls: u64,
    pub(crate) memory: u64,
    pub(crate) used_memory: u64,
}

impl Pool {
    pub(crate) fn new(Capacity { threads, queue, memory, limits }: Capacity) -> Self {
        // Requests get a quarter, if the largest call still fits, and always room for the largest.
        let left_by_largest = (memory - memory / 8).saturating_sub(limits.memory);
        let requests = (memory / 4).min(left_by_largest).max(limits.request_bytes / 4 * 5);
        let memory = Arc::new(Memory::new(memory, requests));
        let scheduler = Scheduler::new(threads, queue, Arc::clone(&memory));
        Self { limits, scheduler, memory, next_id: AtomicU64::new(1) }
    }

    pub(crate) fn usage(&self) -> Usage {
        let (busy_threads, queued_calls) = self.scheduler.load();
        Usage {
            threads: self.scheduler.threads as u64,
            busy_threads: busy_threads as u64,
            queued_calls: queued_calls as u64,
            memory: self.memory.limit(),
            used_memory: self.memory.used(),
        }
    }

    /// Calls that have been here for some time will on average stay as long again. The jitter keeps
    /// clients that were refused together from returning together.
    pub(super) fn retry_delay(&self, refusal: Refusal) -> Duration {
        let backlog = match refusal {
            Refusal::QueueFull | Refusal::MemoryFull => self.scheduler.mean_age(),
            // The next try goes to another replica.
            Refusal::ShuttingDown => Duration::ZERO,
        };
        backlog.clamp(RETRY_DELAY, LONGEST_RETRY_DELAY).mul_f64(0.5 + fastrand::f64())
    }

    /// A short queue, and the default limits.
    #[cfg(test)]
    pub(crate) fn for_tests(threads: usize) -> Arc<Self> {
        let (queue, limits) = (QueueLimits { all: 8, long: 8 }, Limits::DEFAULT);
        Arc::new(Self::new(Capacity { threads, queue, memory: 1 << 30, limits }))
    }
}
