//! The messages and the client, which `build.rs` generates from `proto/knight/v1/knight.proto`.

use std::sync::LazyLock;

pub(crate) use generated::*;
use prost_reflect::{DescriptorPool, MessageDescriptor, ServiceDescriptor};

#[allow(clippy::pedantic, clippy::allow_attributes_without_reason, reason = "generated code")]
mod generated {
    tonic::include_proto!("knight.v1");
}

tonic::include_proto!("knight.v1.rpcs");
pub(crate) use with_unary_rpcs;

/// The proto as a `FileDescriptorSet`, with its comments.
pub(crate) const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("knight.v1");

static POOL: LazyLock<DescriptorPool> = LazyLock::new(|| {
    DescriptorPool::decode(DESCRIPTORS).expect("the build wrote valid descriptors")
});

pub(crate) fn service() -> ServiceDescriptor {
    POOL.services().next().expect("the proto has a service")
}

pub(crate) fn descriptor<M: prost::Name>() -> MessageDescriptor {
    POOL.get_message_by_name(&M::full_name()).expect("the message was generated from the proto")
}
