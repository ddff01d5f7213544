//! The operating system's threads that jobs run on. tokio's would keep a job waiting if no thread
//! could start, and the paused jobs that hold the others would wait for that job's turn to end.

use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use tokio::sync::oneshot;

use crate::api::{Error, Refusal};

const IDLE_TIME: Duration = Duration::from_secs(10);

type Job = Box<dyn FnOnce() + Send>;

/// The number of idle threads that no job has claimed, and the jobs that have claimed one.
static IDLE: (Mutex<(usize, Vec<Job>)>, Condvar) = (Mutex::new((0, Vec::new())), Condvar::new());

/// Starts a job at once, on an idle thread or a new one, or else refuses it.
pub(super) async fn run<T: Send + 'static>(
    job: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Error> {
    let (sender, outcome) = oneshot::channel();
    start(Box::new(move || _ = sender.send(job()))).map_err(|error| {
        tracing::warn!(%error, "cannot start a thread");
        Error::Unavailable(Refusal::QueueFull)
    })?;
    outcome.await.map_err(|_| Error::Internal)
}

fn start(mut job: Job) -> std::io::Result<()> {
    let lock = || IDLE.0.lock().unwrap_or_else(PoisonError::into_inner);
    if let (idle @ 1.., jobs) = &mut *lock() {
        *idle -= 1;
        jobs.push(job);
        IDLE.1.notify_one();
        return Ok(());
    }
    let work = move || loop {
        job();
        let mut state = lock();
        state.0 += 1;
        let waited = IDLE.1.wait_timeout_while(state, IDLE_TIME, |(_, jobs)| jobs.is_empty());
        let (idle, jobs) = &mut *waited.unwrap_or_else(PoisonError::into_inner).0;
        let Some(next) = jobs.pop() else { break *idle -= 1 };
        job = next;
    };
    std::thread::Builder::new().spawn(work).map(drop)
}
