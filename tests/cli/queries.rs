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
        "\"0\";\"40\";\"1\";\"42\"\n5;5;7;6;\n;;;",
        "0 40, 1 42\n(5 5) -> (7 6)",
        "0.0,40.0,1.0,42.0\n5 | 5 | 7 | 6",
    ] {
        assert_eq!(ask(input).answer(), ROUTES, "{input}");
    }
    assert_eq!(run("path --infinite -1 -2 0 0").answer(), "-1,-2 A1\n");
}

#[test]
fn a_count_is_skipped_with_a_note() {
    for preamble in ["2", "2,,,", "sep=,\n2\nx0,y0,x1,y1"] {
        let answer = ask(&format!("{preamble}\n0,40,1,42\n5,5,7,6")).remarked("line 1: skipped");
        assert_eq!(answer, ROUTES, "{preamble}");
    }
}

/// Each form writes the same seeded queries, with its columns in a random order where names allow that.
#[test]
fn queries_read_back_in_every_form() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut ends = || [random.u8(..30), random.u8(..50), random.u8(..30), random.u8(..50)];
    let queries: Vec<_> = (0..20).map(|_| ends().map(|number| number.to_string())).collect();
    let plain: Vec<_> = queries.iter().map(|query| query.join(" ")).collect();
    let expected = ask(&plain.join("\n")).answer();
    assert_eq!(expected.lines().count(), 20);
    for (names, is_ordered) in [
        (["r1", "c1", "r2", "c2"], false),
        (["\"start_row\"", "startCol", "endRow", "end_column"], false),
        (["row", "col", "goal_row", "goal_col"], false),
        (["sr", "sc", "er", "ec"], false),
        (["X1", "Y1", "X2", "Y2"], true),
        (["sx", "sy", "tx", "ty"], true),
        (["knight_x", "knight_y", "x", "y"], true),
    ] {
        for gap in [",", ";", "\t", " "] {
            let mut order = [0, 1, 2, 3, 4];
            random.shuffle(if is_ordered { &mut order[1..] } else { &mut order });
            let line =
                |cells: [&str; 4], id| order.map(|at| *cells.get(at).unwrap_or(&id)).join(gap);
            let rows = queries.iter().map(|query| line(query.each_ref().map(String::as_str), "7"));
            let mut lines: Vec<_> = [line(names, "id")].into_iter().chain(rows).collect();
            assert_eq!(ask(&lines.join("\r\n")).remarked("a header"), expected, "{lines:?}");

            // A row that loses or gains a cell is refused, and no other is changed.
            let damaged = random.usize(1..lines.len());
            let extra = if random.bool() { gap } else { "" };
            lines[damaged] = lines[damaged].replacen(gap, &format!("{extra}1{extra}"), 1);
            let mut answers: Vec<_> = expected.lines().collect();
            answers[damaged - 1] = "invalid";
            assert!(ask(&lines.join("\n")).stdout.lines().eq(answers), "{lines:?}");
        }
    }
    let pairs = queries.iter().map(|[a, b, c, d]| format!("{c},{d};{a},{b}\n"));
    assert_eq!(
        ask(&format!("to;from\n{}", pairs.collect::<String>())).remarked("a header"),
        expected
    );
    let values = queries
        .concat()
        .into_iter()
        .map(|it| it + random.choice([" ", "\n", ",", "\t", "\r\n "]).unwrap());
    let stream = format!("20 {}", values.collect::<String>());
    assert_eq!(scan("--size 30x50 --numbers", "count start target", &stream).answer(), expected);
}

fn scan(flags: &str, words: &str, input: &str) -> Outcome {
    feed(knight(&format!("path {flags} --scan")).arg(words), input)
}

#[test]
fn a_scan_names_each_value() {
    assert_eq!(scan("a1", "start _", "b3 x (1,2) 9").answer(), "B3 A1\nC2 A1\n");
    assert_eq!(scan("--blocked b3", "target rows columns start", "c2 3 4 a1").answer(), "A1 C2\n");
    assert_eq!(scan("", "_ start target _", ",a1,b3,\n7,b3,c1,ok,,").answer(), "A1 B3\nB3 C1\n");
    assert_eq!(
        scan("", "start target _", "a1,b3,see a1 h8 too\nb3,c1,ok").answer(),
        "A1 B3\nB3 C1\n"
    );
    assert_eq!(scan("", "start target", "a1 b3,\nb3\tc1\t").answer(), "A1 B3\nB3 C1\n");
    for (flags, words, input, printed, cause) in [
        ("", "start target", "a1,b3\nc2,\nd4,", "A1 B3\n", "line 2: a cell is empty"),
        ("", "start target _", "a1,b3\nc2,d4\nb3,c1", "", "line 2: the row above lacks"),
        ("", "start target _", "a1 b3\nc2 d4\nb3 c1", "", "line 2: the row above lacks"),
        ("", "start target", "\tb3\n\tc2", "", "line 1: a cell is empty"),
        ("", "count start target", "1 a1 b3\nc2", "A1 B3\n", "line 2: \"c2\" is past the last"),
        ("", "count start target", "3 a1 b3", "A1 B3\n", "2 short of its count"),
        ("", "start target", "a1 b3 0 c2", "A1 B3\n", "line 1: \"0\" is not a square"),
        ("", "size start target", "2 a1 b3 3 a1 b3", "invalid\nA1 B3\n", "off the 2x2 board"),
        ("--blocked d4", "size start target", "3 a1 b3", "invalid\n", "--blocked: D4 is off"),
        ("--size 5", "size start target", "", "", "leave out --size"),
        ("a1", "start target", "", "", "give no square"),
        ("", "target", "", "", "give the other end"),
        ("", "start count target", "", "", "count can only come first"),
        ("", "rows start target", "", "", "rows and columns"),
        ("", "", "", "", "give start, target or both"),
    ] {
        let outcome = scan(flags, words, input);
        assert_eq!((outcome.code, &*outcome.stdout), (Some(2), printed), "{outcome:?}");
        assert!(outcome.stderr.contains(cause), "{outcome:?}");
    }
}

#[test]
fn squares_above_numbers_may_be_a_header() {
    let unknown = feed(&mut knight("path --moves"), "a1,b1,a2,b2\n0,0,1,2");
    assert_eq!((unknown.code, &*unknown.stdout), (Some(2), "3\n2\n3\n"));
    assert!(unknown.stderr.contains("line 1: \"a1,b1,a2,b2\" may be a header"), "{unknown:?}");
}

#[test]
fn what_surrounds_the_queries_changes_nothing() {
    for (input, note) in [
        ("Set B\n0,40,1,42\n5,5,7,6", "line 1: skipped \"Set B\" as a title"),
        ("U12 group\nNo. 4\nto;from\n1,42;0,40\n7,6;5,5", "line 2: skipped a title"),
        ("# r1 r2 c1 c2\n0 1 40 42\n5 7 5 6", "a header"),
        ("To <- From\n1,42 0,40\n7,6 5,5", "a header"),
        ("r1,c1,r2,c2,\n0,40,1,42,easy\n5,5,7,6,", "a header"),
        ("id;from;to\n1;0,40;1,42\n2;;\n3;5,5;7,6", "line 3: skipped \"2;;\" as a row with no"),
        ("from;to\n----;--\n0,40;1,42\n5,5;7,6", "as formatting"),
        ("i,r1,c1,r2,c2\n1,0,40,1,42\n2,5,5,7,6", "skipped columns [\"i\"]"),
        ("from;to;Q1\n0,40;1,42;x\n5,5;7,6;y", "skipped columns [\"Q1\"]"),
        ("from;to;notes\n0,40;1,42;\"try\na1;h8;first\"\n5,5;7,6;5\" board", "a header"),
        ("| from | to |\n|---|---|\n| 0,40 | 1,42 |\n|  |  |\n| 5,5 | 7,6 |", "as formatting"),
    ] {
        assert_eq!(ask(input).remarked(note), ROUTES, "{input}");
    }
}

#[test]
fn a_later_header_chooses_the_columns_below_it() {
    let answer = ask("0,40,1,42\nr1,r2,c1,c2\n5,7,5,6").remarked("line 2: skipped");
    assert_eq!(answer, ROUTES);
}

#[test]
fn a_last_remark_may_be_missing_or_hold_the_delimiter() {
    let answer = ask("from to notes\n0,40 1,42\n5,5 7,6 very easy").remarked("[\"notes\"]");
    assert_eq!(answer, ROUTES);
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
        ("a1 b\n0 0 1 2", "invalid\n0,0 1,2\n", "line 1: \"b\" is not a square"),
        ("0 0 1 2\nthe end", "0,0 1,2\ninvalid\n", "line 2: \"the\" is not a square"),
        ("a1\nb3", "invalid\ninvalid\n", "a start and a target, or name each value with --scan"),
        ("Week one\nziel,von\na1,b3", "", "line 2: \"ziel,von\" may be a header"),
        ("px,py,kx,ky\n0,0,1,2", "", "line 1: \"px,py,kx,ky\" may be a header"),
        ("px py kx ky\n0 0 1 2", "", "line 1: \"px py kx ky\" may be a header"),
        ("# px py kx ky\n0 0 1 2", "", "line 1: \"# px py kx ky\" may be a header"),
        ("Goal Initial\nb3 a1", "", "line 1: \"Goal Initial\" may be a header"),
        ("Ziel Start\nb3 a1", "", "line 1: \"Ziel Start\" may be a header"),
        ("start: a1\ntarget: b3", "", "line 2: \"target: b3\""),
        ("Week one", "", "line 1: \"Week one\" is not a query, and none follows"),
        ("start,target,FENstring\na1,b3,8/8", "", "the column \"FENstring\" may change"),
        ("from,to,notes\na1,b3,\"open\nb3,c1,x", "", "line 2: a quote is not closed"),
        ("start,target,numRows\na1,b3,3", "", "the column \"numRows\" may change"),
        ("x1,x2,ya,yb\n0,1,0,2", "", "does not name one start and one target"),
        ("start,goal,end\na1,b3,c2", "", "does not name one start and one target"),
        ("from,to,Blocked squares\na1,b3,b3", "", "the column \"Blocked squares\" may change"),
        ("from,to,notes\n,b3,easy", "invalid\n", "line 2: the cell under \"from\" is empty"),
        ("r1,c1,r2,c2,moves\n0,1,2,1", "invalid\n", "4 cells but the header has 5"),
        ("size,start,target\n5,a1,b3", "", "line 1: the column \"size\" may change the queries"),
        ("y2,x2,y1,x1\n0,1,0,2", "", "either coordinate could be the row"),
        ("from,to\n0,0,1,2", "invalid\n", "this row has 4 cells but the header has 2"),
        ("from,to\na1 b3,c2", "invalid\n", "\"a1 b3\" is not one square"),
        ("x1;y1;x2;y2\n0,5;1,5;;", "invalid\n", "line 2"),
        ("sx=0,sy=0,tx=1,ty=2", "", "line 1"),
        ("from a1,to b3", "", "line 1"),
        ("from a1 to b3", "", "line 1"),
        ("x=1,y=1,x=2,y=2", "", "line 1"),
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
