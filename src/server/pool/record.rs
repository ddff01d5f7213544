//! What a call has cost, for the scheduler and for its line in the log.

use std::time::{Duration, Instant};

use crate::api::Refusal;

/// What a call has cost so far.
#[derive(Clone, Copy, Default)]
pub(crate) struct Spending {
    /// The time that it waited for a compute thread, if it needed one.
    pub(crate) queued: Option<Duration>,
    pub(crate) computed: Duration,
    pub(crate) work: u64,
    pub(crate) memory: u64,
    pub(crate) refusal: Option<Refusal>,
    /// The delay that came with the refusal.
    pub(crate) retry_delay: Duration,
}

impl Spending {
    pub(crate) fn met_overload(&self) -> bool {
        matches!(self.refusal, Some(Refusal::QueueFull | Refusal::MemoryFull))
    }
}

#[derive(Default)]
pub(super) struct Record {
    pub(super) spending: Spending,
    /// What the call is doing, and since when.
    pub(super) activity: Option<(Activity, Instant)>,
    /// The operations that it is known to need in all.
    pub(super) size: u64,
}

#[derive(Clone, Copy)]
pub(super) enum Activity {
    Queued,
    Computing,
}

impl Record {
    pub(super) fn turn_to(&mut self, next: Option<Activity>) {
        let now = Instant::now();
        match std::mem::replace(&mut self.activity, next.map(|next| (next, now))) {
            Some((Activity::Queued, since)) => {
                *self.spending.queued.get_or_insert_default() += now - since;
            }
            Some((Activity::Computing, since)) => self.spending.computed += now - since,
            None => {}
        }
    }

    /// Notes a budget's total, and gives the part that is new.
    pub(super) fn advance(&mut self, spent: u64) -> u64 {
        spent.saturating_sub(std::mem::replace(&mut self.spending.work, spent))
    }
}
