//! Layers that are not stepped to, against stepping and against each other.

use proptest::prelude::*;

use super::super::far::{Jump, LongFloat};
use super::super::region::{WalkRegion, is_stuck};
use super::super::scaled_float::ScaledFloat;
use super::super::simd::SimdWalk;
use super::*;
use crate::solver::{Budget, Method};
use crate::testing::{any_board_with, any_leaper, at, blocked, open, seeded};

pub(super) const QUINTILLION: u64 = 1_000_000_000_000_000_000;
const RULES: [EdgeRule; 2] = [EdgeRule::FallOff, EdgeRule::LegalOnly];
/// These leave A1 and B3 with no other way out.
const POCKET_WALL: &[&str] = &["C2", "C1", "D2", "D4", "C5", "A5"];

#[derive(Clone, Debug)]
pub(super) struct Case {
    pub(super) board: Board,
    pub(super) leaper: Leaper,
    pub(super) start: Square,
    pub(super) targets: Vec<Square>,
    pub(super) edge_rule: EdgeRule,
}

/// A conditional layer, the logarithm of its survival, and the chance of a target if it is known.
pub(super) type Expected = (Vec<f64>, f64, Option<f64>);

impl Case {
    fn new(board: Board, start: &str, targets: &[&str], edge_rule: EdgeRule) -> Self {
        Self {
            board,
            leaper: KNIGHT,
            start: at(start),
            targets: targets.iter().map(|name| at(name)).collect(),
            edge_rule,
        }
    }

    pub(super) fn options(&self) -> Options {
        Options { edge_rule: self.edge_rule, exact: false, conditional: true }
    }

    /// The layers of some steps, read from one walk.
    fn layers(&self, steps: &[u64], budget: &Budget) -> Vec<Layer> {
        let mut walk = Walk::with_targets(
            &self.board,
            self.leaper,
            self.start,
            &self.targets,
            QUINTILLION,
            self.options(),
            budget,
        )
        .unwrap();
        steps.iter().map(|&step| walk.layer(step, self.board.bounds().unwrap()).unwrap()).collect()
    }

    pub(super) fn region(&self, budget: &Budget) -> WalkRegion {
        WalkRegion::new(&self.board, self.leaper, self.start, u64::MAX, budget)
            .unwrap()
            .with_targets(&self.targets)
    }

    pub(super) fn stepped(&self, step: u64) -> Expected {
        let budget = Budget::default();
        let region = self.region(&budget);
        let mut walk = SimdWalk::new(&region, self.options(), &budget).unwrap();
        walk.advance_to(&region, step, &budget).unwrap();
        let survival = walk.survival(step);
        (
            walk.probabilities(&region, step, self.board.bounds().unwrap(), survival),
            survival.log10(),
            Some(walk.arrived.to_f64()),
        )
    }

    pub(super) fn squared(&self, step: u64) -> Expected {
        let budget = Budget::default();
        let region = self.region(&budget);
        let mut jump =
            Jump::<LongFloat>::new(&region, self.edge_rule, &budget).unwrap().keeping_powers();
        while !jump.has_reached(step) {
            jump.advance(step, &budget).unwrap();
        }
        (
            jump.probabilities(&region, self.board.bounds().unwrap(), jump.survival()),
            jump.survival().log10(),
            None,
        )
    }
}

/// The largest error of a square, relative to the largest chance.
pub(super) fn layer_error(found: &Layer, expected: &[f64]) -> f64 {
    let errors = found.probabilities().iter().zip(expected).map(|(x, y)| (x - y).abs());
    errors.fold(0.0, f64::max) / expected.iter().copied().fold(f64::MIN_POSITIVE, f64::max)
}

#[track_caller]
fn assert_within_promise(found: &Layer, (layer, log10, arrived): &Expected) {
    let error = layer_error(found, layer);
    assert!(error <= 1e-9, "off by {error}");
    assert_log10(found.survival().log10(), *log10);
    assert!(arrived.is_none_or(|arrived| (found.target_chance() - arrived).abs() <= 1e-9));
}

#[test]
fn far_layers_match_stepping_and_squaring_on_every_kind_of_board() {
    let (settles, squares) = (Method::RateBounds, Method::Squaring);
    for (board, start, targets, methods) in [
        (open(8, 8), "A1", &[][..], [settles; 2]),
        (open(12, 11), "B1", &["K12", "B1"], [settles; 2]),
        (open(2, 41), "B1", &["AN1"], [settles; 2]),
        (open(3, 60), "AD2", &[], [settles; 2]),
        (rooms(5, 12, 8), "A1", &[], [settles; 2]),
        // The targets cut off a pocket, in which the walk ends much sooner.
        (open(12, 12), "C2", POCKET_WALL, [settles; 2]),
        (twin_rooms(45), "A1", &["C2", "BC2"], [squares, settles]),
        (twin_rooms(85), "A1", &[], [squares, settles]),
    ] {
        for (rule, method) in RULES.into_iter().zip(methods) {
            let (case, budget) =
                (Case::new(board.clone(), start, targets, rule), Budget::default());
            let layers = case.layers(&[200_001, 300_000, QUINTILLION - 1], &budget);
            assert_eq!(budget.take_methods(), [method], "{board} {rule:?}");
            assert_within_promise(&layers[0], &case.stepped(200_001));
            assert_within_promise(&layers[1], &case.stepped(300_000));
            assert_within_promise(&layers[2], &case.squared(QUINTILLION - 1));
        }
    }
}

/// From near the middle both rooms fill at once, and then nothing seems to change. But the blocks
/// make them differ, by so little that it takes about 10^16 steps for one to win.
#[test]
fn rooms_that_only_seem_to_have_settled_are_squared() {
    let case = Case::new(blocked(twin_rooms(85), [at("AU1")]), "AW2", &[], EdgeRule::FallOff);
    let budget = Budget::default();
    let layers = case.layers(&[100_000, QUINTILLION], &budget);
    assert_eq!(budget.take_methods(), [Method::Squaring]);
    assert_within_promise(&layers[0], &case.stepped(100_000));
    let change =
        layers[0].probabilities().iter().zip(layers[1].probabilities()).map(|(x, y)| (x - y).abs());
    assert!(change.fold(0.0, f64::max) > 1e-3);
}

/// The start fills one room more than the other, and for millions of steps nothing seems to change.
#[test]
fn mirrored_rooms_end_with_half_each_or_are_refused() {
    let case = Case::new(twin_rooms(71), "AL2", &[], EdgeRule::FallOff);
    let bounds = case.board.bounds().unwrap();
    // The left half's chance less the right half's.
    let lead = |layer: &Layer| -> f64 {
        let side = |at: Square| (bounds.last().column - 2 * at.column).signum() as f64;
        bounds.squares().zip(layer.probabilities()).map(|(at, chance)| side(at) * chance).sum()
    };
    let layers = case.layers(&[100_000, QUINTILLION], &Budget::default());
    assert!(lead(&layers[0]) > 0.8, "{}", lead(&layers[0]));
    assert!(lead(&layers[1]).abs() < 1e-9, "{}", lead(&layers[1]));

    // This is enough for the layer to stop changing, but not to square.
    let (options, budget) = (case.options(), Budget::new(100_000_000, 1 << 26));
    let mut walk =
        Walk::new(&case.board, KNIGHT, case.start, QUINTILLION, options, &budget).unwrap();
    assert!(matches!(walk.layer(QUINTILLION, bounds), Err(Error::Work(_))));
}

/// The board is too large to square, and the pocket falls behind by more than many tiers could hold.
#[test]
fn a_pocket_that_fades_does_not_keep_a_large_board_from_settling() {
    for rule in RULES {
        let (case, budget) =
            (Case::new(open(60, 60), "C2", POCKET_WALL, rule), Budget::new(1 << 30, 4 << 20));
        let layers = case.layers(&[60_001, QUINTILLION], &budget);
        assert_eq!(budget.take_methods(), [Method::RateBounds]);
        assert_within_promise(&layers[0], &case.stepped(60_001));
    }
}

/// Either side of the wall may hold most of the chance at first. The longer side wins in the end.
#[test]
fn rooms_that_targets_separate_match_squaring() {
    for (length, start) in [(41, "U1"), (42, "U1"), (60, "K2"), (60, "AX3")] {
        for rule in RULES {
            let mut case = Case::new(open(4, length), start, &[], rule);
            let column = case.start.column;
            let wall = (0..4).flat_map(|row| [column, column + 1].map(|at| Square::new(row, at)));
            case.targets = wall.collect();
            let layers = case.layers(&[5_000, 1_000_001, QUINTILLION], &Budget::default());
            assert_within_promise(&layers[0], &case.stepped(5_000));
            assert_within_promise(&layers[1], &case.squared(1_000_001));
            assert_within_promise(&layers[2], &case.squared(QUINTILLION));
        }
    }
}

#[test]
fn a_layer_is_stepped_to_while_that_is_cheaper_than_squaring() {
    let (case, budget) =
        (Case::new(twin_rooms(45), "A1", &[], EdgeRule::FallOff), Budget::default());
    case.layers(&[471_000], &budget);
    assert_eq!(budget.take_methods(), []);
    let squared = case.layers(&[473_000], &budget);
    assert_eq!(budget.take_methods(), [Method::Squaring]);
    assert_within_promise(&squared[0], &case.stepped(473_000));
}

#[test]
fn a_layer_has_the_same_bits_whichever_others_are_read() {
    for (case, last) in [
        (Case::new(open(8, 8), "A1", &[], EdgeRule::FallOff), 2_000),
        (Case::new(open(9, 7), "A1", &["G9"], EdgeRule::LegalOnly), 3_000),
        (Case::new(twin_rooms(45), "A1", &[], EdgeRule::FallOff), 473_000),
    ] {
        let (steps, budget): (Vec<_>, _) = ((last - 2_000..last).collect(), Budget::default());
        let whole = case.layers(&steps, &budget);
        assert_eq!(budget.take_methods().len(), 1, "the steps must cross a change of method");
        for (first, stride) in [(0, 333), (1_153, 1), (1_999, 1)] {
            let some: Vec<_> = steps[first..].iter().copied().step_by(stride).collect();
            assert!(case.layers(&some, &budget).iter().eq(whole[first..].iter().step_by(stride)));
        }
    }
}

#[test]
fn the_work_stops_growing_once_the_walk_has_settled() {
    for rule in RULES {
        let [near, far] = [20_000, QUINTILLION].map(|step| {
            let budget = Budget::default();
            Case::new(open(60, 60), "A1", &["BH60"], rule).layers(&[step], &budget);
            budget.spent()
        });
        assert!(far <= 2 * near, "{near} and {far}");
    }
}

/// Every square has its own exponent in the plain walk, so nothing in it underflows.
#[test]
fn a_strip_of_blocks_keeps_every_chance_on_the_kernel() {
    let mut random = fastrand::Rng::with_seed(5);
    let blocks = (0..600).map(|_| Square::new(random.i64(0..5), random.i64(6..4_000)));
    let case = Case::new(blocked(open(5, 4_000), blocks), "A1", &[], EdgeRule::FallOff);
    let bounds = case.board.bounds().unwrap();
    let sources: Vec<Vec<_>> = bounds
        .squares()
        .map(|to| {
            case.board
                .neighbours(to, KNIGHT)
                .filter(|_| case.board.is_free(to))
                .map(|from| bounds.index(from))
                .collect()
        })
        .collect();
    let mut plain = vec![ScaledFloat::ZERO; sources.len()];
    plain[0] = ScaledFloat::ONE;
    for _ in 0..2_001 {
        let chance = |from: &Vec<usize>| {
            ScaledFloat::sum(from.iter().map(|&at| plain[at])) * ScaledFloat::new(0.125, 0)
        };
        plain = sources.iter().map(chance).collect();
    }
    let exponents = plain.iter().filter(|chance| !chance.is_zero()).map(|chance| chance.exponent());
    assert!(
        exponents.clone().max().unwrap() - exponents.min().unwrap() > 2_000,
        "one tier would do"
    );

    let budget = Budget::default();
    let region = case.region(&budget);
    let mut walk = SimdWalk::new(&region, case.options(), &budget).unwrap();
    let layer = loop {
        walk.advance_to(&region, 2_001, &budget).unwrap();
        if let Some(layer) = walk.snapshot(&budget).unwrap() {
            break layer;
        }
    };
    for (square, &expected) in bounds.squares().zip(&plain) {
        let found =
            walk.stencil.index(square, 2_001).map_or(ScaledFloat::ZERO, |at| layer.cells[at]);
        assert!(found == expected || ((found / expected).to_f64() - 1.0).abs() < 1e-12, "{square}");
    }
    assert!(budget.spent() < 100_000_000, "{}", budget.spent());
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn far_layers_match_on_any_board(
        (board, squares) in any_board_with(1..=11, 1..=3),
        leaper in any_leaper(4),
        edge_rule in prop::sample::select(&RULES),
        (near, far) in (1_000..20_000_u64, 5.0..18.0_f64),
    ) {
        prop_assume!(!is_stuck(&board, leaper, squares[0]));
        let targets = squares[1..].iter().map(|&square| if board.is_free(square) { square } else { squares[0] }).collect();
        let (case, far) = (Case { board, leaper, start: squares[0], targets, edge_rule }, 10_f64.powf(far) as u64);
        let layers = case.layers(&[near, far], &Budget::default());
        assert_within_promise(&layers[0], &case.stepped(near));
        assert_within_promise(&layers[1], &case.squared(far));
    }
}
