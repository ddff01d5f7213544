//! Every question of the router against one plain search over (square, targets visited).

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use proptest::prelude::*;

use crate::board::{Board, Colour, Costs, Leaper, Position, Square, Window};
use crate::solver::path::{Length, MoveFault, Route, Router, distance, find};
use crate::solver::{Budget, Error, Method};
use crate::testing::{any_board_with, any_leaper, at, blocked, neighbours, open, seeded};

#[derive(Clone, Debug)]
struct Puzzle {
    board: Board,
    leaper: Leaper,
    costs: Option<Costs>,
    allows_captures: bool,
    squares: Vec<Square>,
}

/// The best length, the number of best routes, and the first of them in the order of moves.
type Best = (Length, u128, Vec<Square>);

impl Puzzle {
    fn router<'a>(&'a self, budget: &'a Budget) -> Router<'a> {
        let router =
            Router::new(&self.board, self.leaper, budget).with_captures(self.allows_captures);
        self.costs.as_ref().map_or(router, |costs| router.with_costs(costs).unwrap())
    }

    fn length(&self, route: &[Square]) -> Length {
        let cost =
            |&square| self.costs.as_ref().map_or(0, |costs| u64::from(costs.get(square).unwrap()));
        Length { cost: route[1..].iter().map(cost).sum(), moves: route.len() as u64 - 1 }
    }

    /// Whether a route from `start` to some targets may land on a square.
    fn is_open(&self, square: Square, start: Square, targets: &[Square]) -> bool {
        square == start
            || self.board.is_free(square)
            || self.allows_captures && targets.contains(&square)
    }

    /// Dijkstra's algorithm over whole routes, ordered by their length and then by their moves.
    fn best(&self, start: Square, targets: &[Square]) -> Option<Best> {
        let bit = |square| {
            targets.iter().position(|&target| target == square).map_or(0, |index| 1 << index)
        };
        let mut known: HashMap<(Square, u32), (Length, u128)> =
            HashMap::from([((start, bit(start)), (Length::default(), 1))]);
        let mut queue =
            BinaryHeap::from([Reverse((Length::default(), Vec::new(), vec![start], bit(start)))]);
        let mut done = std::collections::HashSet::new();
        while let Some(Reverse((length, ways, route, visited))) = queue.pop() {
            let here = route[route.len() - 1];
            let count = known[&(here, visited)].1;
            if visited + 1 == 1 << targets.len() {
                return Some((length, count, route));
            }
            if !done.insert((here, visited)) {
                continue;
            }
            for (way, next) in neighbours(here, self.leaper).into_iter().enumerate() {
                if self.is_open(next, start, targets) {
                    let (route, visited) = ([&route[..], &[next]].concat(), visited | bit(next));
                    let length = self.length(&route);
                    let entry = known.entry((next, visited)).or_insert((length, 0));
                    if length <= entry.0 {
                        *entry = (length, count + if length == entry.0 { entry.1 } else { 0 });
                        queue.push(Reverse((length, [&ways[..], &[way]].concat(), route, visited)));
                    }
                }
            }
        }
        None
    }
}

fn any_puzzle(
    sides: std::ops::RangeInclusive<i64>,
    squares: usize,
) -> impl Strategy<Value = Puzzle> {
    // Costs up to 30 fall on both sides of the queue's near buckets.
    let dearest =
        prop::sample::select(&[None, None, Some(0), Some(1), Some(9), Some(30), Some(1_000_000)]);
    (any_board_with(sides, squares..=squares), any_leaper(3), dearest, any::<(u64, bool)>())
        .prop_map(|((board, squares), leaper, dearest, (seed, allows_captures))| {
            let mut random = fastrand::Rng::with_seed(seed);
            let values = |dearest| {
                board.bounds().unwrap().squares().map(|_| random.u32(0..=dearest)).collect()
            };
            let costs = dearest.map(values).map(|values| Costs::new(&board, values).unwrap());
            Puzzle { board, leaper, costs, allows_captures, squares }
        })
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn routes_and_their_alternatives_match_the_plain_search(puzzle in any_puzzle(1..=12, 2)) {
        let ([start, target], budget) = ([puzzle.squares[0], puzzle.squares[1]], Budget::default());
        let (found, expected) = (puzzle.router(&budget).find(start, target).unwrap(), puzzle.best(start, &[target]));
        prop_assert_eq!(found.is_some(), expected.is_some());
        if let Some((mut found, (length, count, first))) = found.zip(expected) {
            prop_assert_eq!((found.length(), found.count().unwrap()), (length, count.to_string()));
            let mut routes = found.list(200, usize::MAX).unwrap();
            prop_assert_eq!(&routes[0], &first);
            prop_assert!(routes.iter().all(|route| puzzle.router(&budget).check(route).unwrap().is_optimal() && puzzle.length(route) == length));
            routes.sort();
            routes.dedup();
            prop_assert_eq!(routes.len() as u128, count.min(200));
        }
    }

    #[test]
    fn maps_match_the_plain_search(puzzle in any_puzzle(1..=9, 3)) {
        let (start, window) = (puzzle.squares[0], Window::around(puzzle.squares[1], 0).including(puzzle.squares[2]));
        let map = puzzle.router(&Budget::default()).map_with_counts(start, window).unwrap();
        for square in window.squares() {
            let best = puzzle.best(start, &[square]);
            let count = best.as_ref().map_or(0, |best| best.1).to_string();
            let (moves, cost) = best.map(|best| (best.0.moves, best.0.cost)).unzip();
            prop_assert_eq!((map.get(square), map.cost(square), map.count(square)), (moves, cost.filter(|_| puzzle.costs.is_some()), Some(&*count)));
        }
    }

    #[test]
    fn a_batch_matches_its_queries_one_by_one(mut puzzle in any_puzzle(1..=14, 40), cut in 0..9_usize, is_infinite: bool) {
        if is_infinite && puzzle.costs.is_none() {
            puzzle.board = blocked(Board::infinite(), puzzle.board.blocked());
        }
        let (hub, budget) = (puzzle.squares[0], Budget::default());
        let queries: Vec<_> = puzzle.squares.iter().flat_map(|&other| [(hub, other), (other, hub)]).collect();
        let router = puzzle.router(&budget);
        for (found, &(start, target)) in router.find_all(&queries, cut).unwrap().into_iter().zip(&queries) {
            let alone = router.find(start, target).unwrap();
            prop_assert_eq!(found, alone.map(|mut routes| Route { length: routes.length(), squares: routes.first(cut).unwrap() }));
        }
    }

    #[test]
    fn a_visit_matches_the_plain_search(puzzle in any_puzzle(3..=7, 6), count in 1..=5_usize, cut in 0..9_usize) {
        let (start, mut targets, budget) = (puzzle.squares[0], puzzle.squares[1..=count].to_vec(), Budget::default());
        targets.sort();
        targets.dedup();
        let found = puzzle.router(&budget).visit(start, &targets, usize::MAX).unwrap();
        prop_assert_eq!(found.as_ref().map(|found| found.length), puzzle.best(start, &targets).map(|best| best.0));
        if let Some(found) = found {
            let route = &found.squares;
            prop_assert_eq!((route[0], puzzle.length(route)), (start, found.length));
            prop_assert!(route.array_windows().all(|&[from, to]| neighbours(from, puzzle.leaper).contains(&to) && puzzle.is_open(to, start, &targets)));
            let mut order: Vec<_> = (0..targets.len()).collect();
            order.sort_by_key(|&index| route.iter().position(|&square| square == targets[index]).unwrap());
            prop_assert_eq!(&found.order, &order);
            let shorter = puzzle.router(&budget).visit(start, &targets, cut).unwrap().unwrap();
            prop_assert_eq!(&shorter.squares[..], &route[..cut.min(route.len())]);
        }
    }

    #[test]
    fn a_judgement_matches_the_rules(puzzle in any_puzzle(3..=9, 2), ways in prop::collection::vec(0..40_usize, 0..6)) {
        let start = puzzle.squares[0];
        let mut route = vec![start];
        for way in ways {
            let next = neighbours(route[route.len() - 1], puzzle.leaper);
            route.push(if way == 0 { puzzle.squares[1] } else { next[way % next.len()] });
        }
        let fault = |number: usize| match (route[number - 1], route[number]) {
            (from, to) if !neighbours(from, puzzle.leaper).contains(&to) => Some(MoveFault::NotAJump),
            (_, to) if !puzzle.board.contains(to) => Some(MoveFault::OffTheBoard),
            (_, to) if number + 1 == route.len() && puzzle.is_open(to, start, &[to]) || puzzle.is_open(to, start, &[]) => None,
            _ => Some(MoveFault::Blocked),
        };
        let legal = (1..route.len()).find(|&number| fault(number).is_some()).unwrap_or(route.len());
        let end = Some(route[route.len() - 1]).filter(|&end| puzzle.board.contains(end));
        let judged = puzzle.router(&Budget::default()).check(&route).unwrap();
        prop_assert_eq!(judged.legal, puzzle.length(&route[..legal]));
        prop_assert_eq!(judged.fault, (1..route.len()).find_map(fault));
        prop_assert_eq!(judged.best, end.and_then(|end| puzzle.best(start, &[end])).map(|best| best.0));
    }
}

#[test]
fn queries_with_a_common_end_share_one_search() {
    let board =
        blocked(open(200, 200), (0..8_000).map(|n| Square::new(n * 7 % 199, n * n % 197 + 1)));
    let others: Vec<_> = board.bounds().unwrap().squares().step_by(7).collect();
    for is_reversed in [false, true] {
        let ends = |other| if is_reversed { (other, at("A9")) } else { (at("A9"), other) };
        let (queries, budget): (Vec<_>, _) =
            (others.iter().copied().map(ends).collect(), Budget::default());
        Router::new(&board, Leaper::KNIGHT, &budget).find_all(&queries, 3).unwrap();
        let methods = budget.take_methods();
        assert!(methods.len() < 5 && methods.ends_with(&[Method::Dijkstra]), "{methods:?}");
    }
}

#[test]
fn one_hard_query_does_not_make_a_batch_of_easy_ones_costly() {
    let wall = (340..400).flat_map(|long| [370, 371].map(|short| (long, short)));
    let board = blocked(
        Board::infinite(),
        wall.flat_map(|(long, short)| [Square::new(long, short), Square::new(short, long)]),
    );
    let hard = (at("A1"), Square::new(390, 390));
    let easy = Window::around(at("A1"), 9).squares().map(|target| (at("A1"), target));
    let work = |queries: &[_]| {
        let budget = Budget::default();
        Router::new(&board, Leaper::KNIGHT, &budget).find_all(queries, 0).unwrap();
        budget.spent()
    };
    let batch: Vec<_> = [hard].into_iter().chain(easy).collect();
    assert!(work(&batch) < 2 * (work(&batch[..1]) + work(&batch[1..])));
}

#[test]
fn a_pocket_costs_little_however_many_blocks_lie_elsewhere() {
    let far_blocks = (0..1_000).map(|n| Square::new(1_000 + 10 * n, -1_000));
    for side in [3, 40] {
        let (outer, inner) = (Window::around(at("A1"), side + 2), Window::around(at("A1"), side));
        let wall = outer.squares().filter(|&square| !inner.contains(square));
        let (board, budget) =
            (blocked(Board::infinite(), wall.chain(far_blocks.clone())), Budget::default());
        let start = Square::new(1_000_000, 1_000_000);
        assert_eq!(distance(&board, Leaper::KNIGHT, start, at("A1"), &budget), Ok(None));
        assert!(budget.spent() < 1_000_000, "{}", budget.spent());
    }
}

#[test]
fn a_long_leaper_counts_its_routes_out_of_a_corner_without_a_flood() {
    let board = blocked(open(1_000_000_000, 1_000_000_000), [Square::new(15, 28)]);
    let (leaper, budget) = (Leaper::new(100, 99).unwrap(), Budget::default());
    let routes = find(&board, leaper, at("A1"), Square::new(16, 7), &budget).unwrap();
    routes.unwrap().count().unwrap();
    assert_eq!(budget.take_methods(), [Method::GuidedSearch]);
}

#[test]
fn the_queen_drill_takes_158_moves() {
    let threats =
        Position::from_fen("8/8/8/3q4/8/8/8/8").unwrap().threats(Colour::Black, None).unwrap();
    let budget = Budget::default();
    let mut safe: Vec<_> = Board::default()
        .bounds()
        .unwrap()
        .squares()
        .filter(|&square| threats.board().is_free(square))
        .collect();
    safe.reverse();
    let queries: Vec<_> = safe.array_windows().map(|&[from, to]| (from, to)).collect();
    let routes = Router::avoiding(&threats, Leaper::KNIGHT, &budget).find_all(&queries, 0).unwrap();
    assert_eq!(
        (routes.len(), routes.into_iter().map(|route| route.unwrap().length.moves).sum()),
        (35, 158_u64)
    );
}

#[test]
fn only_an_undefended_attacker_can_be_taken() {
    // The pawn on E6 defends the queen on D5. Nothing defends the rook on G1.
    let mut position = Position::from_fen("8/8/4p3/3q4/8/7P/4N3/6r1").unwrap();
    position.block(at("H5")).unwrap();
    let (threats, budget) =
        (position.threats(Colour::Black, Some(at("F4"))).unwrap(), Budget::default());
    let router = Router::avoiding(&threats, Leaper::KNIGHT, &budget).with_captures(true);
    for (to, fault) in [
        ("D5", MoveFault::Attacked),
        ("G2", MoveFault::Attacked),
        ("H3", MoveFault::Blocked),
        ("H5", MoveFault::Blocked),
    ] {
        let judged = router.check(&[at("F4"), at(to)]).unwrap();
        assert_eq!((judged.fault, judged.best), (Some(fault), None), "{to}");
    }
    let threats = position.threats(Colour::Black, Some(at("E2"))).unwrap();
    let router = Router::avoiding(&threats, Leaper::KNIGHT, &budget);
    assert_eq!(router.check(&[at("E2"), at("G1")]).unwrap().fault, Some(MoveFault::Blocked));
    assert!(router.with_captures(true).check(&[at("E2"), at("G1")]).unwrap().is_optimal());
}

#[test]
fn a_visit_past_what_can_be_counted_or_afforded_is_refused() {
    let (board, budget, far) = (Board::infinite(), Budget::default(), 2_000_000_000_000_000_000);
    let router = Router::new(&board, Leaper::new(1, 0).unwrap(), &budget);
    let corners = [(far, far), (far, -far), (-far, far), (-far, -far)]
        .map(|(row, column)| Square::new(row, column));
    assert_eq!(router.visit(at("A1"), &corners, 0), Err(Error::RouteTooLong));
    let many: Vec<_> = (0..70).map(|row| Square::new(row, 0)).collect();
    assert!(
        matches!(router.visit(at("A1"), &many, 0), Err(Error::Memory(_)))
            && budget.spent() < 100_000
    );
}
