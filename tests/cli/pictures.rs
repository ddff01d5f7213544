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
        ("path D4 G7 --blocked a1", &["D4 to G7: 2 moves", "0", "#", "H", "8"][..]),
        ("map A1 --size 3", &["moves from A1", "4", "C"]),
        ("duel 3", &["8 of 8 pairs duel", "W", "B"]),
        ("walk A1 --size 3 --steps 3 --exact", &["step 0: survival 1", "2/64", "3/512"]),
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
