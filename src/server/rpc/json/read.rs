//! A request in JSON, converted to the binary encoding.

use std::cell::RefCell;
use std::fmt;

use prost::encoding::{self, WireType, encode_key, encode_varint};
use prost_reflect::{FieldDescriptor, Kind, MessageDescriptor};
use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::api::Error;
use crate::board::excerpt;

/// The most memory that a conversion takes for each byte of JSON. `-1,` becomes eleven bytes, which
/// are copied once from a nested message.
pub(crate) const GROWTH: u64 = 8;

pub(crate) fn to_binary(kind: &MessageDescriptor, json: &[u8]) -> Result<Vec<u8>, Error> {
    let (mut out, path) = (Vec::new(), RefCell::default());
    let text = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    let mut reader =
        serde_json::Deserializer::from_slice(if text.is_empty() { b"{}" } else { text });
    let fields = Fields { kind: kind.clone(), out: &mut out, path: &path };
    let Err(error) = reader.deserialize_any(fields).and_then(|()| reader.end()) else {
        return Ok(out);
    };
    let problem = match text {
        _ if error.is_data() => error.to_string(),
        [0xfe | 0xff | 0, ..] | [_, 0, ..] => "this is UTF-16; send JSON as UTF-8".into(),
        _ if text.contains(&b'"') => format!("this is not JSON: {error}"),
        _ => format!("this is not JSON: {error}; a shell may have removed its double quotes"),
    };
    let path: String = path.into_inner().into_iter().rev().collect();
    Err(Error::invalid(path.strip_prefix('.').unwrap_or("request"), problem))
}

/// The way to the value at fault, from the inside out. It is written as an error passes outwards.
type Path = RefCell<Vec<String>>;

/// Reads an object into the fields of a message.
struct Fields<'a> {
    kind: MessageDescriptor,
    out: &'a mut Vec<u8>,
    path: &'a Path,
}

/// Reads the value of a field, or one element of it.
struct Value<'a> {
    field: &'a FieldDescriptor,
    is_element: bool,
    out: &'a mut Vec<u8>,
    path: &'a Path,
}

impl<'de> Visitor<'de> for Fields<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    // The default would repeat the whole string in its error.
    fn visit_str<E: de::Error>(self, _: &str) -> Result<(), E> {
        Err(E::custom("give an object, not a string"))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let mut seen = Vec::new();
        while let Some(name) = map.next_key::<String>()? {
            let outcome = match self
                .kind
                .get_field_by_json_name(&name)
                .or_else(|| self.kind.get_field_by_name(&name))
            {
                Some(field) if seen.contains(&field.number()) => {
                    Err(de::Error::custom("it is given twice; keep one"))
                }
                Some(field) => {
                    seen.push(field.number());
                    map.next_value_seed(Value {
                        field: &field,
                        is_element: false,
                        out: self.out,
                        path: self.path,
                    })
                }
                None => Err(de::Error::custom(format!(
                    "{} has no such field; use {}",
                    self.kind.name(),
                    field_names(&self.kind)
                ))),
            };
            outcome.inspect_err(|_| {
                self.path.borrow_mut().push(format!(".{}", excerpt(&name).escape_debug()));
            })?;
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Value<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        if !matches!(self.kind(), Some(Kind::Int32 | Kind::Int64 | Kind::Sint64)) {
            return deserializer.deserialize_any(self);
        }
        // The text of a number is read, since a double may have lost some of its digits.
        match <&RawValue>::deserialize(deserializer)?.get() {
            "null" => self.visit_unit(),
            text if text.starts_with('"') => match serde_json::from_str::<String>(text) {
                Ok(unescaped) => self.put_number(&unescaped),
                Err(_) => Err(self.refuse(excerpt(text))),
            },
            text => self.put_number(text),
        }
    }
}

impl Value<'_> {
    /// The kind of the value, unless it must be a list.
    fn kind(&self) -> Option<Kind> {
        (self.is_element || !self.field.is_list()).then(|| self.field.kind())
    }

    /// Takes any way of writing a whole number, such as `7.0` or `2.5e3`.
    fn put_number<E: de::Error>(self, text: &str) -> Result<(), E> {
        let whole = || {
            let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
            let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
            if !fraction.bytes().all(|digit| digit.is_ascii_digit()) {
                return None;
            }
            let digits = [whole, fraction].concat();
            let short = digits.trim_end_matches('0');
            let zeros = exponent.parse::<i32>().ok().map(i64::from)?
                + short.len().abs_diff(digits.len()) as i64;
            match short {
                "" | "-" => digits.parse().ok(),
                _ => short.parse::<i64>().ok()?.checked_mul(
                    10_i64.checked_pow((zeros - fraction.len() as i64).try_into().ok()?)?,
                ),
            }
        };
        let whole = text.parse().ok().or_else(whole).ok_or_else(|| self.refuse(excerpt(text)))?;
        self.visit_i64(whole)
    }

    fn refuse<E: de::Error>(&self, found: impl fmt::Display) -> E {
        let wanted = match self.kind() {
            None => "a list".into(),
            Some(Kind::Message(kind)) => format!("an object (its fields: {})", field_names(&kind)),
            Some(Kind::String) => "a string".into(),
            Some(Kind::Bool) => "true or false".into(),
            Some(Kind::Int32) => "a whole number of at most 32 bits".into(),
            Some(Kind::Enum(kind)) => {
                kind.values().map(|value| value.name().to_owned()).collect::<Vec<_>>().join(" or ")
            }
            Some(_) => "a whole number of at most 64 bits".to_owned(),
        };
        E::custom(format!("give {wanted}, not {found}"))
    }
}

impl<'de> Visitor<'de> for Value<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    /// `null` is a field left out.
    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        if self.is_element { Err(self.refuse("null")) } else { Ok(()) }
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<(), E> {
        if self.kind() != Some(Kind::Bool) {
            return Err(self.refuse(value));
        }
        encoding::bool::encode(self.field.number(), &value, self.out);
        Ok(())
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<(), E> {
        match (self.kind(), i32::try_from(value)) {
            (Some(Kind::Int64), _) | (Some(Kind::Int32 | Kind::Enum(_)), Ok(_)) => {
                encoding::int64::encode(self.field.number(), &value, self.out);
            }
            (Some(Kind::Sint64), _) => {
                encoding::sint64::encode(self.field.number(), &value, self.out);
            }
            _ => return Err(self.refuse(value)),
        }
        Ok(())
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<(), E> {
        let signed = i64::try_from(value).map_err(|_| self.refuse(value))?;
        self.visit_i64(signed)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<(), E> {
        self.put_number(&value.to_string())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        let refuse = |value: &Self| value.refuse(format_args!("{:?}", excerpt(text)));
        match self.kind() {
            Some(Kind::String) => {
                put_delimited(self.field, text.as_bytes(), self.out);
                Ok(())
            }
            Some(Kind::Enum(kind)) => {
                let value = kind.get_value_by_name(text).ok_or_else(|| refuse(&self))?;
                self.visit_i64(value.number().into())
            }
            _ => Err(refuse(&self)),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        if self.kind().is_some() {
            return Err(self.refuse("a list"));
        }
        for index in 0.. {
            let element = Value { is_element: true, out: self.out, ..self };
            let note = |_: &A::Error| self.path.borrow_mut().push(format!("[{index}]"));
            if list.next_element_seed(element).inspect_err(note)?.is_none() {
                break;
            }
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<(), A::Error> {
        let Some(Kind::Message(kind)) = self.kind() else { return Err(self.refuse("an object")) };
        let mut inner = Vec::new();
        Fields { kind, out: &mut inner, path: self.path }.visit_map(map)?;
        put_delimited(self.field, &inner, self.out);
        Ok(())
    }
}

fn field_names(kind: &MessageDescriptor) -> String {
    kind.fields().map(|field| field.name().to_owned()).collect::<Vec<_>>().join(", ")
}

fn put_delimited(field: &FieldDescriptor, bytes: &[u8], out: &mut Vec<u8>) {
    encode_key(field.number(), WireType::LengthDelimited, out);
    encode_varint(bytes.len() as u64, out);
    out.extend_from_slice(bytes);
}
