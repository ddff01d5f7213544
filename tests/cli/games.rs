//! Puzzles with captures: the solver's route given to the judge, hints, and pictures.

use crate::process::run;

const POSITION: &str = "--fen 8/3b4/2p2q2/8/3p1N2/8/8/8";
const SAFELY: &str = "--attacked-by black --capturable black";
const PIECES: &str = "d7,c6,f6,d4";

#[test]
fn the_judge_accepts_the_solvers_route_under_each_rule_of_capture() {
    for rule in ["--allow-capture", "--capturable black", SAFELY] {
        let route = run(&format!("path f4 {PIECES} --any-order {POSITION} {rule}")).answer();
        let verdict = run(&format!("check {route} --targets {PIECES} {POSITION} {rule}")).answer();
        assert_eq!(verdict, "optimal in 6 moves\n", "{rule}: {route}");
    }
    let counted =
        run(&format!("path f4 {PIECES} --any-order --moves --count-paths {POSITION} {SAFELY}"));
    assert_eq!(counted.answer(), "6 2\n");
}

#[test]
fn an_unfinished_attempt_gets_a_hint() {
    for (route, verdict) in [
        ("f4", "unfinished after 0 moves; 6 moves left; best next: H5\n"),
        (
            "f4 h5 f4",
            "illegal at move 2: H5 to F4 lands on an attacked square; 5 moves left; best next: F6\n",
        ),
    ] {
        assert_eq!(
            run(&format!("check {route} --targets {PIECES} {POSITION} {SAFELY}")).answer(),
            verdict
        );
    }
    assert_eq!(
        run("check a1 b3 --targets b2 --size 3").answer(),
        "unfinished after 1 move; there is no way to finish\n"
    );
    assert_eq!(
        run("check a1 b3 d4 c2 --targets c2").answer(),
        "legal in 3 moves; the best route takes 1 move\n"
    );
    run("check a1 --targets c2 b3").assert_fails(2, "could belong to --targets");
}

#[test]
fn what_allow_capture_cannot_do_points_to_capturable() {
    run(&format!("check f4 h5 f6 d7 --allow-capture {POSITION}")).remarked("--capturable");
    for order in ["", "--any-order"] {
        let path =
            format!("path f4 {PIECES} {order} --allow-capture --attacked-by black {POSITION}");
        run(&path).assert_fails(2, "--capturable");
    }
}

#[test]
fn a_picture_shows_what_was_taken() {
    let picture = run(&format!("path b1 d1 --fen 2b1/4/1N2 {SAFELY} --draw")).answer();
    let rows: Vec<_> =
        picture.lines().map(|row| row.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(
        rows[..5],
        ["B1 C3 D1", "B1 to D1: 2 moves", "3 . . 1xb .", "2 . x . x", "1 x 0 . 2"]
    );
}
