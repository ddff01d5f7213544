//! A gRPC response, rewritten for the protocol of its request.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use http::header::{CONTENT_TYPE, RETRY_AFTER, X_CONTENT_TYPE_OPTIONS};
use http::{HeaderValue, Response};
use http_body::Frame;
use serde_json::json;
use tonic::body::Body;
use tonic::{Code, Status};
use tonic_types::StatusExt;

use super::error;
use super::protocol::Protocol;
use crate::server::grpc::{Format, FrameCounter, Piece};

/// The flag of the message that ends a Connect stream.
const END_OF_STREAM: u8 = 2;

pub(super) fn rewrite(protocol: Protocol, response: Response<Body>) -> Response<Body> {
    let mut refusal = Status::from_header_map(response.headers());
    if let (Some(status), Some(known)) =
        (&mut refusal, response.headers().get("grpc-accept-encoding"))
    {
        let known = String::from_utf8_lossy(known.as_bytes());
        *status = Status::new(status.code(), format!("{}; use one of {known}", status.message()));
    }
    let (mut rewritten, mut content_type) = (Response::default(), protocol.content_type());
    *rewritten.body_mut() = match refusal {
        None => Body::new(Messages {
            protocol,
            grpc: response.into_body(),
            frames: FrameCounter::default(),
        }),
        Some(status) if matches!(protocol, Protocol::Stream(_)) => {
            Body::new(http_body_util::Full::new(end_of_stream(&status)))
        }
        Some(status) => {
            *rewritten.status_mut() = error::http_status(status.code());
            content_type = "application/json";
            if let Some(delay) = status.get_details_retry_info().and_then(|info| info.retry_delay) {
                rewritten.headers_mut().insert(RETRY_AFTER, (delay.as_secs() + 1).into());
            }
            Body::new(format!("{}\n", error::to_json(&status)))
        }
    };
    rewritten.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    rewritten.headers_mut().insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    rewritten
}

fn end_of_stream(status: &Status) -> Bytes {
    let ending = if status.code() == Code::Ok {
        json!({})
    } else {
        json!({ "error": error::to_json(status) })
    };
    let ending = ending.to_string();
    [&[END_OF_STREAM][..], &(ending.len() as u32).to_be_bytes(), ending.as_bytes()].concat().into()
}

struct Messages {
    protocol: Protocol,
    grpc: Body,
    frames: FrameCounter,
}

impl Messages {
    /// Takes the messages out of their frames, and ends each one in JSON with a new line.
    fn unframe(&mut self, data: &[u8]) -> Bytes {
        let ending = if self.protocol == Protocol::Unary(Format::Proto) { &b""[..] } else { b"\n" };
        let mut out = Vec::with_capacity(data.len());
        self.frames.read(data, |piece| match piece {
            Piece::Bytes(bytes) => out.extend_from_slice(bytes),
            Piece::End => out.extend_from_slice(ending),
        });
        out.into()
    }
}

impl http_body::Body for Messages {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let Some(frame) = ready!(Pin::new(&mut self.grpc).poll_frame(cx)) else {
            return Poll::Ready(None);
        };
        let data = match (frame?.into_data(), self.protocol) {
            (Ok(data), Protocol::Stream(_)) => data,
            (Ok(data), _) => self.unframe(&data),
            (Err(trailers), protocol) => {
                let status = trailers.trailers_ref().and_then(Status::from_header_map);
                match (status.unwrap_or_else(|| crate::api::Error::Internal.into()), protocol) {
                    (status, Protocol::Stream(_)) => end_of_stream(&status),
                    (status, _) if status.code() == Code::Ok => return Poll::Ready(None),
                    (status, Protocol::Lines) => {
                        format!("{}\n", json!({ "error": error::to_json(&status) })).into()
                    }
                    // It is too late for an HTTP status, so the response is broken off.
                    (status, _) => return Poll::Ready(Some(Err(status))),
                }
            }
        };
        Poll::Ready(Some(Ok(Frame::data(data))))
    }
}
