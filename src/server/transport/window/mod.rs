//! Shares the flow-control window of an HTTP/2 connection among its calls.
//!
//! A proxy puts many callers on one connection, and what a paused reader has not read keeps its part
//! of the window. Two such readers fill Envoy's, and sixteen Linkerd's. Nothing more can then be sent.
//!
//! So the window is shared as the memory pool is. *Readers*, which are streams and large answers,
//! leave the end of it to small answers. When they have filled the rest and stalled, the longest
//! stalled are cut off. That does not always help: a peer built on hyper keeps the window of a stream
//! that is reset, and a stream that was sent whole can no longer be reset. The connection is then
//! given up, so that new calls use another.
//!
//! hyper does not show the window, so [`updates`] reads what the peer grants, and [`body`] counts
//! what is sent.

mod body;
mod ledger;
mod updates;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::sleep;

pub(super) use self::body::Metered;
use self::ledger::Ledger;
use self::updates::Updates;
use super::stall::{EVICTABLE_AFTER, Policy};

/// How often a full window is looked at. hyper has this long to write, and the peer to answer resets.
const ROUND: Duration = Duration::from_millis(250);
/// The rounds of resets after which a window that a call waits for is given up.
const ROUNDS: u32 = 6;

pub(super) struct Window {
    ledger: Mutex<Ledger>,
    policy: Policy,
    given_up: Notify,
}

impl Window {
    pub(super) fn new(policy: Policy) -> Arc<Self> {
        Arc::new(Self { ledger: Mutex::default(), policy, given_up: Notify::new() })
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A function that must be shown every byte that the peer sends.
    pub(super) fn inspector(self: &Arc<Self>) -> impl FnMut(&[u8]) + use<> {
        let (window, mut updates) = (Arc::clone(self), Updates::default());
        move |bytes| updates.read(bytes, |update| window.ledger().update(&update))
    }

    pub(super) fn has_had_reader(&self) -> bool {
        self.ledger().has_had_reader()
    }

    pub(super) fn note_new_call(&self) {
        let mut ledger = self.ledger();
        ledger.is_wanted |= ledger.is_full();
    }

    /// Resolves once the window cannot be freed. Only a new connection helps then.
    pub(super) async fn given_up(&self) {
        self.given_up.notified().await;
    }

    /// Changes the ledger, and has the window watched if that leaves it full.
    fn spend<T>(self: &Arc<Self>, change: impl FnOnce(&mut Ledger) -> T) -> T {
        let mut ledger = self.ledger();
        let outcome = change(&mut ledger);
        if ledger.is_full() && !std::mem::replace(&mut ledger.is_watched, true) {
            tokio::spawn(Self::watch(Arc::downgrade(self)));
        }
        outcome
    }

    async fn watch(window: Weak<Self>) {
        let mut rounds = 0;
        sleep(ROUND).await;
        while window.upgrade().is_some_and(|window| window.relieve(&mut rounds)) {
            sleep(ROUND).await;
        }
    }

    /// Cuts off readers if it is time to, and tells whether the window is still full.
    fn relieve(&self, rounds: &mut u32) -> bool {
        let mut ledger = self.ledger();
        ledger.discount_unwritten(ROUND);
        ledger.is_watched = ledger.is_full();
        if !ledger.is_watched {
            return false;
        }
        let stalled = ledger.moved.elapsed();
        let may_evict = self.policy.spares_readers && stalled >= EVICTABLE_AFTER;
        if may_evict {
            ledger.evict_half();
        }
        *rounds = if may_evict && ledger.is_wanted { rounds.saturating_add(1) } else { 0 };
        let is_overdue = stalled >= self.policy.timeout;
        if *rounds > ROUNDS || is_overdue {
            self.given_up.notify_one();
            if may_evict {
                ledger.evict_all();
            }
        }
        if is_overdue {
            // A peer that grants more only when nothing is left can now go on too.
            ledger.release_reserve();
        }
        true
    }
}
