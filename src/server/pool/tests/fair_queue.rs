//! The order of turns, on a model whose time is exact.

use std::sync::Arc;

use crate::server::pool::fair_queue::FairQueue;
use crate::server::pool::{JobKind, QueueLimits, Share};

const MILLISECOND: u64 = 1_000_000;
const STEP: u64 = MILLISECOND / 4;

/// One thread, and jobs that foresee nothing. Each holds the work it has done, and its total.
struct Model {
    queue: FairQueue<(u64, u64)>,
    running: Option<u64>,
    calls: u64,
    now: u64,
}

impl Model {
    fn new() -> Self {
        Self { queue: FairQueue::new(), running: None, calls: 0, now: 0 }
    }

    fn call(&mut self, share: &Arc<Share>, milliseconds: u64) -> u64 {
        self.calls += 1;
        let work = (0, milliseconds * MILLISECOND);
        self.queue.add(self.calls, JobKind::Unary, Arc::clone(share), 0, work);
        self.calls
    }

    /// Runs until a job ends, and gives its number and its connection.
    fn finish_one(&mut self) -> (u64, Arc<Share>) {
        loop {
            let job = self.queue.pick(self.running, |_| true).unwrap();
            job.state.0 += STEP;
            let (id, (done, total), share) = (job.id, job.state, Arc::clone(&job.share));
            self.queue.charge(id, STEP, done);
            self.now += STEP;
            self.running = (done < total).then_some(id);
            if done >= total {
                self.queue.remove(id);
                return (id, share);
            }
        }
    }

    /// The milliseconds until `id` ends, while `refill` answers the end of every other call.
    fn time(&mut self, id: u64, refill: impl Fn(&mut Self, Arc<Share>)) -> u64 {
        let began = self.now;
        loop {
            match self.finish_one() {
                (ended, _) if ended == id => return (self.now - began) / MILLISECOND,
                (_, share) => refill(self, share),
            }
            assert!(self.now - began < 60_000 * MILLISECOND, "it is starved");
        }
    }
}

#[test]
fn a_short_call_passes_a_burst_of_any_size_on_any_connection() {
    for (size, is_same_connection) in [(8, false), (50, true), (1_000, true), (1_000, false)] {
        let (mut model, share) = (Model::new(), Arc::default());
        for _ in 0..100 {
            let other = if is_same_connection { Arc::clone(&share) } else { Arc::default() };
            model.call(&other, size);
        }
        let short = model.call(&share, 4);
        let time = model.time(short, |_, _| {});
        assert!(time < 50, "{time} ms behind calls of {size} ms");
    }
}

#[test]
fn short_calls_pass_a_burst_of_clients_that_keep_sending_long_ones() {
    let (mut model, share) = (Model::new(), Arc::default());
    let again = |model: &mut Model, share| _ = model.call(&share, 11);
    (0..100).for_each(|_| again(&mut model, Arc::default()));
    for _ in 0..50 {
        let short = model.call(&share, 4);
        let time = model.time(short, again);
        assert!(time < 50, "{time} ms");
    }
}

#[test]
fn a_quiet_connection_passes_many_busy_ones() {
    for size in [2, 8, 30] {
        let mut model = Model::new();
        let again = |model: &mut Model, share| _ = model.call(&share, size);
        (0..100).for_each(|_| again(&mut model, Arc::default()));
        for _ in 0..500 {
            let (_, share) = model.finish_one();
            again(&mut model, share);
        }
        let short = model.call(&Arc::default(), 1);
        let time = model.time(short, again);
        assert!(time < 50, "{time} ms beside calls of {size} ms");
    }
}

#[test]
fn no_call_is_starved_by_short_calls_on_ever_new_connections() {
    for (size, limit) in [(1, 200), (500, 2_000)] {
        let (mut model, share) = (Model::new(), Arc::default());
        let again = |model: &mut Model, _| _ = model.call(&Arc::default(), 2);
        model.call(&share, 9);
        model.finish_one();
        (0..20).for_each(|_| again(&mut model, Arc::default()));
        let call = model.call(&share, size);
        again(&mut model, Arc::default());
        let time = model.time(call, again);
        assert!(time < limit, "{time} ms for a call of {size} ms");
    }
}

#[test]
fn equal_calls_finish_one_by_one_and_connections_take_turns() {
    let (mut model, greedy, modest) = (Model::new(), Arc::default(), Arc::default());
    (0..30).for_each(|_| _ = model.call(&greedy, 90));
    let late = model.call(&modest, 90);
    let order: Vec<_> = (0..3).map(|_| model.finish_one().0).collect();
    assert!(order.contains(&late), "{order:?}");
    assert!(model.now < 600 * MILLISECOND, "{} for three calls", model.now);
}

#[test]
fn a_full_queue_drops_from_the_connection_with_the_most_calls() {
    let (mut model, greedy, modest) = (Model::new(), Arc::default(), Arc::default());
    let mut dropped = |share| {
        let newcomer = model.call(share, 1);
        let limits = QueueLimits { all: 3, long: 3 };
        model.queue.overflow(newcomer, 1, limits, |_| true).inspect(|&id| model.queue.remove(id))
    };
    let calls = [&greedy, &greedy, &greedy, &greedy, &greedy, &modest, &modest, &modest];
    let expected = [None, None, None, None, Some(5), Some(4), Some(3), Some(8)];
    assert_eq!(calls.map(&mut dropped), expected);
}

#[test]
fn a_connection_that_stays_gets_as_much_as_each_of_those_that_reconnect() {
    for (size, at_once) in [(20, 1), (90, 1), (90, 10), (400, 3)] {
        let (mut model, steady) = (Model::new(), Arc::default());
        (0..at_once).for_each(|_| _ = model.call(&steady, size));
        (0..4).for_each(|_| _ = model.call(&Arc::default(), size));
        let mut answered = 0;
        for _ in 0..200 {
            let is_steady = Arc::ptr_eq(&model.finish_one().1, &steady);
            answered += u32::from(is_steady);
            model.call(&if is_steady { Arc::clone(&steady) } else { Arc::default() }, size);
        }
        assert!((30..=55).contains(&answered), "{answered} of 200 calls of {size} ms");
    }
}
