//! A gRPC status as Connect writes it.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use http::StatusCode;
use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage};
use serde_json::{Value, json};
use tonic::{Code, Status};

use crate::server::grpc::status_name;

static DETAILS: LazyLock<DescriptorPool> = LazyLock::new(|| {
    DescriptorPool::decode(tonic_types::pb::FILE_DESCRIPTOR_SET)
        .expect("tonic's descriptors are valid")
});

/// Each detail comes in the binary encoding, which Connect's clients read, and under `debug` as JSON.
pub(super) fn to_json(status: &Status) -> Value {
    let details = tonic_types::pb::Status::decode(status.details()).unwrap_or_default().details;
    let details = details.iter().map(|detail| {
        let name = detail.type_url.rsplit('/').next().unwrap_or_default();
        let readable = DETAILS
            .get_message_by_name(name)
            .and_then(|kind| DynamicMessage::decode(kind, &*detail.value).ok());
        json!({ "type": name, "value": STANDARD_NO_PAD.encode(&detail.value), "debug": readable })
    });
    // Connect spells one name differently.
    let code = status_name(status.code()).to_lowercase().replace("cancelled", "canceled");
    json!({ "code": code, "message": status.message(), "details": details.collect::<Vec<_>>() })
}

pub(super) fn http_status(code: Code) -> StatusCode {
    match code {
        Code::Cancelled => StatusCode::from_u16(499).expect("it has three digits"),
        Code::InvalidArgument | Code::FailedPrecondition | Code::OutOfRange => {
            StatusCode::BAD_REQUEST
        }
        Code::DeadlineExceeded => StatusCode::GATEWAY_TIMEOUT,
        Code::NotFound => StatusCode::NOT_FOUND,
        Code::ResourceExhausted => StatusCode::TOO_MANY_REQUESTS,
        Code::Unimplemented => StatusCode::NOT_IMPLEMENTED,
        Code::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        // The server gives none of the other codes that Connect tells apart.
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    }
}
