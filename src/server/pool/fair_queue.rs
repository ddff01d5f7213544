//! Which job gets the next turn on a compute thread, and which is dropped when there are too many.
//!
//! This is fair queueing on two levels, with time counted in the budget's operations.
//!
//! 1. Jobs fall into classes by the work that they have done or foreseen, and the classes share the
//!    threads. So a job never waits for one that is ten times its size, and no size is starved.
//! 2. Within a class, connections take turns, and a newcomer goes last. Among short jobs the one that
//!    has been served least goes next, so that a quiet client passes busy ones. A job that has begun
//!    keeps its place: sharing among equals would make them all finish late, and all hold memory.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::share::{CLASSES, Share};

/// Every job starts in this class, unless it is known to be larger.
const SHORT: usize = 0;
/// The work that ends the short class. Each later class ends at ten times the one before.
const SHORT_WORK: u64 = 10_000_000;
/// The class of longer streams, whose every slice is a job of its own.
const STREAMS: usize = CLASSES - 1;

/// How far an idle class may fall behind, which is the head start that it returns with.
const CREDIT: u64 = 2 * SHORT_WORK;
/// How far a running job's class may get ahead before it is paused, since a pause empties the cache.
/// It is also the head start of a connection that was idle.
const QUANTUM: u64 = 4_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum JobKind {
    Unary,
    /// The admission and first slice of a stream.
    StreamStart,
    /// A later slice. Its stream was admitted, so it takes no place in the queue.
    StreamSlice,
}

/// How many calls may wait for a thread.
#[derive(Clone, Copy, Debug)]
pub(crate) struct QueueLimits {
    pub(crate) all: usize,
    /// Of those, the ones that are not short.
    pub(crate) long: usize,
}

/// A call's claim on a compute thread. The queue does not look into its `state`.
#[derive(Debug)]
pub(super) struct Job<S> {
    /// The call's number. An older call has a lower one.
    pub(super) id: u64,
    pub(super) kind: JobKind,
    pub(super) is_running: bool,
    pub(super) state: S,
    pub(super) share: Arc<Share>,
    arrived: Instant,
    class: usize,
    /// Whether it has had a turn in this class.
    has_begun: bool,
}

/// The jobs that run or wait. The limits keep them few enough to search one by one.
#[derive(Debug)]
pub(super) struct FairQueue<S> {
    /// In the order of arrival.
    jobs: Vec<Job<S>>,
    /// The virtual time of each class among the classes.
    served: [u64; CLASSES],
    /// Within each class, the virtual time of the connection whose turn came last.
    clocks: [u64; CLASSES],
    short_turns: u64,
}

impl JobKind {
    fn class(self, size: u64) -> usize {
        match size / SHORT_WORK {
            0 => SHORT,
            _ if self != Self::Unary => STREAMS,
            times => (1 + times.ilog10() as usize).min(STREAMS - 1),
        }
    }
}

impl<S> Job<S> {
    pub(super) fn takes_a_place(&self) -> bool {
        self.kind != JobKind::StreamSlice
    }

    fn served(&self) -> u64 {
        self.share.served[self.class].load(Relaxed)
    }
}

/// Outside the short class a connection's time is only its place in line, since turns are whole jobs.
fn send_to_back(share: &Share, class: usize, clocks: &mut [u64; CLASSES]) {
    clocks[class] += 1;
    share.served[class].store(clocks[class], Relaxed);
}

impl<S> FairQueue<S> {
    pub(super) fn new() -> Self {
        Self { jobs: Vec::new(), served: [0; CLASSES], clocks: [0; CLASSES], short_turns: 0 }
    }

    pub(super) fn jobs(&self) -> impl Iterator<Item = &Job<S>> + Clone {
        self.jobs.iter()
    }

    pub(super) fn get(&mut self, id: u64) -> Option<&mut Job<S>> {
        self.jobs.iter_mut().find(|job| job.id == id)
    }

    /// Adds a job that is known to need at least `size` operations.
    pub(super) fn add(&mut self, id: u64, kind: JobKind, share: Arc<Share>, size: u64, state: S) {
        let (class, arrived) = (kind.class(size), Instant::now());
        self.join(&share, class);
        let (is_running, has_begun) = (false, false);
        self.jobs.push(Job { id, kind, is_running, state, share, arrived, class, has_begun });
    }

    pub(super) fn remove(&mut self, id: u64) {
        if let Some(job) = self.jobs.extract_if(.., |job| job.id == id).next() {
            job.share.was_long.fetch_and(job.class != SHORT, Relaxed);
        }
    }

    /// A connection cannot save up turns while it has no job in a class.
    fn join(&mut self, share: &Arc<Share>, class: usize) {
        let rivals = self.jobs.iter().filter(|job| job.class == class);
        if rivals.clone().any(|job| Arc::ptr_eq(&job.share, share)) {
            return;
        }
        if class != SHORT {
            return send_to_back(share, class, &mut self.clocks);
        }
        let floor = self.clocks[class].saturating_sub(QUANTUM);
        let is_new = share.served[class].fetch_max(floor, Relaxed) == 0;
        if is_new {
            // Otherwise a supply of new connections, each with its head start, could starve the rest.
            self.clocks[class] += QUANTUM / (1 + rivals.count() as u64);
        }
    }

    /// Counts a job's work, and says whether its `size` has now moved it out of the short class.
    pub(super) fn charge(&mut self, id: u64, work: u64, size: u64) -> bool {
        let Some(at) = self.jobs.iter().position(|job| job.id == id) else { return false };
        let (before, share) = (self.jobs[at].class, Arc::clone(&self.jobs[at].share));
        // A large charge comes before its work, so it belongs to the class that it leads to.
        let class = self.jobs[at].kind.class(size).max(before);
        if class > before {
            self.join(&share, class);
            (self.jobs[at].class, self.jobs[at].has_begun) = (class, false);
        }
        // More would change nothing, as no class has more credit.
        let work = work.min(CREDIT);
        share.served[SHORT].fetch_add(if class == SHORT { work } else { 0 }, Relaxed);
        // The short class has twice the weight, to sort new calls quickly.
        self.served[class] += if class == SHORT { work / 2 } else { work };
        let floor = self.served[class].saturating_sub(CREDIT);
        self.served.iter_mut().for_each(|served| *served = floor.max(*served));
        let proved_long = before == SHORT && class > SHORT;
        share.was_long.fetch_or(proved_long, Relaxed);
        proved_long
    }

    /// Gives a turn to one of the waiting jobs that are `ready`, or again to the `current` one.
    pub(super) fn pick(
        &mut self,
        current: Option<u64>,
        ready: impl Fn(&Job<S>) -> bool,
    ) -> Option<&mut Job<S>> {
        let is_current = |job: &Job<S>| Some(job.id) == current;
        let candidates =
            self.jobs.iter().filter(|job| is_current(job) || !job.is_running && ready(job));
        let lead = |job: &&Job<S>| {
            (self.served[job.class] + if is_current(job) { 0 } else { QUANTUM }, job.class)
        };
        let class = candidates.clone().min_by_key(lead)?.class;
        let peers = candidates.filter(|job| job.class == class);
        let begun = peers.clone().filter(|job| job.has_begun).min_by_key(|job| !is_current(job));
        let id = match begun {
            Some(job) => job.id,
            // Long calls look short until they have been tried. Every second turn goes to the newest
            // job that is likely to be short, so that it need not wait for a burst of them to be.
            None if class == SHORT && self.short_turns % 2 == 1 => {
                peers.max_by_key(|job| !job.share.was_long.load(Relaxed))?.id
            }
            None => {
                let job = peers.min_by_key(|job| job.served())?;
                self.clocks[class] = self.clocks[class].max(job.served());
                if class != SHORT {
                    send_to_back(&job.share, class, &mut self.clocks);
                }
                job.id
            }
        };
        let job = self.jobs.iter_mut().find(|job| job.id == id)?;
        self.short_turns += u64::from(class == SHORT && !job.has_begun);
        job.has_begun = true;
        Some(job)
    }

    /// The job to drop if the `newcomer` has made too many for the limits: of those that wait, the
    /// youngest of the connection that has the most. This is known as longest queue drop.
    pub(super) fn overflow(
        &self,
        newcomer: u64,
        threads: usize,
        limits: QueueLimits,
        is_live: impl Fn(&Job<S>) -> bool,
    ) -> Option<u64> {
        let all = self.jobs().filter(|job| is_live(job) && (job.takes_a_place() || job.is_running));
        let is_long = |job: &Job<S>| job.takes_a_place() && job.class != SHORT;
        let only_long = all.clone().count() <= threads + limits.all;
        let counted = all.filter(|job| !only_long || is_long(job));
        if only_long && counted.clone().count() <= threads + limits.long {
            return None;
        }
        let mut lengths = HashMap::<_, usize, foldhash::fast::RandomState>::default();
        counted.clone().for_each(|job| *lengths.entry(Arc::as_ptr(&job.share)).or_default() += 1);
        let waiting =
            counted.filter(|job| job.takes_a_place() && (!job.is_running || job.id == newcomer));
        let rank = |job: &&Job<S>| (lengths[&Arc::as_ptr(&job.share)], job.id == newcomer, job.id);
        waiting.max_by_key(rank).map(|job| job.id)
    }

    /// How long the calls that run or wait have been here, on average.
    pub(super) fn mean_age(&self) -> Duration {
        let now = Instant::now();
        let ages = self.jobs().filter(|job| job.takes_a_place()).map(|job| now - job.arrived);
        ages.clone().sum::<Duration>() / ages.count().max(1) as u32
    }
}
