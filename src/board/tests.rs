use proptest::prelude::*;

use super::tile::{Crossing, Tile, bit};
use super::*;
use crate::testing::{any_board_with, any_leaper, at, blocked, neighbours, open, seeded};

#[test]
fn names_go_on_as_in_a_spreadsheet() {
    for (name, row, column) in [
        ("A1", 0, 0),
        ("H8", 7, 7),
        ("Z10", 9, 25),
        ("AA1", 0, 26),
        ("ZZ3", 2, 701),
        ("AAA1", 0, 702),
    ] {
        assert_eq!(at(name), Square::new(row, column));
        assert_eq!(Square::new(row, column).to_string(), name);
    }
}

#[test]
fn malformed_names_are_refused() {
    for name in [
        "",
        "D",
        "4",
        "A0",
        "4D",
        "D-4",
        "D+4",
        "D 4",
        "D4x",
        "é4",
        "D٤",
        "A99999999999999999999",
        "ZZZZZZZZZZZZZZZ1",
    ] {
        assert_eq!(name.parse::<Square>(), Err(Error::Name(name.to_owned())));
    }
}

#[test]
fn the_piece_letter_is_read_only_where_it_cannot_be_a_file() {
    assert_eq!(Board::default().locate(" Nd4 "), Ok(at("D4")));
    assert_eq!(open(8, 367).locate("Nd4"), Ok(at("D4")));
    for board in [open(8, 368), Board::infinite()] {
        assert_eq!(
            board.locate("Nd4"),
            Err(Error::AmbiguousName { as_move: at("D4"), as_name: at("ND4") })
        );
        assert_eq!(board.locate("nd4"), Ok(Square::new(3, 367)));
    }
    assert_eq!(Board::default().locate("Nxd4"), Ok(at("D4")));
    assert_eq!(Board::infinite().locate("Nxd4"), Ok(at("NXD4")));
}

#[test]
fn a_landing_may_be_off_the_board_unless_it_is_unread_chess_notation() {
    for (name, square) in
        [("Ni9", "I9"), ("Nxi9", "I9"), ("n9", "N9"), ("ND4", "ND4"), ("aa1", "AA1")]
    {
        assert_eq!(Board::default().read_landing(name), Ok(at(square)));
    }
    for name in ["Nbd2", "Nbxd2", "nf3", "nxe5"] {
        assert_eq!(Board::default().read_landing(name), Err(Error::Name(name.into())));
    }
    assert_eq!(open(8, 400).read_landing("nf9"), Ok(at("NF9")));
}

#[test]
fn a_position_is_read_from_the_top_rank_down() {
    assert_eq!(
        Board::from_fen("k11/12/10Q1 w - - 0 1"),
        Ok(blocked(open(3, 12), [at("A3"), at("K1")]))
    );
}

#[test]
fn bad_boards_name_their_fault() {
    let faults = [
        (Board::from_fen("8/7"), "rank 2 has 8 squares but rank 1 has 7"),
        (Board::from_fen("8/3?4"), "rank 1 has '?'"),
        (Board::from_fen("8//8"), "rank 2 is empty"),
        (Board::from_fen("08"), "begins with 0"),
        (Board::from_fen("99999999999999999999"), "wider than any board"),
        (Board::from_grid(&["...", ".."]), "row 1 has 2 squares but row 0 has 3"),
        (Board::from_grid(&["...", ".é"]), "row 1, column 1 is 'é'"),
        (Board::from_grid(&[""]), "no squares"),
        (Board::rectangle(8, 1_000_000_001), "a side of 1000000001"),
    ];
    for (result, expected) in faults {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn names_round_trip(row in prop_oneof![0..800_i64, 0..=i64::MAX], column in prop_oneof![0..800_i64, 0..=i64::MAX]) {
        let name = Square::new(row, column).to_string();
        prop_assert_eq!(at(&name), Square::new(row, column));
        prop_assert_eq!(at(&format!(" {}\t", name.to_lowercase())), Square::new(row, column));
    }

    #[test]
    fn every_square_reads_back_as_printed(row in prop_oneof![-3..3_i64, any::<i64>()], column in prop_oneof![-3..3_i64, any::<i64>()]) {
        prop_assert_eq!(at(&Square::new(row, column).to_string()), Square::new(row, column));
    }

    #[test]
    fn unblocking_undoes_blocking((board, squares) in any_board_with(1..=20, 0..=40), leaper in any_leaper(4)) {
        let mut freed = board.clone();
        for &square in &squares {
            freed.unblock(square).unwrap();
        }
        let bounds = board.bounds().unwrap();
        let left = board.blocked().filter(|block| !squares.contains(block));
        prop_assert_eq!(&freed, &blocked(open(bounds.rows(), bounds.columns()), left));
        for square in squares {
            let expected = neighbours(square, leaper).into_iter().filter(|&next| board.is_free(next));
            prop_assert!(board.neighbours(square, leaper).eq(expected));
        }
    }

    #[test]
    fn any_text_is_a_name_or_a_short_error(text in prop_oneof!["\\PC*", ".{0,300}", "[A-Za-z]{0,16}[0-9]{0,22}"]) {
        match Board::infinite().locate(&text) {
            Ok(square) => prop_assert_eq!(Ok(square), text.parse()),
            Err(error) => prop_assert!(error.to_string().len() < 500),
        }
    }

    #[test]
    fn any_text_is_a_position_or_a_short_error(text in prop_oneof!["\\PC*", "[pK0-9/]{0,12}", "([pK1]{3}/){0,9}3"]) {
        match Board::from_fen(&text) {
            Ok(board) => {
                let placement = text.split_whitespace().next().unwrap();
                prop_assert_eq!(board.blocked().count(), placement.matches(char::is_alphabetic).count());
            }
            Err(error) => prop_assert!(error.to_string().len() < 200),
        }
    }

    #[test]
    fn any_rows_are_a_grid_or_a_short_error(rows in prop::collection::vec(prop_oneof!["\\PC{0,4}", "[.#é]{2}"], 0..4)) {
        let is_grid = rows.iter().all(|row| !row.is_empty() && row.len() == rows[0].len() && row.chars().all(|mark| ".0#Xx1".contains(mark)));
        match Board::from_grid(&rows) {
            Ok(_) => prop_assert!(is_grid),
            Err(error) => prop_assert!((!is_grid || rows.is_empty()) && error.to_string().len() < 200),
        }
    }

    #[test]
    fn a_grid_blocks_its_marked_squares(rows in (1..30_usize).prop_flat_map(|width| {
        prop::collection::vec(prop::string::string_regex(&format!("[.0#Xx1]{{{width}}}")).unwrap(), 1..30)
    })) {
        let board = open(rows.len() as i64, rows[0].len() as i64);
        let marked = board.bounds().unwrap().squares().filter(|at| !b".0".contains(&rows[at.row as usize].as_bytes()[at.column as usize]));
        prop_assert_eq!(Board::from_grid(&rows), Ok(blocked(board, marked)));
    }

    #[test]
    fn crossings_make_the_leapers_moves(leaper in any_leaper(100), row in -20..20_i64, column in -20..20_i64) {
        let from = Square::new(row, column);
        let mut landed = Vec::new();
        for crossing in Crossing::all(leaper) {
            landed.extend(crossing.landings(bit(from)).flat_map(|bits| Tile::of(from).shifted(crossing.offset).squares(bits)));
        }
        if leaper == Leaper::KNIGHT {
            let by_table: Vec<u64> = Crossing::all(leaper).iter().map(|crossing| crossing.landings(bit(from)).sum()).collect();
            prop_assert_eq!(by_table, tile::knight_landings(bit(from)));
        }
        let mut expected = neighbours(from, leaper);
        prop_assert!(expected.iter().all(|&to| leaper.sides()(to) != leaper.sides()(from)));
        landed.sort();
        expected.sort();
        prop_assert_eq!(landed, expected);
    }
}
