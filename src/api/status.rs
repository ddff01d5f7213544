//! The one place that gives each error a gRPC status.

use std::collections::HashMap;
use std::time::Duration;

use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use super::Error;

/// The `domain` of every `google.rpc.ErrorInfo`.
const DOMAIN: &str = "knight.v1";

/// How long a client should wait before it tries an unavailable server again.
const RETRY_DELAY: Duration = Duration::from_millis(250);

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        let mut details = ErrorDetails::new();
        let mut facts = HashMap::new();
        let (code, reason) = match &error {
            Error::Invalid { field, problem } => {
                details.add_bad_request_violation(field, problem);
                (Code::InvalidArgument, "INVALID_FIELD")
            }
            Error::Exceeded { limit, .. } => {
                facts.insert("flag".to_owned(), limit.flag().to_owned());
                (Code::ResourceExhausted, "LIMIT_EXCEEDED")
            }
            Error::NeedsField(field) => {
                details.add_bad_request_violation(*field, "needed for an answer over 4 MiB");
                (Code::ResourceExhausted, "ANSWER_TOO_LARGE")
            }
            Error::Unavailable(_) => {
                details.set_retry_info(Some(RETRY_DELAY));
                (Code::Unavailable, "UNAVAILABLE")
            }
            Error::Inaccurate => (Code::ResourceExhausted, "INACCURATE"),
            Error::Deadline => (Code::DeadlineExceeded, "DEADLINE_EXCEEDED"),
            Error::Cancelled => (Code::Cancelled, "CANCELLED"),
            Error::NeedsComputeThread | Error::Internal => (Code::Internal, "INTERNAL"),
        };
        details.set_error_info(reason, DOMAIN, facts);
        let mut status = Self::with_error_details(code, error.to_string(), details);
        if code == Code::Unavailable {
            // gRPC's own retry policy reads this header and not `RetryInfo`.
            status
                .metadata_mut()
                .insert("grpc-retry-pushback-ms", (RETRY_DELAY.as_millis() as u64).into());
        }
        status
    }
}
