//! A response that is counted against its connection's window, and waits for room if it is a reader.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use bytes::{Buf, Bytes};
use http_body::{Frame, SizeHint};
use tonic::Status;
use tonic::body::Body;

use super::Window;
use crate::server::transport::stall::Evictor;

pub(crate) struct Metered {
    inner: Body,
    /// What is left of the last frame.
    rest: Bytes,
    /// HTTP/1 has none.
    window: Option<Arc<Window>>,
    /// Its number in the ledger, once it has proved to be a reader.
    reader: Option<u64>,
}

/// Bytes in hyper's hands. What it drops unwritten, as it does at a reset, goes back to the window.
pub(crate) struct Piece {
    bytes: Bytes,
    window: Option<Arc<Window>>,
    reader: Option<u64>,
}

impl Metered {
    pub(crate) fn new(inner: Body, window: Option<Arc<Window>>) -> Self {
        Self { inner, rest: Bytes::new(), window, reader: None }
    }

    /// How much of `rest` may be sent now.
    fn poll_room(&mut self, cx: &mut Context<'_>) -> Poll<usize> {
        let wanted = self.rest.len();
        let Some(window) = self.window.as_ref().filter(|_| wanted > 0) else {
            return Poll::Ready(wanted);
        };
        window.spend(|ledger| {
            self.reader = self.reader.or_else(|| Some(ledger.add_reader(Evictor::of_reader(cx)?)));
            if let Some(id) = self.reader {
                return ledger.take(id, wanted).map_or(Poll::Pending, Poll::Ready);
            }
            ledger.take_anyway(wanted);
            Poll::Ready(wanted)
        })
    }
}

impl Drop for Metered {
    fn drop(&mut self) {
        if let (Some(window), Some(id)) = (&self.window, self.reader) {
            window.ledger().remove_reader(id);
        }
    }
}

impl http_body::Body for Metered {
    type Data = Piece;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Piece>, Status>>> {
        if self.rest.is_empty() {
            let Some(frame) = ready!(Pin::new(&mut self.inner).poll_frame(cx)?) else {
                return Poll::Ready(None);
            };
            match frame.into_data() {
                Ok(data) => self.rest = data,
                Err(last) => {
                    return Poll::Ready(last.into_trailers().ok().map(Frame::trailers).map(Ok));
                }
            }
        }
        let length = ready!(self.poll_room(cx));
        let bytes = self.rest.split_to(length);
        let piece = Piece { bytes, window: self.window.clone(), reader: self.reader };
        Poll::Ready(Some(Ok(Frame::data(piece))))
    }

    fn is_end_stream(&self) -> bool {
        self.rest.is_empty() && self.inner.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        if self.rest.is_empty() { self.inner.size_hint() } else { SizeHint::default() }
    }
}

impl Buf for Piece {
    fn remaining(&self) -> usize {
        self.bytes.len()
    }

    fn chunk(&self) -> &[u8] {
        &self.bytes
    }

    fn advance(&mut self, count: usize) {
        self.bytes.advance(count);
        if let (Some(window), Some(id)) = (&self.window, self.reader) {
            window.ledger().settle(id, count);
        }
    }
}

impl Drop for Piece {
    fn drop(&mut self) {
        let unwritten = self.bytes.len();
        if unwritten > 0 {
            self.advance(unwritten);
            self.window.iter().for_each(|window| window.ledger().give(unwritten));
        }
    }
}
