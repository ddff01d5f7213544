//! A request in one short line, such as `board.size=100 board.blocked[3] start.name=A1 steps=30`.
//!
//! It is read from the wire with the proto's descriptors, so it covers every RPC, and a list costs
//! no memory however long it is.

use std::collections::BTreeMap;

use bytes::Bytes;
use prost::Message;
use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};
use prost_reflect::{DynamicMessage, FieldDescriptor, Kind, MessageDescriptor, Value};

use super::predecode::elements;

/// A string is shown only if it is a word of at most this length, like the name of a square.
const WORD_BYTES: usize = 24;

pub(crate) enum Summary {
    /// A small request is read only if its call is logged, which few are.
    Unread(fn() -> MessageDescriptor, Bytes),
    Text(String),
}

/// The fields that were found, by number.
type Fields = BTreeMap<u32, Field>;

enum Field {
    List(u64),
    Message(Fields),
    Scalar(String),
}

impl Summary {
    pub(super) fn read(kind: &MessageDescriptor, request: &[u8]) -> Self {
        Self::Text(summarize(kind, request))
    }

    pub(crate) fn text(&self) -> String {
        match self {
            Self::Unread(kind, request) => summarize(&kind(), request),
            Self::Text(text) => text.clone(),
        }
    }
}

fn summarize(kind: &MessageDescriptor, request: &[u8]) -> String {
    let (mut fields, mut words) = (Fields::new(), Vec::new());
    // Of a malformed request, it shows what came before the fault.
    _ = scan(kind, request, &mut fields);
    write(kind, &fields, "", &mut words);
    words.join(" ")
}

fn scan(kind: &MessageDescriptor, mut bytes: &[u8], fields: &mut Fields) -> Option<()> {
    while !bytes.is_empty() {
        let whole = bytes;
        let (number, wire_type) = decode_key(&mut bytes).ok()?;
        let contents = if wire_type == WireType::LengthDelimited {
            let length = decode_varint(&mut bytes).ok()? as usize;
            Some(bytes.split_off(..length)?)
        } else {
            skip_field(wire_type, number, &mut bytes, DecodeContext::default()).ok()?;
            None
        };
        let Some(field) = kind.get_field(number) else { continue };
        let found = fields.entry(number).or_insert_with(|| match field.kind() {
            _ if field.is_list() => Field::List(0),
            Kind::Message(_) => Field::Message(Fields::new()),
            _ => Field::Scalar(String::new()),
        });
        match found {
            Field::List(count) => {
                *count += contents.map_or(1, |list| elements(&field.kind(), list));
            }
            Field::Message(inner) => scan(field.kind().as_message()?, contents?, inner)?,
            // A request can repeat a field a million times, and decoding each would be slow.
            Field::Scalar(text) if !text.is_empty() => {}
            Field::Scalar(text) => {
                *text = match contents {
                    Some(string) => word(string),
                    None => number_text(kind, &field, &whole[..whole.len() - bytes.len()])?,
                };
            }
        }
    }
    Some(())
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
) -> Option<String> {
    let mut message = DynamicMessage::new(kind.clone());
    message.merge(encoded).ok()?;
    Some(match (&*message.get_field(field), field.kind()) {
        (&Value::EnumNumber(number), Kind::Enum(names)) => {
            names.get_value(number).map_or(number.to_string(), |value| value.name().to_owned())
        }
        (Value::Bool(flag), _) => flag.to_string(),
        (Value::I32(number), _) => number.to_string(),
        (Value::I64(number), _) => number.to_string(),
        (other, _) => format!("{other:?}"),
    })
}

fn write(kind: &MessageDescriptor, fields: &Fields, prefix: &str, words: &mut Vec<String>) {
    for field in kind.fields() {
        let name = format!("{prefix}{}", field.name());
        match (fields.get(&field.number()), field.kind()) {
            (Some(Field::List(count)), _) => words.push(format!("{name}[{count}]")),
            (Some(Field::Scalar(text)), _) => words.push(format!("{name}={text}")),
            (Some(Field::Message(inner)), Kind::Message(kind)) => {
                write(&kind, inner, &format!("{name}."), words);
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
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
        assert_eq!(summarize(&kind, &bytes), whole);
        for length in 0..bytes.len() {
            assert!(whole.starts_with(&summarize(&kind, &bytes[..length])), "cut at {length}");
        }
    }
}
