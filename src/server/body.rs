//! The two bodies of a call, measured, counted against the pool and watched for stalls.

use std::convert::Infallible;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use http::HeaderMap;
use http_body::Frame;
use tokio::sync::mpsc;
use tonic::Status;
use tonic::body::Body;

use super::admission::Pool;
use super::call::{Call, contain_panic};
use super::stall;
use crate::api::Error;
use crate::solver::Lease;

/// Up to this size a message is cheap to decode on an I/O thread, and not worth counting as memory.
pub(super) const SMALL_MESSAGE: usize = 16 << 10;

/// hyper takes a frame of any size as soon as there is room for one byte of it. Handing it a
/// large message in pieces shows whether the client is still reading.
pub(super) const PIECE: usize = 256 << 10;

type Polled = Poll<Option<Result<Frame<Bytes>, Status>>>;

/// A response extension: whatever counts the response's memory, to be kept until it is sent.
#[derive(Clone)]
pub(super) struct Held(#[expect(dead_code, reason = "it is only dropped")] Arc<dyn Send + Sync>);

impl Held {
    pub(super) fn new(owner: impl Send + Sync + 'static) -> Self {
        Self(Arc::new(owner))
    }
}

/// Counts the messages in a body and their bytes, leaving out the five that frame each.
#[derive(Debug, Default)]
pub(super) struct Tally {
    pub(super) messages: u64,
    pub(super) bytes: u64,
    header_seen: u8,
    /// The bytes left in this message, or the part of its length that has been seen.
    length: u32,
}

impl Tally {
    const HEADER: u8 = 5;

    pub(super) fn add(&mut self, mut data: &[u8]) {
        while let [first, rest @ ..] = data {
            if self.header_seen < Self::HEADER {
                // The fifth shift pushes out the compression flag.
                self.length = self.length << 8 | u32::from(*first);
                self.header_seen += 1;
                data = rest;
            } else {
                let taken = data.len().min(self.length as usize);
                self.length -= taken as u32;
                self.bytes += taken as u64;
                data = &data[taken..];
            }
            if (self.header_seen, self.length) == (Self::HEADER, 0) {
                self.header_seen = 0;
                self.messages += 1;
            }
        }
    }
}

/// A request on its way in.
pub(super) struct Upload {
    inner: Body,
    tally: Tally,
    received: Arc<AtomicU64>,
    pool: Arc<Pool>,
    memory: Option<Lease>,
}

impl Upload {
    /// Keeps `received` at the count of message bytes so far.
    pub(super) fn new(inner: Body, received: Arc<AtomicU64>, pool: Arc<Pool>) -> Self {
        Self { inner, tally: Tally::default(), received, pool, memory: None }
    }

    fn count(&mut self, data: &[u8]) -> Result<(), Error> {
        self.tally.add(data);
        let bytes = self.tally.bytes;
        self.received.store(bytes, Relaxed);
        match &mut self.memory {
            Some(memory) => memory.cover(bytes)?,
            None if bytes > SMALL_MESSAGE as u64 => self.memory = Some(self.pool.lease(bytes)?),
            None => {}
        }
        Ok(())
    }
}

impl http_body::Body for Upload {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Polled {
        let Poll::Ready(frame) = Pin::new(&mut self.inner).poll_frame(cx) else {
            stall::await_client();
            return Poll::Pending;
        };
        stall::client_moved();
        Poll::Ready(frame.map(|frame| {
            // The transport fails a request only when its client has given it up.
            let frame = frame.map_err(|_| Error::Cancelled)?;
            self.count(frame.data_ref().map_or(&[], |data| data))?;
            Ok(frame)
        }))
    }
}

/// A response on its way out. It always ends in trailers, after a whole message.
pub(super) struct Download {
    call: Call,
    source: Source,
    /// What is left of the source's last frame.
    rest: Bytes,
    /// Each [`Piece`] holds a sender, so the channel closes when the last has been written.
    unwritten: Option<(Option<mpsc::Sender<Infallible>>, mpsc::Receiver<Infallible>)>,
    _held: Option<Held>,
}

enum Source {
    Open { messages: Body, interruption: Option<Pin<Box<dyn Future<Output = Error> + Send>>> },
    Ending(HeaderMap),
    Ended,
}

struct Piece {
    bytes: Bytes,
    _unwritten: Option<mpsc::Sender<Infallible>>,
}

impl AsRef<[u8]> for Piece {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Download {
    pub(super) fn new(call: Call, messages: Body, held: Option<Held>) -> Self {
        // A unary answer that has been computed may as well be sent.
        let interruption = call.method.streams().then(|| Box::pin(call.interruption()) as _);
        let source = Source::Open { messages, interruption };
        Self { call, source, rest: Bytes::new(), unwritten: None, _held: held }
    }

    /// Takes the next messages into `rest`, or ends the source, which stops its work.
    fn poll_source(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        let Source::Open { messages, interruption } = &mut self.source else {
            return Poll::Ready(());
        };
        let polled = contain_panic(|| http_body::Body::poll_frame(Pin::new(messages), cx));
        let failure: Status = match polled {
            Ok(Poll::Ready(Some(Ok(frame)))) if frame.is_trailers() => {
                self.source = Source::Ending(frame.into_trailers().unwrap_or_default());
                return Poll::Ready(());
            }
            Ok(Poll::Ready(Some(Err(status)))) => status,
            Ok(Poll::Ready(None)) | Err(_) => Error::Internal.into(),
            Ok(flowing) => {
                if let Poll::Ready(Some(Ok(frame))) = flowing {
                    self.rest = frame.into_data().unwrap_or_default();
                }
                match interruption.as_mut().map(|future| future.as_mut().poll(cx)) {
                    Some(Poll::Ready(error)) => error.into(),
                    _ if self.rest.is_empty() => return Poll::Pending,
                    _ => return Poll::Ready(()),
                }
            }
        };
        let mut trailers = HeaderMap::new();
        failure.add_header(&mut trailers).expect("a status is escaped to fit its headers");
        self.source = Source::Ending(trailers);
        Poll::Ready(())
    }

    fn next_piece(&mut self) -> Bytes {
        let bytes = self.rest.split_to(self.rest.len().min(PIECE));
        if self.call.count_sent(&bytes) <= SMALL_MESSAGE as u64 {
            return bytes;
        }
        let (sender, _) = self.unwritten.get_or_insert_with(|| {
            let (sender, receiver) = mpsc::channel(1);
            (Some(sender), receiver)
        });
        Bytes::from_owner(Piece { bytes, _unwritten: sender.clone() })
    }

    /// Once it has the trailers hyper forgets the call, and its buffers would be out of reach of
    /// both the memory pool and the stall guard.
    fn poll_written(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        if let Some((sender, receiver)) = &mut self.unwritten {
            *sender = None;
            stall::await_client();
            ready!(receiver.poll_recv(cx));
        }
        Poll::Ready(())
    }
}

impl http_body::Body for Download {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Polled {
        if !self.rest.is_empty() || matches!(self.source, Source::Open { .. }) {
            stall::client_moved();
        }
        if self.rest.is_empty() {
            ready!(self.poll_source(cx));
        }
        if !self.rest.is_empty() {
            stall::await_client();
            return Poll::Ready(Some(Ok(Frame::data(self.next_piece()))));
        }
        ready!(self.poll_written(cx));
        stall::client_moved();
        let Source::Ending(trailers) = std::mem::replace(&mut self.source, Source::Ended) else {
            return Poll::Ready(None);
        };
        self.call.end(&trailers);
        Poll::Ready(Some(Ok(Frame::trailers(trailers))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tally_is_the_same_wherever_the_body_is_split() {
        let body = [&[0, 0, 0, 0, 2, 7, 7][..], &[0; 5], &[1, 0, 0, 1, 4], &[9; 260]].concat();
        for size in 1..=body.len() {
            let mut tally = Tally::default();
            body.chunks(size).for_each(|chunk| tally.add(chunk));
            assert_eq!((tally.messages, tally.bytes), (3, 262), "in chunks of {size}");
        }
    }
}
