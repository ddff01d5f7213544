//! Counts the lists of a request before it is decoded.
//!
//! An empty element is two bytes on the wire and up to a hundred in memory, so a request within the
//! size limit can decode to hundreds of megabytes. The walk follows the contract's descriptors, so
//! it covers a new field without being told.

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
    let mut census = Census { limits, lists: Vec::new() };
    census.visit(&method.input(), request, &mut Vec::new())?;
    let elements = census.lists.iter().map(|list| list.elements * list.element_bytes);
    Ok(request.len() as u64 + elements.sum::<u64>())
}

struct Census<'a> {
    limits: &'a Limits,
    /// One for each field, since protobuf merges the lists of a message that is given twice.
    lists: Vec<List>,
}

struct List {
    field: FieldDescriptor,
    elements: u64,
    /// In a vector that has just doubled, with the smallest allocations for its strings.
    element_bytes: u64,
}

impl Census<'_> {
    /// No message of the contract contains itself, so the depth is bounded.
    fn visit(
        &mut self,
        message: &MessageDescriptor,
        mut bytes: &[u8],
        path: &mut Vec<FieldDescriptor>,
    ) -> Result<(), Error> {
        while !bytes.is_empty() {
            let (number, wire_type) = decode_key(&mut bytes).map_err(undecodable)?;
            let field = message.get_field(number);
            let Some(field) = field.filter(|_| wire_type == WireType::LengthDelimited) else {
                skip_field(wire_type, number, &mut bytes, DecodeContext::default())
                    .map_err(undecodable)?;
                continue;
            };
            let length = decode_varint(&mut bytes).map_err(undecodable)? as usize;
            let value = bytes.split_off(..length).ok_or_else(|| undecodable("it is cut short"))?;
            if field.is_list() {
                self.count(&field, value, path)?;
            }
            if let Kind::Message(inner) = field.kind() {
                path.push(field);
                self.visit(&inner, value, path)?;
                path.pop();
            }
        }
        Ok(())
    }

    fn count(
        &mut self,
        field: &FieldDescriptor,
        element: &[u8],
        path: &[FieldDescriptor],
    ) -> Result<(), Error> {
        let kind = field.kind();
        let (limit, size) = match kind.as_message().map(MessageDescriptor::name) {
            Some("Query") => (Some((Limit::Queries, self.limits.queries)), size_of::<pb::Query>()),
            Some(_) => (Some((Limit::Squares, self.limits.squares)), size_of::<pb::Square>()),
            None => (None, size_of::<String>()),
        };
        let index = self.lists.iter().position(|list| list.field == *field).unwrap_or_else(|| {
            let element_bytes = 2 * size as u64 + 16;
            self.lists.push(List { field: field.clone(), elements: 0, element_bytes });
            self.lists.len() - 1
        });
        self.lists[index].elements += 1;
        let elements = self.lists[index].elements;

        let name =
            || path.iter().chain([field]).map(FieldDescriptor::name).collect::<Vec<_>>().join(".");
        match limit {
            Some((limit, allowed)) if elements > allowed => {
                Err(Error::exceeded(format!("{}: it has", name()), limit, allowed, "list fewer"))
            }
            // A grid may be as tall as the request's size allows, but not for the price of empty rows.
            None if element.is_empty() => Err(Error::invalid(
                name(),
                format!(
                    "row {} is empty; give every row the same length, at least 1",
                    elements - 1
                ),
            )),
            _ => Ok(()),
        }
    }
}
