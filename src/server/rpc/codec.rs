//! A codec that leaves messages encoded.
//!
//! tonic runs its codec on an I/O thread, before admission and without the limits. Decoding a large
//! request and encoding a large response are real work, so the handlers do both, wherever they do
//! the rest of the call's work.

use std::marker::PhantomData;

use bytes::{Buf, BufMut, Bytes};
use prost::Message;
use prost::encoding::{WireType, encode_key, encode_varint};
use tonic::Status;
use tonic::codec::{BufferSettings, DecodeBuf, Decoder, EncodeBuf, Encoder};

use super::json;
use crate::api::{Error, pb};
use crate::server::pool::Account;
use crate::solver::Lease;

/// Even copying more than this takes milliseconds, so an I/O thread first hands its other tasks on.
const HUGE_MESSAGE: usize = 4 << 20;

/// How many doubles are copied at a time.
const BLOCK: usize = 256;

/// The work of writing a byte of JSON, and how many copies of that byte can be on their way.
const JSON_BYTE_WORK: u64 = 5;
const JSON_COPIES: u64 = 3;

/// The bytes of an `M`, in the binary encoding or in JSON.
pub(in crate::server) struct Encoded<M> {
    bytes: Bytes,
    /// The contents of a packed field that `bytes` leads up to.
    doubles: Vec<f64>,
    message: PhantomData<fn() -> M>,
}

impl<M> Encoded<M> {
    fn from_bytes(bytes: Bytes) -> Self {
        Self { bytes, doubles: Vec::new(), message: PhantomData }
    }

    pub(super) fn len(&self) -> usize {
        self.bytes.len() + size_of_val(&*self.doubles)
    }

    /// The whole of a request.
    pub(super) fn bytes(&self) -> &Bytes {
        &self.bytes
    }

    fn write(&self, buffer: &mut impl BufMut) {
        buffer.put_slice(&self.bytes);
        for doubles in self.doubles.chunks(BLOCK) {
            let mut block = [[0; 8]; BLOCK];
            block.iter_mut().zip(doubles).for_each(|(bytes, double)| *bytes = double.to_le_bytes());
            buffer.put_slice(block[..doubles.len()].as_flattened());
        }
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

impl Encoded<pb::StreamLayersResponse> {
    /// The same bytes as [`new`](Self::new) gives. Doubles need no encoding, so where they come last
    /// they are left to be copied once, in blocks, straight into tonic's buffer.
    pub(super) fn layer(mut layer: pb::StreamLayersResponse) -> Self {
        const PROBABILITIES: u32 = 5;
        if layer.exact.is_some() || layer.target_chance.is_some() || layer.probabilities.is_empty()
        {
            return Self::new(&layer);
        }
        let doubles = std::mem::take(&mut layer.probabilities);
        let mut bytes = layer.encode_to_vec();
        encode_key(PROBABILITIES, WireType::LengthDelimited, &mut bytes);
        encode_varint(size_of_val(&*doubles) as u64, &mut bytes);
        Self { doubles, ..Self::from_bytes(bytes.into()) }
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
            tokio::task::block_in_place(|| item.write(buffer));
        } else {
            item.write(buffer);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_layer_has_the_bytes_that_prost_gives_it() {
        for (length, is_exact) in
            [(0, false), (1, false), (2, false), (256, false), (700, false), (9, true)]
        {
            let layer = pb::StreamLayersResponse {
                step: Some(3),
                survival: Some(0.5),
                log10_survival: Some(-0.3),
                window: Some(pb::Window::default()),
                probabilities: (0..length).map(|n| f64::from(n) / 7.0).collect(),
                exact: is_exact.then(pb::ExactLayer::default),
                target_chance: (length == 1).then_some(0.25),
            };
            let (encoded, mut bytes) = (Encoded::layer(layer.clone()), Vec::new());
            encoded.write(&mut bytes);
            assert_eq!((encoded.len(), bytes), (layer.encoded_len(), layer.encode_to_vec()));
        }
    }
}
