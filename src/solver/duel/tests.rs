use std::collections::HashMap;

use petgraph::algo::dinics;
use petgraph::graph::DiGraph;
use proptest::prelude::*;

use super::*;
use crate::solver::Method;
use crate::solver::flood::Flood;
use crate::solver::squeeze::Squeeze;
use crate::testing::{
    any_board_with, any_leaper, any_square, at, blocked, leaper, neighbours, open, seeded,
};

const KNIGHT: Leaper = Leaper::KNIGHT;
const BILLION: i64 = 1_000_000_000;

fn whole(board: &Board, leaper: Leaper, white: &[Square], black: &[Square]) -> DuelBoard {
    build(board, leaper, white, black, board.bounds().unwrap(), &Budget::default()).unwrap()
}

fn free_squares(board: &Board) -> Vec<Square> {
    board.bounds().unwrap().squares().filter(|&square| board.is_free(square)).collect()
}

/// Each attacking pair once, by the places of its squares in the list.
fn attacks(squares: &[Square], leaper: Leaper) -> Vec<(usize, usize)> {
    let places: HashMap<_, _> = squares.iter().copied().zip(0..).collect();
    let pairs = places.iter().flat_map(|(&square, &one)| {
        neighbours(square, leaper).into_iter().map(move |other| (one, other))
    });
    pairs
        .filter_map(|(one, other)| Some((one, *places.get(&other)?)))
        .filter(|(one, other)| one < other)
        .collect()
}

/// Deals the free squares among some, without repeats, to white and black in turn.
fn deal(board: &Board, squares: &[Square]) -> [Vec<Square>; 2] {
    let mut pins = [Vec::new(), Vec::new()];
    for (turn, &square) in squares
        .iter()
        .enumerate()
        .filter(|&(turn, square)| board.is_free(*square) && !squares[..turn].contains(square))
    {
        pins[turn % 2].push(square);
    }
    pins
}

fn is_black(built: &DuelBoard, square: Square) -> bool {
    built.grid()[square.row as usize].as_bytes()[square.column as usize] == BLACK
}

#[test]
fn pins_need_a_cut_only_if_a_route_joins_two_that_differ() {
    let (board, budget) = (Board::default(), Budget::default());
    for (white, method, duels) in [("B1", Method::Components, 168), ("A1", Method::MinimumCut, 166)]
    {
        let built =
            build(&board, KNIGHT, &[at(white)], &[at("H8")], board.bounds().unwrap(), &budget);
        assert_eq!((built.unwrap().duels(), budget.take_methods()), (duels, vec![method]));
    }
}

#[test]
fn known_counts() {
    for (side, duels) in [(1, 0), (2, 0), (3, 8), (4, 24), (8, 168), (100, 38_808)] {
        let built = whole(&open(side, side), KNIGHT, &[], &[]);
        assert_eq!(
            (built.duels(), built.attacking_pairs(), is_black(&built, at("A1"))),
            (duels, duels, false)
        );
    }
    for (grid, duels) in [(["WBW", "BBB", "WBW"], 8), (["wbw", "BBW", "WBW"], 6)] {
        assert_eq!(score(&grid, KNIGHT, &Budget::default()).unwrap().duels(), duels);
    }
}

#[test]
fn bad_pins_are_refused() {
    let (board, window, budget) =
        (blocked(Board::default(), [at("C3")]), Window::around(at("A1"), 0), Budget::default());
    assert_eq!(
        build(&board, KNIGHT, &[at("C3")], &[], window, &budget),
        Err(Error::BlockedPin(at("C3")))
    );
    assert_eq!(
        build(&board, KNIGHT, &[at("B2")], &[at("B2")], window, &budget),
        Err(Error::DoublePin(at("B2")))
    );
    assert_eq!(
        build(&Board::infinite(), KNIGHT, &[], &[], window, &budget),
        Err(Error::InfiniteDuel)
    );
}

#[test]
fn pins_that_agree_cost_nothing_on_a_huge_board() {
    let scattered = |offset: i64| {
        (1..=1_000)
            .map(move |n| Square::new(n * 999_982, 2 * (n * n * 499 % (BILLION / 2 - 9)) + offset))
    };
    let (board, window) =
        (blocked(open(BILLION, BILLION), scattered(10)), Window::spanning(0..=1, 0..=3));
    let budget = Budget::new(50_000_000, 1 << 20);
    let built = build(
        &board,
        KNIGHT,
        &scattered(1).collect::<Vec<_>>(),
        &scattered(0).collect::<Vec<_>>(),
        window,
        &budget,
    )
    .unwrap();
    assert_eq!(built.grid(), ["BWBW", "WBWB"]);
    assert_eq!(built.duels(), built.attacking_pairs());

    // The camel's two colours are apart, so only the pinned one flips.
    let built =
        build(&board, leaper(3, 1), &[], &[Square::new(5_000, 5_000)], window, &budget).unwrap();
    assert_eq!(built.grid(), ["BWBW", "BWBW"]);
}

#[test]
fn a_few_pins_that_disagree_are_solved_on_a_huge_board() {
    let (far, budget) = (Square::new(BILLION / 2, BILLION / 2), Budget::default());
    let built = build(
        &open(BILLION, BILLION),
        KNIGHT,
        &[at("A1")],
        &[far],
        Window::around(far, 1),
        &budget,
    )
    .unwrap();
    // The corner has two neighbours, so it is the cheaper to cut off.
    assert_eq!(built.attacking_pairs() - built.duels(), 2);
    assert_eq!(built.grid(), ["BWB", "WBW", "BWB"]);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn small_boards_match_brute_force((board, pins) in any_board_with(1..=4, 0..=6), leaper in any_leaper(3)) {
        let ([white, black], squares) = (deal(&board, &pins), free_squares(&board));
        let pairs = attacks(&squares, leaper);
        let mask = |is_in: &dyn Fn(Square) -> bool| squares.iter().zip(0..).map(|(&square, place)| u32::from(is_in(square)) << place).sum::<u32>();
        let (unpinned, built) = (whole(&board, leaper, &[], &[]), whole(&board, leaper, &white, &black));
        let (unpinned, pinned, wanted) = (mask(&|at| is_black(&unpinned, at)), mask(&|at| pins.contains(&at)), mask(&|at| black.contains(&at)));

        let duels = |colours: u32| pairs.iter().filter(|&(one, other)| (colours >> one ^ colours >> other) & 1 == 1).count() as u64;
        let allowed = (0..1_u32 << squares.len()).filter(|colours| colours & pinned == wanted);
        let best = allowed.max_by_key(|&colours| (duels(colours), (colours ^ unpinned).count_zeros())).unwrap();
        prop_assert_eq!((mask(&|at| is_black(&built, at)), built.duels()), (best, duels(best)));
    }

    #[test]
    fn larger_boards_match_a_maximum_flow((board, pins) in any_board_with(4..=24, 0..=120), leaper in any_leaper(6)) {
        let ([white, black], squares) = (deal(&board, &pins), free_squares(&board));
        let pairs = attacks(&squares, leaper);
        let (unpinned, built) = (whole(&board, leaper, &[], &[]), whole(&board, leaper, &white, &black));

        let mut graph = DiGraph::<(), u32, usize>::default();
        let nodes: Vec<_> = (0..squares.len() + 2).map(|_| graph.add_node(())).collect();
        let (source, sink) = (nodes[squares.len()], nodes[squares.len() + 1]);
        graph.extend_with_edges(pairs.iter().flat_map(|&(one, other)| [(one, other, 1), (other, one, 1)]));
        for (&square, &node) in squares.iter().zip(&nodes).filter(|(square, _)| pins.contains(square)) {
            prop_assert_eq!(is_black(&built, square), black.contains(&square));
            let (from, to) = if is_black(&unpinned, square) == black.contains(&square) { (source, node) } else { (node, sink) };
            graph.add_edge(from, to, 9);
        }
        prop_assert_eq!(built.duels(), pairs.len() as u64 - u64::from(dinics(&graph, source, sink).0));

        let scored = score(built.grid(), leaper, &Budget::default()).unwrap();
        prop_assert_eq!((scored.duels(), scored.knights()), (built.duels(), squares.len() as u64));
        prop_assert_eq!([scored.attacking_pairs(), built.attacking_pairs()], [pairs.len() as u64; 2]);
    }

    #[test]
    fn a_window_is_a_crop((board, squares) in any_board_with(1..=20, 2..=8), leaper in any_leaper(6)) {
        let ([white, black], window) = (deal(&board, &squares[2..]), Window::around(squares[0], 0).including(squares[1]));
        let (all, part) = (whole(&board, leaper, &white, &black), build(&board, leaper, &white, &black, window, &Budget::default()).unwrap());
        let columns = window.first().column as usize..=window.last().column as usize;
        prop_assert_eq!(part.grid(), window.row_range().map(|row| &all.grid()[row as usize][columns.clone()]).collect::<Vec<_>>());
        prop_assert_eq!(part.duels(), all.duels());
    }

    #[test]
    fn squeezing_keeps_components_and_cuts(
        (bounds, marks) in (1..12_i64, 1_000..1_500_i64, any::<bool>()).prop_flat_map(|(short, long, is_tall)| {
            let bounds = if is_tall { open(long, short) } else { open(short, long) }.bounds().unwrap();
            (Just(bounds), prop::collection::vec(any_square(bounds), 4..=6))
        }),
        leaper in any_leaper(4),
    ) {
        let blocks = Window::around(marks[0], 2).squares().step_by(marks.len() - 3).filter(|&at| bounds.contains(at));
        let (board, budget) = (blocked(open(bounds.rows(), bounds.columns()), blocks), Budget::default());
        let [kept, flipped] = deal(&board, &marks[1..]);
        let images = |squeeze: &Squeeze<'_>, pins: &[Square]| pins.iter().filter_map(|&pin| squeeze.image(pin)).collect::<Vec<_>>();
        let side = |squeeze: &Squeeze<'_>, holds: &dyn Fn(Square) -> bool| -> Vec<_> {
            free_squares(&board).into_iter().map(|square| squeeze.image(square).is_some_and(holds)).collect()
        };
        let component = |squeeze: &Squeeze<'_>| {
            let region = Flood::new(&squeeze.board, leaper, &budget).unwrap().rooted(images(squeeze, &flipped)).unwrap().into_component().unwrap();
            side(squeeze, &|image| region.contains(image))
        };
        let cut = |squeeze: &Squeeze<'_>| {
            let cut = cut::minimum(&squeeze.board, leaper, &images(squeeze, &kept), &images(squeeze, &flipped), &budget).unwrap();
            (cut.edges, side(squeeze, &|image| cut.is_with_sinks(image)))
        };

        let identity = Squeeze::identity(&board, bounds, leaper);
        let squeezed = Squeeze::for_connection(&board, bounds, leaper, &[], &budget).unwrap();
        prop_assert!(squeezed.area() < bounds.area() && component(&squeezed) == component(&identity));
        let expected = cut(&identity);
        prop_assert!(cut(&Squeeze::for_cut(&board, bounds, leaper, &marks[1..], expected.0, &budget).unwrap()) == expected);
    }
}
