//! The signals of the operating system that stop the server or reload it.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};

use tokio_stream::Stream;

use super::lifecycle::Stop;

/// SIGTERM and Ctrl-C, caught from the moment this is made.
#[cfg(unix)]
pub(super) struct Signals {
    terminate: tokio::signal::unix::Signal,
    interrupt: tokio::signal::unix::Signal,
}

#[cfg(windows)]
pub(super) struct Signals {
    terminate: tokio::signal::windows::CtrlShutdown,
    interrupt: tokio::signal::windows::CtrlC,
}

impl Signals {
    #[cfg(unix)]
    pub(super) fn new() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        let terminate = signal(SignalKind::terminate())?;
        Ok(Self { terminate, interrupt: signal(SignalKind::interrupt())? })
    }

    #[cfg(windows)]
    pub(super) fn new() -> io::Result<Self> {
        use tokio::signal::windows::{ctrl_c, ctrl_shutdown};
        Ok(Self { terminate: ctrl_shutdown()?, interrupt: ctrl_c()? })
    }
}

impl Stream for Signals {
    type Item = Stop;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Stop>> {
        if self.interrupt.poll_recv(cx).is_ready() {
            return Poll::Ready(Some(Stop::Abort));
        }
        self.terminate.poll_recv(cx).map(|_| Some(Stop::Drain))
    }
}

/// An item for each SIGHUP, which from now on no longer ends the process.
#[cfg(unix)]
pub(super) fn hangups() -> io::Result<impl Stream<Item = ()> + Unpin> {
    use tokio::signal::unix::{SignalKind, signal};
    signal(SignalKind::hangup()).map(tokio_stream::wrappers::SignalStream::new)
}

#[cfg(windows)]
pub(super) fn hangups() -> io::Result<impl Stream<Item = ()> + Unpin> {
    Ok(tokio_stream::pending())
}
