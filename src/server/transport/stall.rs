//! Cuts off a client that keeps a call waiting.
//!
//! When a client stops reading, hyper stops polling the response, so no timer inside it can fire.
//! The bodies therefore only note when they begin to wait, and a [`guard`] around hyper's whole task
//! drops it when the wait is too long. That resets one HTTP/2 stream, or closes an HTTP/1 connection.
//!
//! A slow reader looks just like a stalled one, since it can take minutes to work through its own
//! receive buffer. So by default a response has no time limit, but offers its memory to other calls,
//! and its part of the connection's [window](super::window).

use std::cell::{Cell, OnceCell, RefCell};
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll, Waker, ready};
use std::time::Duration;

use tokio::time::{Instant, Sleep, sleep_until};

use crate::server::pool::{Account, Offer};

/// hyper takes a frame of any size as soon as there is room for one byte of it. Handing it a
/// large message in chunks shows whether the client is still reading. An upload must move by as much.
pub(crate) const MAX_CHUNK: usize = 256 << 10;

/// A shorter wait than this is only the network, and never costs a reader its memory or its status.
pub(super) const EVICTABLE_AFTER: Duration = Duration::from_secs(1);

/// How long a call may wait for its client.
#[derive(Clone, Copy)]
pub(crate) struct Policy {
    pub(crate) timeout: Duration,
    /// Whether a response that the pool counts may wait on until another call needs what it holds.
    pub(crate) spares_readers: bool,
}

/// Why a call was cut off.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum CutOff {
    Timeout,
    ForMemory,
    ForWindow,
    Deadline,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Turn {
    #[default]
    Server,
    Client {
        since: Instant,
    },
    CutOff(CutOff),
}

#[derive(Default)]
struct Task {
    turn: Cell<Turn>,
    /// Of the call whose response is being sent.
    deadline: Cell<Option<Instant>>,
    /// The account that counts the response being sent, if one does.
    account: RefCell<Option<Arc<Account>>>,
    is_stream: Cell<bool>,
    /// Set by its [`Evictor`], if it has one.
    is_evicted: OnceCell<Arc<AtomicBool>>,
}

/// Lets a connection wake one of its tasks, or have it cut off.
pub(super) struct Evictor {
    is_evicted: Arc<AtomicBool>,
    task: Waker,
    pub(super) is_stream: bool,
}

impl Evictor {
    /// For this task, if it is sending a response that the pool counts.
    pub(super) fn of_reader(cx: &Context<'_>) -> Option<Self> {
        let evictor = |task: &Task| {
            task.account.borrow().is_some().then(|| Self {
                is_evicted: task.is_evicted.get_or_init(Arc::default).clone(),
                task: cx.waker().clone(),
                is_stream: task.is_stream.get(),
            })
        };
        TASK.try_with(evictor).ok()?
    }

    pub(super) fn wake(&self) {
        self.task.wake_by_ref();
    }

    pub(super) fn evict(&self) {
        self.is_evicted.store(true, Relaxed);
        self.wake();
    }
}

tokio::task_local! {
    static TASK: Task;
}

/// Notes that this task cannot go on until its client sends or reads, if it was not already so.
pub(crate) fn await_client() {
    _ = TASK.try_with(|Task { turn, .. }| {
        if turn.get() == Turn::Server {
            turn.set(Turn::Client { since: Instant::now() });
        }
    });
}

/// Notes that the client has done its part.
pub(crate) fn client_moved() {
    _ = TASK.try_with(|task| task.turn.set(Turn::Server));
}

/// Notes an upload's new length. A trickle is no move, or it could hold its room for days.
pub(crate) fn uploaded(before: u64, now: u64) {
    if before / MAX_CHUNK as u64 != now / MAX_CHUNK as u64 {
        client_moved();
    }
}

/// Notes the account that counts this task's response, its deadline and its kind.
pub(crate) fn set_response(
    account: Option<Arc<Account>>,
    deadline: Option<Instant>,
    is_stream: bool,
) {
    _ = TASK.try_with(|task| {
        task.account.replace(account);
        task.deadline.set(deadline);
        task.is_stream.set(is_stream);
    });
}

/// Why this task is being dropped by its guard, if it is.
pub(crate) fn cut_off() -> Option<CutOff> {
    match TASK.try_with(|task| task.turn.get()) {
        Ok(Turn::CutOff(reason)) => Some(reason),
        _ => None,
    }
}

/// Runs a task until it ends or its client is cut off. It sets no timer for a task that never waits.
pub(crate) fn guard(task: impl Future, policy: Policy) -> impl Future<Output = ()> {
    TASK.scope(Task::default(), async move {
        let mut task = pin!(task);
        let mut timer = pin!(None::<Sleep>);
        let mut offer = None;
        poll_fn(|cx| {
            if task.as_mut().poll(cx).is_ready() {
                return Poll::Ready(());
            }
            TASK.with(|task| {
                let reason = ready!(task.poll_cut_off(policy, timer.as_mut(), &mut offer, cx));
                task.turn.set(Turn::CutOff(reason));
                Poll::Ready(())
            })
        })
        .await;
    })
}

impl Task {
    fn poll_cut_off(
        &self,
        policy: Policy,
        mut timer: Pin<&mut Option<Sleep>>,
        offer: &mut Option<(Instant, Offer)>,
        cx: &mut Context<'_>,
    ) -> Poll<CutOff> {
        offer.take_if(|&mut (since, _)| self.turn.get() != Turn::Client { since });
        let account = self.account.borrow();
        let reader = account.as_ref().filter(|_| policy.spares_readers);
        if reader.is_some_and(|reader| reader.is_evicted()) {
            return Poll::Ready(CutOff::ForMemory);
        }
        if self.is_evicted.get().is_some_and(|flag| flag.load(Relaxed)) {
            return Poll::Ready(CutOff::ForWindow);
        }
        let Turn::Client { since } = self.turn.get() else { return Poll::Pending };
        let expiry = self.deadline.get().map(|deadline| deadline.max(since) + EVICTABLE_AFTER);
        let wait = if reader.is_some() { EVICTABLE_AFTER } else { policy.timeout };
        while let Some(limit) =
            expiry.into_iter().chain(offer.is_none().then(|| since + wait)).min()
        {
            match timer.as_mut().as_pin_mut() {
                Some(timer) => timer.reset(limit),
                None => timer.set(Some(sleep_until(limit))),
            }
            ready!(timer.as_mut().as_pin_mut().expect("it was just set").poll(cx));
            match reader {
                _ if Some(limit) == expiry => return Poll::Ready(CutOff::Deadline),
                None => return Poll::Ready(CutOff::Timeout),
                Some(it) => *offer = Some((since, it.offer_memory(since, cx.waker().clone()))),
            }
        }
        Poll::Pending
    }
}

/// Gives each HTTP/2 stream a guarded task.
#[derive(Clone, Copy)]
pub(crate) struct Executor(pub(crate) Policy);

impl<F: Future + Send + 'static> hyper::rt::Executor<F> for Executor {
    fn execute(&self, task: F) {
        tokio::spawn(guard(task, self.0));
    }
}
