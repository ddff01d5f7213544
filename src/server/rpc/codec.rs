//! A codec that leaves messages encoded.
//!
//! tonic runs its codec on an I/O thread, before admission and without the limits. Decoding a large
//! request and encoding a large response are real work, so the handlers do both, wherever they do
//! the rest of the call's work.

use std::marker::PhantomData;

use bytes::{Buf, BufMut, Bytes};
use tonic::Status;
use tonic::codec::{BufferSettings, DecodeBuf, Decoder, EncodeBuf, Encoder};

use super::json;
use crate::api::{Error, pb};
use crate::server::pool::Account;
use crate::solver::Lease;

/// Even copying more than this takes milliseconds, so an I/O thread first hands its other tasks on.
const HUGE_MESSAGE: usize = 4 << 20;

/// The work of writing a byte of JSON, and how many copies of that byte can be on their way.
const JSON_BYTE_WORK: u64 = 5;
const JSON_COPIES: u64 = 3;

/// The bytes of an `M`, in the binary encoding or in JSON.
pub(crate) struct Encoded<M> {
    bytes: Bytes,
    message: PhantomData<fn() -> M>,
}

impl<M> Encoded<M> {
    fn from_bytes(bytes: Bytes) -> Self {
        Self { bytes, message: PhantomData }
    }

    pub(super) fn len(&self) -> usize {
        self.bytes.len()
    }

    /// The whole of a request.
    pub(super) fn bytes(&self) -> &Bytes {
        &self.bytes
    }
}

impl<M: prost::Name + Default> Encoded<M> {
    pub(super) fn new(message: &M) -> Self {
        Self::from_bytes(message.encode_to_vec().into())
    }

    /// The work is no part of the call's budget, so a request fits it in either format or in neither.
    pub(super) fn json(message: &M, account: &Account, memory: &mut Lease) -> Result<Self, Error> {
        let report = |all: u64, new: u64| {
            memory.cover(JSON_COPIES * all)?;
            Ok(account.give_way(JSON_BYTE_WORK * new)?)
        };
        Ok(Self::from_bytes(
            json::from_binary(&pb::descriptor::<M>(), &message.encode_to_vec(), report)?.into(),
        ))
    }

    /// The same request in the binary encoding, given that this is JSON.
    pub(super) fn to_binary(&self) -> Result<Self, Error> {
        Ok(Self::from_bytes(json::to_binary(&pb::descriptor::<M>(), &self.bytes)?.into()))
    }

    pub(super) fn decode(&self) -> Result<M, Error> {
        M::decode(&*self.bytes).map_err(undecodable)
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
        buffer.reserve(item.len());
        if item.len() > HUGE_MESSAGE {
            tokio::task::block_in_place(|| buffer.put_slice(&item.bytes));
        } else {
            buffer.put_slice(&item.bytes);
        }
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
        Ok(Some(Encoded::from_bytes(buffer.copy_to_bytes(buffer.remaining()))))
    }

    fn buffer_settings(&self) -> BufferSettings {
        small_buffers()
    }
}
