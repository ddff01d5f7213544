//! The one place that gives each error a gRPC status, and reads a fault back from one.

use std::collections::BTreeMap;
use std::time::Duration;

use prost::Message;
use prost_reflect::prost_types::Any;
use tonic::{Code, Status};
use tonic_types::pb::bad_request::FieldViolation;
use tonic_types::{StatusExt, pb};

use super::{Error, Fault};

/// The `domain` of every `google.rpc.ErrorInfo`.
const DOMAIN: &str = "knight.v1";

/// How long a client should wait before it tries an unavailable server again, if no more is known.
pub(crate) const RETRY_DELAY: Duration = Duration::from_millis(250);

/// `google.rpc.ErrorInfo`. tonic's has a hash map, whose order would change the bytes of a status.
#[derive(Message)]
struct ErrorInfo {
    #[prost(string, tag = "1")]
    reason: String,
    #[prost(string, tag = "2")]
    domain: String,
    #[prost(btree_map = "string, string", tag = "3")]
    metadata: BTreeMap<String, String>,
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        error.into_status(RETRY_DELAY)
    }
}

impl Error {
    /// The status, which asks for this delay if the call is worth another try.
    pub(crate) fn into_status(self, retry_delay: Duration) -> Status {
        let (code, reason) = match self {
            Self::Invalid(_) => (Code::InvalidArgument, "INVALID_FIELD"),
            Self::Exceeded(_) => (Code::ResourceExhausted, "LIMIT_EXCEEDED"),
            Self::NeedsField(_) | Self::TooLarge(_) => {
                (Code::ResourceExhausted, "ANSWER_TOO_LARGE")
            }
            Self::NoPuzzle(_) => (Code::ResourceExhausted, "NO_PUZZLE_FOUND"),
            Self::Unavailable(_) => (Code::Unavailable, "UNAVAILABLE"),
            Self::Inaccurate => (Code::ResourceExhausted, "INACCURATE"),
            Self::Deadline => (Code::DeadlineExceeded, "DEADLINE_EXCEEDED"),
            Self::Cancelled => (Code::Cancelled, "CANCELLED"),
            Self::NeedsComputeThread | Self::Internal => (Code::Internal, "INTERNAL"),
        };
        // The header counts milliseconds, and the two must agree.
        let (fault, milliseconds) = (self.fault(), retry_delay.as_millis() as u64);
        let mut details = Vec::new();
        if code == Code::Unavailable {
            let retry_delay = Duration::from_millis(milliseconds).try_into().ok();
            details.push(detail("RetryInfo", &pb::RetryInfo { retry_delay }));
        }
        let (reason, domain, metadata) = (reason.into(), DOMAIN.into(), fault.to_metadata());
        details.push(detail("ErrorInfo", &ErrorInfo { reason, domain, metadata }));
        if let Self::Invalid(_) | Self::NeedsField(_) | Self::TooLarge(_) | Self::NoPuzzle(_) = self
        {
            let (field, description) = (fault.field.clone(), fault.plain_message(""));
            let field_violations =
                vec![FieldViolation { field, description, ..Default::default() }];
            details.push(detail("BadRequest", &pb::BadRequest { field_violations }));
        }

        let message = fault.plain_message(&fault.field);
        let details = pb::Status { code: code as i32, message: message.clone(), details };
        let mut status = Status::with_details(code, message, details.encode_to_vec().into());
        if code == Code::Unavailable {
            // gRPC's own retry policy reads this header and not `RetryInfo`.
            status.metadata_mut().insert("grpc-retry-pushback-ms", milliseconds.into());
        }
        status
    }
}

fn detail(name: &str, message: &impl Message) -> Any {
    let type_url = format!("type.googleapis.com/google.rpc.{name}");
    Any { type_url, value: message.encode_to_vec() }
}

impl Fault {
    /// `None` for a status that a proxy, gRPC itself or release 0.1 made.
    pub(crate) fn of(status: &Status) -> Option<Self> {
        let mut info = status.get_details_error_info().filter(|info| info.domain == DOMAIN)?;
        Self::from_metadata(|key| info.metadata.remove(key))
    }
}
