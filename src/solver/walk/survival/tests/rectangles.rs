//! Lanczos's method on the boards where it relies on margins: open rectangles, with legs up to 2.

use super::*;
use crate::solver::walk::map;
use crate::solver::walk::tests::log10_error;

/// What the method alone gives, even where stepping would be cheaper.
fn by_lanczos(board: &Board, leaper: Leaper, start: Square, steps: u64) -> Option<f64> {
    let budget = Budget::default();
    let region =
        WalkRegion::new(board, leaper, start, u64::MAX, &budget).unwrap().turned().unwrap();
    assert!(region.has_no_bottlenecks());
    let mut walk = SimdWalk::new(&region, Options::default(), &budget).unwrap();
    walk.advance_to(&region, steps % 2, &budget).unwrap();
    let layer = walk.fall_off_layer().unwrap();
    lanczos::survival(&region, layer, steps / 2, 1 << 32, &budget).unwrap().map(ScaledFloat::log10)
}

/// Compares it with stepping, and on small boards with squaring. Gives the error of each result.
fn errors(shapes: impl Iterator<Item = (i64, i64)>) -> Vec<f64> {
    let (mut errors, mut tries) = (Vec::new(), 0);
    let leapers = [KNIGHT, leaper(1, 1), leaper(1, 0)];
    for ((rows, columns), leaper) in shapes.flat_map(|shape| leapers.map(|it| (shape, it))) {
        let (board, budget) = (open(rows, columns), Budget::default());
        let starts = [(0, 0), (0, 1), (rows / 2, columns / 2), (rows - 1, columns / 3)]
            .map(|(row, column)| Square::new(row, column));
        let starts = starts.iter().filter(|&&start| !region::is_stuck(&board, leaper, start));
        let mut compare = |start: Square, steps: u64, expected: f64| {
            tries += 1;
            if let Some(found) = by_lanczos(&board, leaper, start, steps) {
                let error = log10_error(found, expected);
                assert!(error <= 1e-9, "{board} {leaper:?} from {start}, {steps} steps: {error}");
                errors.push(error);
            }
        };
        for steps in [1_001, 1_002, 8_000] {
            let (bounds, options) = (board.bounds().unwrap(), Options::default());
            let every = map(&board, leaper, &[], Some(steps), bounds, options, &budget).unwrap();
            let every = every.survivals.unwrap();
            starts.clone().for_each(|&start| compare(start, steps, every.log10(start).unwrap()));
        }
        for &start in starts.take(2).filter(|_| rows * columns <= 400) {
            compare(start, QUINTILLION, squared(&board, leaper, start, QUINTILLION));
        }
    }
    assert!(10 * errors.len() > 9 * tries, "only {} of {tries} were answered", errors.len());
    errors
}

fn up_to(side: i64) -> impl Iterator<Item = (i64, i64)> {
    (1..=side).flat_map(move |rows| (rows.max(2)..=side).map(move |columns| (rows, columns)))
}

#[test]
fn the_margins_hold_on_small_rectangles_and_strips() {
    errors(up_to(9).chain((1..=5).map(|rows| (rows, 301))).chain([(12, 13), (30, 41)]));
}

#[test]
#[ignore = "takes several minutes"]
fn the_margins_hold_on_every_shape() {
    let strips = (1..=13).flat_map(|rows| [100, 301, 2_000].map(|columns| (rows, columns)));
    let errors = errors(up_to(40).chain(strips).chain([(120, 121), (201, 201), (300, 400)]));
    let worst = errors.iter().copied().fold(0.0, f64::max);
    println!("{} results, with a worst error of {worst:.1e}", errors.len());
}
