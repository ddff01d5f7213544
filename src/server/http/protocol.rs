//! The ways of calling an RPC over plain HTTP, and how such a request becomes a gRPC one.

use http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use http::{HeaderMap, HeaderValue, Request, Version};
use http_body::Body as _;
use tonic::body::Body;

use crate::api::Error;
use crate::server::grpc::{BareMessage, Format, Kind, Method};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Protocol {
    /// Connect's unary call: one bare message each way.
    Unary(Format),
    /// Connect's stream: messages framed as in gRPC, and then the status as a last one.
    Stream(Format),
    /// One bare request, and a line of JSON for each response.
    Lines,
}

impl Protocol {
    /// No type that a form can send is among these, so another site's page must ask first (CORS).
    pub(super) fn of(method: Method, headers: &HeaderMap) -> Option<Self> {
        let content_type = headers.get(CONTENT_TYPE)?.to_str().ok()?;
        let essence = content_type.split(';').next()?.trim().to_ascii_lowercase();
        // Health and reflection have handlers of their own, which know no JSON.
        Some(match (essence.strip_prefix("application/")?, method.kind) {
            ("json", Kind::Unary) => Self::Unary(Format::Json),
            ("json", Kind::Stream) => Self::Lines,
            ("connect+json", Kind::Stream) => Self::Stream(Format::Json),
            ("proto", _) if !method.streams() => Self::Unary(Format::Proto),
            ("connect+proto", _) if method.streams() => Self::Stream(Format::Proto),
            _ => return None,
        })
    }

    /// The content type of a successful response.
    pub(super) fn content_type(self) -> &'static str {
        match self {
            Self::Unary(Format::Json) => "application/json",
            Self::Unary(Format::Proto) => "application/proto",
            Self::Stream(Format::Json) => "application/connect+json",
            Self::Stream(Format::Proto) => "application/connect+proto",
            Self::Lines => "application/x-ndjson",
        }
    }

    pub(super) fn rewrite(self, request: &mut Request<Body>) -> Result<(), Error> {
        let (format, is_framed) = match self {
            Self::Unary(format) => (format, false),
            Self::Stream(format) => (format, true),
            Self::Lines => (Format::Json, false),
        };
        let length = request.body().size_hint().exact();
        let headers = request.headers_mut();
        if headers.get("connect-protocol-version").is_some_and(|version| version != "1") {
            return Err(Error::invalid(
                "connect-protocol-version",
                "only version 1 exists; send 1, or leave it out",
            ));
        }
        if let Some(timeout) = headers.remove("connect-timeout-ms") {
            headers.insert("grpc-timeout", grpc_timeout(&timeout)?);
        }
        let name = if is_framed { "connect-content-encoding" } else { "content-encoding" };
        let encoding = headers.remove(name).map(|it| it.as_bytes().to_ascii_lowercase());
        let encoding = encoding.and_then(|it| HeaderValue::from_bytes(&it).ok());
        let encoding = encoding.unwrap_or(HeaderValue::from_static("identity"));
        let is_compressed = encoding != "identity";
        headers.insert("grpc-encoding", encoding);
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/grpc"));
        headers.remove(CONTENT_LENGTH);

        *request.version_mut() = Version::HTTP_2;
        request.extensions_mut().insert(format);
        if !is_framed {
            request.extensions_mut().insert(BareMessage { length, is_compressed });
        }
        Ok(())
    }
}

/// Connect allows ten digits of milliseconds, and gRPC eight of any unit.
fn grpc_timeout(header: &HeaderValue) -> Result<HeaderValue, Error> {
    let digits = header.to_str().ok().filter(|digits| digits.len() <= 10);
    let milliseconds: u64 = digits.and_then(|digits| digits.parse().ok()).ok_or_else(|| {
        Error::invalid(
            "connect-timeout-ms",
            "this is not a timeout; give a number of milliseconds, with up to 10 digits",
        )
    })?;
    let text = if milliseconds < 100_000_000 {
        format!("{milliseconds}m")
    } else {
        format!("{}S", milliseconds.div_ceil(1_000))
    };
    text.try_into().map_err(|_| Error::Internal)
}
