//! A response in the binary encoding, as prost writes it, converted to JSON.

use prost::encoding::{WireType, decode_key, decode_varint};
use prost_reflect::{Kind, MessageDescriptor};

use crate::api::Error;

/// The bytes of JSON between two reports of progress.
const STRETCH: usize = 64 << 10;

struct Writer<F> {
    out: Vec<u8>,
    reported: usize,
    report: F,
}

/// `report` hears from time to time how many bytes there are in all, and how many are new. Its error
/// ends the work.
pub(crate) fn from_binary(
    kind: &MessageDescriptor,
    bytes: &[u8],
    report: impl FnMut(u64, u64) -> Result<(), Error>,
) -> Result<Vec<u8>, Error> {
    let mut writer =
        Writer { out: Vec::with_capacity(STRETCH.min(4 * bytes.len())), reported: 0, report };
    writer.message(kind, bytes)?;
    Ok(writer.out)
}

impl<F: FnMut(u64, u64) -> Result<(), Error>> Writer<F> {
    /// prost writes each field once, and the elements of a list together.
    fn message(&mut self, kind: &MessageDescriptor, mut bytes: &[u8]) -> Result<(), Error> {
        self.out.push(b'{');
        while !bytes.is_empty() {
            let key @ (number, wire_type) = decode_key(&mut bytes).map_err(|_| Error::Internal)?;
            let field = kind.get_field(number).ok_or(Error::Internal)?;
            let field_kind = field.kind();
            self.scalar(&field.json_name());
            self.out.extend(if field.is_list() { &b":["[..] } else { b":" });
            if wire_type == field_kind.wire_type() {
                self.value(&field_kind, &mut bytes)?;
                let mut rest = bytes;
                while decode_key(&mut rest).is_ok_and(|next| next == key) {
                    self.value(&field_kind, &mut rest)?;
                    bytes = rest;
                }
            } else {
                let mut packed = delimited(&mut bytes)?;
                while !packed.is_empty() {
                    self.value(&field_kind, &mut packed)?;
                }
            }
            if field.is_list() {
                self.close(b']');
                self.out.push(b',');
            }
        }
        self.close(b'}');
        Ok(())
    }

    /// Takes one value from the bytes, and writes it with a comma after it.
    fn value(&mut self, kind: &Kind, bytes: &mut &[u8]) -> Result<(), Error> {
        let varint = if kind.wire_type() == WireType::Varint {
            decode_varint(bytes).map_err(|_| Error::Internal)?
        } else {
            0
        };
        match kind {
            Kind::Message(kind) => self.message(kind, delimited(bytes)?)?,
            Kind::String => {
                self.scalar(&str::from_utf8(delimited(bytes)?).map_err(|_| Error::Internal)?);
            }
            Kind::Bool => self.scalar(&(varint != 0)),
            Kind::Int32 => self.scalar(&(varint as i32)),
            // In quotes, since JavaScript would round them.
            Kind::Int64 => self.scalar(&itoa::Buffer::new().format(varint as i64)),
            Kind::Sint64 => self
                .scalar(&itoa::Buffer::new().format((varint >> 1) as i64 ^ -((varint & 1) as i64))),
            Kind::Enum(kind) => {
                self.scalar(&kind.get_value(varint as i32).ok_or(Error::Internal)?.name());
            }
            Kind::Double => {
                let (double, rest) = bytes.split_first_chunk().ok_or(Error::Internal)?;
                *bytes = rest;
                match f64::from_le_bytes(*double) {
                    f64::INFINITY => self.scalar(&"Infinity"),
                    f64::NEG_INFINITY => self.scalar(&"-Infinity"),
                    number => self.scalar(&number),
                }
            }
            _ => return Err(Error::Internal),
        }
        self.out.push(b',');
        if self.out.len() >= self.reported + STRETCH {
            (self.report)(self.out.len() as u64, (self.out.len() - self.reported) as u64)?;
            self.reported = self.out.len();
        }
        Ok(())
    }

    fn scalar(&mut self, value: &impl serde::Serialize) {
        serde_json::to_writer(&mut self.out, value).expect("a vector takes any bytes");
    }

    fn close(&mut self, bracket: u8) {
        self.out.pop_if(|last| *last == b',');
        self.out.push(bracket);
    }
}

fn delimited<'a>(bytes: &mut &'a [u8]) -> Result<&'a [u8], Error> {
    let length = decode_varint(bytes).map_err(|_| Error::Internal)?;
    bytes.split_off(..length as usize).ok_or(Error::Internal)
}
