//! Counts the lists of a request before it is decoded.
//!
//! An empty element is two bytes on the wire and up to a hundred in memory, so a request within the
//! size limit can decode to hundreds of megabytes. The lists are found in the contract's
//! descriptors, so a new one is counted without a change here.

use std::sync::LazyLock;

use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};
use prost_reflect::{DescriptorPool, FieldDescriptor, Kind, MessageDescriptor};

use super::codec::undecodable;
use crate::api::{Error, Limit, Limits, pb};

static CONTRACT: LazyLock<DescriptorPool> = LazyLock::new(|| {
    DescriptorPool::decode(pb::DESCRIPTORS).expect("the build wrote valid descriptors")
});

/// Checks the lists in a request to the named RPC, and bounds the memory that it decodes to.
pub(super) fn check(rpc: &str, request: &[u8], limits: &Limits) -> Result<u64, Error> {
    let service = CONTRACT.services().next().ok_or(Error::Internal)?;
    let method = service.methods().find(|method| method.name() == rpc).ok_or(Error::Internal)?;
    let lists = lists(&method.input());
    let memory = lists.iter().map(|path| check_list(path, request, limits));
    Ok(request.len() as u64 + memory.sum::<Result<u64, _>>()?)
}

/// The fields that lead to each list in a message. No message of the contract contains itself.
fn lists(message: &MessageDescriptor) -> Vec<Vec<FieldDescriptor>> {
    let mut paths = Vec::new();
    for field in message.fields() {
        if field.is_list() {
            paths.push(vec![field.clone()]);
        }
        if let Kind::Message(inner) = field.kind() {
            paths
                .extend(lists(&inner).into_iter().map(|rest| [vec![field.clone()], rest].concat()));
        }
    }
    paths
}

fn check_list(path: &[FieldDescriptor], request: &[u8], limits: &Limits) -> Result<u64, Error> {
    let name = path.iter().map(FieldDescriptor::name).collect::<Vec<_>>().join(".");
    let kind = path[path.len() - 1].kind();
    let (limit, element_size) = match kind.as_message().map(MessageDescriptor::name) {
        Some("Query") => (Some((Limit::Queries, limits.queries)), size_of::<pb::Query>()),
        Some(_) => (Some((Limit::Squares, limits.squares)), size_of::<pb::Square>()),
        None => (None, size_of::<String>()),
    };

    let numbers: Vec<_> = path.iter().map(FieldDescriptor::number).collect();
    let (mut count, mut first_empty) = (0, None);
    for_each_at(&numbers, request, &mut |element| {
        first_empty = first_empty.or(element.is_empty().then_some(count));
        count += 1;
    })?;
    match (limit, first_empty) {
        (Some((limit, allowed)), _) if count > allowed => {
            Err(Error::exceeded(format!("{name}: {count} is"), limit, allowed, "list fewer"))
        }
        // A grid may be as tall as the size of a request allows, but it must pay for its rows.
        (None, Some(row)) if count > limits.squares => Err(Error::invalid(
            name,
            format!("row {row} is empty; give every row a square or more"),
        )),
        // A vector may have just doubled, and the shortest string still takes an allocation.
        _ => Ok(count * (2 * element_size as u64 + 16)),
    }
}

/// Visits every value at a path of field numbers. A message may be given many times, and protobuf
/// then joins its lists.
fn for_each_at(path: &[u32], mut bytes: &[u8], visit: &mut impl FnMut(&[u8])) -> Result<(), Error> {
    let [wanted, inner_path @ ..] = path else {
        visit(bytes);
        return Ok(());
    };
    while !bytes.is_empty() {
        let (number, wire_type) = decode_key(&mut bytes).map_err(undecodable)?;
        if (number, wire_type) == (*wanted, WireType::LengthDelimited) {
            let length = decode_varint(&mut bytes).map_err(undecodable)? as usize;
            let value = bytes.split_off(..length).ok_or_else(|| undecodable("it is cut short"))?;
            for_each_at(inner_path, value, visit)?;
        } else {
            skip_field(wire_type, number, &mut bytes, DecodeContext::default())
                .map_err(undecodable)?;
        }
    }
    Ok(())
}
