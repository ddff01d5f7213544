//! The compute threads and the memory that all calls share.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::api::Error;
use crate::solver::{self, Budget, Host, Lease};

/// The work that a call may do on an I/O thread: about what a hop to another thread and back costs.
pub(super) const INLINE_WORK: u64 = 50_000;

#[derive(Debug)]
pub(super) struct Pool {
    threads: usize,
    free_threads: Arc<Semaphore>,
    places: usize,
    free_places: Semaphore,
    memory: u64,
    used_memory: AtomicU64,
}

/// The use of one compute thread.
pub(super) struct Permit(OwnedSemaphorePermit);

impl Pool {
    /// A pool with this many compute threads, places in its queue and bytes of memory.
    pub(super) fn new(threads: usize, places: usize, memory: u64) -> Self {
        Self {
            threads,
            free_threads: Arc::new(Semaphore::new(threads)),
            places,
            free_places: Semaphore::new(places),
            memory,
            used_memory: AtomicU64::new(0),
        }
    }

    /// A thread for a new call, which is refused if it would have to wait and the queue is full.
    pub(super) async fn admit(&self) -> Result<Permit, Error> {
        if let Ok(permit) = Arc::clone(&self.free_threads).try_acquire_owned() {
            return Ok(Permit(permit));
        }
        let Ok(_place) = self.free_places.try_acquire() else {
            return Err(Error::Unavailable("every compute thread is busy and the queue is full"));
        };
        Ok(self.take_turn().await)
    }

    /// A thread for a call that is already admitted. Turns are first come, first served.
    pub(super) async fn take_turn(&self) -> Permit {
        let permit = Arc::clone(&self.free_threads).acquire_owned().await;
        Permit(permit.expect("the semaphore is never closed"))
    }

    /// Memory for the transport's own buffers, which no call's limit counts.
    pub(super) fn lease(self: &Arc<Self>, bytes: u64) -> Result<Lease, solver::Error> {
        Budget::hosted(0, u64::MAX, Arc::clone(self) as _).lease(bytes)
    }

    pub(super) fn usage(&self) -> Usage {
        Usage {
            threads: self.threads as u64,
            busy_threads: (self.threads - self.idle_threads()) as u64,
            queued_calls: (self.places - self.free_places.available_permits()) as u64,
            memory: self.memory,
            used_memory: self.used_memory.load(Relaxed),
        }
    }
}

/// A reading of a [`Pool`].
pub(super) struct Usage {
    pub(super) threads: u64,
    pub(super) busy_threads: u64,
    pub(super) queued_calls: u64,
    pub(super) memory: u64,
    pub(super) used_memory: u64,
}

impl Host for Pool {
    fn take_memory(&self, bytes: u64) -> bool {
        // A claim must leave room for 16 more of its size, up to an eighth of the pool. So calls of
        // one size, however many, never shut out calls that are much smaller.
        let ceiling = self.memory - bytes.saturating_mul(16).min(self.memory / 8);
        let claim = |used: u64| used.checked_add(bytes).filter(|&total| total <= ceiling);
        self.used_memory.fetch_update(Relaxed, Relaxed, claim).is_ok()
    }

    fn return_memory(&self, bytes: u64) {
        self.used_memory.fetch_sub(bytes, Relaxed);
    }

    fn idle_threads(&self) -> usize {
        self.free_threads.available_permits()
    }
}

impl Permit {
    /// Runs a job on the thread. The permit goes with the job, which can outlive its caller.
    pub(super) async fn run<T: Send + 'static>(
        self,
        job: impl FnOnce() -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let running = tokio::task::spawn_blocking(move || {
            let _permit = self.0;
            job()
        });
        running.await.unwrap_or(Err(Error::Internal))
    }
}

/// The caller's end of a budget. Dropping it, as happens when a call ends early, stops the work.
pub(super) struct CancelOnDrop(pub(super) Budget);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

/// A response extension: whatever counts the response's memory, to be kept until it is sent.
#[derive(Clone)]
pub(super) struct MemoryGuard(
    #[expect(dead_code, reason = "it is only dropped")] Arc<dyn Send + Sync>,
);

impl MemoryGuard {
    pub(super) fn new(owner: impl Send + Sync + 'static) -> Self {
        Self(Arc::new(owner))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_panic_fails_its_job_alone_and_frees_the_thread() {
        let pool = Pool::new(1, 0, 0);
        let failed = pool.admit().await.unwrap().run::<()>(|| panic!("a bug")).await;
        assert_eq!(failed, Err(Error::Internal));
        assert_eq!(pool.admit().await.unwrap().run(|| Ok(7)).await, Ok(7));
    }

    #[test]
    fn large_claims_leave_room_for_small_ones() {
        let pool = Arc::new(Pool::new(1, 0, 8_000));
        let large: Vec<_> = std::iter::from_fn(|| pool.lease(1_000).ok()).collect();
        assert_eq!(large.len(), 7);
        assert!(pool.lease(50).is_ok());
        drop(large);
        assert_eq!(pool.usage().used_memory, 0);
    }
}
