//! Puzzles with captures: the solver's route given to the judge, hints, and pictures.

use crate::process::{feed, knight, run};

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
}

#[test]
fn each_part_of_a_route_meets_the_board_as_the_earlier_ones_left_it() {
    let path = |arguments: &str| run(&format!("path {arguments} --moves"));
    assert_eq!(
        path("a1 b3 a1 d4 --allow-capture --fen 8/8/8/8/8/1p6/2P5/N7").answer(),
        "1\n1\n2\n"
    );
    let parts = path(&format!("f4 d4 f6 d7 c6 {POSITION} {SAFELY}")).answer();
    assert_eq!(parts.lines().map(|moves| moves.parse::<u32>().unwrap()).sum::<u32>(), 13);
    path(&format!("f4 d4 f6 {POSITION} {SAFELY} --count-paths"))
        .assert_fails(2, "one part at a time");
}

#[test]
fn a_grid_gives_the_judge_its_start_and_its_targets() {
    let check = |route: &str| {
        feed(&mut knight(&format!("check {route} --grid -")), "S...\n.#..\n....\n...T\n")
    };
    assert_eq!(check("a1 c2").answer(), "unfinished after 1 move; 1 move left; best next: D4\n");
    assert_eq!(check("a1 c2 --targets c2").answer(), "optimal in 1 move\n");
    check("c2 d4").assert_fails(2, "marks A1 as the start");
}

#[test]
fn a_tour_is_found_counted_and_judged() {
    let tour = run("tour --size 6 --closed").answer();
    for (arguments, line) in [
        ("tour --size 4", "no tour"),
        ("tour --size 5 --count-tours", "1728"),
        ("tour --size 6 --closed --count-tours", "19724"),
        (&format!("check {tour} --size 6 --tour --closed"), "a complete tour in 36 moves"),
        (
            "check a1 b3 c5 --size 5 --tour",
            "unfinished after 2 moves; 22 moves left; best next: A4 E4",
        ),
        (
            "check a1 b3 c5 d3 e5 --size 5 --tour",
            "unfinished after 4 moves; the tour was lost at move 3, C5 to D3",
        ),
        ("check b1 --size 5 --tour", "unfinished after 0 moves; no such tour begins on B1"),
    ] {
        assert_eq!(run(arguments).answer(), format!("{line}\n"), "{arguments}");
    }
    let twice = run(&format!("check {tour} --size 6 --tour")).answer();
    assert!(
        twice
            .ends_with("to A1 lands on a square that was visited; the tour was already complete\n")
    );
    run("tour --infinite").assert_fails(2, "no tour");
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
