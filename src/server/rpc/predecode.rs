//! Counts the lists of a request before it is decoded.
//!
//! An empty element is two bytes on the wire and up to a hundred in memory, so a request within the
//! size limit can decode to hundreds of megabytes. The lists are found in the proto's descriptors,
//! so a new one is counted without a change here.

use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};
use prost_reflect::{FieldDescriptor, Kind, MessageDescriptor};

use super::codec::undecodable;
use crate::api::{Error, Limit, Limits};

/// Checks the lists in an encoded message, and bounds the memory that it decodes to.
pub(super) fn check(
    kind: &MessageDescriptor,
    request: &[u8],
    limits: &Limits,
) -> Result<u64, Error> {
    let memory = lists(kind).into_iter().map(|path| check_list(&path, request, limits));
    Ok(request.len() as u64 + memory.sum::<Result<u64, _>>()?)
}

/// The fields that lead to each list in a message. No message of the proto contains itself.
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
    let numbers: Vec<_> = path.iter().map(FieldDescriptor::number).collect();
    let (mut count, mut first_empty) = (0, None);
    for_each_at(&numbers, request, &mut |value| {
        first_empty = first_empty.or(value.is_some_and(<[u8]>::is_empty).then_some(count));
        count += value.map_or(1, |bytes| elements(&kind, bytes));
    })?;

    if let Some(limit) = kind.as_message().and_then(|message| Limit::on_list_of(message.name())) {
        limits.check(limit, &name, count)?;
    }
    // A grid may be as tall as the size of a request allows, but it must pay for its rows.
    if let (Kind::String, Some(row)) = (&kind, first_empty.filter(|_| count > limits.squares)) {
        return Err(Error::invalid(
            name,
            format!("row {row} is empty; give every row at least one square"),
        ));
    }
    // A vector may have just doubled, and the shortest string still takes an allocation.
    let allocation = if kind.wire_type() == WireType::LengthDelimited { 16 } else { 0 };
    Ok(count * (2 * decoded_size(&kind) + allocation))
}

/// How many elements of a list one length-delimited value holds: numbers are packed.
pub(super) fn elements(kind: &Kind, bytes: &[u8]) -> u64 {
    (match kind.wire_type() {
        // Only the last byte of a varint has its top bit clear.
        WireType::Varint => bytes.iter().filter(|&&byte| byte < 0x80).count(),
        WireType::ThirtyTwoBit => bytes.len() / 4,
        WireType::SixtyFourBit => bytes.len() / 8,
        _ => 1,
    }) as u64
}

/// An upper bound on the size of the Rust value that prost makes, leaving out what it points to.
fn decoded_size(kind: &Kind) -> u64 {
    let field_size = |field: FieldDescriptor| match field.kind() {
        _ if field.is_list() => size_of::<Vec<u8>>() as u64,
        kind => decoded_size(&kind).next_multiple_of(8) + 8 * u64::from(field.supports_presence()),
    };
    match kind {
        Kind::Message(message) => message.fields().map(field_size).sum(),
        Kind::String | Kind::Bytes => size_of::<String>() as u64,
        Kind::Double
        | Kind::Int64
        | Kind::Uint64
        | Kind::Sint64
        | Kind::Fixed64
        | Kind::Sfixed64 => 8,
        _ => 4,
    }
}

/// Visits every value at a path of field numbers, with its bytes if it is length-delimited. A
/// message may be given many times, and protobuf then joins its lists.
fn for_each_at(
    path: &[u32],
    mut bytes: &[u8],
    visit: &mut impl FnMut(Option<&[u8]>),
) -> Result<(), Error> {
    let [wanted, inner_path @ ..] = path else {
        visit(Some(bytes));
        return Ok(());
    };
    while !bytes.is_empty() {
        let (number, wire_type) = decode_key(&mut bytes).map_err(undecodable)?;
        if (number, wire_type) == (*wanted, WireType::LengthDelimited) {
            let length = decode_varint(&mut bytes).map_err(undecodable)? as usize;
            let value = bytes.split_off(..length).ok_or_else(|| undecodable("it is cut short"))?;
            for_each_at(inner_path, value, visit)?;
            continue;
        }
        skip_field(wire_type, number, &mut bytes, DecodeContext::default()).map_err(undecodable)?;
        if number == *wanted && inner_path.is_empty() {
            visit(None);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use prost::{Message, Name};

    use super::*;
    use crate::api::pb;

    /// The memory that the scan counts for the lists alone.
    fn counted<M: Name>(bytes: &[u8]) -> usize {
        check(&pb::descriptor::<M>(), bytes, &Limits::DEFAULT).unwrap() as usize - bytes.len()
    }

    #[test]
    fn numbers_are_counted_packed_or_not() {
        let moves: Vec<i64> = (-500..500).map(|n| n * n * n).collect();
        let mut bytes =
            pb::MapDistancesResponse { moves: moves.clone(), ..Default::default() }.encode_to_vec();
        assert_eq!(counted::<pb::MapDistancesResponse>(&bytes), 2 * 8 * 1_000);
        prost::encoding::sint64::encode_repeated(2, &moves, &mut bytes);
        assert_eq!(counted::<pb::MapDistancesResponse>(&bytes), 2 * 8 * 2_000);

        let layer =
            pb::StreamLayersResponse { probabilities: vec![0.0; 700], ..Default::default() };
        assert_eq!(counted::<pb::StreamLayersResponse>(&layer.encode_to_vec()), 2 * 8 * 700);
    }

    #[test]
    fn a_list_of_any_message_is_counted_at_its_decoded_size() {
        fn assert_bounded<M: Name>() {
            let bound = decoded_size(&Kind::Message(pb::descriptor::<M>())) as usize;
            assert!((size_of::<M>()..=2 * size_of::<M>()).contains(&bound), "{}: {bound}", M::NAME);
        }
        assert_bounded::<pb::Square>();
        assert_bounded::<pb::Query>();
        assert_bounded::<pb::FindPathResponse>();

        let results = vec![pb::FindPathResponse::default(); 200_000];
        let least = size_of_val(&*results);
        let bytes = pb::BatchFindPathsResponse { results }.encode_to_vec();
        assert!(counted::<pb::BatchFindPathsResponse>(&bytes) >= least);
    }
}
