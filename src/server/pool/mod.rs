//! The compute threads and the memory that all calls share. Nothing here reads a request or
//! touches a socket: it knows sizes, and the errors and statuses of a refusal.
//!
//! A call reaches both through its [`Account`], which hosts the call's budget. A solver charges that
//! budget as it goes, so the pool can pause or stop a solver at any charge.

mod account;
mod fair_queue;
mod memory;
mod record;
mod resources;
mod scheduler;
mod share;
#[cfg(test)]
mod tests;
mod threads;

pub(super) use account::{Account, MemoryGuard};
pub(super) use fair_queue::{JobKind, QueueLimits};
pub(super) use memory::Offer;
pub(super) use record::Spending;
pub(super) use resources::{Capacity, Pool};
pub(super) use share::Share;
