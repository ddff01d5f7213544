//! Looks for cliffs: places where a slightly different question takes a very different time.
//!
//! Each sweep changes one thing by a quarter at a time, across every switch of method, and reports
//! the worst jump between neighbours. Each point is the mean of many routes, so that one unlucky
//! block does not count as a cliff.

use fastrand::Rng;
use knight_service::board::{Board, Leaper, Square};
use knight_service::solver::{Budget, path};

use crate::support::verdict;
use crate::table;

/// The time may jump by this much. The question alone can make it grow 1.6 times.
const CEILING: f64 = 4.0;
const ROUTES: usize = 100;
/// Each point is the median of so many passes over the whole sweep.
const PASSES: usize = 3;

#[derive(Clone, Copy)]
struct Question {
    side: i64,
    blocks: i64,
    /// The routes and the blocks lie within so many rows and columns of the board's centre.
    spread: i64,
}

pub fn report() {
    println!(
        "\n| Sweep | Leaper | Slowest route | Worst jump | Where | Ceiling |\n|---|---|---|---|---|---|"
    );
    for (a, b) in [(2, 1), (1, 0), (3, 1), (3, 2)] {
        sweep("Side, among 150 blocks", (a, b), 64..20_000, |side| Question {
            side,
            blocks: 150,
            spread: side,
        });
        sweep("Blocks, on 2000x2000", (a, b), 4..500_000, |blocks| Question {
            side: 2_000,
            blocks,
            spread: 2_000,
        });
        sweep("Distance, among 40 blocks on 10^9 x 10^9", (a, b), 16..200_000, |spread| Question {
            side: 1_000_000_000,
            blocks: 40,
            spread,
        });
    }
}

fn sweep(
    name: &str,
    (a, b): (i32, i32),
    range: std::ops::Range<i64>,
    question: impl Fn(i64) -> Question,
) {
    let values = std::iter::successors(Some(range.start), |value| Some(value * 5 / 4))
        .take_while(|value| range.contains(value));
    let pass =
        |_| values.clone().map(|value| time(question(value), Leaper::new(a, b).unwrap())).collect();
    let passes: Vec<Vec<_>> = (0..PASSES).map(pass).collect();
    let median = |point: usize| verdict::median(passes.iter().map(|pass| pass[point]).collect());
    let times: Vec<_> =
        values.clone().enumerate().map(|(point, value)| (value, median(point))).collect();
    let jumps = times
        .array_windows()
        .map(|&[(from, one), (to, other)]| (f64::max(one / other, other / one), from, to));
    let (jump, from, to) = jumps.max_by(|one, other| one.0.total_cmp(&other.0)).unwrap();
    let slowest = table::time(times.iter().map(|&(_, time)| time).fold(0.0, f64::max));
    let verdict = verdict::judge(jump <= CEILING);
    println!(
        "| {name} | ({a},{b}) | {slowest} | {jump:.1}x | {from} to {to} | {CEILING}x{verdict} |"
    );
}

/// The mean time of a route. The same seed puts the ends and the blocks in like places at every scale.
fn time(Question { side, blocks, spread }: Question, leaper: Leaper) -> f64 {
    let mut random = Rng::with_seed(6);
    // Even rows and columns, so that each of these leapers can join any two.
    let mut line =
        |unit: i64| ((side - spread) / 2 + (random.f64() * spread as f64) as i64) / unit * unit;
    let ends: Vec<_> = (0..2 * ROUTES).map(|_| Square::new(line(2), line(2))).collect();
    let mut board = Board::rectangle(side, side).unwrap();
    for _ in 0..blocks {
        board.block(Square::new(line(1), line(1))).unwrap();
    }
    for &end in &ends {
        board.unblock(end).unwrap();
    }
    let find = |ends: &[Square]| {
        path::find(&board, leaper, ends[0], ends[1], &Budget::default())
            .unwrap()
            .map(|routes| routes.moves())
    };
    table::seconds(|| _ = std::hint::black_box(ends.chunks(2).filter_map(find).sum::<u64>()))
        / ROUTES as f64
}
