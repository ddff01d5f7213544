//! The signals of the operating system that stop the server or reload it.

use std::io;

#[cfg(unix)]
use tokio::signal::unix::{SignalKind, signal};
#[cfg(windows)]
use tokio::signal::windows::{ctrl_c, ctrl_shutdown};
use tokio_stream::Stream;
use tokio_stream::wrappers::UnboundedReceiverStream;

use super::lifecycle::Stop;

/// An item for each SIGTERM and Ctrl-C from now on.
pub(super) fn stops() -> io::Result<impl Stream<Item = Stop> + Unpin> {
    #[cfg(unix)]
    let signals = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    #[cfg(windows)]
    let signals = (ctrl_shutdown()?, ctrl_c()?);
    let (mut terminate, mut interrupt) = signals;
    let (sender, stops) = tokio::sync::mpsc::unbounded_channel();
    tokio::spawn(async move {
        loop {
            _ = sender.send(tokio::select! {
                _ = interrupt.recv() => Stop::Abort,
                _ = terminate.recv() => Stop::Drain,
            });
        }
    });
    Ok(UnboundedReceiverStream::new(stops))
}

/// An item for each SIGHUP, which from now on no longer ends the process.
#[cfg(unix)]
pub(super) fn hangups() -> io::Result<impl Stream<Item = ()> + Unpin> {
    signal(SignalKind::hangup()).map(tokio_stream::wrappers::SignalStream::new)
}

#[cfg(windows)]
pub(super) fn hangups() -> io::Result<impl Stream<Item = ()> + Unpin> {
    Ok(tokio_stream::pending())
}
