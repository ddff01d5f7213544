//! A response on its way out: measured, kept counted until it is written, and watched for stalls.

use std::convert::Infallible;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use http::HeaderMap;
use http_body::Frame;
use tokio::sync::mpsc;
use tonic::Status;
use tonic::body::Body;

use super::state::{Call, contain_panic};
use crate::api::Error;
use crate::server::grpc::SMALL_MESSAGE;
use crate::server::pool::MemoryGuard;
use crate::server::transport::stall::{self, MAX_CHUNK};

/// A body that always ends in trailers, after a whole message.
pub(super) struct ResponseBody {
    call: Call,
    source: Source,
    /// What is left of the source's last frame.
    rest: Bytes,
    /// Each [`Chunk`] holds a sender, so the channel closes when the last has been written.
    unwritten: Option<(Option<mpsc::Sender<Infallible>>, mpsc::Receiver<Infallible>)>,
    _memory: Option<MemoryGuard>,
}

enum Source {
    Open { messages: Body, interruption: Option<Pin<Box<dyn Future<Output = Error> + Send>>> },
    Ending(HeaderMap),
    Ended,
}

struct Chunk {
    bytes: Bytes,
    _unwritten: Option<mpsc::Sender<Infallible>>,
}

impl AsRef<[u8]> for Chunk {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl ResponseBody {
    pub(super) fn new(call: Call, messages: Body, memory: Option<MemoryGuard>) -> Self {
        // A unary answer that has been computed may as well be sent.
        let interruption = call.method.streams().then(|| Box::pin(call.interruption()) as _);
        let account = memory.is_some().then(|| Arc::clone(&call.context.account));
        stall::set_response(account, call.deadline, call.method.streams());
        let source = Source::Open { messages, interruption };
        Self { call, source, rest: Bytes::new(), unwritten: None, _memory: memory }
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
                    Some(Poll::Ready(error)) => self.call.context.account.status(error),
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

    fn next_chunk(&mut self) -> Bytes {
        let bytes = self.rest.split_to(self.rest.len().min(MAX_CHUNK));
        if self.call.count_sent(&bytes) <= SMALL_MESSAGE as u64 {
            return bytes;
        }
        let (sender, _) = self.unwritten.get_or_insert_with(|| {
            let (sender, receiver) = mpsc::channel(1);
            (Some(sender), receiver)
        });
        Bytes::from_owner(Chunk { bytes, _unwritten: sender.clone() })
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

impl Drop for ResponseBody {
    fn drop(&mut self) {
        // Under HTTP/1 the task goes on to the next call.
        stall::set_response(None, None, false);
    }
}

impl http_body::Body for ResponseBody {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        if !self.rest.is_empty() || matches!(self.source, Source::Open { .. }) {
            stall::client_moved();
        }
        if self.rest.is_empty() {
            ready!(self.poll_source(cx));
        }
        if !self.rest.is_empty() {
            stall::await_client();
            return Poll::Ready(Some(Ok(Frame::data(self.next_chunk()))));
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
