use proptest::prelude::*;

use super::*;
use crate::solver::walk::survival::chebyshev::Series;
use crate::solver::walk::survival::skips::Skips;
use crate::solver::walk::survival::tolerance::SKIP_TOLERANCE;

/// A board with a share of its squares blocked at random, but none near A1.
fn strewn(rows: i64, columns: i64, percent: u8) -> Board {
    let (board, mut random) = (open(rows, columns), fastrand::Rng::with_seed(1));
    let squares = board.bounds().unwrap().squares();
    blocked(board, squares.filter(|at| random.u8(..100) < percent && at.row + at.column > 3))
}

fn region_of(board: &Board, leaper: Leaper, start: Square) -> WalkRegion {
    WalkRegion::new(board, leaper, start, u64::MAX, &Budget::default()).unwrap()
}

fn walked(region: &WalkRegion, steps: u64) -> SimdWalk {
    let budget = Budget::default();
    let mut walk = SimdWalk::new(region, Options::default(), &budget).unwrap();
    walk.advance_to(region, steps, &budget).unwrap();
    walk
}

/// The largest error of a square, relative to it, against a walk that took every step.
fn error_of(cells: &[f64], scale: i64, stepped: &SimdWalk) -> f64 {
    let twin = stepped.fall_off_layer().unwrap();
    let errors = cells.iter().zip(twin.cells().iter()).map(|(&cell, &expected)| {
        let expected = libm::scalbn(expected, (twin.scale() - scale) as i32);
        if cell == 0.0 && expected == 0.0 { 0.0 } else { ((cell - expected) / cell).abs() }
    });
    errors.max_by(f64::total_cmp).unwrap()
}

/// The error of one series and its bound, to which the rounding of the twin's own steps is added.
fn error_and_bound(region: &WalkRegion, steps: u64, pairs: u64) -> Option<(f64, f64)> {
    let (walk, budget) = (walked(region, steps), Budget::default());
    let layer = walk.fall_off_layer().unwrap();
    let series = Series::new(region, layer, &budget).unwrap();
    let sum = series.rate.is_finite().then(|| series.sum(pairs, &budget).unwrap())??;
    let twin = walked(region, steps + 2 * pairs);
    let error = error_of(&sum.cells, layer.scale() + sum.exponent, &twin);
    Some((error, sum.error + 3.0 * f64::EPSILON * pairs as f64))
}

#[test]
fn the_bound_holds_where_the_series_loses_most_of_its_digits() {
    // This early in the walk, the squares shrink at very different rates.
    let region = region_of(&open(40, 40), KNIGHT, at("A1"));
    let found = [100, 400, 900, 1_500].map(|pairs| error_and_bound(&region, 150, pairs).unwrap());
    assert!(found.iter().all(|(error, bound)| error <= bound), "{found:?}");
    assert!(found[3].0 > 1e-7, "{found:?}");
}

#[test]
fn a_series_gives_up_on_a_steep_layer() {
    let region = region_of(&rooms(8, 60, 3), KNIGHT, at("A1"));
    assert!(error_and_bound(&region, 600, 16).is_some_and(|(error, bound)| error <= bound));
    assert_eq!(error_and_bound(&region, 600, 400), None);
}

#[test]
fn skips_keep_every_square_accurate_and_waste_little_where_they_fail() {
    // The last two layers are so steep that most skips fail.
    for (board, steps, most_work) in [
        (twin_rooms(40), 400_001, 0.25),
        (strewn(60, 60, 1), 100_000, 0.5),
        (rooms(8, 60, 3), 100_000, 1.05),
        (strewn(8, 300, 20), 100_001, 1.05),
    ] {
        let (region, budget) = (region_of(&board, KNIGHT, at("A1")), Budget::default());
        let (mut walk, mut skips) = (walked(&region, 0), Skips::new());
        for target in (1..=40).map(|part| steps * part / 40) {
            assert!(skips.advance_to(&region, &mut walk, target, u64::MAX, &budget).unwrap());
        }
        let (layer, twin) = (walk.fall_off_layer().unwrap(), walked(&region, steps));
        let error = error_of(layer.cells(), layer.scale(), &twin);
        assert!(error <= SKIP_TOLERANCE * -twin.survival(steps).ln(), "{board}: {error}");
        let work = budget.spent() as f64 / SimdWalk::work(&region, EdgeRule::FallOff, steps) as f64;
        assert!(work <= most_work, "{board}: {work} of the work of stepping");
    }
}

#[test]
fn a_clearing_too_faint_for_lanczos_is_reached_for_less_than_stepping_costs() {
    let (board, steps) = (strewn(30, 1_200, 1), 60_000);
    let region = region_of(&board, KNIGHT, at("A1"));
    let half = || Budget::new(SimdWalk::work(&region, EdgeRule::FallOff, steps) / 2, 1 << 26);
    let expected = stepped(&board, KNIGHT, at("A1"), steps);
    assert_log10(survival(&board, KNIGHT, at("A1"), steps, &half()).unwrap().log10(), expected);

    let (mut walk, budget) = (walked(&region, 1_000), half());
    let layer = walk.fall_off_layer().unwrap();
    assert_eq!(lanczos::survival(&region, layer, (steps - 1_000) / 2, u64::MAX, &half()), Ok(None));
    let mut watch = RateWatch::new(&walk);
    let mut looks =
        std::iter::repeat_with(|| watch.advance(&region, &mut walk, steps, u64::MAX, &budget));
    assert_log10(looks.find_map(Result::unwrap).unwrap().log10(), expected);
}

#[test]
fn a_walk_with_no_memory_for_skips_takes_every_step() {
    let region = region_of(&strewn(60, 60, 1), KNIGHT, at("A1"));
    let (mut walk, twin) = (walked(&region, 4_000), walked(&region, 9_000));
    let budget = Budget::new(u64::MAX, Series::GRIDS * walk.stencil.grid_bytes() - 1);
    assert!(Skips::new().advance_to(&region, &mut walk, 9_000, u64::MAX, &budget).unwrap());
    assert_eq!(walk.survival(9_000), twin.survival(9_000));
}

#[test]
fn skips_and_steps_both_stop_at_the_limit_that_leaves_room_for_squaring() {
    // The first walk goes by short skips, and the second is too steep for any.
    for (board, steps) in [(strewn(30, 1_200, 1), 12_000), (rooms(8, 60, 3), 600)] {
        let (region, budget) = (region_of(&board, KNIGHT, at("A1")), Budget::default());
        let (mut walk, limit) = (walked(&region, steps), 30_000_000);
        assert!(!Skips::new().advance_to(&region, &mut walk, 10_000_000, limit, &budget).unwrap());
        assert!((limit..2 * limit).contains(&budget.spent()), "{}", budget.spent());
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_series_is_within_its_bound((board, start) in any_board_with(2..=24, 1..=1), leaper in any_leaper(4), steps in 0..300_u64, pairs in 1..400_u64) {
        prop_assume!(!region::is_stuck(&board, leaper, start[0]));
        if let Some((error, bound)) = error_and_bound(&region_of(&board, leaper, start[0]), steps, pairs) {
            prop_assert!(error <= bound, "{error} is over {bound}");
        }
    }
}
