//! The cases in `tests/data/known-answers`, against the real server.
//!
//! A case has an `rpc`, a `request` in proto3 JSON and the fields to `expect` of the response, or of
//! a stream's last message. Its `source` says where the expected values come from.

use std::fs;

use dashu_int::UBig;
use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage, MethodDescriptor, SerializeOptions};
use serde_json::{Value, json};
use tonic::{Code, Status};

use crate::support::Server;
use crate::support::wire::{Wire, frame};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/known-answers");

#[tokio::test]
async fn every_known_answer_is_given() {
    let descriptors =
        DescriptorPool::decode(tonic::include_file_descriptor_set!("knight.v1").as_slice());
    let service = descriptors.unwrap().services().next().unwrap();
    let server = Server::start(&[]);
    let wire = Wire::connect(server.address).await;

    let (mut count, mut faults) = (0, Vec::new());
    for file in fs::read_dir(FOLDER).unwrap() {
        let cases: Vec<Value> =
            serde_json::from_slice(&fs::read(file.unwrap().path()).unwrap()).unwrap();
        for case in cases {
            let rpc = service.methods().find(|rpc| case["rpc"] == rpc.name()).unwrap();
            let outcome = call(&wire, &rpc, &case["request"]).await;
            faults.extend(
                check(&case, outcome).iter().map(|fault| format!("{}: {fault}", case["id"])),
            );
            count += 1;
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(count >= 318, "only {count} cases were found");
}

/// The last message of a call, as JSON with the proto's own field names.
async fn call(wire: &Wire, rpc: &MethodDescriptor, request: &Value) -> Result<Value, Status> {
    let request = DynamicMessage::deserialize(rpc.input(), request).unwrap();
    let messages = wire.messages(rpc.name(), frame(0, &request.encode_to_vec())).await?;
    let last =
        DynamicMessage::decode(rpc.output(), &messages.last().expect("a message")[..]).unwrap();
    let options =
        SerializeOptions::new().use_proto_field_name(true).stringify_64_bit_integers(false);
    Ok(last.serialize_with_options(serde_json::value::Serializer, &options).unwrap())
}

fn check(case: &Value, outcome: Result<Value, Status>) -> Vec<String> {
    let expected = case["expect"].as_object().unwrap();
    let response = match outcome {
        Ok(response) => response,
        Err(status) => {
            let name = match status.code() {
                Code::InvalidArgument => "INVALID_ARGUMENT",
                Code::ResourceExhausted => "RESOURCE_EXHAUSTED",
                _ => "another status",
            };
            let words = case["expect"]["mentions"].as_str().unwrap_or_default();
            let is_expected = case["expect"]["status"] == name || case["or_status"] == name;
            let is_right = is_expected && status.message().contains(words);
            return if is_right { Vec::new() } else { vec![status.to_string()] };
        }
    };
    let differs = |(field, expected): (&String, &Value)| {
        let found = read(field, &response);
        (!agrees(field, &found, expected, case["tolerance"].as_f64())).then(|| {
            format!("{field} is {:.80}, not {:.80}", found.to_string(), expected.to_string())
        })
    };
    expected.iter().filter_map(differs).collect()
}

/// A field of the response, or a part of one that the cases give a name.
fn read(field: &str, response: &Value) -> Value {
    let fraction = |top: &Value, bottom: &Value| {
        json!(format!("{}/{}", top.as_str().unwrap_or("?"), bottom.as_str().unwrap_or("?")))
    };
    match field {
        "distances" => response["moves"].clone(),
        "layer" => response["probabilities"].clone(),
        "probability" => response["probabilities"][0].clone(),
        "exact_probability" => {
            fraction(&response["exact"]["numerators"][0], &response["exact"]["denominator"])
        }
        "next_squares" | "best_next_squares" => {
            let squares = response[field].as_array().into_iter().flatten();
            squares.map(|square| json!([square["row"], square["column"]])).collect()
        }
        "means" => response["mean_steps"].clone(),
        "exact_means" => read("exact_mean_steps", response),
        _ if field.starts_with("exact") => {
            let text = |it: &Value| {
                if *it == json!({}) {
                    json!("inf")
                } else {
                    fraction(&it["numerator"], &it["denominator"])
                }
            };
            response[field]
                .as_array()
                .map_or_else(|| text(&response[field]), |table| table.iter().map(text).collect())
        }
        _ => response[field].clone(),
    }
}

/// Whether a value is as close to the expected one as the proto promises.
fn agrees(field: &str, found: &Value, expected: &Value, tolerance: Option<f64>) -> bool {
    let is_within = |found: &Value, expected: &Value, error: f64| {
        let (found, expected) = (number(found), number(expected));
        if expected.is_finite() {
            (found - expected).abs() <= error
        } else {
            found.total_cmp(&expected).is_eq()
        }
    };
    match field {
        "survivals"
        | "means"
        | "target_chances"
        | "exact_survivals"
        | "exact_means"
        | "exact_target_chances"
            if expected.is_array() =>
        {
            let entry = if field == "means" { "mean_steps" } else { field.trim_end_matches('s') };
            let (found, expected) = (found.as_array().unwrap(), expected.as_array().unwrap());
            found.len() == expected.len()
                && found.iter().zip(expected).all(|(found, expected)| {
                    found == expected || agrees(entry, found, expected, tolerance)
                })
        }
        "log10_survival" => is_within(found, expected, 1e-9 * number(expected).abs().max(1.0)),
        "survival" | "probability" => {
            is_within(found, expected, tolerance.unwrap_or(1e-12 * number(expected)))
        }
        "mean_steps" => is_within(found, expected, 1e-9 * number(expected)),
        "target_chance" => is_within(found, expected, 1e-9),
        "layer" | "time_shares" => {
            let (found, expected) = (found.as_array().unwrap(), expected.as_array().unwrap());
            let error = 1e-9 * expected.iter().map(number).fold(0.0, f64::max);
            found.len() == expected.len()
                && found
                    .iter()
                    .zip(expected)
                    .all(|(found, expected)| is_within(found, expected, error))
        }
        _ if field.starts_with("exact") => {
            let ([a, b], [c, d]) =
                (ratio(found.as_str().unwrap()), ratio(expected.as_str().unwrap()));
            a * d == b * c
        }
        _ => found == expected,
    }
}

/// A JSON number, or a decimal, an infinity or a fraction in a string.
fn number(value: &Value) -> f64 {
    let Some(text) = value.as_str() else { return value.as_f64().unwrap_or(f64::NAN) };
    text.parse().unwrap_or_else(|_| {
        let [top, bottom] = ratio(text);
        ((top << 512) / bottom).to_f64().value() / 2_f64.powi(512)
    })
}

fn ratio(text: &str) -> [UBig; 2] {
    let (top, bottom) = text.split_once('/').unwrap_or((text, "1"));
    [top, bottom].map(|digits| digits.parse().expect("an integer"))
}
