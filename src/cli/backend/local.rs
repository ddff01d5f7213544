//! Answers computed in this process.

use std::num::NonZeroUsize;
use std::thread;

use super::progress::{Meter, Watcher};
use crate::api::{self, Layers, Limits, Progress, Unary, pb};
use crate::cli::Error;
use crate::solver::Budget;

pub(crate) struct Local {
    limits: Limits,
    threads: usize,
    watcher: Watcher,
}

impl Local {
    pub(super) fn new(limits: Limits, threads: Option<NonZeroUsize>) -> Self {
        let threads = threads.or_else(|| thread::available_parallelism().ok());
        Self { limits, threads: threads.map_or(1, usize::from), watcher: Watcher::start() }
    }

    fn budget(&self) -> Budget {
        Budget::new(self.limits.work, self.limits.memory).with_threads(self.threads)
    }

    pub(super) fn call<R: Unary>(&self, request: &R) -> Result<R::Response, api::Error> {
        let budget = self.budget();
        self.watcher.watch(&budget, || request.answer(&self.limits, &budget))
    }

    pub(super) fn layers(
        &self,
        request: &pb::StreamLayersRequest,
        meter: &Meter,
        mut show: impl FnMut(pb::StreamLayersResponse) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let budget = self.budget();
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
