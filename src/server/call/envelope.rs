//! Frames a request that came as one bare message, so that the rest of the server sees gRPC.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use http_body::Frame;
use tonic::Status;
use tonic::body::Body;

use crate::server::grpc::BareMessage;
use crate::server::pool::Account;
use crate::server::transport::stall;

pub(super) struct Enveloped {
    inner: Body,
    /// `None` once the frame's header has been given.
    message: Option<BareMessage>,
    /// The header needs the length, so a body that does not announce one is read first.
    buffered: Vec<u8>,
    account: Arc<Account>,
}

impl Enveloped {
    pub(super) fn new(inner: Body, message: BareMessage, account: Arc<Account>) -> Self {
        Self { inner, message: Some(message), buffered: Vec::new(), account }
    }

    /// Reads to the end, or to just past the limit, for which the length will then be refused.
    fn poll_length(&mut self, cx: &mut Context<'_>) -> Poll<Result<u64, Status>> {
        while self.buffered.len() as u64 <= self.account.limits().request_bytes {
            let Some(frame) = ready!(http_body::Body::poll_frame(Pin::new(&mut self.inner), cx))
            else {
                self.inner = Body::empty();
                break;
            };
            let before = self.buffered.len() as u64;
            self.buffered.extend_from_slice(&frame?.into_data().unwrap_or_default());
            stall::uploaded(before, self.buffered.len() as u64);
            self.account
                .hold_request(self.buffered.len() as u64)
                .map_err(|error| self.account.status(error))?;
        }
        Poll::Ready(Ok(self.buffered.len() as u64))
    }
}

impl http_body::Body for Enveloped {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let data = if let Some(message) = self.message {
            let length = match message.length {
                Some(length) => length,
                None => ready!(self.poll_length(cx))?,
            };
            self.message = None;
            // Connect never compresses an empty message.
            let flags = u8::from(message.is_compressed && length > 0);
            [&[flags][..], &u32::try_from(length).unwrap_or(u32::MAX).to_be_bytes()].concat()
        } else if self.buffered.is_empty() {
            return Pin::new(&mut self.inner).poll_frame(cx);
        } else {
            std::mem::take(&mut self.buffered)
        };
        Poll::Ready(Some(Ok(Frame::data(data.into()))))
    }
}
