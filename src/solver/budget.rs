//! The one value through which limits and cancellation reach a solver.
//!
//! # How a charge is chosen
//!
//! Every work constant in this crate is the time of one pass through a loop's body, in nanoseconds
//! on the machine of `docs/performance.md`, rounded up. It only has to be right within a factor of
//! two or so. To check one, run a large case in a release build and compare [`Budget::spent`] with
//! the elapsed nanoseconds. Charge at least once a millisecond, since a charge is also where work
//! is cancelled or gives way to other work, and no more than once in about 50 operations, since a charge
//! costs a few. Call `foresee` first wherever the total is known, so that a refusal comes at once.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use super::{Error, Method, PutAside};

/// Costs saturate at `u64::MAX`, which no limit may allow.
const MOST_WORK: u64 = u64::MAX - 1;
/// No process can address more, and sizes under this can be added and scaled without overflow.
const MOST_MEMORY: u64 = 1 << 47;
/// A host hears of the work at about this interval.
const CHECKPOINT_WORK: u64 = 1 << 18;

/// What one piece of work may spend. Clones share one account, on any thread, so any of them can
/// cancel it.
///
/// Work is counted in operations, each about a nanosecond of one core, and not by the clock: the
/// same question under the same limits is always answered, or always refused.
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
    /// More work than this ends a trial.
    trial_work: u64,
    host: Option<Arc<dyn Host>>,
    spent: AtomicU64,
    foreseen: AtomicU64,
    held: AtomicU64,
    /// The work or memory that the last refusal knew to be needed.
    needed: AtomicU64,
    cancelled: AtomicBool,
    #[cfg(test)]
    methods: std::sync::Mutex<Vec<Method>>,
}

/// The process whose memory and threads many budgets share.
pub(crate) trait Host: Send + Sync {
    /// Takes bytes from the common pool if it has them. It never waits, since the caller may hold some.
    fn take_memory(&self, bytes: u64) -> bool;
    fn return_memory(&self, bytes: u64);
    /// Hears how much work is done and known to be needed. It may pause the thread, or end the work.
    fn checkpoint(&self, spent: u64, foreseen: u64) -> Result<(), Error>;
    /// Claims up to `most` threads that no other work wants.
    fn borrow_threads(&self, most: usize) -> usize;
    fn return_threads(&self, count: usize);
}

/// Threads that the work may use until this is dropped.
pub(crate) struct Threads<'a> {
    lender: Option<&'a dyn Host>,
    borrowed: usize,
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
        Self::hosted(work, memory, u64::MAX, None)
    }

    /// A budget that refuses only what no machine could hold. Work ends only when it is done or
    /// cancelled, and a question too large for this machine can exhaust its memory.
    #[must_use]
    pub fn unlimited() -> Self {
        Self::new(u64::MAX, u64::MAX)
    }

    /// A budget that draws its memory from a host and borrows the host's idle threads. It ends in
    /// [`PutAside::TrialEnded`] as soon as the work is known to exceed `trial_work` operations; every
    /// other outcome is the one that it gives without that bound.
    pub(crate) fn hosted(
        work_limit: u64,
        memory_limit: u64,
        trial_work: u64,
        host: Option<Arc<dyn Host>>,
    ) -> Self {
        let account = Account {
            work_limit: work_limit.min(MOST_WORK),
            memory_limit: memory_limit.min(MOST_MEMORY),
            trial_work,
            host,
            spent: AtomicU64::new(0),
            foreseen: AtomicU64::new(0),
            held: AtomicU64::new(0),
            needed: AtomicU64::new(0),
            cancelled: AtomicBool::new(false),
            #[cfg(test)]
            methods: std::sync::Mutex::default(),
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
        let before = self.account.spent.fetch_add(operations, Relaxed);
        let spent = before.checked_add(operations).unwrap_or_else(|| {
            self.account.spent.store(u64::MAX, Relaxed);
            u64::MAX
        });
        self.allow(spent).inspect_err(|_| self.account.needed.store(spent, Relaxed))?;
        if before / CHECKPOINT_WORK == spent / CHECKPOINT_WORK { Ok(()) } else { self.checkpoint() }
    }

    /// Refuses at once if work that is certain to be charged later will not fit.
    pub(crate) fn foresee(&self, operations: u64) -> Result<(), Error> {
        let total = self.spent().saturating_add(operations);
        self.allow(total).inspect_err(|_| self.account.needed.store(total, Relaxed))?;
        self.account.foreseen.fetch_max(total, Relaxed);
        if operations < CHECKPOINT_WORK { Ok(()) } else { self.checkpoint() }
    }

    #[cold]
    fn checkpoint(&self) -> Result<(), Error> {
        let host = self.account.host.as_ref();
        host.map_or(Ok(()), |host| host.checkpoint(self.spent(), self.foreseen()))
    }

    fn allow(&self, total: u64) -> Result<(), Error> {
        let account = &*self.account;
        if account.cancelled.load(Relaxed) {
            Err(Error::Cancelled)
        } else if total > account.work_limit {
            Err(Error::Work(account.work_limit))
        } else if total > account.trial_work {
            Err(Error::PutAside(PutAside::TrialEnded))
        } else {
            Ok(())
        }
    }

    /// The operations charged so far.
    #[must_use]
    pub fn spent(&self) -> u64 {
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
        let Account { held, memory_limit, host, .. } = &*self.account;
        let claim = |held: u64| held.checked_add(bytes).filter(|total| total <= memory_limit);
        held.fetch_update(Relaxed, Relaxed, claim)
            .map_err(|held| self.refuse_memory(held.saturating_add(bytes)))?;
        if host.as_ref().is_some_and(|host| !host.take_memory(bytes)) {
            held.fetch_sub(bytes, Relaxed);
            return Err(Error::PutAside(PutAside::Busy));
        }
        Ok(())
    }

    /// Refuses at once if memory that is certain to be leased later will not fit.
    pub(crate) fn foresee_memory(&self, bytes: u64) -> Result<(), Error> {
        let total = self.account.held.load(Relaxed).saturating_add(bytes);
        if total <= self.account.memory_limit { Ok(()) } else { Err(self.refuse_memory(total)) }
    }

    fn refuse_memory(&self, needed: u64) -> Error {
        self.account.needed.store(needed, Relaxed);
        self.out_of_memory()
    }

    /// At least how many operations or bytes were needed by the work that was last refused.
    pub(crate) fn needed(&self) -> u64 {
        self.account.needed.load(Relaxed)
    }

    /// The refusal for work that needs more memory than its method can index.
    pub(crate) fn out_of_memory(&self) -> Error {
        Error::Memory(self.account.memory_limit)
    }

    /// Notes that a method gave a result, for tests to see.
    #[cfg_attr(
        not(test),
        expect(clippy::unused_self, unused_variables, reason = "only tests read it")
    )]
    pub(super) fn note(&self, method: Method) {
        #[cfg(test)]
        self.account.methods.lock().unwrap().push(method);
    }

    /// The methods that gave results since this was last asked.
    #[cfg(test)]
    pub(super) fn take_methods(&self) -> Vec<Method> {
        std::mem::take(&mut self.account.methods.lock().unwrap())
    }

    /// Claims up to `most` threads, its own included. Hold them for milliseconds, and charge nothing
    /// meanwhile: a charge can pause the work.
    pub(crate) fn threads(&self, most: usize) -> Threads<'_> {
        let wanted = most.saturating_sub(1);
        let lender = self.account.host.as_deref().filter(|_| wanted > 0);
        let borrowed =
            lender.map_or(wanted.min(self.threads - 1), |host| host.borrow_threads(wanted));
        Threads { lender, borrowed }
    }
}

impl Threads<'_> {
    pub(crate) fn count(&self) -> usize {
        1 + self.borrowed
    }
}

impl Drop for Threads<'_> {
    fn drop(&mut self) {
        if let Some(host) = self.lender.filter(|_| self.borrowed > 0) {
            host.return_threads(self.borrowed);
        }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_that_share_a_budget_lose_no_charge() {
        let budget = Budget::new(u64::MAX, 1_000);
        let leases: usize = std::thread::scope(|scope| {
            let work = || {
                (0..200_000).for_each(|_| budget.charge(3).unwrap());
                (0..1_000).filter(|_| budget.hold(1).is_ok()).count()
            };
            [(); 4].map(|()| scope.spawn(work)).map(|thread| thread.join().unwrap()).iter().sum()
        });
        assert_eq!((budget.spent(), leases), (2_400_000, 1_000));
    }

    #[test]
    fn a_cost_that_saturates_is_refused_even_without_limits() {
        let budget = Budget::unlimited();
        assert!(matches!(budget.lease(u64::MAX), Err(Error::Memory(_))));
        assert!(matches!(budget.foresee(u64::MAX), Err(Error::Work(_))));
        assert!([u64::MAX, 1, 1].iter().all(|&work| budget.charge(work).is_err()));
    }
}
