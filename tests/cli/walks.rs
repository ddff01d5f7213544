//! Survivals with targets, and those that are too small for a double.

use crate::process::{feed, knight, run};
use crate::pty::Terminal;

#[test]
fn one_start_has_the_survival_that_the_table_gives_it() {
    for flags in [
        "--steps 2600",
        "--steps 3000",
        "--steps 20 --targets h8,c2",
        "--steps 4 --targets a1 --exact",
        "--steps 5000 --targets b3 --edge-rule legal-only",
        "--steps 9 --edge-rule legal-only",
    ] {
        let table = run(&format!("survival --every-start --window a1:a1 {flags}")).answer();
        assert_eq!(run(&format!("survival A1 {flags}")).answer(), table, "{flags}");
    }
}

#[test]
fn targets_end_the_walk_from_one_start() {
    let json = run("survival A1 --steps 1 --targets c2 --exact --json").answer();
    assert!(json.contains(r#""exact":{"numerator":"1","denominator":"8"}"#), "{json}");
    let on_grid = feed(&mut knight("survival --grid - --steps 1 --targets c2"), "K..\n...\n.T.");
    assert_eq!(on_grid.answer(), "0.125\n");
    run("survival A1 --steps 1 --targets c2 --blocked c2")
        .assert_fails(2, "--targets: C2 is blocked");
    run("survival A1 --steps 1e9 --targets c2 --exact").assert_fails(1, "leave out --exact");
}

#[test]
fn no_form_of_the_table_passes_off_a_tiny_survival_as_zero() {
    let command = "survival --every-start --steps 3000 --window a1:a1";
    assert_eq!(run(command).answer(), "9.5155e-374\n");
    assert_eq!(run(&format!("{command} --csv")).answer(), "row,column,survival\n0,0,9.5155e-374\n");
    assert!(Terminal::start(command, &[]).finish().1.contains("9.5155e-374"));
    run(&format!("{command} --draw")).remarked("too small to draw");
}
