mod rectangles;
mod skips;

use proptest::prelude::*;

use super::rate_watch::RateWatch;
use super::*;
use crate::solver::Method;
use crate::solver::walk::simd::SimdWalk;
use crate::solver::walk::tests::{KNIGHT, assert_log10, rooms, twin_rooms};
use crate::solver::walk::{Options, Walk};
use crate::testing::{any_board_with, any_leaper, at, blocked, leaper, neighbours, open, seeded};

const QUINTILLION: u64 = 1_000_000_000_000_000_000;

fn log10(board: &Board, leaper: Leaper, start: Square, steps: u64) -> f64 {
    survival(board, leaper, start, steps, &Budget::default()).unwrap().log10()
}

fn stepped(board: &Board, leaper: Leaper, start: Square, steps: u64) -> f64 {
    let budget = Budget::default();
    let region = WalkRegion::new(board, leaper, start, leaper.reach(steps), &budget).unwrap();
    let mut walk = SimdWalk::new(&region, Options::default(), &budget).unwrap();
    walk.advance_to(&region, steps, &budget).unwrap();
    walk.survival(steps).log10()
}

fn squared(board: &Board, leaper: Leaper, start: Square, steps: u64) -> f64 {
    let budget = Budget::default();
    let region = WalkRegion::new(board, leaper, start, u64::MAX, &budget).unwrap();
    choice::by_squaring(&region, steps, &budget).unwrap().log10()
}

#[test]
fn known_chances() {
    let (chess, budget) = (Board::default(), Budget::default());
    let chance = survival(&chess, KNIGHT, Square::new(6, 4), 30, &budget).unwrap().value();
    assert!((chance / 0.000_190_525_662_983_336_5 - 1.0).abs() < 1e-14);
    assert_log10(log10(&chess, KNIGHT, at("A1"), 10_000), -1_242.196_044_938_3);
    // On 3x3 the knight goes round a ring, with two moves from every square.
    assert_log10(log10(&open(3, 3), KNIGHT, at("A1"), QUINTILLION), -1e18 * 4_f64.log10());
    assert_log10(log10(&open(3, 3), KNIGHT, at("B2"), QUINTILLION), f64::NEG_INFINITY);

    for (board, start, steps, expected) in [
        (open(3, 3), "A1", 3, "1/64"),
        (open(3, 3), "B2", QUINTILLION, "0/1"),
        (Board::infinite(), "A1", QUINTILLION, "1/1"),
    ] {
        let (_, fraction) = exact_survival(&board, KNIGHT, at(start), steps, &budget).unwrap();
        assert_eq!(format!("{}/{}", fraction.numerator(), fraction.denominator()), expected);
    }
}

#[test]
fn each_method_answers_on_the_kind_of_board_that_it_is_for() {
    for (board, steps, method) in [
        (open(12, 12), 1_000, Method::Stepping),
        (open(12, 12), 1_000_000_000, Method::Lanczos),
        // The walk has not reached the larger room at the first attempt.
        (rooms(5, 900, 8), 200_000, Method::Lanczos),
        // The block makes the far room the better, by too little to show for millions of steps.
        (blocked(twin_rooms(85), [at("T1")]), 1_000_000_000, Method::Squaring),
    ] {
        let budget = Budget::default();
        let found = survival(&board, KNIGHT, at("A1"), steps, &budget).unwrap().log10();
        assert_eq!(budget.take_methods(), [method]);
        let twin = if steps < 1_000_000 { stepped } else { squared };
        assert_log10(found, twin(&board, KNIGHT, at("A1"), steps));
    }
}

#[test]
fn a_thousand_steps_are_within_the_promised_error_of_the_fraction() {
    for board in [Board::default(), open(30, 17), rooms(5, 6, 9)] {
        let budget = Budget::default();
        let found = survival(&board, KNIGHT, at("A1"), 1_000, &budget).unwrap().value();
        assert!(
            (found / exact_survival(&board, KNIGHT, at("A1"), 1_000, &budget).unwrap().0.value()
                - 1.0)
                .abs()
                < 1e-12
        );
    }
}

#[test]
fn the_work_does_not_grow_with_the_steps() {
    let work = |steps| {
        let budget = Budget::default();
        survival(&open(120, 90), KNIGHT, at("A1"), steps, &budget).unwrap();
        budget.spent()
    };
    assert!(work(QUINTILLION) <= 2 * work(100_000));
}

#[test]
fn large_rooms_match_stepping() {
    let pillars = blocked(open(90, 110), [at("C3"), at("AA50"), at("AB50")]);
    let cases = [
        (open(100, 100), KNIGHT),
        (open(61, 140), leaper(3, 2)),
        (open(101, 99), leaper(3, 1)),
        (open(4, 900), KNIGHT),
        (pillars, KNIGHT),
    ];
    for ((board, leaper), steps) in
        cases.iter().flat_map(|case| [2_001, 9_000, 60_001].map(|steps| (case, steps)))
    {
        for start in [at("A1"), at("AX3")] {
            assert_log10(
                log10(board, *leaper, start, steps),
                stepped(board, *leaper, start, steps),
            );
        }
    }
}

#[test]
fn folded_rooms_of_every_parity_match_stepping() {
    for (rows, columns, legs) in
        [(40, 44), (41, 44), (40, 45), (41, 45)].into_iter().flat_map(|(rows, columns)| {
            [(2, 1), (3, 1), (1, 0), (4, 1)].map(|legs| (rows, columns, legs))
        })
    {
        let (board, leaper) = (open(rows, columns), leaper(legs.0, legs.1));
        for (start, steps) in
            [(at("A1"), 6_000), (at("W21"), 6_001), (at("B20"), 6_001), (at("AR39"), 6_000)]
        {
            assert_log10(
                log10(&board, leaper, start, steps),
                stepped(&board, leaper, start, steps),
            );
        }
    }
}

#[test]
fn open_boards_with_a_close_second_eigenvalue_match_squaring() {
    for (rows, columns, leaper) in
        [(17, 20, KNIGHT), (17, 18, KNIGHT), (7, 8, KNIGHT), (17, 17, leaper(3, 1))]
    {
        let board = open(rows, columns);
        let (found, expected) = (
            log10(&board, leaper, at("A1"), QUINTILLION),
            squared(&board, leaper, at("A1"), QUINTILLION),
        );
        assert!((found / expected - 1.0).abs() < 1e-10, "{board}: {found} is not {expected}");
    }
}

#[test]
fn a_block_in_a_long_strip_keeps_the_fast_methods() {
    let board = blocked(open(2, 8_000), [Square::new(1, 7_998)]);
    assert_log10(
        log10(&board, KNIGHT, at("A1"), 1_000_000_000),
        log10(&open(2, 7_998), KNIGHT, at("A1"), 1_000_000_000),
    );

    let (board, budget) =
        (blocked(open(3, 3_000), [Square::new(1, 10)]), Budget::new(200_000_000, 1 << 20));
    let mut walk =
        Walk::new(&board, KNIGHT, at("A1"), 30_000, Options::default(), &budget).unwrap();
    let found = walk.layer(30_000, Window::around(at("A1"), 0)).unwrap().survival().log10();
    assert_log10(found, log10(&board, KNIGHT, at("A1"), 30_000));
}

#[test]
fn a_huge_board_costs_by_the_steps() {
    let (huge, far) = (open(1_000_000_000, 1_000_000_000), Square::new(500_000_000, 500_000_000));
    assert_log10(
        log10(&huge, KNIGHT, at("A1"), 1_100),
        stepped(&open(900, 900), KNIGHT, at("A1"), 1_100),
    );
    assert_log10(log10(&huge, KNIGHT, far, 100_000_000_000), 0.0);
    assert_log10(
        log10(&open(3, 1_000_000_000), KNIGHT, at("A1"), 5_000),
        stepped(&open(3, 10_001), KNIGHT, at("A1"), 5_000),
    );

    let budget = Budget::default();
    assert!(matches!(
        survival(&huge, KNIGHT, at("A1"), QUINTILLION, &budget),
        Err(Error::Work(_) | Error::Memory(_))
    ));
    assert!(budget.spent() < 1_000);
}

#[test]
fn a_small_board_that_misleads_lanczos_is_soon_left_to_the_fallbacks() {
    for corridor in 1..12 {
        let budget = Budget::default();
        survival(&rooms(9, corridor, 9), KNIGHT, at("A1"), 600_000_000, &budget).unwrap();
        assert!(budget.spent() < 200_000_000, "{corridor}: {}", budget.spent());
    }
}

#[test]
fn a_cage_on_the_infinite_board_is_found() {
    let (one, other) = (at("A1"), at("C2"));
    let bars = [one, other]
        .into_iter()
        .flat_map(|square| neighbours(square, KNIGHT))
        .filter(|&bar| bar != one && bar != other);
    assert_log10(
        log10(&blocked(Board::infinite(), bars), KNIGHT, one, QUINTILLION),
        -1e18 * 8_f64.log10(),
    );
}

/// The room is further than a walk is likely to go, but the walks that last are those that get there.
#[test]
fn a_room_at_the_end_of_a_long_open_corridor_counts() {
    let wall = format!("{}{}", "#".repeat(800), ".".repeat(20));
    let board = Board::from_grid(&[vec![".".repeat(820); 3], vec![wall; 17]].concat()).unwrap();
    for steps in [1_000, 2_000] {
        assert!(likely_range(KNIGHT, steps) < 800);
        assert_log10(
            log10(&board, KNIGHT, at("A1"), steps),
            stepped(&board, KNIGHT, at("A1"), steps),
        );
    }
}

#[test]
fn corridors_and_twin_rooms_match_squaring() {
    for board in [rooms(5, 30, 8), rooms(7, 3, 7), rooms(7, 9, 7), rooms(7, 4, 8), rooms(8, 60, 5)]
    {
        for steps in [1_500, 100_001, 1_000_000_000, 1_000_000_000_001, QUINTILLION] {
            assert_log10(
                log10(&board, KNIGHT, at("A1"), steps),
                squared(&board, KNIGHT, at("A1"), steps),
            );
        }
    }
}

/// One block in the corridor makes the far room the better by a hair. The start's share of it is
/// then about as small as what rounding mixes in from the near room.
#[test]
fn rooms_that_are_almost_equal_match_squaring() {
    for (length, column) in
        [55, 70, 85].into_iter().flat_map(|length| [13, 19, 25].map(|column| (length, column)))
    {
        let board = blocked(twin_rooms(length), [Square::new(0, column)]);
        for steps in [30_000_000, 1_000_000_000, 30_000_000_000] {
            assert_log10(
                log10(&board, KNIGHT, at("A1"), steps),
                squared(&board, KNIGHT, at("A1"), steps),
            );
        }
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn squaring_matches_stepping((board, start) in any_board_with(1..=9, 1..=1), leaper in any_leaper(4), steps in 0..3_000_u64) {
        assert_log10(squared(&board, leaper, start[0], steps), stepped(&board, leaper, start[0], steps));
    }

    #[test]
    fn each_method_is_right_or_silent((board, start) in any_board_with(2..=16, 1..=1), leaper in any_leaper(5), digits in 3.0..18.0_f64) {
        let (start, steps, budget) = (start[0], 10_f64.powf(digits) as u64 / 2 * 2, Budget::default());
        let expected = squared(&board, leaper, start, steps + 1);
        assert_log10(log10(&board, leaper, start, steps + 1), expected);
        if !region::is_stuck(&board, leaper, start) {
            let (region, expected) = (WalkRegion::new(&board, leaper, start, u64::MAX, &budget).unwrap(), squared(&board, leaper, start, steps));
            let by_lanczos = lanczos::survival(&region, SimdWalk::new(&region, Options::default(), &budget).unwrap().fall_off_layer().unwrap(), steps / 2, 1 << 24, &budget);
            let mut walk = SimdWalk::new(&region, Options::default(), &budget).unwrap();
            let mut watch = RateWatch::new(&walk);
            let by_rate_bounds = (0..30).find_map(|_| watch.advance(&region, &mut walk, steps, u64::MAX, &budget).transpose()).transpose();
            prop_assert!(by_lanczos.as_ref().is_ok_and(Option::is_some) || !region.has_no_bottlenecks());
            // A board this small with no bottlenecks settles well within so many looks.
            prop_assert!(by_rate_bounds.as_ref().is_ok_and(Option::is_some) || !region.has_no_bottlenecks());
            for chance in [by_lanczos, by_rate_bounds].into_iter().filter_map(Result::unwrap) {
                assert_log10(chance.log10(), expected);
            }
        }
    }
}
