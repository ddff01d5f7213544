//! Lingering close, as RFC 9112 describes it in section 9.6.
//!
//! A closed socket answers any byte with a reset. A client that is still reading its last response
//! sends window updates, so a plain close would cost it the end of that response.
//!
//! Envoy goes further: when we close our side, it drops what it still holds for a slow reader. It does
//! hang up once that has been read, so after a stream or a large answer the peer closes first.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::time::{Sleep, sleep};

use super::fair_read;
use super::window::Window;

/// A socket whose shutdown ends only when the peer has closed too, or has had its time to.
pub(super) struct Lingering<S> {
    socket: S,
    timeout: Duration,
    window: Arc<Window>,
    /// Set once the wait for the peer has begun.
    timer: Option<Pin<Box<Sleep>>>,
}

impl<S: Unpin> Lingering<S> {
    pub(super) fn new(socket: S, timeout: Duration, window: Arc<Window>) -> Self {
        Self { socket, timeout, window, timer: None }
    }

    fn socket(self: Pin<&mut Self>) -> Pin<&mut S> {
        Pin::new(&mut self.get_mut().socket)
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for Lingering<S> {
    fn poll_read(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        fair_read::poll_read(self.socket(), cx, buffer)
    }
}

impl<S: AsyncRead + AsyncWrite + Unpin> AsyncWrite for Lingering<S> {
    fn poll_write(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.socket().poll_write(cx, bytes)
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        self.socket().poll_write_vectored(cx, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.socket.is_write_vectored()
    }

    fn poll_flush(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.socket().poll_flush(cx)
    }

    fn poll_shutdown(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        let Self { socket, timeout, window, timer } = self.get_mut();
        if timer.is_none() && !window.has_had_reader() {
            ready!(Pin::new(&mut *socket).poll_shutdown(cx))?;
        }
        let timer = timer.get_or_insert_with(|| Box::pin(sleep(*timeout)));
        let mut discarded = [0; 4096];
        while timer.as_mut().poll(cx).is_pending() {
            let mut buffer = ReadBuf::new(&mut discarded);
            ready!(Pin::new(&mut *socket).poll_read(cx, &mut buffer))?;
            if buffer.filled().is_empty() {
                break;
            }
        }
        Poll::Ready(Ok(()))
    }
}
