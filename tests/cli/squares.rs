//! Instructions for `knight path`, as people type and pipe them.

use std::io::{BufRead, BufReader, Write};

use crate::process::{feed, knight, run, utf16};

#[test]
fn every_spelling_gives_the_same_route() {
    for spelling in [
        "d4 g7",
        "D4-G7",
        "d4,g7",
        "d4, g7",
        "d4->g7",
        "d4 -> g7",
        "d4 → g7",
        "d4–g7",
        "d4g7",
        "Nd4 g7",
        "Nd4-g7",
        "d4 to g7",
        "(3,3) (6,6)",
        "(3, 3)-(6, 6)",
        "[3,3] [6,6]",
        "3,3 6,6",
        "[[3,3],[6,6]]",
        "3,3->6,6",
        "d4\tg7",
        "  d4   g7  ",
        "\"d4\";\"g7\"",
        "d4 6,6",
        "d4:g7",
        "3 3 6 6",
    ] {
        assert_eq!(feed(&mut knight("path"), spelling).answer(), "D4 F5 G7\n", "{spelling}");
        assert_eq!(feed(knight("path").arg(spelling), "").answer(), "D4 F5 G7\n", "{spelling}");
    }
}

#[test]
fn a_route_written_as_moves_is_the_same_route() {
    let with = |command, route| feed(knight(command).arg(route), "");
    for route in [
        "g1e2 e2d4 d4f5",
        "g1-e2 e2-d4-f5",
        "g1-e2, E2-D4, d4-f5",
        "Ng1-e2 Ne2xd4 Nd4-f5+",
        "1. Ng1-e2 2. Ne2-d4 3.Nd4-f5",
        "g1 1. Ne2 2... Nxd4 3. Nf5#",
        "0,6->1,4 1,4->3,3 3,3->4,5",
    ] {
        assert_eq!(with("check", route).answer(), "optimal in 3 moves\n", "{route}");
        assert_eq!(with("path --moves", route).answer(), "1\n1\n1\n", "{route}");
    }
    assert!(with("check", "g1 e2 e2 d4").answer().starts_with("illegal at move 2"));
    with("check", "g1e2 d4f5").assert_fails(2, "the move from D4 does not begin where");
}

#[test]
fn doubtful_spellings_are_refused() {
    for (spelling, cause) in [
        ("0,0-1,2", "put a space between"),
        ("(0,0)-1,2", "put a space between"),
        ("d4xg7", "put a space between"),
        ("Nd4 g7", "could mean a knight on D4"),
        ("3 3 6", "an odd count of numbers"),
        ("d4 g", "\"g\" is not a square"),
        ("d0 g7", "\"d0\" is not a square"),
        ("0,0 5,1e9", "\"5,1e9\" is not a square"),
        ("0,0 1.5,2", "\"1.5,2\" is not a square"),
        ("(3,3 (6,6)", "brackets"),
        ("0,0 99999999999999999999,1", "is not a square"),
    ] {
        feed(knight("path --infinite").arg(spelling), "").assert_fails(2, cause);
    }
}

#[test]
fn every_encoding_and_line_ending_gives_the_same_answers() {
    let clean = "d4 g7\na1 h8\n";
    for input in [
        clean.into(),
        "d4 g7\r\na1 h8\r\n".into(),
        "d4 g7\ra1 h8\r".into(),
        "\n \nd4 g7\na1 h8\n\n\t".into(),
        format!("\u{feff}{clean}").into_bytes(),
        utf16(clean, u16::to_le_bytes),
        utf16(clean, u16::to_be_bytes),
    ] {
        assert_eq!(feed(&mut knight("path --moves"), &input).answer(), "2\n6\n", "{input:?}");
    }
}

#[test]
fn a_bad_line_keeps_its_place_and_the_rest_go_on() {
    let input = format!("d4 g7\r\n\r\nd4 z9\r\na1 b3 a1\r\n{}\r\nh8 g7", "a1 ".repeat(50_000));
    let outcome = feed(&mut knight("path --moves"), input);
    assert_eq!((outcome.code, &*outcome.stdout), (Some(2), "2\ninvalid\n1\n1\ninvalid\n4\n"));
    let reasons: Vec<_> = outcome.stderr.lines().collect();
    assert_eq!(reasons[0], "knight: line 2: skipped empty rows");
    assert!(reasons[1].starts_with("knight: line 3: Z9 is off"), "{reasons:?}");
    assert_eq!(reasons[2..], ["knight: line 5: the line is longer than 65536 bytes"]);
}

#[test]
fn a_bad_line_is_a_status_in_json() {
    let outcome = feed(&mut knight("path --json"), "d4\n");
    let status: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!((outcome.code, &status["code"]), (Some(2), &3.into()));
}

#[test]
fn a_line_over_a_limit_does_not_take_its_neighbours_with_it() {
    let mut command = knight("path --infinite --max-response-bytes 1000");
    let outcome = feed(&mut command, "a1 b3\n0,0 9000,9000\nb3 a1\n");
    assert_eq!((outcome.code, &*outcome.stdout), (Some(1), "A1 B3\nrefused\nB3 A1\n"));
    assert!(outcome.stderr.starts_with("knight: line 2: "), "{outcome:?}");
}

#[test]
fn lines_answered_together_equal_lines_answered_alone() {
    let squares: Vec<_> = (0..1_300).map(|n| format!("{},{}", n * 7 % 19, n * n % 17)).collect();
    let lines: Vec<_> = squares.windows(2).map(|pair| pair.join(" ")).collect();
    let options = "path --size 19 --blocked c2,d5,e5,k9";
    let together = feed(&mut knight(options), lines.join("\n")).remarked("is occupied");
    assert_eq!(together.lines().count(), lines.len());
    assert_eq!(together, run(&format!("{options} {}", squares.join(" "))).remarked("is occupied"));
}

#[test]
fn each_answer_comes_before_the_next_line_is_awaited() {
    let mut child = knight("path --moves").spawn().unwrap();
    let mut questions = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for (question, answer) in [("d4 g7\r\n", "2"), ("a1 h8\n\nh8", "6"), (" g7\n", "4")] {
        questions.write_all(question.as_bytes()).unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), answer);
    }
    drop(questions);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_range_is_refused_only_where_it_could_be_one() {
    for (arguments, cause) in [
        ("path a1 h1 --blocked c2,d1-e8", "write d1:e8 or d1,e8"),
        ("duel 4 --white a1–b2", "write a1:b2 or a1,b2"),
        ("path d4 a1-h1 --any-order", "write a1:h1 or a1,h1"),
        ("path a1:b2 h8", "a1:b2 could be a rectangle or two stops"),
        ("check a1 b3:c5", "b3:c5 could be a rectangle or two stops"),
        ("check e4 exd5", "\"exd5\" is another piece's move"),
        ("check b1 Qxd2", "\"Qxd2\" is another piece's move"),
    ] {
        run(arguments).assert_fails(2, cause);
    }
    for (arguments, printed) in [
        ("path a1 d4 --blocked b3->h8", "A1 C2 D4\n"),
        ("path a1-b3-d4 --any-order", "A1 B3 D4\n"),
        ("path a1:b3:d4 --moves", "1\n1\n"),
        ("check bc4 Bd2 --size 60", "optimal in 1 move\n"),
    ] {
        assert_eq!(run(arguments).answer(), printed);
    }
}
