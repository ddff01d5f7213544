//! The cases of `tests/data/typed-input.json`: input as people type and save it.
//!
//! A case has `args`, perhaps `stdin`, and perhaps a `file` whose path replaces `FILE`. It passes on
//! any of the outcomes that it lists: `prints` with exit 0, a `refusal` with exit 2, or an `exit`.

use serde_json::Value;
use tempfile::NamedTempFile;

use crate::process::{feed, knight};

#[test]
fn typed_and_saved_input_is_read_or_refused() {
    let cases: Vec<Value> = serde_json::from_str(include_str!("../data/typed-input.json")).unwrap();
    assert!(cases.len() >= 37, "only {} cases were found", cases.len());
    for case in cases {
        let file = NamedTempFile::new().unwrap();
        std::fs::write(&file, case["file"].as_str().unwrap_or("")).unwrap();
        let arguments = case["args"].as_array().unwrap().iter().map(|it| it.as_str().unwrap());
        let arguments = arguments.map(|it| it.replace("FILE", file.path().to_str().unwrap()));
        let outcome = feed(knight("").args(arguments), case["stdin"].as_str().unwrap_or(""));
        let passes = match outcome.code.unwrap() {
            0 => case["prints"] == outcome.stdout.trim(),
            2 => case["refusal"].as_str().is_some_and(|words| outcome.stderr.contains(words)),
            code => case["exit"] == code,
        };
        assert!(passes, "{}: {outcome:?}", case["id"]);
    }
}
