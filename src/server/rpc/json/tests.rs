use fastrand::Rng;
use proptest::prelude::*;
use prost::Message;
use prost_reflect::{DynamicMessage, Kind, MessageDescriptor, SerializeOptions, Value};

use super::*;
use crate::api::pb;
use crate::testing::seeded;

/// A message with about half its fields set, to values from all over their ranges.
fn any_message(kind: &MessageDescriptor, random: &mut Rng) -> DynamicMessage {
    let mut message = DynamicMessage::new(kind.clone());
    for field in kind.fields() {
        let count = random.usize(..4);
        let mut value = || match field.kind() {
            Kind::Message(kind) => Value::Message(any_message(&kind, random)),
            Kind::String => {
                Value::String(random.choice(["", "D4", "a,\"b\\\n\u{1f434},"]).unwrap().into())
            }
            Kind::Bool => Value::Bool(random.bool()),
            Kind::Int32 => Value::I32(random.i32(..) >> random.u32(..32)),
            Kind::Int64 | Kind::Sint64 => Value::I64(random.i64(..) >> random.u32(..64)),
            Kind::Enum(kind) => Value::EnumNumber(random.i32(0..kind.values().len() as i32)),
            Kind::Double => Value::F64(
                random.choice([0.0, 0.1, -3e-300, f64::INFINITY, f64::NEG_INFINITY]).unwrap(),
            ),
            other => panic!("the conversions must learn of {other:?}"),
        };
        match count {
            _ if field.is_list() => {
                message.set_field(&field, Value::List((0..count).map(|_| value()).collect()));
            }
            0 | 1 => message.set_field(&field, value()),
            _ => {}
        }
    }
    message
}

fn read(json: &str) -> Result<pb::StreamLayersRequest, String> {
    let bytes = to_binary(&pb::descriptor::<pb::StreamLayersRequest>(), json.as_bytes());
    bytes.map(|bytes| Message::decode(&*bytes).unwrap()).map_err(|error| error.to_string())
}

#[test]
fn numbers_are_read_as_people_write_them() {
    for (json, steps) in [
        ("1e18", Some(10_i64.pow(18))),
        (r#""2.5e3""#, Some(2_500)),
        (r#""\u0033""#, Some(3)),
        ("7.0", Some(7)),
        ("-0.0e-5", Some(0)),
        ("7564132524773700.0", Some(7_564_132_524_773_700)),
        ("1000000000000000001.0", Some(10_i64.pow(18) + 1)),
        ("-12300e-2", Some(-123)),
        ("null", None),
    ] {
        assert_eq!(read(&format!(r#"{{"steps": {json}}}"#)).unwrap().steps, steps);
    }
    assert_eq!(read("\u{feff}{}"), read(""));
    assert_eq!(read(""), Ok(pb::StreamLayersRequest::default()));
}

#[test]
fn a_fault_names_its_field() {
    for (json, words) in [
        (r#"{"stepz": 1}"#, "stepz: StreamLayersRequest has no such field; use board, leaper"),
        (
            r#"{"board": {"blocked": [{}, {"rank": 1}]}}"#,
            "board.blocked[1].rank: Square has no such",
        ),
        (
            r#"{"start": "D4"}"#,
            r#"start: give an object (its fields: name, row, column), not "D4""#,
        ),
        (r#"{"targets": {}}"#, "targets: give a list, not an object"),
        (
            r#"{"targets": [null]}"#,
            "targets[0]: give an object (its fields: name, row, column), not null",
        ),
        (r#"{"steps": 1.5}"#, "steps: give a whole number of at most 64 bits, not 1.5"),
        (r#"{"steps": 1.0000000000000000001}"#, "steps: give a whole number"),
        (r#"{"steps": 1e19}"#, "steps: give a whole number"),
        (r#"{"steps": [1]}"#, "steps: give a whole number"),
        (r#"{"steps": ""}"#, "steps: give a whole number"),
        (r#"{"steps": ".-3e2"}"#, "steps: give a whole number"),
        (r#"{"steps": ".+3e2"}"#, "steps: give a whole number"),
        (r#"{"steps": "\ud800"}"#, "steps: give a whole number"),
        ("{\0}\0", "request: this is UTF-16"),
        (r#"{"leaper": {"a": 4294967298}}"#, "leaper.a: give a whole number of at most 32 bits"),
        (r#"{"edgeRule": "legal"}"#, "edgeRule: give EDGE_RULE_UNSPECIFIED or"),
        (r#"{"first_step": 1, "firstStep": 2}"#, "firstStep: it is given twice"),
        (
            "{steps: 1}",
            "request: this is not JSON: key must be a string at line 1 column 2; a shell",
        ),
        ("{} {}", "request: this is not JSON"),
    ] {
        let message = read(json).unwrap_err();
        assert!(message.starts_with(words), "{message}");
    }
    let long = "é".repeat(9_000);
    for json in
        [format!(r#""{long}""#), format!(r#"{{"{long}": 1}}"#), format!(r#"{{"exact": "{long}"}}"#)]
    {
        assert!(read(&json).unwrap_err().len() < 400);
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn both_conversions_match_prost_reflect_on_every_rpc(seed: u64, proto_names: bool, quotes: bool) {
        let mut random = Rng::with_seed(seed);
        for rpc in pb::service().methods() {
            let request = any_message(&rpc.input(), &mut random);
            let options = SerializeOptions::new().use_proto_field_name(proto_names).stringify_64_bit_integers(quotes);
            let json = request.serialize_with_options(serde_json::value::Serializer, &options).unwrap().to_string();
            let bytes = to_binary(&rpc.input(), json.as_bytes()).unwrap();
            prop_assert_eq!(DynamicMessage::decode(rpc.input(), &*bytes).unwrap().encode_to_vec(), request.encode_to_vec());

            let response = any_message(&rpc.output(), &mut random);
            let json = from_binary(&rpc.output(), &response.encode_to_vec(), |_, _| Ok(())).unwrap();
            prop_assert_eq!(String::from_utf8(json).unwrap(), serde_json::to_string(&response).unwrap());
        }
    }
}
