use std::collections::BTreeSet;

use dashu_int::IBig;
use dashu_int::ops::{Gcd, UnsignedAbs};
use proptest::prelude::*;

use super::*;
use crate::solver::Budget;
use crate::testing::{any_board_with, any_leaper, at, blocked, leaper, neighbours, open, seeded};

fn analysis(
    board: &Board,
    leaper: Leaper,
    start: Square,
    targets: &[Square],
    edge_rule: EdgeRule,
    exact: bool,
) -> Analysis {
    let options = Options { edge_rule, exact, conditional: false };
    analyze(board, leaper, start, targets, board.bounds(), options, &Budget::default()).unwrap()
}

fn text(fraction: &Fraction) -> String {
    format!("{}/{}", fraction.numerator(), fraction.denominator())
}

fn lowest_terms(top: &IBig, bottom: &IBig) -> String {
    let common = top.gcd(bottom);
    format!("{}/{}", top.unsigned_abs() / &common, bottom.unsigned_abs() / &common)
}

/// How far a double is from a fraction, with no rounding but the last.
fn error(found: f64, exact: &Fraction) -> f64 {
    let [top, bottom] =
        [exact.numerator(), exact.denominator()].map(|digits| digits.parse::<IBig>().unwrap());
    let scaled = IBig::try_from((found * 2_f64.powi(200)).trunc()).unwrap();
    (scaled - (top << 200) / bottom).to_f64().value().abs() / 2_f64.powi(200)
}

/// The mean steps, the chance of a target and each square's share, by fraction-free Gauss-Jordan
/// elimination on the equations of the visits. `None` if they are singular: the walk never ends.
fn by_elimination(
    board: &Board,
    leaper: Leaper,
    start: Square,
    targets: &[Square],
    rule: EdgeRule,
) -> Option<Vec<String>> {
    // Each landing, with its chance in 840ths.
    let landings = |from: Square| -> Vec<(Square, usize)> {
        let all = neighbours(from, leaper);
        let legal: Vec<_> =
            all.iter().copied().filter(|&to| to == start || board.is_free(to)).collect();
        match rule {
            EdgeRule::LegalOnly if legal.is_empty() => vec![(from, 840)],
            EdgeRule::LegalOnly => legal.iter().map(|&to| (to, 840 / legal.len())).collect(),
            _ => legal.iter().map(|&to| (to, 840 / all.len())).collect(),
        }
    };
    let (mut squares, mut seen) = (vec![start], BTreeSet::from([start]));
    for next in 0.. {
        let Some(&from) = squares.get(next) else { break };
        squares.extend(
            landings(from)
                .into_iter()
                .map(|(to, _)| to)
                .filter(|to| !targets.contains(to) && seen.insert(*to)),
        );
    }
    let size = squares.len();
    let mut rows = vec![vec![IBig::ZERO; size + 1]; size];
    rows[0][size] = 840.into();
    for (column, &from) in squares.iter().enumerate() {
        rows[column][column] += 840;
        for (to, chance) in landings(from).into_iter().filter(|(to, _)| !targets.contains(to)) {
            rows[squares.iter().position(|&square| square == to).unwrap()][column] -= chance;
        }
    }
    let mut before = IBig::ONE;
    for pivot in 0..size {
        let top = rows[pivot].clone();
        if top[pivot] == IBig::ZERO {
            return None;
        }
        for (_, row) in rows.iter_mut().enumerate().filter(|&(number, _)| number != pivot) {
            *row = row
                .iter()
                .zip(&top)
                .map(|(own, other)| (own * &top[pivot] - other * &row[pivot]) / &before)
                .collect();
        }
        before = top[pivot].clone();
    }
    let visits = |square| {
        squares
            .iter()
            .position(|&other| other == square)
            .map_or(IBig::ZERO, |row| rows[row][size].clone())
    };
    let moves: IBig = squares.iter().map(|&square| visits(square)).sum();
    let hits = |from| {
        landings(from)
            .iter()
            .filter(|(to, _)| targets.contains(to))
            .map(|(_, chance)| chance)
            .sum::<usize>()
    };
    let arrivals: IBig = squares.iter().map(|&square| visits(square) * hits(square)).sum();
    let shares =
        board.bounds().unwrap().squares().map(|square| lowest_terms(&visits(square), &moves));
    Some(
        [lowest_terms(&moves, &before), lowest_terms(&arrivals, &(&before * 840))]
            .into_iter()
            .chain(shares)
            .collect(),
    )
}

#[track_caller]
fn assert_bounded(found: &Analysis, exact: &Analysis, most: f64) {
    let (fractions, bound) = (exact.exact().unwrap(), found.error_bound());
    assert!(bound <= most, "the bound is {bound}");
    match fractions.mean_steps() {
        Some(mean) => assert!(error(found.mean_steps(), mean) <= bound * exact.mean_steps()),
        None => assert!(found.mean_steps().is_infinite()),
    }
    assert!(error(found.target_chance(), fractions.target_chance()) <= bound);
    let largest = exact.time_shares().iter().copied().fold(0.0, f64::max);
    assert!(
        found
            .time_shares()
            .iter()
            .zip(fractions.time_shares())
            .all(|(&share, exact)| error(share, exact) <= 1e-9 * largest)
    );
}

#[test]
fn the_bound_holds_on_boards_that_take_many_iterations() {
    for (board, target) in [(open(20, 20), "T20"), (open(3, 150), "ET1"), (rooms(6, 25, 6), "BD3")]
    {
        for rule in [EdgeRule::FallOff, EdgeRule::LegalOnly] {
            let [found, exact] = [false, true]
                .map(|exact| analysis(&board, KNIGHT, at("A1"), &[at(target)], rule, exact));
            assert_bounded(&found, &exact, 1e-9);
            assert_bounded(&exact, &exact, 1e-15);
        }
    }
}

/// The mean return time is the sum of the squares' moves over those of the start.
#[test]
fn return_times_on_large_open_boards_are_within_a_billionth() {
    for (a, b) in [(2, 1), (1, 0), (3, 1), (40, 39)] {
        let (board, leaper) = (open(100, 100), leaper(a, b));
        let moves = |square| board.neighbours(square, leaper).count() as f64;
        let total: f64 =
            crate::testing::distances(at("A1"), leaper, |square| board.contains(square))
                .into_keys()
                .map(moves)
                .sum();
        let found = analysis(&board, leaper, at("A1"), &[at("A1")], EdgeRule::LegalOnly, false);
        assert!(
            found.error_bound() < 1e-9
                && (found.mean_steps() * moves(at("A1")) / total - 1.0).abs()
                    <= found.error_bound()
        );
    }
}

#[test]
fn the_work_grows_with_the_area_and_not_with_the_side_too() {
    let [small, large] = [100, 400].map(|side| {
        let budget = Budget::default();
        analyze(&open(side, side + 7), KNIGHT, at("B1"), &[], None, Options::default(), &budget)
            .unwrap();
        budget.spent()
    });
    assert!(large < 24 * small, "{small} and {large}");
}

#[test]
fn a_huge_board_is_answered_only_where_its_size_does_not_matter() {
    let (huge, budget) = (open(1_000_000_000, 1_000_000_000), Budget::default());
    let mean = |board: &Board, edge_rule| {
        analyze(
            board,
            KNIGHT,
            at("A1"),
            &[],
            None,
            Options { edge_rule, ..Options::default() },
            &budget,
        )
        .map(|found| found.mean_steps())
    };
    assert_eq!(mean(&huge, EdgeRule::LegalOnly), Ok(f64::INFINITY));
    assert!(matches!(mean(&huge, EdgeRule::FallOff), Err(Error::Memory(_))));
    assert_eq!(mean(&blocked(huge, [at("B3"), at("C2")]), EdgeRule::FallOff), Ok(1.0));
    assert!(budget.spent() < 100_000);
}

proptest! {
    #![proptest_config(seeded(250))]

    /// These boards have several patches of the coarse grid, and some of those may be empty.
    #[test]
    fn return_times_follow_from_the_moves_on_larger_boards(
        (board, squares) in any_board_with(10..=70, 1..=1),
        leaper in any_leaper(10),
    ) {
        let start = squares[0];
        let is_free = |square| square == start || board.is_free(square);
        let moves = |square| neighbours(square, leaper).into_iter().filter(|&next| is_free(next)).count();
        let total: usize = crate::testing::distances(start, leaper, is_free).into_keys().map(moves).sum();
        let expected = total.max(1) as f64 / moves(start).max(1) as f64;
        let found = analysis(&board, leaper, start, &[start], EdgeRule::LegalOnly, false);
        prop_assert!(found.error_bound() < 1e-9);
        prop_assert!((found.mean_steps() / expected - 1.0).abs() <= found.error_bound());
    }

    #[test]
    fn fractions_match_elimination_and_doubles_are_within_their_bound(
        (board, squares) in any_board_with(1..=7, 1..=4),
        leaper in any_leaper(4),
        rule in prop::sample::select(&[EdgeRule::FallOff, EdgeRule::LegalOnly]),
    ) {
        let start = squares[0];
        let targets: Vec<_> = squares[1..].iter().map(|&square| if board.is_free(square) { square } else { start }).collect();
        let [found, exact] = [false, true].map(|exact| analysis(&board, leaper, start, &targets, rule, exact));
        assert_bounded(&found, &exact, 1e-9);

        let fractions = exact.exact().unwrap();
        let all = fractions.mean_steps().map(|mean| [mean, fractions.target_chance()].into_iter().chain(fractions.time_shares()).map(text).collect());
        prop_assert_eq!(all, by_elimination(&board, leaper, start, &targets, rule));
        if fractions.mean_steps().is_none() {
            // The stationary distribution is the mean of two late layers.
            let options = Options { edge_rule: rule, ..Options::default() };
            let mut walk = Walk::new(&board, leaper, start, 1 << 30, options, &Budget::default()).unwrap();
            let [one, other] = [(1 << 30) - 1, 1 << 30].map(|step| walk.layer(step, board.bounds().unwrap()).unwrap());
            for square in board.bounds().unwrap().squares() {
                let mean = f64::midpoint(one.probability(square).unwrap(), other.probability(square).unwrap());
                prop_assert!((found.time_share(square).unwrap() - mean).abs() < 1e-9);
            }
        }
    }
}
