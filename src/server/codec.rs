//! A codec that leaves messages encoded.
//!
//! tonic runs its codec on an I/O thread, before admission and without the limits. Decoding a large
//! request and encoding a large response are real work, so the handlers do both, wherever they do
//! the rest of the call's work.

use std::marker::PhantomData;

use bytes::{Buf, BufMut, Bytes};
use prost::Message;
use tonic::Status;
use tonic::codec::{BufferSettings, DecodeBuf, Decoder, EncodeBuf, Encoder};

use crate::api::Error;

/// Up to this size a message is cheap to decode on an I/O thread, and not worth counting as memory.
pub(super) const SMALL_MESSAGE: usize = 16 << 10;

/// The bytes of an `M`.
pub(super) struct Encoded<M> {
    bytes: Bytes,
    message: PhantomData<fn() -> M>,
}

impl<M> Encoded<M> {
    pub(super) fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

impl<M: Message + Default> Encoded<M> {
    pub(super) fn new(message: &M) -> Self {
        Self { bytes: message.encode_to_vec().into(), message: PhantomData }
    }

    pub(super) fn decode(&self) -> Result<M, Error> {
        M::decode(self.bytes()).map_err(undecodable)
    }
}

pub(super) fn undecodable(cause: impl std::fmt::Display) -> Error {
    Error::invalid("request", format!("{cause}; send one message of this RPC's request type"))
}

pub(super) struct Codec<Response, Request>(PhantomData<fn(Response) -> Request>);

impl<Response, Request> Default for Codec<Response, Request> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

/// Most messages are tiny, and tonic's default is two buffers of 8 KiB for each call.
fn small_buffers() -> BufferSettings {
    BufferSettings::new(512, 32 << 10)
}

impl<Response: 'static, Request: 'static> tonic::codec::Codec for Codec<Response, Request> {
    type Encode = Encoded<Response>;
    type Decode = Encoded<Request>;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self::default()
    }

    fn decoder(&mut self) -> Self {
        Self::default()
    }
}

impl<Response, Request> Encoder for Codec<Response, Request> {
    type Item = Encoded<Response>;
    type Error = Status;

    fn encode(&mut self, item: Self::Item, buffer: &mut EncodeBuf<'_>) -> Result<(), Status> {
        buffer.put_slice(&item.bytes);
        Ok(())
    }

    fn buffer_settings(&self) -> BufferSettings {
        small_buffers()
    }
}

impl<Response, Request> Decoder for Codec<Response, Request> {
    type Item = Encoded<Request>;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<Self::Item>, Status> {
        Ok(Some(Encoded { bytes: buffer.copy_to_bytes(buffer.remaining()), message: PhantomData }))
    }

    fn buffer_settings(&self) -> BufferSettings {
        small_buffers()
    }
}
