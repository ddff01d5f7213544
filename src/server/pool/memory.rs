//! The memory pool, and who gives way when it is full.
//!
//! A call that cannot have memory takes it from stalled readers, the longest stalled first, and then
//! from jobs younger than itself, which start again later. Databases call that wound-wait: the
//! oldest job always gets through. Nothing waits here. The memory of an evicted call counts as free
//! at once, since it is returned within milliseconds.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::time::Instant;

use super::share::Share;
use crate::server::grpc::SMALL_MESSAGE;

pub(super) struct Memory {
    pool: Quota,
    /// The part of the pool that requests may hold, so that waiting calls leave room to run in.
    requests: Quota,
    ledger: Mutex<Ledger>,
}

struct Quota {
    limit: u64,
    used: AtomicU64,
}

/// The memory that one call computes and answers in.
#[derive(Debug, Default)]
pub(super) struct Holding {
    pub(super) bytes: AtomicU64,
    pub(super) is_evicted: AtomicBool,
}

/// The order in which calls give way. Each ends in the call's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    StalledSince(Instant, u64),
    Job(Reverse<u64>),
}

type Evict = Box<dyn FnOnce() + Send>;

#[derive(Default)]
struct Ledger {
    offers: BTreeMap<Rank, (Arc<Holding>, Evict)>,
    /// Evicted calls that may still hold memory.
    leaving: Vec<Arc<Holding>>,
}

/// While this lives, other calls may evict the call for its memory.
pub(crate) struct Offer {
    memory: Arc<Memory>,
    rank: Rank,
}

impl Quota {
    fn new(limit: u64) -> Self {
        Self { limit, used: AtomicU64::new(0) }
    }

    /// A call that will hold `total` must leave room for 16 more of its size, up to an eighth of the
    /// limit. So calls of one size, however many, never shut out calls that are much smaller.
    fn ceiling(&self, total: u64) -> u64 {
        self.limit - total.saturating_mul(16).min(self.limit / 8)
    }

    fn take(&self, bytes: u64, ceiling: u64) -> bool {
        let claim = |used: u64| used.checked_add(bytes).filter(|&total| total <= ceiling);
        self.used.fetch_update(Relaxed, Relaxed, claim).is_ok()
    }
}

impl Ledger {
    fn leaving_bytes(&mut self) -> u64 {
        self.leaving.retain(|call| call.is_evicted.load(Relaxed) && call.bytes.load(Relaxed) > 0);
        self.leaving.iter().map(|call| call.bytes.load(Relaxed)).sum()
    }
}

impl Memory {
    pub(super) fn new(bytes: u64, request_bytes: u64) -> Self {
        let (pool, requests) = (Quota::new(bytes), Quota::new(request_bytes));
        Self { pool, requests, ledger: Mutex::default() }
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn limit(&self) -> u64 {
        self.pool.limit
    }

    pub(super) fn used(&self) -> u64 {
        let leaving = self.ledger().leaving_bytes();
        self.pool.used.load(Relaxed).saturating_sub(leaving)
    }

    /// Whether a call of this size would fit now. It takes no lock.
    pub(super) fn has_room(&self, bytes: u64) -> bool {
        self.pool.used.load(Relaxed).saturating_add(bytes) <= self.pool.ceiling(bytes)
    }

    /// Whether a call of this size will fit once the jobs that have started are over.
    pub(super) fn will_have_room(&self, bytes: u64) -> bool {
        let mut ledger = self.ledger();
        let jobs = ledger.offers.range(Rank::Job(Reverse(u64::MAX))..);
        let temporary = jobs.map(|(_, (job, _))| job.bytes.load(Relaxed)).sum::<u64>();
        let temporary = temporary + ledger.leaving_bytes();
        self.pool.used.load(Relaxed).saturating_add(bytes) <= self.pool.ceiling(bytes) + temporary
    }

    /// Takes `bytes` for a call that will then hold `total`. It may evict the jobs younger than `id`.
    pub(super) fn take(&self, id: u64, bytes: u64, total: u64) -> bool {
        let ceiling = self.pool.ceiling(total);
        self.pool.take(bytes, ceiling) || self.take_by_eviction(id, bytes, ceiling)
    }

    /// Evicts nobody unless that is enough.
    fn take_by_eviction(&self, id: u64, bytes: u64, ceiling: u64) -> bool {
        let mut ledger = self.ledger();
        let mut room = ceiling + ledger.leaving_bytes();
        let needed = self.pool.used.load(Relaxed).saturating_add(bytes);
        let mut victims = Vec::new();
        for (&rank, (holding, _)) in ledger.offers.range(..Rank::Job(Reverse(id))) {
            let held = holding.bytes.load(Relaxed);
            if room < needed && held > 0 {
                room += held;
                victims.push(rank);
            }
        }
        if room < needed {
            return false;
        }
        self.pool.used.fetch_add(bytes, Relaxed);
        for rank in victims {
            let (holding, evict) = ledger.offers.remove(&rank).expect("it was just found");
            holding.is_evicted.store(true, Relaxed);
            ledger.leaving.push(holding);
            // Under the lock, so that it cannot happen after the offer has been withdrawn.
            evict();
        }
        true
    }

    /// Counts memory that is already in use.
    pub(super) fn take_anyway(&self, bytes: u64) {
        self.pool.used.fetch_add(bytes, Relaxed);
    }

    pub(super) fn give_back(&self, bytes: u64) {
        self.pool.used.fetch_sub(bytes, Relaxed);
    }

    /// Takes `bytes` for a request that will then have `total`. It evicts no job.
    pub(super) fn take_for_request(&self, share: &Share, bytes: u64, total: u64) -> bool {
        // A connection may hold as much as it leaves free, which always leaves some for the next.
        let others = share.request_bytes.load(Relaxed).saturating_sub(total - bytes);
        let to_leave = if total > SMALL_MESSAGE as u64 { others } else { 0 };
        if !self.requests.take(bytes, self.requests.ceiling(total).saturating_sub(to_leave)) {
            return false;
        }
        if !self.take(u64::MAX, bytes, total) {
            self.requests.used.fetch_sub(bytes, Relaxed);
            return false;
        }
        share.request_bytes.fetch_add(bytes, Relaxed);
        true
    }

    pub(super) fn give_back_request(&self, share: &Share, bytes: u64) {
        for counter in [&share.request_bytes, &self.requests.used, &self.pool.used] {
            counter.fetch_sub(bytes, Relaxed);
        }
    }

    /// Lets other calls have this memory. `evict` must see to its return, and must not call back.
    pub(super) fn offer(
        self: &Arc<Self>,
        rank: Rank,
        holding: &Arc<Holding>,
        evict: impl FnOnce() + Send + 'static,
    ) -> Offer {
        self.ledger().offers.insert(rank, (Arc::clone(holding), Box::new(evict)));
        Offer { memory: Arc::clone(self), rank }
    }
}

impl Drop for Offer {
    fn drop(&mut self) {
        self.memory.ledger().offers.remove(&self.rank);
    }
}

impl fmt::Debug for Memory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Memory").field("used", &self.pool.used).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn large_calls_leave_room_for_small_ones() {
        let memory = Memory::new(8_000, 0);
        assert_eq!((0..99).take_while(|&id| memory.take(id, 1_000, 1_000)).count(), 7);
        assert!(!memory.take(0, 50, 1_050), "a large call cannot creep into the reserve");
        assert!(memory.take(9, 50, 50));
    }

    #[test]
    fn the_longest_stalled_go_first_then_the_youngest_jobs_and_never_an_older_one() {
        let memory = Arc::new(Memory::new(8_000, 0));
        let stalled =
            |seconds, id| Rank::StalledSince(Instant::now() + Duration::from_secs(seconds), id);
        let job = |id| Rank::Job(Reverse(id));
        let calls = [stalled(0, 9), stalled(5, 1), job(8), job(7), job(2)].map(|rank| {
            let holding = Arc::new(Holding { bytes: 1_400.into(), ..Holding::default() });
            memory.take_anyway(1_400);
            (memory.offer(rank, &holding, || {}), holding)
        });
        let evicted = || calls.iter().map(|(_, call)| call.is_evicted.load(Relaxed));

        assert!(!memory.take(5, 6_000, 6_000));
        assert!(!evicted().any(|is_evicted| is_evicted), "it would not have been enough");
        for count in 1..=4 {
            assert!(memory.take(5, 1_400, 1_400));
            assert!(evicted().eq((0..5).map(|index| index < count)));
            assert_eq!(memory.used(), 7_000);
        }
        assert!(!memory.take(5, 1_400, 1_400));
    }

    #[test]
    fn one_connection_cannot_take_all_the_room_for_requests() {
        let memory = Memory::new(1 << 30, 16 << 20);
        let admitted = |share: Share| {
            (0..99).take_while(|_| memory.take_for_request(&share, 1 << 20, 1 << 20)).count()
        };
        assert_eq!([(); 3].map(|()| admitted(Share::default())), [7, 4, 2]);
    }
}
