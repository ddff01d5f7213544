//! The one value through which limits and cancellation reach a solver.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use super::Error;

/// What one piece of work may spend. Clones share one account, so any of them can cancel it.
///
/// Work is counted in operations, each about a nanosecond of one core, and not by the clock: the
/// same question under the same limits always meets the same fate.
///
/// ```
/// use knight_service::board::{Board, Leaper, Square};
/// use knight_service::solver::{Budget, Error, walk};
///
/// let budget = Budget::new(1_000, 1 << 20);
/// let refused = walk::survival(&Board::default(), Leaper::KNIGHT, Square::new(0, 0), 500, &budget);
/// assert_eq!(refused, Err(Error::Work(1_000)));
/// ```
#[derive(Clone)]
pub struct Budget {
    account: Arc<Account>,
    threads: usize,
}

struct Account {
    work_limit: u64,
    memory_limit: u64,
    /// Passing this much work cancels the budget.
    patience: u64,
    host: Option<Arc<dyn Host>>,
    spent: AtomicU64,
    foreseen: AtomicU64,
    held: AtomicU64,
    cancelled: AtomicBool,
}

/// The process whose memory and threads many budgets share.
pub(crate) trait Host: Send + Sync {
    /// Takes bytes from the common pool if it has them. It never waits, since the caller may hold some.
    fn take_memory(&self, bytes: u64) -> bool;
    fn return_memory(&self, bytes: u64);
    /// The compute threads that no call is using.
    fn idle_threads(&self) -> usize;
}

/// Memory counted against a budget until this is dropped.
#[derive(Debug)]
#[must_use = "dropping a lease returns the memory"]
pub(crate) struct Lease {
    budget: Budget,
    bytes: u64,
}

impl Budget {
    /// About 30 seconds of one core.
    pub(crate) const DEFAULT_WORK: u64 = 30_000_000_000;
    pub(crate) const DEFAULT_MEMORY: u64 = 512 << 20;

    /// A budget of `work` operations and `memory` bytes, on the calling thread alone.
    #[must_use]
    pub fn new(work: u64, memory: u64) -> Self {
        Self::open(work, memory, u64::MAX, None)
    }

    /// A budget that draws its memory from a host and borrows the host's idle threads.
    pub(crate) fn hosted(work: u64, memory: u64, host: Arc<dyn Host>) -> Self {
        Self::open(work, memory, u64::MAX, Some(host))
    }

    /// Like [`hosted`](Self::hosted), but ends in [`Error::Cancelled`] as soon as the work is known
    /// to pass `patience` operations. Every other outcome is the one that the full budget gives.
    pub(crate) fn trial(work: u64, memory: u64, host: Arc<dyn Host>, patience: u64) -> Self {
        Self::open(work, memory, patience, Some(host))
    }

    fn open(
        work_limit: u64,
        memory_limit: u64,
        patience: u64,
        host: Option<Arc<dyn Host>>,
    ) -> Self {
        let account = Account {
            work_limit,
            memory_limit,
            patience,
            host,
            spent: AtomicU64::new(0),
            foreseen: AtomicU64::new(0),
            held: AtomicU64::new(0),
            cancelled: AtomicBool::new(false),
        };
        Self { account: Arc::new(account), threads: 1 }
    }

    /// Lets large walks use up to this many threads. No result depends on the number.
    #[must_use]
    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads: threads.max(1), ..self }
    }

    /// Makes the solver that holds this budget stop within milliseconds, with [`Error::Cancelled`].
    pub fn cancel(&self) {
        self.account.cancelled.store(true, Relaxed);
    }

    /// Counts work that is about to be done, or just was.
    pub(crate) fn charge(&self, operations: u64) -> Result<(), Error> {
        // One thread at a time charges a budget, so a load and a store will do.
        let spent = self.spent().saturating_add(operations);
        self.account.spent.store(spent, Relaxed);
        self.allow(spent)
    }

    /// Refuses at once if work that is certain to be charged later will not fit.
    pub(crate) fn foresee(&self, operations: u64) -> Result<(), Error> {
        let total = self.spent().saturating_add(operations);
        self.allow(total)?;
        self.account.foreseen.store(total.max(self.foreseen()), Relaxed);
        Ok(())
    }

    fn allow(&self, total: u64) -> Result<(), Error> {
        let account = &*self.account;
        if account.cancelled.load(Relaxed) {
            Err(Error::Cancelled)
        } else if total > account.work_limit {
            Err(Error::Work(account.work_limit))
        } else if total > account.patience {
            Err(Error::Cancelled)
        } else {
            Ok(())
        }
    }

    /// The operations charged so far.
    pub(crate) fn spent(&self) -> u64 {
        self.account.spent.load(Relaxed)
    }

    /// The operations known to be needed in all. A search can spend more.
    pub(crate) fn foreseen(&self) -> u64 {
        self.account.foreseen.load(Relaxed)
    }

    pub(crate) fn work_left(&self) -> u64 {
        self.account.work_limit.saturating_sub(self.spent())
    }

    /// Counts memory that is about to be allocated.
    pub(crate) fn lease(&self, bytes: u64) -> Result<Lease, Error> {
        let mut lease = Lease { budget: self.clone(), bytes: 0 };
        lease.grow(bytes)?;
        Ok(lease)
    }

    /// Counts memory until the last clone of the budget is dropped: for an answer, which outlives
    /// its solver.
    pub(crate) fn hold(&self, bytes: u64) -> Result<(), Error> {
        self.foresee_memory(bytes)?;
        if self.account.host.as_ref().is_some_and(|host| !host.take_memory(bytes)) {
            return Err(Error::Busy);
        }
        self.account.held.fetch_add(bytes, Relaxed);
        Ok(())
    }

    /// Refuses at once if memory that is certain to be leased later will not fit.
    pub(crate) fn foresee_memory(&self, bytes: u64) -> Result<(), Error> {
        let limit = self.account.memory_limit;
        match self.account.held.load(Relaxed).checked_add(bytes) {
            Some(total) if total <= limit => Ok(()),
            _ => Err(Error::Memory(limit)),
        }
    }

    /// How many threads the work may use just now, its own included.
    pub(crate) fn threads(&self) -> usize {
        self.account.host.as_ref().map_or(self.threads, |host| 1 + host.idle_threads())
    }
}

/// About 30 seconds of one core, and 512 MiB.
impl Default for Budget {
    fn default() -> Self {
        Self::new(Self::DEFAULT_WORK, Self::DEFAULT_MEMORY)
    }
}

impl fmt::Debug for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Budget").field("work_left", &self.work_left()).finish_non_exhaustive()
    }
}

impl Account {
    fn release(&self, bytes: u64) {
        self.held.fetch_sub(bytes, Relaxed);
        if let Some(host) = &self.host {
            host.return_memory(bytes);
        }
    }
}

impl Drop for Account {
    fn drop(&mut self) {
        self.release(self.held.load(Relaxed));
    }
}

impl Lease {
    pub(crate) fn grow(&mut self, bytes: u64) -> Result<(), Error> {
        self.budget.hold(bytes)?;
        self.bytes += bytes;
        Ok(())
    }

    /// Grows the lease to `bytes`, if it is smaller.
    pub(crate) fn cover(&mut self, bytes: u64) -> Result<(), Error> {
        if bytes > self.bytes { self.grow(bytes - self.bytes) } else { Ok(()) }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.budget.account.release(self.bytes);
    }
}
