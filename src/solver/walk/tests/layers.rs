#![allow(clippy::float_cmp, reason = "the same bits are the point")]

use std::collections::HashMap;

use dashu_int::UBig;
use proptest::prelude::*;

use super::super::region::WalkRegion;
use super::super::scaled_float::{ScaledFloat, power_of_two};
use super::super::simd::{Kernel, SimdWalk, TOP};
use super::*;
use crate::board::Window;
use crate::solver::Budget;
use crate::testing::{any_board_with, any_leaper, at, blocked, leaper, neighbours, open, seeded};

const EXACT: Options = Options { edge_rule: EdgeRule::FallOff, exact: true, conditional: false };

fn walk(board: &Board, leaper: Leaper, start: Square, steps: u64, options: Options) -> Walk {
    Walk::new(board, leaper, start, steps, options, &Budget::default()).unwrap()
}

/// One step by the book, in numerators over a denominator that grows by 840.
fn plain_step(
    layer: &HashMap<Square, UBig>,
    leaper: Leaper,
    rule: EdgeRule,
    is_free: impl Fn(Square) -> bool,
) -> HashMap<Square, UBig> {
    let mut next = HashMap::new();
    for (&square, numerator) in layer {
        let all = neighbours(square, leaper);
        let mut legal: Vec<_> = all.iter().copied().filter(|&to| is_free(to)).collect();
        if rule == EdgeRule::LegalOnly && legal.is_empty() {
            legal.push(square);
        }
        let choices = if rule == EdgeRule::LegalOnly { legal.len() } else { all.len() };
        for to in legal {
            *next.entry(to).or_insert(UBig::ZERO) += numerator * (840 / choices);
        }
    }
    next
}

/// One fall-off step of a whole board, a square at a time, adding in the kernel's order.
fn scalar_step(layer: &[f64], board: &Board, leaper: Leaper) -> Vec<f64> {
    let bounds = board.bounds().unwrap();
    let step = |square: Square| {
        let mut sources = neighbours(square, leaper);
        sources.sort_by_key(|from| ((from.row - square.row).abs(), from.column, from.row));
        let terms: Vec<_> = sources
            .iter()
            .map(|&from| if bounds.contains(from) { layer[bounds.index(from)] } else { 0.0 })
            .collect();
        let sum: f64 = terms.chunks(4).map(|four| (four[0] + four[1]) + (four[2] + four[3])).sum();
        if board.is_free(square) { sum / terms.len() as f64 } else { 0.0 }
    };
    bounds.squares().map(step).collect()
}

#[test]
fn known_layers_of_the_smallest_board() {
    let board = open(3, 3);
    let expected = [
        ("1 0 0 0 0 0 0 0 0", "1", "1"),
        ("0 0 0 0 0 1 0 1 0", "8", "4"),
        ("2 0 1 0 0 0 1 0 0", "64", "16"),
        ("0 1 0 1 0 3 0 3 0", "512", "64"),
    ];
    let mut walk = walk(&board, KNIGHT, at("A1"), 3, EXACT);
    for (step, (numerators, denominator, one_in)) in (0..).zip(expected) {
        let layer = walk.layer(step, board.bounds().unwrap()).unwrap();
        let exact = layer.exact().unwrap();
        assert_eq!(
            (exact.numerators().join(" ").as_str(), exact.denominator()),
            (numerators, denominator)
        );
        assert_eq!((exact.survival().numerator(), exact.survival().denominator()), ("1", one_in));
    }
    assert_eq!(
        walk.layer(2, board.bounds().unwrap()),
        Err(Error::StepOrder { step: 2, earliest: 3, last: 3 })
    );
}

#[test]
fn every_instruction_set_matches_the_scalar_twin_bit_for_bit() {
    let kernels = Kernel::all();
    println!(
        "instruction sets: {:?}",
        kernels.iter().map(|kernel| kernel.name()).collect::<Vec<_>>()
    );
    for (columns, legs) in (1..=40)
        .chain([67, 130])
        .flat_map(|columns| [(2, 1), (3, 1), (1, 0), (3, 2)].map(|legs| (columns, legs)))
    {
        let (leaper, start, budget) =
            (leaper(legs.0, legs.1), Square::new(3, columns / 3), Budget::default());
        let board =
            blocked(open(7, columns), (columns % 3 == 0).then_some(Square::new(5, columns / 2)));
        let bounds = board.bounds().unwrap();
        let mut expected: Vec<_> = bounds
            .squares()
            .map(|square| if square == start { power_of_two(TOP) } else { 0.0 })
            .collect();
        for _ in 0..71 {
            expected = scalar_step(&expected, &board, leaper);
        }
        let expected: Vec<_> = expected.iter().map(|chance| chance * power_of_two(-TOP)).collect();

        let region = WalkRegion::new(&board, leaper, start, 1_000, &budget).unwrap();
        let sums = kernels.iter().map(|&kernel| {
            let mut walk = SimdWalk::new(&region, Options::default(), &budget).unwrap();
            walk.stencil.kernel = kernel;
            while walk.step < 71 {
                walk.advance(&region, 71, &budget).unwrap();
            }
            let found = walk.probabilities(&region, 71, bounds, ScaledFloat::ONE);
            assert_eq!(found, expected, "{} on {board}, {leaper:?}", kernel.name());
            (walk.survival(71), kernel.dot(&found, &found))
        });
        assert!(sums.collect::<Vec<_>>().windows(2).all(|pair| pair[0] == pair[1]));
    }
}

/// Far from the edges every survival is 1, so the undivided sums of a pass grow as fast as any can.
#[test]
fn passes_of_every_depth_stay_in_the_range_of_a_double() {
    let (board, budget) = (open(140, 140), Budget::default());
    let bounds = board.bounds().unwrap();
    let mut expected = vec![1.0; 140 * 140];
    for steps in 1..=34 {
        expected = scalar_step(&expected, &board, KNIGHT);
        let found = map(&board, KNIGHT, &[], Some(steps), bounds, Options::default(), &budget);
        assert!(found.unwrap().survivals.unwrap().values() == expected, "after {steps} steps");
    }
}

#[test]
fn threads_and_pauses_change_no_bit() {
    let cases = [
        (open(900, 700), KNIGHT, EdgeRule::FallOff),
        (open(800, 800), KNIGHT, EdgeRule::FallOff),
        (blocked(open(1_500, 600), [at("KK440")]), leaper(3, 1), EdgeRule::LegalOnly),
    ];
    for (board, leaper, edge_rule) in cases {
        let last = |threads: usize, stride: usize| {
            let (options, budget) = (
                Options { edge_rule, ..Options::default() },
                Budget::default().with_threads(threads),
            );
            let mut walk = Walk::new(&board, leaper, at("KK297"), 301, options, &budget).unwrap();
            for step in (0..301).step_by(stride) {
                walk.layer(step, Window::around(at("A1"), 0)).unwrap();
            }
            walk.layer(301, board.bounds().unwrap()).unwrap()
        };
        let expected = last(1, 1);
        assert!([last(1, 400), last(2, 400), last(5, 23)].iter().all(|layer| *layer == expected));
    }
}

#[test]
fn what_no_machine_could_hold_is_refused_without_limits_too() {
    let (budget, start) = (Budget::unlimited(), at("A1"));
    let exact = exact_survival(&open(100_000, 100_000), KNIGHT, start, 100_000, &budget);
    let endless =
        Walk::new(&Board::infinite(), KNIGHT, start, 1 << 40, Options::default(), &budget);
    assert!(matches!((exact, endless), (Err(Error::Memory(_)), Err(Error::Memory(_)))));
}

#[test]
fn conditional_layers_stay_right_past_underflow() {
    let (board, options) = (Board::default(), Options { conditional: true, ..Options::default() });
    let [doubles, exact] = [false, true].map(|exact| {
        walk(&board, KNIGHT, at("A1"), 3_000, Options { exact, ..options })
            .layer(3_000, board.bounds().unwrap())
            .unwrap()
    });
    assert_eq!(doubles.survival().value(), 0.0);
    assert_log10(doubles.survival().log10(), exact.survival().log10());
    assert!((doubles.probabilities().iter().sum::<f64>() - 1.0).abs() < 1e-14);
    assert!(
        doubles
            .probabilities()
            .iter()
            .zip(exact.probabilities())
            .all(|(x, y)| (x - y).abs() <= 1e-12 * y)
    );
}

#[test]
fn a_chance_that_underflows_in_a_corridor_still_counts_later() {
    let (board, window) = (rooms(6, 900, 12), Window::around(at("A1"), 0));
    let [doubles, exact] = [Options::default(), EXACT].map(|options| {
        walk(&board, KNIGHT, at("A1"), 7_000, options).layer(7_000, window).unwrap()
    });
    assert_log10(doubles.survival().log10(), exact.survival().log10());
    let first_room_alone =
        super::super::survival(&open(6, 6), KNIGHT, at("A1"), 7_000, &Budget::default()).unwrap();
    assert!(doubles.survival().log10() > first_room_alone.log10() + 100.0);
}

#[test]
fn memory_follows_the_reach_and_not_the_steps_or_the_board() {
    for (board, steps) in
        [(open(40, 40), 20_000), (open(1_000_000_000, 1_000_000_000), 50), (Board::infinite(), 50)]
    {
        let budget = Budget::new(Budget::DEFAULT_WORK, 1 << 19);
        let mut walk =
            Walk::new(&board, KNIGHT, at("A1"), steps, Options::default(), &budget).unwrap();
        assert!(
            walk.layer(steps, Window::around(at("A1"), 0)).unwrap().survival().log10().is_finite()
        );
    }
}

#[test]
fn a_cancelled_walk_stops() {
    let budget = Budget::default();
    let mut walk =
        Walk::new(&open(100, 100), KNIGHT, at("A1"), 1_000, Options::default(), &budget).unwrap();
    budget.cancel();
    assert_eq!(walk.layer(1_000, Window::around(at("A1"), 0)), Err(Error::Cancelled));
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn layers_match_the_plain_walk(
        (board, squares) in any_board_with(1..=12, 3..=6),
        leaper in any_leaper(4),
        edge_rule in prop::sample::select(&[EdgeRule::FallOff, EdgeRule::LegalOnly]),
        conditional: bool,
        is_infinite in prop::bool::weighted(0.2),
        steps in 0..40_u64,
    ) {
        let (board, steps) = if is_infinite { (blocked(Board::infinite(), board.blocked()), steps / 5) } else { (board, steps) };
        let (start, window) = (squares[0], Window::around(squares[1], 1).including(squares[2]));
        let targets: Vec<_> = squares[3..].iter().map(|&square| if board.is_free(square) { square } else { start }).collect();
        let [mut doubles, mut exact] = [false, true].map(|exact| {
            Walk::with_targets(&board, leaper, start, &targets, steps, Options { edge_rule, exact, conditional }, &Budget::default()).unwrap()
        });
        let mut arrived = UBig::ZERO;
        let (mut plain, mut whole) = (HashMap::from([(start, UBig::ONE)]), UBig::ONE);
        let number = |text: &str| text.parse::<UBig>().unwrap();
        let is_close = |found: f64, numerator: &UBig, denominator: &UBig| {
            let expected = numerator.to_f64().value() / denominator.to_f64().value();
            (found - expected).abs() <= 1e-13 * expected
        };
        for step in 0..=steps {
            let layers = [doubles.layer(step, window).unwrap(), exact.layer(step, window).unwrap()];
            let (fractions, total) = (layers[1].exact().unwrap(), plain.values().fold(UBig::ZERO, |sum, term| sum + term));
            let (numerator, denominator) = (number(fractions.survival().numerator()), number(fractions.survival().denominator()));
            prop_assert_eq!(&numerator * &whole, &total * &denominator);
            prop_assert_eq!(dashu_int::ops::Gcd::gcd(numerator, denominator), UBig::ONE);
            prop_assert!(layers.iter().all(|layer| is_close(layer.survival().value(), &total, &whole)));
            prop_assert_eq!(number(fractions.target_chance().numerator()) * &whole, &arrived * number(fractions.target_chance().denominator()));
            prop_assert!(layers.iter().all(|layer| is_close(layer.target_chance(), &arrived, &whole)));

            let divisor = if conditional { total.max(UBig::ONE) } else { whole.clone() };
            for (place, square) in window.squares().enumerate() {
                let expected = &plain.get(&square).cloned().unwrap_or_default();
                prop_assert_eq!(number(&fractions.numerators()[place]) * &divisor, expected * number(fractions.denominator()));
                prop_assert!(layers.iter().all(|layer| is_close(layer.probabilities()[place], expected, &divisor)), "step {} at {}", step, square);
            }
            plain = plain_step(&plain, leaper, edge_rule, |square| square == start || board.is_free(square));
            arrived = targets.iter().filter_map(|target| plain.remove(target)).fold(arrived * 840_u32, |sum, part| sum + part);
            whole *= 840_u32;
        }
    }
}
