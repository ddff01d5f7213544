//! One call's use of the pool: it runs the call's jobs, hosts their budgets and records the cost.

use std::cmp::Reverse;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Waker;
use std::time::Instant;

use tonic::Status;

use super::fair_queue::JobKind;
use super::memory::{Holding, Offer, Rank};
use super::record::{Activity, Record, Spending};
use super::resources::Pool;
use super::scheduler::{Interruption, Turn};
use super::share::Share;
use super::threads;
use crate::api::{Error, Limits, Refusal};
use crate::solver::{self, Budget, Host, Lease};

pub(crate) struct Account {
    pool: Arc<Pool>,
    id: u64,
    /// The number that it has in a dispute over memory, which the lower one wins.
    seniority: AtomicU64,
    share: Arc<Share>,
    holding: Arc<Holding>,
    request_bytes: AtomicU64,
    /// The most memory that it has had, and the most that it was refused.
    peak: AtomicU64,
    wanted: AtomicU64,
    record: Mutex<Record>,
}

/// A job's place in the scheduler. It goes with the job, which can outlive its caller.
struct Slot(Arc<Account>);

/// The caller's end of a job. Dropping it, as happens when a call ends early, stops the work.
struct CancelOnDrop<'a>(&'a Account);

/// How one try at a job ended.
enum Attempt<T> {
    Over(Result<T, Error>),
    Deferred(Slot, Turn),
}

impl Account {
    pub(crate) fn open(pool: Arc<Pool>, share: Arc<Share>) -> Arc<Self> {
        let id = pool.next_id.fetch_add(1, Relaxed);
        Arc::new(Self {
            id,
            seniority: AtomicU64::new(id),
            pool,
            share,
            holding: Arc::default(),
            request_bytes: AtomicU64::new(0),
            peak: AtomicU64::new(0),
            wanted: AtomicU64::new(0),
            record: Mutex::default(),
        })
    }

    fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.pool.limits
    }

    pub(crate) fn spending(&self) -> Spending {
        let mut record = self.record();
        if let Some((activity, _)) = record.activity {
            record.turn_to(Some(activity));
        }
        Spending { memory: self.peak.load(Relaxed), ..record.spending }
    }

    /// The status that ends this call.
    pub(crate) fn status(&self, error: Error) -> Status {
        let Error::Unavailable(refusal) = error else { return error.into() };
        let delay = self.pool.retry_delay(refusal);
        let mut record = self.record();
        (record.spending.refusal, record.spending.retry_delay) = (Some(refusal), delay);
        error.into_status(delay)
    }

    /// Counts a request that has grown to `total` bytes.
    pub(crate) fn hold_request(&self, total: u64) -> Result<(), Error> {
        let bytes = total.saturating_sub(self.request_bytes.load(Relaxed));
        if bytes > 0 && !self.pool.memory.take_for_request(&self.share, bytes, total) {
            return Err(Error::Unavailable(Refusal::MemoryFull));
        }
        self.request_bytes.fetch_add(bytes, Relaxed);
        Ok(())
    }

    pub(crate) fn release_request(&self) {
        match self.request_bytes.swap(0, Relaxed) {
            0 => {}
            bytes => self.pool.memory.give_back_request(&self.share, bytes),
        }
    }

    /// Memory for the transport's own buffers, which the call's limit does not count.
    pub(crate) fn lease(self: &Arc<Self>, bytes: u64) -> Result<Lease, solver::Error> {
        Budget::hosted(0, u64::MAX, u64::MAX, Some(self.clone())).lease(bytes)
    }

    /// Goes on counting memory that a budget is about to release.
    pub(crate) fn keep(self: &Arc<Self>, bytes: u64) -> MemoryGuard {
        self.pool.memory.take_anyway(bytes);
        self.holding.bytes.fetch_add(bytes, Relaxed);
        MemoryGuard::new(Kept(Arc::clone(self), bytes))
    }

    /// Lets other calls evict this one, which has waited for its client `since` then.
    pub(crate) fn offer_memory(&self, since: tokio::time::Instant, task: Waker) -> Offer {
        self.pool.memory.offer(Rank::StalledSince(since, self.id), &self.holding, || task.wake())
    }

    pub(crate) fn is_evicted(&self) -> bool {
        self.holding.is_evicted.load(Relaxed)
    }

    /// Tries a job on this thread, unless it takes over `most_work` or the pool is short of memory.
    pub(crate) fn try_inline<T>(
        self: &Arc<Self>,
        most_work: u64,
        job: impl FnOnce(&Budget) -> Result<T, Error>,
    ) -> Option<Result<T, Error>> {
        let Limits { work, memory, .. } = self.pool.limits;
        let trial = Budget::hosted(work, memory, most_work, Some(self.clone()));
        let began = Instant::now();
        let outcome = job(&trial);
        let mut record = self.record();
        record.spending.computed += began.elapsed();
        match outcome {
            Err(Error::NeedsComputeThread) => record.size = trial.needed(),
            Err(Error::Unavailable(_)) => {}
            outcome => {
                record.advance(trial.spent());
                return Some(outcome);
            }
        }
        None
    }

    /// Runs a job on a compute thread, with a fresh budget. If the job has to give up its memory to
    /// older ones, it runs again later.
    pub(crate) async fn run<T: Send + 'static>(
        self: &Arc<Self>,
        kind: JobKind,
        job: impl Fn(&Budget) -> Result<T, Error> + Send + Sync + 'static,
    ) -> Result<T, Error> {
        let job = Arc::new(job);
        let (mut slot, mut turn) = self.enqueue(kind);
        let _cancel_on_drop = CancelOnDrop(self);
        loop {
            let job = Arc::clone(&job);
            match on_turn(turn, move || slot.attempt(&*job)).await? {
                Attempt::Over(outcome) => return outcome,
                Attempt::Deferred(same, later) => (slot, turn) = (same, later),
            }
        }
    }

    /// Runs a later slice of a stream, which goes on with the stream's `budget`.
    pub(crate) async fn run_slice<T: Send + 'static>(
        self: &Arc<Self>,
        budget: Budget,
        slice: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Error> {
        // A stream that has begun cannot start again, so it comes before every job that can.
        self.seniority.store(0, Relaxed);
        let (slot, turn) = self.enqueue(JobKind::StreamSlice);
        let _cancel_on_drop = CancelOnDrop(self);
        on_turn(turn, move || slot.compute(&budget, slice).0).await
    }

    fn enqueue(self: &Arc<Self>, kind: JobKind) -> (Slot, Turn) {
        let mut record = self.record();
        record.turn_to(Some(Activity::Queued));
        let size = record.size.max(record.spending.work);
        drop(record);
        let turn = self.pool.scheduler.add(self.id, kind, Arc::clone(&self.share), size);
        (Slot(Arc::clone(self)), turn)
    }

    /// Tells the queue that the call will take about this much work, at least.
    pub(crate) fn foresee(&self, work: u64) {
        let mut record = self.record();
        record.size = record.size.max(work);
    }

    /// Lets other jobs go first, if they should, before `work` that no budget counts.
    pub(crate) fn give_way(&self, work: u64) -> Result<(), solver::Error> {
        self.take_turns(work, work)
    }

    fn take_turns(&self, work: u64, size: u64) -> Result<(), solver::Error> {
        let paused = self.pool.scheduler.checkpoint(self.id, work, size);
        let Some(turn) = paused.map_err(|_| solver::Error::Cancelled)? else { return Ok(()) };
        self.record().turn_to(Some(Activity::Queued));
        let verdict = turn.blocking_recv();
        self.record().turn_to(Some(Activity::Computing));
        if verdict == Ok(Ok(())) { Ok(()) } else { Err(solver::Error::Cancelled) }
    }
}

async fn on_turn<T: Send + 'static>(
    turn: Turn,
    job: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Error> {
    turn.await.map_err(|_| Error::Internal)??;
    threads::run(job).await
}

impl From<Interruption> for Error {
    fn from(interruption: Interruption) -> Self {
        match interruption {
            Interruption::Cancelled => Self::Cancelled,
            Interruption::Dropped => Self::Unavailable(Refusal::QueueFull),
            Interruption::Evicted => Self::Unavailable(Refusal::MemoryFull),
        }
    }
}

impl Slot {
    fn compute<T>(&self, budget: &Budget, job: impl FnOnce() -> T) -> (T, Option<Interruption>) {
        let account = &self.0;
        account.record().turn_to(Some(Activity::Computing));
        let outcome = job();
        let work = account.record().advance(budget.spent());
        (outcome, account.pool.scheduler.settle(account.id, work))
    }

    fn attempt<T>(self, job: impl Fn(&Budget) -> Result<T, Error>) -> Attempt<T> {
        let account = Arc::clone(&self.0);
        let Account { pool, id, holding, .. } = &*account;
        let evict = {
            let (pool, id) = (Arc::clone(pool), *id);
            move || pool.scheduler.interrupt(id, Interruption::Evicted)
        };
        let offer = pool.memory.offer(Rank::Job(Reverse(*id)), holding, evict);
        let Limits { work, memory, .. } = pool.limits;
        let budget = Budget::hosted(work, memory, u64::MAX, Some(account.clone()));
        let (outcome, interruption) = self.compute(&budget, || job(&budget));
        drop((budget, offer));

        // Even a job that has finished must honour an eviction, since its memory was given away.
        let interruption = interruption.or(account.is_evicted().then_some(Interruption::Evicted));
        match interruption.map_or(outcome, |interruption| Err(interruption.into())) {
            Err(Error::Unavailable(Refusal::MemoryFull)) => {}
            outcome => return Attempt::Over(outcome),
        }
        holding.is_evicted.store(false, Relaxed);
        let needs = account.wanted.load(Relaxed).max(account.peak.load(Relaxed));
        // Streams can hold their memory for hours, and another replica may have some now.
        if interruption.is_none() && !pool.memory.will_have_room(needs) {
            return Attempt::Over(Err(Error::Unavailable(Refusal::MemoryFull)));
        }
        let mut record = account.record();
        record.turn_to(Some(Activity::Queued));
        record.advance(0);
        drop(record);
        Attempt::Deferred(self, pool.scheduler.defer(*id, needs, pool.limits.memory))
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.0.record().turn_to(None);
        self.0.pool.scheduler.remove(self.0.id);
    }
}

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        self.0.pool.scheduler.interrupt(self.0.id, Interruption::Cancelled);
    }
}

impl Drop for Account {
    fn drop(&mut self) {
        self.release_request();
    }
}

impl Host for Account {
    fn take_memory(&self, bytes: u64) -> bool {
        let total = self.holding.bytes.load(Relaxed).saturating_add(bytes);
        if self.is_evicted() || !self.pool.memory.take(self.seniority.load(Relaxed), bytes, total) {
            self.wanted.fetch_max(total, Relaxed);
            return false;
        }
        self.holding.bytes.fetch_add(bytes, Relaxed);
        self.peak.fetch_max(total, Relaxed);
        true
    }

    fn return_memory(&self, bytes: u64) {
        self.pool.memory.give_back(bytes);
        self.holding.bytes.fetch_sub(bytes, Relaxed);
    }

    fn checkpoint(&self, spent: u64, foreseen: u64) -> Result<(), solver::Error> {
        let mut record = self.record();
        record.size = record.size.max(spent).max(foreseen);
        let (work, size) = (record.advance(spent), record.size);
        drop(record);
        self.take_turns(work, size)
    }

    fn borrow_threads(&self, most: usize) -> usize {
        self.pool.scheduler.borrow_threads(most)
    }

    fn return_threads(&self, count: usize) {
        self.pool.scheduler.return_threads(count);
    }
}

/// A response extension: whatever counts the response's memory, to be kept until it is sent.
#[derive(Clone)]
pub(crate) struct MemoryGuard(
    #[expect(dead_code, reason = "it is only dropped")] Arc<dyn Send + Sync>,
);

impl MemoryGuard {
    pub(crate) fn new(owner: impl Send + Sync + 'static) -> Self {
        Self(Arc::new(owner))
    }
}

struct Kept(Arc<Account>, u64);

impl Drop for Kept {
    fn drop(&mut self) {
        self.0.return_memory(self.1);
    }
}
