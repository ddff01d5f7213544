//! Random mixes of calls, which one thread plays step by step.

use std::sync::Arc;

use fastrand::Rng;
use proptest::prelude::*;

use crate::server::pool::memory::Memory;
use crate::server::pool::scheduler::{Interruption, Scheduler, Turn};
use crate::server::pool::{JobKind, QueueLimits, Share};
use crate::testing::seeded;

const POOL: u64 = 1_000;
const CALL_MEMORY: u64 = 300;
const STEP: u64 = 3_000_000;

struct Call {
    id: u64,
    kind: JobKind,
    steps: (u64, u64),
    needs: u64,
    held: u64,
    /// `None` while it computes.
    turn: Option<Turn>,
    is_deferred: bool,
}

/// Plays one step of a call that computes, and says whether it has ended.
fn step(call: &mut Call, scheduler: &Scheduler, memory: &Memory, is_oldest: bool) -> bool {
    if call.held == 0 && !is_oldest && !memory.has_room(call.needs) {
        call.turn = Some(scheduler.defer(call.id, call.needs, CALL_MEMORY));
        call.is_deferred = true;
        return false;
    }
    memory.take_anyway(call.needs - call.held);
    (call.held, call.steps.0) = (call.needs, call.steps.0 + 1);
    match scheduler.checkpoint(call.id, STEP, call.steps.0 * STEP) {
        Ok(turn) => call.turn = turn,
        Err(_) => return true,
    }
    call.turn.is_none() && call.steps.0 >= call.steps.1
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn every_call_ends_and_none_waits_in_vain(seed: u64, threads in 1..4_usize, places in 0..12_usize) {
        let mut random = Rng::with_seed(seed);
        let memory = Arc::new(Memory::new(POOL, 0));
        let limits = QueueLimits { all: places, long: places / 2 };
        let scheduler = Scheduler::new(threads, limits, Arc::clone(&memory));
        let shares: [Arc<Share>; 3] = Default::default();
        let mut calls = Vec::<Call>::new();
        for round in 1..=20_000 {
            let mut ended = Vec::new();
            let oldest = calls.iter().find(|call| call.kind != JobKind::StreamSlice).map(|call| call.id);
            if round < 600 && random.u8(..6) == 0 {
                let kinds = [JobKind::Unary, JobKind::Unary, JobKind::StreamStart, JobKind::StreamSlice];
                let (kind, steps) = (random.choice(kinds).unwrap(), 1 << random.u8(..6));
                let needs = if kind == JobKind::StreamSlice { 0 } else { random.u64(1..=CALL_MEMORY) };
                let share = shares.get(random.usize(..4)).cloned().unwrap_or_default();
                let turn = Some(scheduler.add(round, kind, share, 0));
                calls.push(Call { id: round, kind, steps: (0, steps), needs, held: 0, turn, is_deferred: false });
            } else if let Some(call) = random.choice(&calls).filter(|_| random.u8(..40) == 0) {
                scheduler.interrupt(call.id, Interruption::Cancelled);
            } else if let Some(call) = random.choice(calls.iter_mut().filter(|call| call.turn.is_none()).collect::<Vec<_>>()) {
                // A stream's slice has its memory already.
                let may_take = Some(call.id) == oldest || call.needs == 0;
                ended.extend(step(call, &scheduler, &memory, may_take).then_some(call.id));
            }
            // Ending one call may give others their verdicts.
            loop {
                for call in &mut calls {
                    match call.turn.as_mut().map(Turn::try_recv) {
                        Some(Ok(Ok(()))) => (call.turn, call.is_deferred) = (None, false),
                        Some(Ok(Err(_))) => ended.push(call.id),
                        _ => {}
                    }
                }
                if ended.is_empty() {
                    break;
                }
                for call in calls.extract_if(.., |call| ended.contains(&call.id)) {
                    memory.give_back(call.held);
                    scheduler.remove(call.id);
                }
                ended.clear();
            }

            let running = calls.iter().filter(|call| call.turn.is_none()).count();
            let mut waiting = calls.iter().filter(|call| call.turn.is_some());
            prop_assert!(running <= threads && scheduler.load().0 == running);
            prop_assert!(scheduler.load().1 <= threads + places);
            let lacks_memory = |call: &Call| call.is_deferred && !memory.has_room(CALL_MEMORY);
            prop_assert!(running == threads || waiting.all(lacks_memory), "a thread is idle in round {}", round);
            if round >= 600 && calls.is_empty() {
                break;
            }
        }
        prop_assert_eq!((calls.len(), memory.used()), (0, 0));
    }
}
