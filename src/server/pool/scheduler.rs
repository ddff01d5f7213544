//! Hands out turns on the compute threads, in the order that the [`FairQueue`] chooses.
//!
//! A turn is the right to compute. A job that is paused keeps its stack on a parked thread of the
//! operating system, so there can be more of those than there are turns.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::oneshot;

use super::fair_queue::{FairQueue, Job, JobKind, QueueLimits};
use super::memory::Memory;
use super::share::Share;

/// Why a job must stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Interruption {
    Cancelled,
    /// It has no place in the queue.
    Dropped,
    /// An older call needs its memory.
    Evicted,
}

/// Resolves when a job may compute, or must stop.
pub(super) type Turn = oneshot::Receiver<Result<(), Interruption>>;

#[derive(Debug)]
pub(super) struct Scheduler {
    pub(super) threads: usize,
    limits: QueueLimits,
    memory: Arc<Memory>,
    state: Mutex<State>,
}

#[derive(Debug)]
struct State {
    queue: FairQueue<Progress>,
    free_threads: usize,
}

#[derive(Debug, Default)]
struct Progress {
    /// Present while the job waits.
    waiter: Option<oneshot::Sender<Result<(), Interruption>>>,
    interruption: Option<Interruption>,
    /// Whether it waits to start again, for which `needs` bytes should be free.
    is_deferred: bool,
    needs: u64,
}

impl Progress {
    fn wait(&mut self) -> Turn {
        let (waiter, turn) = oneshot::channel();
        self.waiter = Some(waiter);
        turn
    }

    fn wake(&mut self, verdict: Result<(), Interruption>) {
        if let Some(waiter) = self.waiter.take() {
            _ = waiter.send(verdict);
        }
    }
}

impl State {
    fn interrupt(&mut self, id: u64, interruption: Interruption) {
        let Some(Job { state, .. }) = self.queue.get(id) else { return };
        // An evicted job starts again, so that must not hide a reason to end.
        if state.interruption.is_none_or(|earlier| earlier == Interruption::Evicted) {
            state.interruption = Some(interruption);
            state.wake(Err(interruption));
        }
    }

    fn end_turn(&mut self, id: u64) {
        let was_running = self.queue.get(id).is_some_and(|job| std::mem::take(&mut job.is_running));
        self.free_threads += usize::from(was_running);
    }
}

impl Scheduler {
    pub(super) fn new(threads: usize, limits: QueueLimits, memory: Arc<Memory>) -> Self {
        let state = Mutex::new(State { queue: FairQueue::new(), free_threads: threads });
        Self { threads, limits, memory, state }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds a job of at least `size` operations, which stays until it is [removed](Self::remove).
    pub(super) fn add(&self, id: u64, kind: JobKind, share: Arc<Share>, size: u64) -> Turn {
        let mut progress = Progress::default();
        let turn = progress.wait();
        let mut state = self.lock();
        state.queue.add(id, kind, share, size, progress);
        if kind != JobKind::StreamSlice {
            self.trim(&mut state, id);
        }
        self.dispatch(&mut state);
        turn
    }

    pub(super) fn remove(&self, id: u64) {
        let mut state = self.lock();
        state.end_turn(id);
        state.queue.remove(id);
        self.dispatch(&mut state);
    }

    /// Stops a job: now if it waits, and else at its next checkpoint.
    pub(super) fn interrupt(&self, id: u64, interruption: Interruption) {
        self.lock().interrupt(id, interruption);
    }

    /// Counts the work of a job that has stopped computing, and says why it was told to, if it was.
    pub(super) fn settle(&self, id: u64, work: u64) -> Option<Interruption> {
        let mut state = self.lock();
        state.queue.charge(id, work, 0);
        state.queue.get(id)?.state.interruption
    }

    /// Counts a running job's work. If another job should have its turn, gives the turn to wait for.
    pub(super) fn checkpoint(
        &self,
        id: u64,
        work: u64,
        size: u64,
    ) -> Result<Option<Turn>, Interruption> {
        let mut state = self.lock();
        if state.queue.charge(id, work, size) && self.limits.long < self.limits.all {
            self.trim(&mut state, id);
        }
        // A stream's budget can be charged between its jobs, on no compute thread.
        let Some(job) = state.queue.get(id) else { return Ok(None) };
        job.state.interruption.map_or(Ok(()), Err)?;
        self.dispatch(&mut state);
        if self.give_turn(&mut state, Some(id)) == Some(id) {
            return Ok(None);
        }
        Ok(state.queue.get(id).map(|job| {
            job.is_running = false;
            job.state.wait()
        }))
    }

    /// Has a job that has given up its memory wait until `bytes` are free, or it is the oldest.
    pub(super) fn defer(&self, id: u64, bytes: u64, most_bytes: u64) -> Turn {
        let mut state = self.lock();
        state.end_turn(id);
        let job = &mut state.queue.get(id).expect("its slot keeps a job in the queue").state;
        // What it was refused is only a lower bound, and doubling keeps the restarts few.
        job.needs = bytes.max(job.needs.saturating_mul(2).min(most_bytes));
        job.is_deferred = true;
        job.interruption.take_if(|reason| *reason == Interruption::Evicted);
        let turn = job.wait();
        if let Some(interruption) = job.interruption {
            job.wake(Err(interruption));
        }
        self.dispatch(&mut state);
        turn
    }

    /// Claims up to `most` threads that no job wants.
    pub(super) fn borrow_threads(&self, most: usize) -> usize {
        let mut state = self.lock();
        let borrowed = most.min(state.free_threads);
        state.free_threads -= borrowed;
        borrowed
    }

    pub(super) fn return_threads(&self, count: usize) {
        let mut state = self.lock();
        state.free_threads += count;
        self.dispatch(&mut state);
    }

    /// The threads that compute, and the calls that wait for one.
    pub(super) fn load(&self) -> (usize, usize) {
        let state = self.lock();
        let queued = state.queue.jobs().filter(|job| job.takes_a_place() && is_waiting(job));
        (self.threads - state.free_threads, queued.count())
    }

    pub(super) fn mean_age(&self) -> Duration {
        self.lock().queue.mean_age()
    }

    fn trim(&self, state: &mut State, newcomer: u64) {
        let is_live = |job: &Job<Progress>| {
            matches!(job.state.interruption, None | Some(Interruption::Evicted))
        };
        if let Some(id) = state.queue.overflow(newcomer, self.threads, self.limits, is_live) {
            state.interrupt(id, Interruption::Dropped);
        }
    }

    fn dispatch(&self, state: &mut State) {
        while state.free_threads > 0 && self.give_turn(state, None).is_some() {
            state.free_threads -= 1;
        }
    }

    fn give_turn(&self, state: &mut State, current: Option<u64>) -> Option<u64> {
        // The oldest call can take the memory of all the others, so some job is always ready.
        let oldest = state.queue.jobs().filter(|job| job.takes_a_place()).map(|job| job.id).min();
        let has_memory = |job: &Job<Progress>| {
            !job.state.is_deferred
                || Some(job.id) == oldest
                || self.memory.has_room(job.state.needs)
        };
        let job = state.queue.pick(current, |job| is_waiting(job) && has_memory(job))?;
        (job.is_running, job.state.is_deferred) = (true, false);
        job.state.wake(Ok(()));
        Some(job.id)
    }
}

fn is_waiting(job: &Job<Progress>) -> bool {
    job.state.waiter.is_some()
}
