//! The one place that gives each error a gRPC status.

use std::collections::HashMap;
use std::time::Duration;

use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use super::Error;

/// The `domain` of every `google.rpc.ErrorInfo`.
const DOMAIN: &str = "knight.v1";

/// How long a client should wait before it tries an unavailable server again, if no more is known.
pub(crate) const RETRY_DELAY: Duration = Duration::from_millis(250);

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        error.into_status(RETRY_DELAY)
    }
}

impl Error {
    /// The status, which asks for this delay if the call is worth another try.
    pub(crate) fn into_status(self, retry_delay: Duration) -> Status {
        // The header counts milliseconds, and the two must agree.
        let milliseconds = retry_delay.as_millis() as u64;
        let mut details = ErrorDetails::new();
        let mut facts = HashMap::new();
        let (code, reason) = match &self {
            Self::Invalid { field, problem } => {
                details.add_bad_request_violation(field, problem);
                (Code::InvalidArgument, "INVALID_FIELD")
            }
            Self::Exceeded { limit, .. } => {
                facts.insert("flag".to_owned(), limit.flag().to_owned());
                (Code::ResourceExhausted, "LIMIT_EXCEEDED")
            }
            Self::NeedsField(field) => {
                details.add_bad_request_violation(*field, "needed for an answer over 4 MiB");
                (Code::ResourceExhausted, "ANSWER_TOO_LARGE")
            }
            Self::Unavailable(_) => {
                details.set_retry_info(Some(Duration::from_millis(milliseconds)));
                (Code::Unavailable, "UNAVAILABLE")
            }
            Self::Inaccurate => (Code::ResourceExhausted, "INACCURATE"),
            Self::Deadline => (Code::DeadlineExceeded, "DEADLINE_EXCEEDED"),
            Self::Cancelled => (Code::Cancelled, "CANCELLED"),
            Self::NeedsComputeThread | Self::Internal => (Code::Internal, "INTERNAL"),
        };
        details.set_error_info(reason, DOMAIN, facts);
        let mut status = Status::with_error_details(code, self.to_string(), details);
        if code == Code::Unavailable {
            // gRPC's own retry policy reads this header and not `RetryInfo`.
            status.metadata_mut().insert("grpc-retry-pushback-ms", milliseconds.into());
        }
        status
    }
}
