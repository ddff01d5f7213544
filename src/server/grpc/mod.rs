//! The gRPC terms that the rest of the server shares: its methods, status names and message sizes.

mod frame_counter;

use std::collections::HashMap;
use std::sync::LazyLock;

use http::header::ALLOW;
use http::{Request, Response, StatusCode};
use tonic::Code;
use tonic::body::Body;

pub(super) use self::frame_counter::{FrameCounter, Piece};
use crate::api::pb;

/// The response header that names the release.
pub(crate) const VERSION_HEADER: http::HeaderName = http::HeaderName::from_static("knight-version");

/// Up to this size a message is cheap to decode on an I/O thread, and not worth counting as memory.
pub(super) const SMALL_MESSAGE: usize = 16 << 10;

/// The work that a call may do on an I/O thread: about what a hop to another thread and back costs.
pub(super) const INLINE_WORK: u64 = 50_000;

/// Health and reflection requests hold a name, which their errors repeat.
pub(super) const NAME_BYTES: usize = 1024;

/// Has a generated server take requests of up to `$bytes`, compressed or not. They share no trait.
///
/// Responses stay plain: compressing a layer takes a hundred times as long as computing it.
macro_rules! accepting {
    ($server:expr, $bytes:expr) => {
        $server
            .accept_compressed(tonic::codec::CompressionEncoding::Gzip)
            .accept_compressed(tonic::codec::CompressionEncoding::Deflate)
            .max_decoding_message_size($bytes)
    };
}
pub(super) use accepting;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Method {
    /// The `grpc.method` label.
    pub(super) name: &'static str,
    pub(super) kind: Kind,
    /// Its place among all the methods, below [`Method::count`].
    pub(super) number: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// An RPC of the knight service with one response.
    Unary,
    /// An RPC of the knight service with a stream of responses.
    Stream,
    HealthCheck,
    HealthWatch,
    Reflection,
    AlphaReflection,
}

/// A request extension: how the messages of a call are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Format {
    #[default]
    Proto,
    Json,
}

/// A request extension: the body is one message, without the five bytes that frame it in gRPC.
#[derive(Clone, Copy)]
pub(super) struct BareMessage {
    pub(super) length: Option<u64>,
    pub(super) is_compressed: bool,
}

/// The methods of the proto, and the standard ones.
static METHODS: LazyLock<HashMap<String, (Kind, usize), foldhash::fast::RandomState>> =
    LazyLock::new(|| {
        let standard = [
            ("grpc.health.v1.Health/Check", Kind::HealthCheck),
            ("grpc.health.v1.Health/Watch", Kind::HealthWatch),
            ("grpc.reflection.v1.ServerReflection/ServerReflectionInfo", Kind::Reflection),
            (
                "grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo",
                Kind::AlphaReflection,
            ),
        ];
        let service = pb::service();
        let ours = service.methods().map(|rpc| {
            let kind = if rpc.is_server_streaming() { Kind::Stream } else { Kind::Unary };
            (format!("{}/{}", service.full_name(), rpc.name()), kind)
        });
        let all = ours.chain(standard.map(|(name, kind)| (name.to_owned(), kind)));
        all.zip(1..).map(|((name, kind), number)| (name, (kind, number))).collect()
    });

impl Method {
    /// Every unknown path is `other`, so clients cannot make up metric labels.
    pub(super) fn at(path: &str) -> Self {
        Self::known_at(path).unwrap_or(Self { name: "other", kind: Kind::Unary, number: 0 })
    }

    pub(super) fn known_at(path: &str) -> Option<Self> {
        let (name, &(kind, number)) = METHODS.get_key_value(path.strip_prefix('/')?)?;
        Some(Self { name, kind, number })
    }

    pub(super) fn count() -> usize {
        METHODS.len() + 1
    }

    pub(super) fn streams(self) -> bool {
        !matches!(self.kind, Kind::Unary | Kind::HealthCheck)
    }

    /// Whether a call stays open for as long as its client likes, with no last message.
    pub(super) fn is_endless(self) -> bool {
        self.streams() && self.kind != Kind::Stream
    }
}

/// Whether a request is gRPC of this `kind`, which is "" or a form of "-web", with protobuf messages.
pub(super) fn is_grpc(headers: &http::HeaderMap, kind: &str) -> bool {
    let suffix = headers.get(&http::header::CONTENT_TYPE).and_then(|value| {
        let essence = value.as_bytes().split(|&byte| byte == b';').next()?.trim_ascii_end();
        essence.strip_prefix(b"application/grpc")?.strip_prefix(kind.as_bytes())
    });
    matches!(suffix, Some(b"" | b"+proto"))
}

/// The answer to a request that is no gRPC call. tonic checks neither the method nor the type.
pub(super) fn refuse_unless_grpc(request: &Request<Body>) -> Option<Response<Body>> {
    let refusal = if !is_grpc(request.headers(), "") {
        Response::builder().status(StatusCode::UNSUPPORTED_MEDIA_TYPE)
    } else if request.method() != http::Method::POST {
        Response::builder().status(StatusCode::METHOD_NOT_ALLOWED).header(ALLOW, "POST")
    } else {
        return None;
    };
    Some(refusal.body(Body::empty()).expect("its parts are constants"))
}

/// A status code as gRPC spells it.
pub(super) fn status_name(code: Code) -> &'static str {
    match code {
        Code::Ok => "OK",
        Code::Cancelled => "CANCELLED",
        Code::Unknown => "UNKNOWN",
        Code::InvalidArgument => "INVALID_ARGUMENT",
        Code::DeadlineExceeded => "DEADLINE_EXCEEDED",
        Code::NotFound => "NOT_FOUND",
        Code::AlreadyExists => "ALREADY_EXISTS",
        Code::PermissionDenied => "PERMISSION_DENIED",
        Code::ResourceExhausted => "RESOURCE_EXHAUSTED",
        Code::FailedPrecondition => "FAILED_PRECONDITION",
        Code::Aborted => "ABORTED",
        Code::OutOfRange => "OUT_OF_RANGE",
        Code::Unimplemented => "UNIMPLEMENTED",
        Code::Internal => "INTERNAL",
        Code::Unavailable => "UNAVAILABLE",
        Code::DataLoss => "DATA_LOSS",
        Code::Unauthenticated => "UNAUTHENTICATED",
    }
}
