//! What each command prints in a pipe, and how it exits.

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use crate::process::{feed, knight, run};

/// Arguments and output, with `|` between lines.
pub const ANSWERS: &[(&str, &str)] = &[
    ("path D4 G7", "D4 F5 G7"),
    ("path D4 D4", "D4"),
    ("path D4 G7 --moves", "2"),
    ("path D4 G7 F5", "D4 F5 G7|G7 F5"),
    ("path A1 B2 --size 3", "unreachable"),
    ("path A1 B2 --boardSize 3 --moves", "-1"),
    ("path A1 E3 --size 3x5", "A1 C2 E3"),
    ("path D4 G7 --blocked f5,a1", "D4 E6 G7"),
    ("path D4 G7 --blocked g7", "unreachable"),
    ("path D4 G7 --blocked g7 --allow-capture", "D4 F5 G7"),
    ("path D4 G7 --fen 8/8/8/5p2/8/8/8/8", "D4 E6 G7"),
    ("path A1 D2 --leaper 3,1", "A1 D2"),
    ("path -1,-2 1,2 --infinite --max-squares 5", "-1,-2 A1 C2"),
    ("path A1 H8 --count-paths", "108"),
    ("path A1 H8 --count-paths --moves --infinite", "6 240"),
    ("path D4 G7 --alternatives 5", "D4 F5 G7|D4 E6 G7"),
    ("path D4 G7 --max-squares 2", "D4 F5 ... (cut; 2 moves in all)"),
    ("path D4 G7 --max-squares 0", "... (cut; 2 moves in all)"),
    ("path 0,0 999999999,999999999 --size 1000000000 --moves", "666666666"),
    ("map A1 --size 3", "0 3 2|3 -1 1|2 1 4"),
    ("map A1 --window C3:B2", "4 1|1 4"),
    ("duel 3", "WBW|BWB|WBW"),
    ("duel --size 2x3 --blocked b1", "W#W|BWB"),
    ("duel 2x3 --black a1", "BBW|BWW"),
    ("duel 1000000000 --window A1:C1", "WBW"),
    ("survival 0,0 --size 3 --steps 2", "0.0625"),
    ("survival 0,0 --size 3 --steps 2 --exact", "1/16"),
    ("survival 0,0 --size 1 --steps 0", "1"),
    ("survival 0,0 --size 1 --steps 1", "0"),
    ("survival 6,4 --steps 30", "0.000190525662983"),
    ("survival A1 --steps 1e4", "6.367e-1243"),
    ("survival A1 --size 3 --steps 1e18", "10^(-6.0205999e17)"),
];

#[test]
fn commands_print_their_answers() {
    for (arguments, expected) in ANSWERS {
        assert_eq!(run(arguments).answer(), expected.replace('|', "\n") + "\n", "{arguments}");
    }
}

/// Arguments, exit status and part of the message.
pub const FAILURES: &[(&str, i32, &str)] = &[
    ("path D4", 2, "a start and a target"),
    ("path D4 I9", 2, "I9 is off the 8x8 board"),
    ("path D4 G7 --size 0", 2, "a side of 0 is out of range"),
    ("path D4 G7 --size 8 --infinite", 2, "cannot be used with"),
    ("path D4 G7 --blocked z9", 2, "--blocked: Z9 is off"),
    ("path D4 G7 --fen 8/7", 2, "--fen: rank 2 has 8 squares"),
    ("path D4 G7 --leaper 0,0", 2, "not a leaper"),
    ("path D4 G7 --grid no-such-file", 2, "no-such-file: "),
    ("map", 2, "the start is missing"),
    ("map A1 B2", 2, "give one start"),
    ("map A1 --window B2", 2, "--window: give two opposite corners"),
    ("duel", 2, "the size is missing"),
    ("duel --infinite", 2, "infinite board"),
    ("duel 3 --white a1 --black a1", 2, "A1 is pinned both"),
    ("duel 1000000000", 1, "--max-"),
    ("survival A1 --steps -1", 2, "a whole number"),
    ("survival A1 --steps 2e18", 2, "--steps: "),
    ("walk A1 --steps 3 --first-step 5", 2, "--first-step: "),
    ("walk A1 --steps 1e18", 1, "--max-work"),
    ("walk A1 --steps 1e18 --infinite", 1, "use --window"),
    ("map A1 --size 100000", 1, "--window: the answer has more"),
    ("walk A1 --steps 200 --svg unwritten.svg", 2, "201 steps are more than"),
];

#[test]
fn failures_name_their_cause() {
    for &(arguments, code, cause) in FAILURES {
        run(arguments).assert_fails(code, cause);
    }
}

#[test]
fn a_limit_can_be_moved() {
    run("survival A1 --steps 500 --max-work 1000").assert_fails(1, "limit of 1000 operations");
}

#[test]
fn board_size_yields_to_everything_else() {
    let with = |size, arguments, input| feed(knight(arguments).env("BOARD_SIZE", size), input);
    assert_eq!(with("3", "path A1 B2", "").answer(), "unreachable\n");
    assert_eq!(with("3", "path A1 B2 --size 8 --moves", "").answer(), "4\n");
    assert_eq!(with("3", "path A1 B2 --infinite --moves", "").answer(), "2\n");
    assert_eq!(with("2", "duel", "").answer(), "WB\nBW\n");
    assert_eq!(with("2", "duel", "1").answer(), "W\n");
    with("eight", "path A1 B2", "").assert_fails(2, "BOARD_SIZE: \"eight\" is not a size");
}

#[test]
fn duel_reads_its_size_as_a_judge_gives_it() {
    for input in ["3\n", "3", " 3 \r\n\r\n", "\u{feff}3\n"] {
        assert_eq!(feed(&mut knight("duel"), input).answer(), "WBW\nBWB\nWBW\n");
    }
    feed(&mut knight("duel"), "2\n3\n").assert_fails(2, "line 2");
    feed(&mut knight("duel"), "3 4\n").assert_fails(2, "is not a size");
}

#[test]
fn a_board_over_four_mebibytes_is_built_and_scored() {
    let board = run("duel 2100").answer();
    assert_eq!(feed(&mut knight("score"), board).answer(), "17614808 of 17614808\n");
}

#[test]
fn json_is_the_contracts() {
    let messages = |arguments| -> Vec<Value> {
        run(arguments).answer().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    };
    assert_eq!(
        messages("path A1 A1 --json"),
        [json!({
            "reachable": true, "moves": "0", "truncated": false,
            "path": [{ "name": "A1", "row": "0", "column": "0" }],
        })]
    );
    assert_eq!(
        messages("survival A1 --size 1 --steps 1 --json"),
        [json!({ "survival": 0.0, "log10Survival": "-Infinity" })]
    );
    let layers = messages("walk A1 --steps 7 --first-step 1 --stride 3 --json");
    assert_eq!(layers.iter().map(|layer| &layer["step"]).collect::<Vec<_>>(), ["3", "6", "7"]);
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    for arguments in ["walk D4 --steps 100000", "walk D4 --steps 100000 --json", "duel 2000"] {
        let mut child = knight(arguments).spawn().unwrap();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &*output.stderr), (Some(0), &b""[..]), "{arguments}");
    }
}

#[test]
fn every_command_has_an_example_and_completions() {
    let script = run("completions bash").answer();
    for command in "path map duel score survival walk serve health completions".split(' ') {
        let help = run(&format!("{command} --help")).answer();
        let (_, examples) = help.split_once("\nExample").expect(command);
        assert!(examples.contains(&format!("knight {command}")), "{help}");
        assert!(script.contains(&format!("knight,{command})")), "{command}");
    }
    assert_eq!(run("--version").answer(), format!("knight {}\n", env!("CARGO_PKG_VERSION")));
}

#[test]
fn a_users_text_cannot_drive_the_terminal() {
    for arguments in ["score \x1bc", "path \x1bc G7"] {
        run(arguments).assert_fails(2, r"\u{1b}");
    }
}
