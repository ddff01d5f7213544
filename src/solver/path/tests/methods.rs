use super::properties::assert_routes;
use crate::board::{Board, Leaper, Square, Window};
use crate::solver::path::formula::Formula;
use crate::solver::path::{distance, find, portals};
use crate::solver::{Budget, Error, Method};
use crate::testing::{at, blocked, distances, leaper, neighbours, open};

const KNIGHT: Leaper = Leaper::KNIGHT;
const BILLION: i64 = 1_000_000_000;

fn moves(board: &Board, leaper: Leaper, start: (i64, i64), target: (i64, i64)) -> Option<u64> {
    let [start, target] = [start, target].map(|(row, column)| Square::new(row, column));
    distance(board, leaper, start, target, &Budget::default()).unwrap()
}

#[test]
fn known_routes() {
    let (chess, budget) = (Board::default(), Budget::default());
    let mut routes = find(&chess, KNIGHT, at("D4"), at("G7"), &budget).unwrap().unwrap();
    assert_eq!(routes.first(9).unwrap(), [at("D4"), at("F5"), at("G7")]);
    for (side, start, target, expected) in [
        (8, "A1", "H8", Some(6)),
        (8, "H8", "G7", Some(4)),
        (5, "A2", "B1", Some(2)),
        (3, "A1", "B2", None),
    ] {
        assert_eq!(
            distance(&open(side, side), KNIGHT, at(start), at(target), &budget),
            Ok(expected)
        );
    }
    for (board, expected) in [(Board::default(), "108"), (Board::infinite(), "240")] {
        assert_eq!(
            find(&board, KNIGHT, at("A1"), at("H8"), &budget).unwrap().unwrap().count().unwrap(),
            expected
        );
    }
}

#[test]
fn every_pair_on_every_small_rectangle_matches_plain_search() {
    let squares = (1..=12).flat_map(|rows| (1..=12).map(move |columns| (rows, columns)));
    let strips = (1..=5).flat_map(|across| [(across, 45), (45, across)]);
    for (rows, columns) in squares.chain(strips) {
        let (board, budget) = (open(rows, columns), Budget::default());
        for target in board.bounds().unwrap().squares() {
            let to_target = distances(target, KNIGHT, |square| board.contains(square));
            for start in board.bounds().unwrap().squares() {
                assert_eq!(
                    distance(&board, KNIGHT, start, target, &budget),
                    Ok(to_target.get(&start).copied()),
                    "{board} {start} {target}"
                );
                assert_routes(
                    find(&board, KNIGHT, start, target, &budget).unwrap(),
                    KNIGHT,
                    start,
                    &to_target,
                    1,
                );
            }
        }
    }
}

#[test]
fn the_formula_matches_plain_search_for_any_leaper_on_the_infinite_board() {
    let small = (1..=7).flat_map(|a| (0..=a).map(move |b| (a, b)));
    for (a, b) in small.chain([(12, 1), (13, 12), (15, 13), (21, 8)]) {
        let (leaper, origin, radius) = (leaper(a, b), Square::new(0, 0), 30 + 4 * a as u64);
        let ground = Window::around(origin, radius + 4 * a as u64);
        let expected = distances(origin, leaper, |square| ground.contains(square));
        let formula = Formula::new(&Board::infinite(), leaper);
        for square in Window::around(origin, radius).squares() {
            assert_eq!(
                formula.distance(square, origin),
                expected.get(&square).copied(),
                "({a},{b}) to {square}"
            );
            assert_eq!(formula.may_join(square, origin), expected.contains_key(&square));
        }
    }
}

#[test]
fn the_extremes_of_the_infinite_board_do_not_overflow() {
    let (far, board) = (2_000_000_000_000_000_000, Board::infinite());
    for (a, b) in [(1, 0), (1, 1), (2, 1), (3, 1), (99, 1), (100, 1), (100, 99)] {
        let found = moves(&board, leaper(a, b), (-far, -far), (far, far)).unwrap();
        let least = 4 * far as u64 / (a + b) as u64;
        assert!((least..least + 400).contains(&found), "({a},{b}): {found}");
    }
    // Each corner costs a move out of the way and one back.
    let hemmed = blocked(
        board,
        [(1, 2), (2, 1)]
            .into_iter()
            .flat_map(|(r, c)| [Square::new(r - far, c - far), Square::new(far - r, far - c)]),
    );
    let near = blocked(
        Board::infinite(),
        [(1, 2), (2, 1)]
            .into_iter()
            .flat_map(|(r, c)| [Square::new(r - 20, c - 20), Square::new(20 - r, 20 - c)]),
    );
    let detour = distances(Square::new(20, 20), KNIGHT, |at| {
        near.is_free(at) && at.row.abs().max(at.column.abs()) < 40
    })[&Square::new(-20, -20)];
    assert_eq!(
        moves(&hemmed, KNIGHT, (-far, -far), (far, far)),
        Some(detour + 4 * (far as u64 - 20) / 3)
    );
}

/// The lemma behind [`portals::RADIUS`]: any two ways back from a square towards a root are linked
/// by ways that meet again within a few moves.
#[test]
fn shortest_routes_turn_into_each_other_within_the_radius() {
    let meet_within = 2 * (portals::RADIUS - 1);
    let shapes = (2..=9)
        .flat_map(|rows| (rows..=9).chain([30]).map(move |columns| (rows, columns)))
        .chain([(22, 22)]);
    for ((rows, columns), leaper) in
        shapes.flat_map(|shape| [KNIGHT, leaper(1, 0), leaper(1, 1)].map(|leaper| (shape, leaper)))
    {
        let board = open(rows, columns);
        for root in board
            .bounds()
            .unwrap()
            .squares()
            .filter(|root| 2 * root.row < rows && 2 * root.column < columns)
        {
            let depth = distances(root, leaper, |square| board.contains(square));
            let back = |square: Square| -> Vec<_> {
                neighbours(square, leaper)
                    .into_iter()
                    .filter(|next| depth.get(next).is_some_and(|&next| next < depth[&square]))
                    .collect()
            };
            let ancestors = |square: Square| {
                (0..meet_within).fold(vec![square], |level, _| {
                    let mut next: Vec<_> = level.iter().flat_map(|&square| back(square)).collect();
                    next.sort();
                    next.dedup();
                    if next.is_empty() { level } else { next }
                })
            };
            for &square in depth.keys().filter(|&&square| square != root) {
                let mut apart: Vec<_> = back(square).into_iter().map(ancestors).collect();
                let mut linked = apart.pop().unwrap();
                while let Some(place) = apart
                    .iter()
                    .position(|group| group.iter().any(|common| linked.contains(common)))
                {
                    linked.extend(apart.swap_remove(place));
                }
                assert!(apart.is_empty(), "{board}, {leaper:?}, from {root} to {square}");
            }
        }
    }
}

#[test]
fn a_few_blocks_on_a_huge_board_cost_little() {
    let budget = Budget::new(100_000_000, 4 << 20);
    let half = BILLION / 2;
    // The only shortest route of the open board runs through the block.
    let board = blocked(open(BILLION, BILLION), [Square::new(half / 2, half), Square::new(7, 3)]);
    let mut routes = find(&board, KNIGHT, at("A1"), Square::new(half - 1, BILLION - 2), &budget)
        .unwrap()
        .unwrap();
    assert_eq!(routes.moves(), half as u64 + 1);
    assert_eq!(routes.first(3).unwrap(), [at("A1"), at("C2"), at("E3")]);
    assert_eq!(budget.take_methods(), [Method::Portals]);
}

#[test]
fn what_cannot_be_reached_is_answered() {
    let far = Square::new(5, BILLION / 2);
    for leaper in [KNIGHT, leaper(3, 2), leaper(7, 0)] {
        for board in [Board::infinite(), open(BILLION, BILLION)] {
            let cage = neighbours(far, leaper).into_iter().filter(|&square| board.contains(square));
            let board = blocked(board.clone(), cage);
            assert_eq!(moves(&board, leaper, (5, far.column % 7), (far.row, far.column)), None);
            assert_eq!(moves(&board, leaper, (far.row, far.column), (5, far.column % 7)), None);
        }
        let wall = Window::spanning(0..=9, far.column..=far.column + 6).squares();
        assert_eq!(
            moves(&blocked(open(10, BILLION), wall), leaper, (0, 0), (0, 7 * (BILLION / 8))),
            None
        );
    }
    assert_eq!(moves(&Board::infinite(), leaper(3, 1), (0, 0), (0, 1)), None);
    assert_eq!(moves(&open(3, BILLION), leaper(3, 2), (0, 600), (0, 602)), None);
}

#[test]
fn a_far_target_among_many_blocks_is_found_by_guided_search() {
    let blocks = (1..6_000).map(|n| Square::new(n * 7 % 20_011, n * n % 20_011));
    let (board, budget) =
        (blocked(open(BILLION, BILLION), blocks), Budget::new(1_000_000_000, 64 << 20));
    let mut routes =
        find(&board, KNIGHT, at("A1"), Square::new(60_000, 60_000), &budget).unwrap().unwrap();
    let route = routes.first(usize::MAX).unwrap();
    assert_eq!((route.len(), budget.take_methods()), (40_001, vec![Method::GuidedSearch]));
    assert!(
        route
            .windows(2)
            .all(|pair| neighbours(pair[0], KNIGHT).contains(&pair[1]) && board.is_free(pair[1]))
    );
}

#[test]
fn any_leaper_crosses_a_huge_board_with_detours_at_both_ends() {
    for (a, b) in [(3, 1), (3, 2), (4, 1)] {
        let (leaper, stride) = (leaper(a, b), i64::from(a + b));
        let across = |side: i64| {
            let bars = neighbours(at("A1"), leaper)
                .into_iter()
                .flat_map(|next| neighbours(next, leaper).into_iter().take(2));
            let bars = bars.filter(|bar| bar.row > 0 && bar.column > 0);
            let board = blocked(
                open(side, side),
                bars.flat_map(|bar| [bar, Square::new(side - 1 - bar.row, side - 1 - bar.column)]),
            );
            (board, Square::new(side - 1, side - 1))
        };
        // Two moves go `stride` squares along the diagonal.
        let ((small, near), (huge, far)) =
            (across(20 * stride + 1), across(100_000_000 * stride + 1));
        let expected = distances(at("A1"), leaper, |square| small.is_free(square))[&near]
            + 2 * (100_000_000 - 20);
        let budget = Budget::new(200_000_000, 4 << 20);
        let mut routes = find(&huge, leaper, at("A1"), far, &budget).unwrap().unwrap();
        assert_eq!((routes.moves(), routes.first(500).unwrap().len()), (expected, 500));
    }
    let top = BILLION - 1;
    assert_eq!(
        moves(&open(BILLION, BILLION), leaper(3, 1), (top, 0), (top, 600_000_000)),
        Some(200_000_000)
    );
}

#[test]
fn many_blocks_beside_the_way_do_not_stop_a_long_route() {
    let column = blocked(open(BILLION, BILLION), (0..5_000).map(|n| Square::new(1_000 * n, 500)));
    assert_eq!(moves(&column, KNIGHT, (0, 1_000_000), (0, 900_000_000)), Some(449_500_000));
    let strip = blocked(open(4, 10_000_000), (0..4_100).map(|n| Square::new(1, 1_000 + 20 * n)));
    let expected =
        distances(Square::new(1, 0), KNIGHT, |at| strip.is_free(at) && at.column < 90_000)
            [&Square::new(0, 85_000)];
    assert_eq!(moves(&strip, KNIGHT, (0, 85_000), (1, 0)), Some(expected));
}

#[test]
fn a_hopeless_count_is_refused_before_it_starts() {
    let (board, budget) = (open(1_000_000, 1_000_000), Budget::default());
    let mut routes =
        find(&board, KNIGHT, at("A1"), Square::new(999_999, 999_999), &budget).unwrap().unwrap();
    assert_eq!(routes.count(), Err(Error::Work(Budget::DEFAULT_WORK)));
    assert!(budget.spent() < 1_000);
}

/// So many blocks at random on a square board, and a far pair of free squares.
fn scattered(side: i64, blocks: usize) -> (Board, Square, Square) {
    let mut random = fastrand::Rng::with_seed(7);
    let blocks = (0..blocks).map(|_| Square::new(random.i64(9..side - 9), random.i64(9..side - 9)));
    (blocked(open(side, side), blocks), Square::new(3, 1), Square::new(side - 2, side * 4 / 5))
}

#[test]
fn the_work_changes_smoothly_with_the_size_and_the_blocks() {
    let work = |side, blocks| {
        let ((board, start, target), budget) = (scattered(side, blocks), Budget::default());
        find(&board, KNIGHT, start, target, &budget).unwrap().unwrap();
        budget.spent()
    };
    for [one, other] in [[work(1_448, 150), work(1_449, 150)], [work(2_000, 300), work(2_000, 200)]]
    {
        assert!(one.max(other) <= 3 * one.min(other), "{one} and {other}");
    }
}

#[test]
fn another_method_takes_over_the_counting_from_a_guided_search() {
    let ((board, start, target), budget) = (scattered(900, 60), Budget::default());
    let found = find(&board, KNIGHT, start, target, &budget).unwrap().unwrap().count().unwrap();
    assert_eq!(budget.take_methods(), [Method::GuidedSearch, Method::AimedFlood]);
    let terrain =
        crate::solver::path::Terrain::new(board, crate::solver::path::Rules::default()).unwrap();
    assert_eq!(
        terrain.map(start, Window::around(target, 0), true, &budget).unwrap().count(target),
        Some(&*found)
    );
}

#[test]
fn a_maze_is_flooded_towards_the_destination_and_then_everywhere() {
    let wall = Window::spanning(0..=90, 50..=52).squares();
    let (board, budget) = (blocked(open(100, 100), wall), Budget::default());
    for (target, method) in [("AD99", Method::AimedFlood), ("CV1", Method::Flood)] {
        let expected = distances(at("A1"), KNIGHT, |square| board.is_free(square))[&at(target)];
        assert_eq!(distance(&board, KNIGHT, at("A1"), at(target), &budget), Ok(Some(expected)));
        assert_eq!(budget.take_methods(), [method]);
    }
}
