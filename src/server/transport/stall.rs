//! Cuts off a client that keeps a call waiting.
//!
//! When a client stops reading, hyper stops polling the response, so no timer inside it can fire.
//! The bodies therefore only note when they begin to wait, and a [`guard`] around hyper's whole task
//! drops it when the wait is too long. That resets one HTTP/2 stream, or closes an HTTP/1 connection.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::pin;
use std::task::{Poll, ready};
use std::time::Duration;

use tokio::time::{Instant, Sleep, sleep_until};

/// hyper takes a frame of any size as soon as there is room for one byte of it. Handing it a
/// large message in chunks shows whether the client is still reading.
pub(in crate::server) const MAX_CHUNK: usize = 256 << 10;

#[derive(Clone, Copy, PartialEq)]
enum Turn {
    Server,
    Client { since: Instant },
    CutOff,
}

tokio::task_local! {
    static TURN: Cell<Turn>;
}

/// Notes that this task cannot go on until its client sends or reads, if it was not already so.
pub(in crate::server) fn await_client() {
    _ = TURN.try_with(|turn| {
        if turn.get() == Turn::Server {
            turn.set(Turn::Client { since: Instant::now() });
        }
    });
}

/// Notes that the client has done its part.
pub(in crate::server) fn client_moved() {
    _ = TURN.try_with(|turn| turn.set(Turn::Server));
}

/// Whether this task is being dropped by its guard.
pub(in crate::server) fn is_cut_off() -> bool {
    TURN.try_with(Cell::get).is_ok_and(|turn| turn == Turn::CutOff)
}

/// Runs a task until it ends or has waited `timeout` for its client. It sets no timer for a task
/// that never waits.
pub(in crate::server) fn guard(task: impl Future, timeout: Duration) -> impl Future<Output = ()> {
    TURN.scope(Cell::new(Turn::Server), async move {
        let mut task = pin!(task);
        let mut timer = pin!(None::<Sleep>);
        poll_fn(|cx| {
            if task.as_mut().poll(cx).is_pending() {
                let Turn::Client { since } = TURN.with(Cell::get) else { return Poll::Pending };
                match timer.as_mut().as_pin_mut() {
                    Some(timer) => timer.reset(since + timeout),
                    None => timer.set(Some(sleep_until(since + timeout))),
                }
                ready!(timer.as_mut().as_pin_mut().expect("it was just set").poll(cx));
                TURN.with(|turn| turn.set(Turn::CutOff));
            }
            Poll::Ready(())
        })
        .await;
    })
}

/// Gives each HTTP/2 stream a guarded task.
#[derive(Clone, Copy)]
pub(in crate::server) struct Executor {
    pub(in crate::server) timeout: Duration,
}

impl<F: Future + Send + 'static> hyper::rt::Executor<F> for Executor {
    fn execute(&self, task: F) {
        tokio::spawn(guard(task, self.timeout));
    }
}
