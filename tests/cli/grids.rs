//! Grid files and duel boards, as editors, spreadsheets and judges save them.

use tempfile::NamedTempFile;

use crate::process::{Outcome, feed, knight, utf16};

fn map(grid: impl AsRef<[u8]>) -> Outcome {
    feed(&mut knight("map --grid -"), grid)
}

fn score(board: impl AsRef<[u8]>) -> Outcome {
    feed(&mut knight("score"), board)
}

/// Ways to save the same three rows of four marks.
fn variants(rows: [&str; 3]) -> Vec<Vec<u8>> {
    let plain = rows.join("\n");
    let separated = |gap: &str| {
        rows.map(|row| row.chars().map(String::from).collect::<Vec<_>>().join(gap)).join("\n")
    };
    let mut texts = vec![
        format!("{plain}\n\n \n"),
        format!("\n\u{20}{}\t", rows.join("  \n ")),
        format!("\u{feff}{plain}"),
        format!("\"{}\"", separated("\",\"").replace('\n', "\"\n\"")),
        plain.to_lowercase(),
    ];
    texts.extend(["\r\n", "\r"].map(|ending| rows.join(ending)));
    texts.extend([" ", "  ", ",", ", ", ";", "\t", "\u{a0}"].map(separated));
    let headings = ["3 4", "4 3", "3x4", "3,4", "3"];
    texts.extend(headings.map(|heading| format!("{heading}\n{plain}")));
    let encoded = [utf16(&plain, u16::to_le_bytes), utf16(&plain, u16::to_be_bytes)];
    texts.into_iter().map(String::into_bytes).chain(encoded).collect()
}

#[test]
fn every_way_to_save_a_grid_gives_the_same_map() {
    for grid in variants(["K..X", "..#.", "0001"]) {
        let expected = "0 3 2 -1\n3 -1 -1 2\n4 1 4 -1\n";
        assert_eq!(map(&grid).answer(), expected, "{:?}", String::from_utf8_lossy(&grid));
    }
}

#[test]
fn every_way_to_save_a_duel_board_gives_the_same_score() {
    for board in variants(["WBW#", "BBBW", "WBWB"]) {
        assert_eq!(score(&board).answer(), "11 of 12\n", "{:?}", String::from_utf8_lossy(&board));
    }
}

#[test]
fn a_size_made_of_marks_is_told_from_a_row() {
    let rows = "0000000000\n".repeat(10);
    let height = |grid: &str| feed(&mut knight("map A2 --grid -"), grid).answer().lines().count();
    for size in ["10", "10 10", "10x10"] {
        assert_eq!(height(&format!("{size}\n{rows}")), 10, "{size}");
    }
    assert_eq!(height("1 1\n0 0\n"), 2);
    map("1\n0\n").assert_fails(2, "line 1: this could be the size or the first row");
}

#[test]
fn a_doubtful_board_is_refused_by_line() {
    for (board, cause) in [
        ("WBX\nBWB\nWBW", "line 1: square 3 is \"X\""),
        ("???\nBWB\nWBW", "line 1: square 1 is \"?\""),
        ("WBWBQ\nBWB\nWBW", "line 1: square 5 is \"Q\""),
        ("title\nWBW\nB?B\nWBW", "line 3: square 2 is \"?\""),
        ("WBW\nBW\nWBW", "line 2: this row has 2 squares but the first has 3"),
        ("4\nWBW\nBWB\nWBW", "line 1: \"4\" looks like a size, but the grid below is 3x3"),
        ("WB\nBW\n\nKey: W white, B black", "line 4: \"Key: W white, B black\" is not a row"),
        ("WBW\nB?B\nWBW\nby Ann, in May", "line 2: square 2 is \"?\""),
        ("WB\nBW\nWB\nW = white\nB = black\n# = no", "line 4: \"W = white\" is not a row"),
        ("WBW\nBWB\nWBW\n8 8", "line 4: \"8 8\" is not a row"),
        ("W,B,W\nB,,B\nW,B,W", "line 2: square 2 is empty"),
        ("W B W\nBW B\nW B W", "line 2: square 1 is \"BW\""),
        ("W\0B\0\n\0", "line 1: this is not text"),
        ("\n\n", "there are no rows"),
    ] {
        score(board).assert_fails(2, cause);
    }
    map("K.\n.k").assert_fails(2, "line 2: both A1 and B2 are marked as the start");
}

#[test]
fn a_k_is_the_start_unless_another_is_given() {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, "K..\n...\n...\n").unwrap();
    let with = |arguments, input| feed(knight(arguments).arg("--grid").arg(file.path()), input);
    assert_eq!(with("path C2", "").answer(), "A1 C2\n");
    assert_eq!(with("path", "b3\nc2 a1\n").answer(), "A1 B3\nC2 A1\n");
    assert_eq!(with("survival --steps 1", "").answer(), "0.25\n");
    assert_eq!(with("survival B2 --steps 1", "").answer(), "0\n");
}

#[test]
fn a_file_over_the_limit_is_refused() {
    let file = NamedTempFile::new().unwrap();
    file.as_file().set_len((64 << 20) + 1).unwrap();
    feed(knight("score").arg(file.path()), "").assert_fails(2, "at most 64 MiB");
    score(vec![b'W'; (64 << 20) + 1]).assert_fails(2, "at most 64 MiB");
    feed(&mut knight("map A1 --costs -"), vec![b'7'; 25_000_001]).assert_fails(2, "25000000 costs");
}

#[test]
fn whatever_is_skipped_gets_a_note() {
    for title in [&b"Maze"[..], b"# my board", b"Round 2\n\n2 3", b"\xc9chiquier", b"a b c"] {
        let skipped = "standard input: line 1: skipped";
        assert_eq!(map([title, b"\nK..\n..."].concat()).remarked(skipped), "0 -1 -1\n-1 -1 1\n");
        assert_eq!(score([title, b"\nWBW\nBWB"].concat()).remarked(skipped), "2 of 2\n");
    }
}

#[test]
fn a_sheet_of_blank_cells_reports_its_size() {
    assert_eq!(map("K\tX\t\n\t\t\n").remarked("the board is 2x3"), "0 -1 -1\n-1 -1 1\n");
}

#[test]
fn costs_that_could_be_read_two_ways_get_their_size_or_are_refused() {
    let with = |flags, costs| feed(&mut knight(&format!("path a1 c2 --costs - {flags}")), costs);
    let counted = "1 7 7 7\n2 7 6 5\n3 7 7 7\n4 7 7 7";
    with("", counted).assert_fails(2, "line 1: the first row or column could be costs or labels");
    assert_eq!(with("--size 4", counted).answer(), "A1 C2 (cost 6)\n");
    assert_eq!(with("--size 4x3", counted).remarked("the board is 4x3"), "A1 C2 (cost 5)\n");
    assert_eq!(with("", "1 2 3\n4 5 6\n7 8 9").remarked("read as 3x3"), "A1 C2 (cost 6)\n");
    assert_eq!(with("", "2031-03-01\n7,7,7\n7,7,6").remarked("as a title"), "A1 C2 (cost 6)\n");
    let summed = "west,mid,east,sum\n7,7,7,21\n7,7,6,20";
    assert_eq!(with("", summed).remarked("the board is 2x4"), "A1 C2 (cost 6)\n");
}

#[test]
fn a_grids_target_stands_in_for_a_missing_one() {
    let file = NamedTempFile::new().unwrap();
    let with = |grid, arguments, input| {
        std::fs::write(&file, grid).unwrap();
        feed(knight(arguments).arg("--grid").arg(file.path()), input)
    };
    let (one, two) = ("S..\n..T\n...", "S..\n..T\nT..");
    assert_eq!(with(one, "path", "").answer(), "A1 C2\n");
    assert_eq!(with(one, "path", "b3\n").answer(), "A1 B3\n");
    assert_eq!(with("...\n..T\n...", "path A3", "").answer(), "A3 C2\n");
    assert!(with(one, "walk --at 1", "").answer().contains("target chance 0.125"));
    assert_eq!(with(one, "survival --steps 1", "").remarked("targets do not end"), "0.25\n");
    assert_eq!(with(two, "path --marks target=T --any-order", "").answer(), "A1 C2 A3\n");
    with("...\n.#.", "path", "").assert_fails(2, "it marks no start and no target");
    with(two, "path --marks target=T", "").assert_fails(2, "--any-order");
    with(one, "analyze --targets b3 c2", "").assert_fails(2, "\"c2\" could belong to --targets");
}

#[test]
fn costs_choose_the_route_and_are_printed() {
    let with = |arguments| {
        feed(knight(arguments).args(["--costs", "-"]), "1 1 1 1\n1 1 9 1\n1 2 1 1\n1 1 1 3")
    };
    for (arguments, expected) in [
        ("path A1 D4 --alternatives 3", "A1 B3 D4 (cost 5)\n"),
        ("path A1 D4 --moves", "2\n"),
        ("path A1 D4 --blocked b3,c2", "unreachable\n"),
        ("path A1 C2 B3 --any-order", "A1 B3 A1 C2 (cost 12)\n"),
        ("check A1 C2 D4", "legal in 2 moves at cost 12; the best route takes 2 moves at cost 5\n"),
        ("map A1 --window C2:D2", "9 3\n"),
        (
            "map A1 --window D4:D4 --count-paths --csv",
            "row,column,moves,cost,path_count\n3,3,2,5,1\n",
        ),
        (
            "path A1 B3 --window A1:C3 --draw",
            "A1 B3 (cost 2)\nA1 to B3: 1 move at cost 2\n3    1  [1]    1\n2    1    1    9\n\
             1  [0]    1    1\n     A    B    C\n(moves are in brackets, and other numbers are costs)\n",
        ),
    ] {
        assert_eq!(with(arguments).answer(), expected, "{arguments}");
    }
    with("path A1 D4 --size 8").assert_fails(2, "the table of costs is 4x4 but the board is 8x8");
    with("path A1 D4 --grid -").assert_fails(2, "--grid already reads standard input");
}

#[test]
fn the_checker_accepts_only_a_best_board_in_the_judges_form() {
    let check = |board: &str| feed(&mut knight("score --check 3"), board);
    for board in ["WBW\nBWB\nWBW\n", "BWB\r\nWWW\r\nBWB"] {
        assert_eq!(check(board).answer(), "8 of 8\n");
    }
    for (board, cause) in [
        ("", "there are 0 lines"),
        ("wbw\nbwb\nwbw\n", "square 1 is 'w'"),
        ("W#W\nBWB\nWBW\n", "square 2 is '#'"),
        ("WBW \nBWB\nWBW\n", "square 4 is ' '"),
        ("\u{feff}WBW\nBWB\nWBW\n", "square 1 is '\\xef'"),
        ("WBW\nBWB\nWBW\n\n", "line 4: there must be nothing"),
        ("WBW\nBWBW\nWBW\n", "line 2: this row has 4 squares"),
    ] {
        check(board).assert_fails(1, cause);
    }
    feed(&mut knight("score --check 3 no-such-file"), "").assert_fails(1, "no-such-file");

    // A closed pipe, which is otherwise a success, must not pass a wrong answer.
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(feed(knight("score --check 3").stdout(writer), "WWW\nWWW\nWWW\n").code, Some(1));
}

#[cfg(target_os = "linux")]
#[test]
fn a_grid_of_any_shape_is_read_in_250_megabytes() {
    let folder = tempfile::tempdir().unwrap();
    let wide = format!("{}\n", "0,".repeat(1_000));
    for text in [".\n".repeat(2_000_000), wide.repeat(2_000), "[0],".repeat(1_000_000)] {
        std::fs::write(folder.path().join("grid"), text).unwrap();
        let mut shell = std::process::Command::new("sh");
        let line = "ulimit -v 244000; exec \"$0\" path A1 A1 --grid grid";
        shell.args(["-c", line, crate::process::BINARY]).current_dir(&folder).env_clear();
        let output = shell.output().unwrap();
        assert_eq!(output.stdout, b"A1\n", "{output:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn large_boards_are_answered_or_refused_in_768_mebibytes() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("row"), "..#".repeat(20_000_000)).unwrap();
    for (arguments, code) in [("map A1 --size 4000 --svg map.svg", 0), ("path A1 B1 --grid row", 1)]
    {
        let line = format!("ulimit -v {}; exec \"$0\" {arguments} >/dev/null", 768 << 10);
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &line, crate::process::BINARY]).current_dir(&folder).env_clear();
        let output = shell.output().unwrap();
        assert!([Some(0), Some(code)].contains(&output.status.code()), "{arguments}: {output:?}");
    }
}
