//! What a request holds, read from its bytes before it is decoded.
//!
//! An empty element is two bytes on the wire and up to a hundred in memory, so a request within the
//! size limit can decode to hundreds of megabytes. An outline counts the lists and keeps none of them.
//! It also gives the log one short line, such as `board.size=100 board.blocked[3] start.name=A1`.
//! The fields are found in the proto's descriptors, so a new one needs no change here.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use bytes::Bytes;
use prost::Message;
use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};
use prost_reflect::{DynamicMessage, FieldDescriptor, Kind, MessageDescriptor, Value};

use super::codec::undecodable;
use crate::api::{Error, Limit, Limits};

/// A string is shown only if it is a word of at most this length, like the name of a square.
const WORD_BYTES: usize = 24;

pub(crate) enum Summary {
    /// A small request is read only if its call is logged, which few are.
    Unread(fn() -> MessageDescriptor, Bytes),
    Text(String),
}

impl Summary {
    pub(crate) fn text(&self) -> String {
        match self {
            Self::Unread(kind, request) => Outline::read(&kind(), request).0.text(),
            Self::Text(text) => text.clone(),
        }
    }
}

/// The fields that were found, by number.
#[derive(Default)]
pub(super) struct Outline(BTreeMap<u32, (FieldDescriptor, Field)>);

enum Field {
    /// The elements are not read, so they must hold no lists of their own.
    List {
        count: u64,
        first_empty: Option<u64>,
    },
    Message(Outline),
    Scalar(String),
}

impl Outline {
    /// Of a malformed request, it has what came before the fault.
    pub(super) fn read(kind: &MessageDescriptor, request: &[u8]) -> (Self, Result<(), Error>) {
        let mut outline = Self::default();
        let outcome = outline.scan(kind, request);
        (outline, outcome)
    }

    /// A message may be given many times, and protobuf then joins its lists.
    fn scan(&mut self, kind: &MessageDescriptor, mut bytes: &[u8]) -> Result<(), Error> {
        while !bytes.is_empty() {
            let whole = bytes;
            let (number, wire_type) = decode_key(&mut bytes).map_err(undecodable)?;
            let contents = if wire_type == WireType::LengthDelimited {
                let length = decode_varint(&mut bytes).map_err(undecodable)? as usize;
                Some(bytes.split_off(..length).ok_or_else(|| undecodable("it is cut short"))?)
            } else {
                skip_field(wire_type, number, &mut bytes, DecodeContext::default())
                    .map_err(undecodable)?;
                None
            };
            let (field, found) = match self.0.entry(number) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(place) => {
                    let Some(field) = kind.get_field(number) else { continue };
                    let found = match (field.kind(), contents) {
                        _ if field.is_list() => Field::List { count: 0, first_empty: None },
                        (Kind::Message(_), _) => Field::Message(Self::default()),
                        (_, Some(string)) => Field::Scalar(word(string)),
                        _ => Field::Scalar(number_text(
                            kind,
                            &field,
                            &whole[..whole.len() - bytes.len()],
                        )?),
                    };
                    place.insert((field, found))
                }
            };
            match (found, field.kind(), contents) {
                (Field::List { count, first_empty }, kind, _) => {
                    *first_empty =
                        first_empty.or(contents.filter(|it| it.is_empty()).map(|_| *count));
                    *count += contents.map_or(1, |list| elements(&kind, list));
                }
                (Field::Message(inner), Kind::Message(kind), Some(bytes)) => {
                    inner.scan(&kind, bytes)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Each list and scalar, with its full name.
    fn leaves(&self) -> Vec<(String, &FieldDescriptor, &Field)> {
        let leaves = self.0.values().flat_map(|(field, found)| match found {
            Field::Message(inner) => {
                let within =
                    |(name, inner, found)| (format!("{}.{name}", field.name()), inner, found);
                inner.leaves().into_iter().map(within).collect()
            }
            _ => vec![(field.name().to_owned(), field, found)],
        });
        leaves.collect()
    }

    pub(super) fn text(&self) -> String {
        let words = self.leaves().into_iter().filter_map(|(name, _, found)| match found {
            Field::List { count, .. } => Some(format!("{name}[{count}]")),
            Field::Scalar(text) => Some(format!("{name}={text}")),
            Field::Message(_) => None,
        });
        words.collect::<Vec<_>>().join(" ")
    }

    /// Checks the lists against their limits, and bounds the memory that their elements decode to.
    pub(super) fn check(&self, limits: &Limits) -> Result<u64, Error> {
        let mut memory = 0;
        for (name, field, found) in self.leaves() {
            let (&Field::List { count, first_empty }, kind) = (found, field.kind()) else {
                continue;
            };
            if let Some(limit) = kind.as_message().and_then(|it| Limit::on_list_of(it.name())) {
                limits.check(limit, &name, count)?;
            }
            // A grid may be as tall as the size of a request allows, but it must pay for its rows.
            if let (Kind::String, Some(row)) =
                (&kind, first_empty.filter(|_| count > limits.squares))
            {
                let problem = format!("row {row} is empty; give every row at least one square");
                return Err(Error::invalid(name, problem));
            }
            // A vector may have just doubled, and the shortest string still takes an allocation.
            let allocation = if kind.wire_type() == WireType::LengthDelimited { 16 } else { 0 };
            memory += count * (2 * decoded_size(&kind) + allocation);
        }
        Ok(memory)
    }
}

/// How many elements of a list one length-delimited value holds: numbers are packed.
fn elements(kind: &Kind, bytes: &[u8]) -> u64 {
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

fn word(string: &[u8]) -> String {
    if (1..=WORD_BYTES).contains(&string.len()) && string.iter().all(u8::is_ascii_alphanumeric) {
        String::from_utf8_lossy(string).into_owned()
    } else {
        format!("({} bytes)", string.len())
    }
}

/// The value of a field that is a number, a flag or an enum.
fn number_text(
    kind: &MessageDescriptor,
    field: &FieldDescriptor,
    encoded: &[u8],
) -> Result<String, Error> {
    let mut message = DynamicMessage::new(kind.clone());
    message.merge(encoded).map_err(undecodable)?;
    Ok(match (&*message.get_field(field), field.kind()) {
        (&Value::EnumNumber(number), Kind::Enum(names)) => {
            names.get_value(number).map_or(number.to_string(), |value| value.name().to_owned())
        }
        (Value::Bool(flag), _) => flag.to_string(),
        (Value::I32(number), _) => number.to_string(),
        (Value::I64(number), _) => number.to_string(),
        (other, _) => format!("{other:?}"),
    })
}

#[cfg(test)]
mod tests {
    use prost::Name;

    use super::*;
    use crate::api::pb;

    #[test]
    fn it_shows_numbers_and_words_and_counts_the_rest() {
        let square = |name: &str| pb::Square { name: name.into(), ..Default::default() };
        let (size, blocked) = (Some(100), vec![square("B2"); 3]);
        let request = pb::StreamLayersRequest {
            board: Some(pb::Board { size, blocked, fen: "8/8\n".into(), ..Default::default() }),
            start: Some(square("A1")),
            steps: Some(-30),
            edge_rule: pb::EdgeRule::LegalOnly.into(),
            exact: true,
            ..Default::default()
        };
        let (kind, bytes) = (pb::descriptor::<pb::StreamLayersRequest>(), request.encode_to_vec());
        let whole = "board.size=100 board.fen=(4 bytes) board.blocked[3] start.name=A1 steps=-30 \
                     edge_rule=EDGE_RULE_LEGAL_ONLY exact=true";
        assert_eq!(Outline::read(&kind, &bytes).0.text(), whole);
        for length in 0..bytes.len() {
            assert!(
                whole.starts_with(&Outline::read(&kind, &bytes[..length]).0.text()),
                "cut at {length}"
            );
        }
    }

    #[test]
    fn no_list_of_a_request_lies_within_another() {
        fn depth(message: &MessageDescriptor) -> usize {
            let lists = |field: FieldDescriptor| {
                usize::from(field.is_list()) + field.kind().as_message().map_or(0, depth)
            };
            message.fields().map(lists).max().unwrap_or(0)
        }
        assert_eq!(pb::service().methods().map(|rpc| depth(&rpc.input())).max(), Some(1));
    }

    /// The memory that the scan counts for the lists alone.
    fn counted<M: Name>(bytes: &[u8]) -> usize {
        Outline::read(&pb::descriptor::<M>(), bytes).0.check(&Limits::DEFAULT).unwrap() as usize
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
