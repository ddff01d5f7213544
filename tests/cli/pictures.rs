//! Pictures in a pipe and in SVG files.

use tempfile::NamedTempFile;

use crate::process::{feed, knight, run};

/// Arguments and the picture, which begins after the first line break.
pub const PICTURES: &[(&str, &str)] = &[
    (
        "path A1 D4 --size 4 --blocked c2 --draw",
        "
A1 B3 D4
A1 to D4: 2 moves
4  .  .  .  2
3  .  1  .  .
2  .  .  #  .
1  0  .  .  .
   A  B  C  D
",
    ),
    (
        "path A1 C2 --infinite --draw",
        "
A1 C2
A1 to C2: 1 move
4  .  .  .  .  .
3  .  .  .  .  .
2  .  .  1  .  .
1  0  .  .  .  .
   A  B  C  D  E
",
    ),
    (
        "path A1 B2 --size 2 --draw",
        "
unreachable
A1 to B2: unreachable
2  .  T
1  0  .
   A  B
",
    ),
    (
        "map 0,0 --infinite --window -1,-1:0,1 --draw",
        "
moves from A1
 0   3   0   3
-1   2   3   2
    -1   0   1
(rows and columns count from 0)
",
    ),
    (
        "path A1 B3 --fen 2r/3/N2 --attacked-by black --cleared c3 --numbers --origin 1 --draw",
        "
1,1 3,2
1,1 to 3,2: 1 move
3  .  1  .
2  .  .  .
1  0  .  .
   1  2  3
(x is attacked by black; rows and columns count from 1)
",
    ),
    (
        "check A1 B3 C1 A2 --fen 3/2p/N2 --attacked-by black --blocked c1 --draw",
        "
illegal at move 2: B3 to C1 lands on a blocked square; no route joins its ends
illegal at move 2: B3 to C1 lands on a blocked square
3   .   1   .
2   T   .   #
1   0   x  2!
    A   B   C
(x is attacked by black; ! is the illegal move)
",
    ),
    (
        "path A1 C2 B3 --size 3 --any-order --draw",
        "
A1 C2 A1 B3
A1 to 2 targets: 3 moves
3    .   3*    .
2    .    .   1*
1  0,2    .    .
     A    B    C
(* is a target)
",
    ),
    (
        "walk A1 --size 3 --at 1 --targets c2 --exact",
        "
step 1: survival 1/8, target chance 1/8
3    .  1/8    .
2    .    .    T
1    .    .    .
     A    B    C
",
    ),
    (
        "analyze A1 --size 2x3 --exact --draw",
        "
mean_steps: 8/7
target_chance: 0
share of the time on each square
2    .    .  1/9
1  8/9    .    .
     A    B    C
",
    ),
    (
        "duel 2x3 --blocked b2 --draw",
        "
2 of 2 pairs duel
2  B  #  B
1  W  B  W
   A  B  C
",
    ),
    (
        "walk A1 --size 3 --steps 3 --first-step 2 --exact",
        "
step 2: survival 1/16
3  1/64     .     .
2     .     .     .
1  2/64     .  1/64
      A     B     C

step 3: survival 1/64
3      .  3/512      .
2  1/512      .  3/512
1      .  1/512      .
       A      B      C
",
    ),
    (
        "walk A1 --size 3 --steps 1 --first-step 1 --edge-rule legal-only --animate",
        "
step 1: survival 1
3        .      0.5        .
2        .        .      0.5
1        .        .        .
         A        B        C
",
    ),
];

#[test]
fn pictures_label_their_ranks_and_files() {
    for (arguments, picture) in PICTURES {
        assert_eq!(run(arguments).answer(), picture[1..], "{arguments}");
    }
}

#[test]
fn a_walk_past_underflow_says_how_to_see_it() {
    let last = "walk A1 --steps 10000 --first-step 10000";
    let caption = "step 10000: survival 6.367e-1243";
    let advice = format!("{caption}, too small to draw without --conditional\n");
    assert!(run(last).answer().starts_with(&advice));
    assert!(run(&format!("{last} --conditional")).answer().starts_with(&format!("{caption}\n")));
}

#[test]
fn a_route_across_a_vast_board_is_an_overview() {
    let output = run("path A1 9000,9000 --size 1000000000 --draw").answer();
    let picture: Vec<_> = output.lines().skip(1).collect();
    assert!(picture.len() < 60 && picture.iter().all(|line| line.len() <= 100), "{picture:#?}");
    assert!(picture[1].ends_with("TT") && output.contains("\n   1 SS"), "{picture:#?}");
}

#[test]
fn svg_files_hold_the_labels_and_leave_the_output_alone() {
    for (arguments, labels) in [
        ("path D4 G7 --blocked a1", &["D4 to G7: 2 moves", "♘\u{fe0e}", "2", "H", "8"][..]),
        ("map A1 --size 3", &["moves from A1", "4", "C"]),
        ("duel 3", &["8 of 8 pairs duel", "W", "B"]),
        (
            "walk A1 --size 3 --steps 3 --exact",
            &["step 0: survival 1", "the denominator is 512", "3"],
        ),
        ("walk D4 --at 1", &["knight on 8x8, from D4; it can fall off", "chance 0", "0.125"]),
        ("path B1 C3 --fen startpos", &["♔\u{fe0e}", "♜\u{fe0e}"]),
        ("duel 3 --black b2", &["[B]"]),
        ("map A1 --size 300", &["each cell is 3x3 squares"]),
    ] {
        let file = NamedTempFile::new().unwrap();
        let output = feed(knight(arguments).arg("--svg").arg(file.path()), "").answer();
        assert_eq!(output, run(arguments).answer());
        let svg = std::fs::read_to_string(file).unwrap();
        assert!(svg.starts_with("<svg ") && svg.ends_with("</svg>\n"), "{arguments}");
        for label in labels {
            assert!(svg.contains(&format!(">{label}</text>")), "no {label} for {arguments}");
        }
    }
    run("duel 3 --svg no/such/folder.svg").assert_fails(1, "cannot write no/such/folder.svg");
}

#[test]
fn a_file_named_for_another_format_gets_a_warning() {
    let file = tempfile::Builder::new().suffix(".png").tempfile().unwrap();
    feed(knight("duel 2 --svg").arg(file.path()), "").remarked("will be an SVG file");
    assert!(std::fs::read_to_string(file).unwrap().starts_with("<svg "));
}

#[test]
fn a_shared_scale_gives_a_small_chance_a_pale_colour() {
    // The first square that is drawn is the one in the window.
    let fill = |arguments: &str| {
        let file = NamedTempFile::new().unwrap();
        feed(knight(arguments).args(["--window", "A1:A1", "--svg"]).arg(file.path()), "").answer();
        let svg = std::fs::read_to_string(file).unwrap();
        svg.split("height=\"48\" fill=\"").nth(1).unwrap()[..7].to_owned()
    };
    assert_eq!(fill("walk A1 --at 0"), fill("walk A1 --at 60"));
    assert_eq!(fill("walk A1 --at 0"), fill("walk A1 --at 0 --shared-scale"));
    assert_eq!(fill("walk A1 --at 80 --shared-scale"), "#ffffd7");
}
