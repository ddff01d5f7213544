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
    let parted = |gap: &str| {
        rows.map(|row| row.chars().map(String::from).collect::<Vec<_>>().join(gap)).join("\n")
    };
    let mut texts = vec![
        format!("{plain}\n\n \n"),
        format!("\n\u{20}{}\t", rows.join("  \n ")),
        format!("\u{feff}{plain}"),
        format!("{}\n,,,\n", parted(",").replace('\n', ",,\n")),
        format!("\"{}\"", parted("\",\"").replace('\n', "\"\n\"")),
        plain.to_lowercase(),
    ];
    texts.extend(["\r\n", "\r", "\n\n"].map(|ending| rows.join(ending)));
    texts.extend([" ", "  ", ",", ", ", ";", "\t", "\u{a0}"].map(parted));
    let headings = ["3 4", "4 3", "3x4", "3,4", "3", "Maze", "# my board", "Round 2\n\n3 4"];
    texts.extend(headings.map(|heading| format!("{heading}\n{plain}")));
    let encoded = [
        utf16(&plain, u16::to_le_bytes),
        utf16(&plain, u16::to_be_bytes),
        [b"\xc9chiquier\n", plain.as_bytes()].concat(),
    ];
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
    let height = |grid: &str| feed(&mut knight("map A1 --grid -"), grid).answer().lines().count();
    for size in ["10", "10 10", "10x10"] {
        assert_eq!(height(&format!("{size}\n{rows}")), 10, "{size}");
    }
    assert_eq!(height("1 1\n0 0\n"), 2);
    map("1\n0\n").assert_fails(2, "line 1: this could be the size or the first row");
}

#[test]
fn a_doubtful_board_is_refused_by_line() {
    for (board, cause) in [
        ("WBX\nBWB\nWBW", "line 1: square 3 is 'X'"),
        ("???\nBWB\nWBW", "line 1: square 1 is '?'"),
        ("WBWBQ\nBWB\nWBW", "line 1: square 5 is 'Q'"),
        ("title\nWBW\nB?B\nWBW", "line 3: square 2 is '?'"),
        ("WBW\nBW\nWBW", "line 2: this row has 2 squares but line 1 has 3"),
        ("4\nWBW\nBWB\nWBW", "line 1: \"4\" reads as a size, but the rows below make 3x3"),
        ("WB\nBW\n\nWB\nBW", "line 3: a blank line separates the rows"),
        ("W,B,W\nB,,B\nW,B,W", "line 2: square 2 is empty"),
        ("W B W\nBW B\nW B W", "line 2: the cell \"BW\""),
        ("W\0B\0\n\0", "line 1: this is not text"),
        ("\n\n", "there are no rows"),
    ] {
        score(board).assert_fails(2, cause);
    }
    map("K.\n.k").assert_fails(2, "line 2: K marks both A1 and B2");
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
fn a_file_past_the_limit_is_refused() {
    let file = NamedTempFile::new().unwrap();
    file.as_file().set_len((64 << 20) + 1).unwrap();
    feed(knight("score").arg(file.path()), "").assert_fails(2, "at most 64 MiB");
    score(vec![b'W'; (64 << 20) + 1]).assert_fails(2, "at most 64 MiB");
}
