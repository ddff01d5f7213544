//! The cases of `tests/data/typed-input.json`: input as people type and save it.
//!
//! A case has `args`, perhaps `stdin`, and perhaps a `file` whose path replaces `FILE`. It passes on
//! any of the outcomes that it lists: `prints` with exit 0, a `refusal` with exit 2, or an `exit`.
//! With `note`, an answer must come with those words on standard error.

use serde_json::Value;
use tempfile::NamedTempFile;

use crate::process::{feed, knight};

#[test]
fn typed_and_saved_input_is_read_or_refused() {
    let cases: Vec<Value> = serde_json::from_str(include_str!("../data/typed-input.json")).unwrap();
    assert!(cases.len() >= 62, "only {} cases were found", cases.len());
    for case in cases {
        let file = NamedTempFile::new().unwrap();
        std::fs::write(&file, case["file"].as_str().unwrap_or("")).unwrap();
        let arguments = case["args"].as_array().unwrap().iter().map(|it| it.as_str().unwrap());
        let arguments = arguments.map(|it| it.replace("FILE", file.path().to_str().unwrap()));
        let outcome = feed(knight("").args(arguments), case["stdin"].as_str().unwrap_or(""));
        let passes = match outcome.code.unwrap() {
            0 => {
                case["prints"] == outcome.stdout.trim()
                    && outcome.stderr.contains(case["note"].as_str().unwrap_or(""))
            }
            2 => case["refusal"].as_str().is_some_and(|words| outcome.stderr.contains(words)),
            code => case["exit"] == code,
        };
        assert!(passes, "{}: {outcome:?}", case["id"]);
    }
}

#[test]
fn text_after_a_position_gets_a_note_unless_it_is_a_field() {
    let ask = |fen| feed(knight("path a1 c2 --fen").arg(fen), "");
    for fen in
        ["3/3 w", "3/3 b KQkq e3 0 12", "3/3 w - - 3+3 0 1", "3/3 w - - bm Nf3;", "3/3 moves"]
    {
        assert_eq!(ask(fen).answer(), "A1 C2\n", "{fen}");
    }
    assert_eq!(ask("3/3 w - - c1 \"1. e4 a/b\";").answer(), "A1 C2\n");
    assert_eq!(ask("3/3 w - - 0 1 # mine").remarked("skipped \"# mine\""), "A1 C2\n");
}

#[test]
fn moves_or_more_than_one_position_are_refused() {
    for (fen, cause) in [
        ("3/3 w - - 0 1 1. Nc2", "followed by moves"),
        ("3/3 w - - 0 1 1...O-O", "followed by moves"),
        ("3/3 w e4", "followed by moves"),
        ("3/3 w - - id \"a\";\na1c2", "followed by moves"),
        ("3/3 w - - id \"a\";\n3/2p w - - id \"b\";", "more than one position"),
        ("example.org/?fen=3/3\nexample.org/?fen=3/2p", "more than one position"),
        ("games/first.epd", "looks like a file name"),
    ] {
        feed(knight("path a1 c2 --fen").arg(fen), "").assert_fails(2, cause);
    }
}
