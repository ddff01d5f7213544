//! Answers computed in this process.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;

use super::progress::{Meter, TICK};
use crate::api::{self, Layers, Limits, Progress, Unary, pb};
use crate::cli::Error;
use crate::solver::{Budget, Host};

/// Work that passes this many operations, about 20 ms, starts again with a meter beside it.
const PATIENCE: u64 = 20_000_000;

pub(in crate::cli) struct Local {
    limits: Limits,
    machine: Arc<Machine>,
}

/// A host with one call, which may have all of it.
struct Machine {
    threads: usize,
}

impl Local {
    pub(super) fn new(limits: Limits, threads: Option<NonZeroUsize>) -> Self {
        let threads = threads.or_else(|| thread::available_parallelism().ok());
        Self { limits, machine: Arc::new(Machine { threads: threads.map_or(1, usize::from) }) }
    }

    fn budget(&self, patience: u64) -> Budget {
        Budget::trial(self.limits.work, self.limits.memory, self.machine.clone(), patience)
    }

    pub(super) fn call<R: Unary>(&self, request: &R) -> Result<R::Response, api::Error> {
        let meter = Meter::start();
        let patience = if meter.is_visible() { PATIENCE } else { u64::MAX };
        match request.answer(&self.limits, &self.budget(patience)) {
            Err(api::Error::Cancelled) => self.call_watched(request, meter),
            outcome => outcome,
        }
    }

    fn call_watched<R: Unary>(&self, request: &R, meter: Meter) -> Result<R::Response, api::Error> {
        let budget = &self.budget(u64::MAX);
        thread::scope(|scope| {
            // Dropped when the work ends, even by a panic, which wakes the watcher.
            let (_working, ended) = mpsc::channel::<()>();
            scope.spawn(move || {
                while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                    meter.follow(budget);
                }
            });
            request.answer(&self.limits, budget)
        })
    }

    pub(super) fn layers(
        &self,
        request: &pb::StreamLayersRequest,
        meter: &Meter,
        mut show: impl FnMut(pb::StreamLayersResponse) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let budget = self.budget(u64::MAX);
        let mut layers = Layers::open(request, &self.limits, &budget)?;
        loop {
            match layers.advance()? {
                Progress::Layer(layer) => show(layer)?,
                Progress::Working => {}
                Progress::Done => return Ok(()),
            }
            meter.follow(&budget);
        }
    }
}

impl Host for Machine {
    fn take_memory(&self, _: u64) -> bool {
        true
    }

    fn return_memory(&self, _: u64) {}

    fn idle_threads(&self) -> usize {
        self.threads - 1
    }
}
