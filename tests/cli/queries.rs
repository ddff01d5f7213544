//! Files of queries, as judges and spreadsheets write them.

use std::fs::File;

use crate::process::{Outcome, feed, knight, run};

/// On a board that is not square, a row cannot pass for a column.
fn ask(input: &str) -> Outcome {
    feed(&mut knight("path --size 30x50 --numbers"), input)
}

const ROUTES: &str = "0,40 1,42\n5,5 7,6\n";

#[test]
fn bare_numbers_are_rows_and_columns() {
    for input in [
        "0 40 1 42\n5 5 7 6",
        "0\t40\t1\t42\n5\t5\t7\t6",
        "\"0\";\"40\";\"1\";\"42\"\n;;;\n5;5;7;6;",
        "0 40, 1 42\n(5 5) -> (7 6)",
        "0.0,40.0,1.0,42.0\n5 | 5 | 7 | 6",
    ] {
        assert_eq!(ask(input).answer(), ROUTES, "{input}");
    }
    assert_eq!(run("path --infinite -1 -2 0 0").answer(), "-1,-2 A1\n");
}

#[test]
fn a_count_or_a_header_is_skipped_with_a_note() {
    for preamble in [
        "2",
        "2,,,",
        "r1 c1 r2 c2",
        "X1,Y1,X2,Y2\n",
        "sx;sy;tx;ty",
        "\"start row\",\"start col\",endRow,end_column",
        "from,to",
        "row,col,goal_row,goal_col",
        "kx,ky,x,y",
        "sep=,\n2\nx0,y0,x1,y1",
    ] {
        let answer = ask(&format!("{preamble}\n0,40,1,42\n5,5,7,6")).remarked("line 1: skipped");
        assert_eq!(answer, ROUTES, "{preamble}");
    }
    assert_eq!(ask("c1,r1,c2,r2\n40,0,42,1\n5,5,6,7").remarked("is its column"), ROUTES);
}

#[test]
fn squares_that_look_like_a_header_are_a_route_unless_numbers_follow() {
    let moves = |input| feed(&mut knight("path --size 30 --moves"), input).answer();
    assert_eq!(moves("x1,y1,x2,y2"), "3\n2\n3\n");
    assert_eq!(moves("x1,y1,x2,y2\ne1 f3"), "3\n2\n3\n1\n");
    assert_eq!(moves("a1,b1,a2,b2\n0,0,1,2"), "3\n2\n3\n1\n");
}

#[test]
fn doubtful_queries_are_refused() {
    for (input, printed, cause) in [
        (
            "8\n0 0 1 2",
            "0,0 1,2\n",
            "count of queries, but there are 1; correct it or, if it is the size",
        ),
        ("0 0 1 2\n1", "0,0 1,2\ninvalid\n", "line 2: \"1\" has an odd count of numbers"),
        ("8 8 0 0 1 2", "invalid\n", "could be several squares, or a query with a size"),
        ("0;;0;1;2", "invalid\n", "which numbers belong together"),
        ("1 000 2 000", "invalid\n", "thousands"),
        ("a1 1 2", "invalid\n", "\"1\" is not a square"),
        ("hello\n0 0 1 2", "invalid\n0,0 1,2\n", "line 1: \"hello\" is not a square"),
        ("x1,x2,y1,y2\n0,1,0,2", "", "does not give the start and then the target"),
        ("y2,x2,y1,x1\n0,1,0,2", "", "does not give the start and then the target"),
        ("target_row,target_col,row,col\n0,0,1,2", "", "does not give the start and then"),
        ("row,col,knight_row,knight_col\n0,0,1,2", "", "does not give the start and then"),
        ("endrow,endcol,startrow,startcol\n0,0,1,2", "", "does not give the start and then"),
        ("tx,ty,sx,sy\n0,0,1,2", "", "does not give the start and then"),
        (
            "c1,r1,c2,r2\n50,0,1,2",
            "invalid\n",
            "50,0 is off the 30x50 board; choose a square from 0,0 to 49,29",
        ),
        ("to,from\na1,b3", "", "does not give the start and then the target"),
        (
            "1 1 30 50",
            "invalid\n",
            "30,50 is off the 30x50 board; choose a square from 0,0 to 29,49, or count from 1",
        ),
    ] {
        let outcome = ask(input);
        assert_eq!((outcome.code, &*outcome.stdout), (Some(2), printed), "{outcome:?}");
        assert!(outcome.stderr.contains(cause), "{outcome:?}");
    }
}

#[test]
fn endless_input_is_refused() {
    for (arguments, cause) in
        [("duel", "longer than"), ("path", "has no end"), ("score", "at most 64 MiB")]
    {
        let output = knight(arguments).stdin(File::open("/dev/zero").unwrap()).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{output:?}");
    }
    feed(&mut knight("duel"), "\n".repeat(2 << 20)).assert_fails(2, "blank lines");
}
