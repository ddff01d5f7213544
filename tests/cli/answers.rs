//! What each command prints in a pipe, and how it exits.

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use crate::process::{feed, knight, run};

/// Arguments and output, with `|` between lines.
pub const ANSWERS: &[(&str, &str)] = &[
    ("path D4 G7", "D4 F5 G7"),
    (
        "survival --every-start --size 3 --steps 2",
        "0.0625 0.0625 0.0625|0.0625 0 0.0625|0.0625 0.0625 0.0625",
    ),
    (
        "survival --every-start --size 2x3 --steps 1 --blocked b1 --targets c2 --exact --csv",
        "row,column,survival,target_chance,numerator,denominator,target_numerator,target_denominator|\
      0,0,0.0,0.125,0,1,1,8|0,1,0.0,0.0,0,1,0,1|0,2,0.125,0.0,1,8,0,1|1,0,0.125,0.0,1,8,0,1|1,1,0.0,0.0,0,1,0,1|1,2,0.125,0.0,1,8,0,1",
    ),
    (
        "analyze --every-start --size 3 --targets a1 --edge-rule legal-only",
        "8 15 12|15 Infinity 7|12 7 16",
    ),
    ("analyze --every-start --size 5 --window a1:c1 --exact", "269/167 314/167 695/334"),
    ("path D4 D4", "D4"),
    ("path D4 G7 --moves", "2"),
    ("path D4 G7 F5", "D4 F5 G7|G7 F5"),
    ("path A1 B2 --size 3", "unreachable"),
    ("path A1 B2 --boardSize 3 --moves", "-1"),
    ("path A1 E3 --size 3x5", "A1 C2 E3"),
    ("path D4 G7 --blocked f5,a1", "D4 E6 G7"),
    ("path D4 G7 --blocked e5:f6,e6", "D4 B5 D6 E8 G7"),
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
    ("path A1 B3 --size 10^9x1e3 --numbers", "0,0 2,1"),
    ("path 0,-1 2,3 --infinite --origin 1", "0,-1 A1 C2"),
    ("path B1 D2 --fen startpos --cleared d2:e2", "B1 D2"),
    ("path B1 C3 B1 --fen 8/8/8/8/8/8/8/1N6", "B1 C3|C3 B1"),
    ("path B1 C3 B1 --blocked b1", "B1 C3|C3 B1"),
    ("path H1 F8 --fen 8/8/8/3q4/8/8/8/7N --attacked-by black", "H1 G3 E2 F4 G6 F8"),
    ("path A1 E3 C2 G4 --any-order", "A1 C2 E3 G4"),
    ("path A1 B2 C2 --any-order --size 3 --moves", "-1"),
    ("check D4 E6 G7", "optimal in 2 moves"),
    ("check D4", "optimal in 0 moves"),
    ("check A1 B3 D4 C2", "legal in 3 moves; the best route takes 1 move"),
    (
        "check D4 E6 E7 G8",
        "illegal at move 2: E6 to E7 is not a jump; the best route takes 3 moves",
    ),
    ("check G1 I2", "illegal at move 1: G1 to I2 leaves the board; no route joins its ends"),
    (
        "check 1,1 2,3 --origin 1 --blocked c2",
        "illegal at move 1: 1,1 to 2,3 lands on a blocked square; no route joins its ends",
    ),
    ("check g1 Nf3 Nxe5 --blocked e5 --allow-capture", "optimal in 2 moves"),
    ("check A1 C2 --blocked c2 --allow-capture", "optimal in 1 move"),
    (
        "check A1 C2 --fen 2r/3/N2 --attacked-by black",
        "illegal at move 1: A1 to C2 lands on an attacked square; no route joins its ends",
    ),
    ("map A1 --size 3 --count-paths", "1 1 1|1 0 1|1 1 2"),
    ("map A1 --size 2x3 --blocked c2 --allow-capture", "0 -1 -1|-1 -1 1"),
    ("map A1 --window B2:C2 --csv --origin 1", "row,column,moves|2,2,4|2,3,1"),
    ("walk A1 --steps 1 --window C2:C2 --csv", "step,row,column,probability|0,1,2,0.0|1,1,2,0.125"),
    (
        "walk A1 --at 2 --window A1:A1 --csv --exact",
        "step,row,column,probability,numerator,denominator|2,0,0,0.03125,2,64",
    ),
    ("analyze A1 --exact", "mean_steps: 101338/51901|target_chance: 0"),
    ("analyze A1 --targets a1 --edge-rule legal-only --exact", "mean_steps: 168|target_chance: 1"),
    ("analyze A1 --edge-rule legal-only --exact", "mean_steps: Infinity|target_chance: 0"),
    (
        "analyze B2 --size 3 --window B2:C2 --csv --exact",
        "row,column,time_share,numerator,denominator|1,1,1.0,1,1|1,2,0.0,0,1",
    ),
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
    ("survival A1 --steps 2 --every-start", 2, "cannot be used with"),
    ("survival --steps 2 --csv", 2, "--every-start"),
    ("analyze --every-start --infinite", 2, "give the board a size"),
    ("analyze --every-start --blocked b2 --targets b2", 2, "--targets: B2 is blocked"),
    ("path D4 I9", 2, "I9 is off the 8x8 board"),
    ("path D4 G7 --size 0", 2, "a side of 0 is out of range"),
    ("path D4 G7 --size 8 --infinite", 2, "cannot be used with"),
    ("path D4 G7 --blocked z9", 2, "--blocked: Z9 is off"),
    ("path D4 G7 --fen 8/7", 2, "--fen: rank 2 has 8 squares"),
    ("path D4 G7 --leaper 0,0", 2, "not a leaper"),
    ("path D4 G7 --grid no-such-file", 2, "no-such-file: "),
    ("path D4 G7 --blocked c2 b3", 2, "\"b3\" could belong to --blocked"),
    ("path D4 G7 --blocked a1:b2:c3", 2, "a colon makes a rectangle of two corners"),
    ("path D4 G7 --infinite --blocked 0,0:999999,999999", 2, "at most 1000000 squares"),
    ("path 0,0 1,1 --origin 1", 2, "0,0 is off the 8x8 board; choose a square from 1,1 to 8,8"),
    ("path D4 G7 --attacked-by black", 2, "--fen"),
    ("path D4 G7 --cleared a1", 2, "--grid"),
    ("path A1 B3 --fen 3/2c/3 --attacked-by black", 2, "--attacked-by: C2 holds 'c'"),
    ("path A1 B3 B3 --any-order", 2, "knight: B3 "),
    ("path A1 B3 --fen 8/8/8 w - - 0 1", 2, "put quotes around a FEN"),
    ("check", 2, "the route is missing"),
    ("check a1 b3 --targets ,", 2, "--targets: the list is empty"),
    ("check b1 Nbd2", 2, "\"Nbd2\" is not a square"),
    ("check Z9 A1", 2, "Z9 is off"),
    ("duel 3 --white 1,1 --black 1,1 --origin 1", 2, "1,1 is fixed as both"),
    ("survival A1 --steps 1e9 --exact", 1, "leave out --exact"),
    ("walk A1 --at 2e18", 2, "--at: "),
    ("analyze A1 --targets b3 --blocked b3", 2, "--targets: B3 "),
    ("analyze A1 --infinite", 2, "infinite"),
    ("map", 2, "the start is missing"),
    ("map A1 B2", 2, "give one start"),
    ("map A1 --window B2", 2, "--window: give two opposite corners"),
    ("duel", 2, "the size is missing"),
    ("duel --infinite", 2, "infinite board"),
    ("duel 3 --white a1 --black a1", 2, "A1 is fixed as both"),
    ("duel 1000000000", 1, "--max-"),
    ("survival A1 --steps -1", 2, "a whole number"),
    ("survival A1 --steps 2e18", 2, "--steps: "),
    ("walk A1 --steps 3 --first-step 5", 2, "--first-step: "),
    ("walk A1 --steps 1e18", 1, "--max-work"),
    ("walk A1 --steps 1e18 --infinite", 1, "use --window"),
    ("map A1 --size 100000", 1, "--window: the answer needs at least"),
    ("duel 1e6", 1, "use a smaller --window"),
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
fn json_is_the_protos_json() {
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
    for command in
        "path check map duel score survival walk analyze serve health completions".split(' ')
    {
        let help = run(&format!("{command} --help")).answer();
        let (_, examples) = help.split_once("\nExample").expect(command);
        let (examples, _) = examples.split_once("\nOptions:").expect(command);
        assert!(examples.contains(&format!("knight {command}")), "{help}");
        assert!(script.contains(&format!("knight,{command})")), "{command}");
    }
    assert_eq!(run("--version").answer(), format!("knight {}\n", env!("CARGO_PKG_VERSION")));
}

#[test]
fn a_users_text_cannot_drive_the_terminal() {
    for arguments in ["score \x1bc", "path \x1bc G7", "path --size \x1bc", "path --\x1bc", "\x1bc"]
    {
        // Escape codes are stripped from a pipe, but not from a terminal.
        let outcome = feed(knight(arguments).env("CLICOLOR_FORCE", "1"), "");
        outcome.assert_fails(2, r"\u{1b}");
        assert!(!outcome.stderr.contains('\x1b'), "{outcome:?}");
    }
    let help =
        feed(knight("path --help").env("CLICOLOR_FORCE", "1").env("KNIGHT_SERVER", "\x1bc"), "");
    assert!(!help.answer().contains("\x1bc"));
}

#[test]
fn the_help_only_names_the_flags_that_few_need() {
    let (summary, full) = (run("path --help").answer(), run("help path").answer());
    for (flag, text) in [("--ca-cert", "authorities"), ("--max-work", "operations")] {
        assert!(summary.contains(flag) && !summary.contains(text) && full.contains(text), "{flag}");
    }
}

#[test]
fn an_occupied_target_gets_one_hint() {
    let outcome = feed(&mut knight("path --blocked g7"), "d4 g7\na1 g7\n");
    assert_eq!(outcome.stderr.lines().count(), 1);
    assert_eq!(outcome.remarked("G7 is occupied; --allow-capture"), "unreachable\nunreachable\n");
}

#[test]
fn each_piped_line_frees_its_own_first_square() {
    let outcome = feed(&mut knight("path --moves --blocked b1"), "a1 b3\nb1 c3 b1\nc3 b1\na1 c5\n");
    assert_eq!(outcome.remarked("B1 is occupied"), "1\n1\n1\n-1\n2\n");
}

#[test]
fn the_drill_round_a_black_queen_takes_158_moves() {
    let squares =
        (0..8_i32).rev().flat_map(|row| (0..8_i32).rev().map(move |column| (row, column)));
    let safe = squares
        .filter(|&(row, column)| row != 4 && column != 3 && (row - 4).abs() != (column - 3).abs());
    let mut command = knight("path --moves --fen 7N/8/8/3q4/8/8/8/8 --attacked-by black");
    let legs = feed(command.args(safe.map(|(row, column)| format!("{row},{column}"))), "").answer();
    assert_eq!(legs.lines().map(|moves| moves.parse::<i64>().unwrap()).sum::<i64>(), 158);
}

#[test]
fn means_are_printed_by_name() {
    let answer = run("analyze A1 --targets a1 --edge-rule legal-only").answer();
    let bound =
        answer.strip_prefix("mean_steps: 168\ntarget_chance: 1\nerror_bound: ").expect(&answer);
    assert!(bound.trim().parse::<f64>().unwrap() < 1e-9);
}
