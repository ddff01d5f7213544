//! What the property test of the rules in `tests/cli/rules.rs` cannot show: large boards, and the work done.

use proptest::prelude::*;

use crate::board::{Board, Colour, Costs, Leaper, Position, Square, Window};
use crate::solver::path::{
    Captures, Goal, MoveFault, Puzzle, Route, Rules, Terrain, distance, find,
};
use crate::solver::{Budget, Error, Method};
use crate::testing::{any_board_with, any_leaper, at, blocked, neighbours, open, seeded};

fn plain(board: &Board) -> Terrain {
    Terrain::new(board.clone(), Rules::default()).unwrap()
}

fn among_black(fen: &str, captures: Captures) -> Terrain {
    let rules = Rules { attacked_by: Some(Colour::Black), captures, ..Rules::default() };
    Terrain::new(Position::from_fen(fen).unwrap(), rules).unwrap()
}

fn moves(
    terrain: &Terrain,
    start: &str,
    goal: Goal,
    budget: &Budget,
) -> Result<Option<u64>, Error> {
    Ok(Puzzle::new(terrain, at(start), goal, budget)?.solve()?.map(|routes| routes.moves()))
}

/// A board of several tiles, with some of its squares.
fn any_terrain(squares: usize) -> impl Strategy<Value = (Terrain, Vec<Square>)> {
    // Costs up to 30 fall on both sides of the queue's near buckets.
    let dearest =
        prop::sample::select(&[None, None, Some(0), Some(1), Some(9), Some(30), Some(1_000_000)]);
    let captures = prop::sample::select(&[Captures::None, Captures::Targets]);
    (
        any_board_with(1..=18, squares..=squares),
        any_leaper(3),
        dearest,
        captures,
        any::<(u64, bool)>(),
    )
        .prop_map(|((mut board, squares), leaper, dearest, captures, (seed, is_infinite))| {
            let mut random = fastrand::Rng::with_seed(seed);
            let values = |dearest| {
                board.bounds().unwrap().squares().map(|_| random.u32(0..=dearest)).collect()
            };
            let costs = dearest.map(values).map(|values| Costs::new(&board, values).unwrap());
            if is_infinite && costs.is_none() {
                board = blocked(Board::infinite(), board.blocked());
            }
            (
                Terrain::new(board, Rules { leaper, attacked_by: None, captures, costs }).unwrap(),
                squares,
            )
        })
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn costs_match_the_pathfinding_crate((terrain, ends) in any_terrain(2)) {
        let (Rules { leaper, captures, costs, .. }, budget) = (terrain.rules(), Budget::default());
        let Some(costs) = costs else { return Ok(()) };
        let is_open = |&to: &Square| terrain.board().is_free(to) || to == ends[1] && *captures == Captures::Targets;
        // A move counts for less than any cost.
        let weight = |to| (to, u64::from(costs.get(to).unwrap()) * 1_000 + 1);
        let next = |&from: &Square| neighbours(from, *leaper).into_iter().filter(is_open).map(weight);
        let expected = pathfinding::prelude::dijkstra(&ends[0], next, |&square| square == ends[1]);
        let puzzle = Puzzle::new(&terrain, ends[0], Goal::target(ends[1]), &budget).unwrap();
        let length = puzzle.solve().unwrap().map(|routes| routes.length());
        prop_assert_eq!(length.map(|it| it.cost * 1_000 + it.moves), expected.map(|it| it.1));
    }

    #[test]
    fn a_batch_and_a_map_match_their_queries_one_by_one((terrain, squares) in any_terrain(30), cut in 0..9_usize) {
        let (hub, budget) = (squares[0], Budget::default());
        let window = Window::around(squares[1], 0).including(squares[2]);
        let map = terrain.map(hub, window, true, &budget).unwrap();
        let queries: Vec<_> = squares.iter().flat_map(|&other| [(hub, other), (other, hub)]).collect();
        for (found, &(start, target)) in terrain.find_all(&queries, cut, &budget).unwrap().into_iter().zip(&queries) {
            let puzzle = Puzzle::new(&terrain, start, Goal::target(target), &budget).unwrap();
            let mut alone = puzzle.solve().unwrap();
            let route = alone.as_mut().map(|it| Route { length: it.length(), squares: it.first(cut).unwrap() });
            prop_assert_eq!(found, route);
            if start == hub && window.contains(target) {
                let count = alone.as_mut().map_or("0".into(), |routes| routes.count().unwrap());
                prop_assert_eq!((map.get(target), map.count(target)), (alone.map(|it| it.moves()), Some(&*count)));
            }
        }
    }

    #[test]
    fn the_search_over_states_matches_the_fast_searches((terrain, mut squares) in any_terrain(4), in_order: bool, cut in 0..9_usize) {
        let (start, budget) = (squares.remove(0), Budget::default());
        if !in_order {
            squares.sort();
            squares.dedup();
        }
        let goal = if in_order { Goal::InOrder(squares) } else { Goal::AnyOrder(squares) };
        let puzzle = Puzzle::new(&terrain, start, goal, &budget).unwrap();
        let fast = puzzle.solve().unwrap();
        // On the infinite board, the plain search ends only if there is a route.
        let Some(mut fast) = fast else {
            prop_assert!(terrain.board().bounds().is_none() || puzzle.by_states().unwrap().is_none());
            return Ok(());
        };
        let (mut plain, route) = (puzzle.by_states().unwrap().unwrap(), fast.first(usize::MAX).unwrap());
        prop_assert_eq!((fast.length(), fast.count()), (plain.length(), plain.count()));
        prop_assert!(puzzle.judge(&route[1..]).unwrap().is_optimal());
        prop_assert!(!in_order || plain.first(usize::MAX).unwrap() == route);
        prop_assert_eq!(&fast.first(cut).unwrap()[..], &route[..cut.min(route.len())]);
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
        plain(&board).find_all(&queries, 3, &budget).unwrap();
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
        plain(&board).find_all(queries, 0, &budget).unwrap();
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
    let (terrain, budget) = (among_black("8/8/8/3q4/8/8/8/8", Captures::None), Budget::default());
    let attacked = terrain.describe(&budget).unwrap().attacked;
    let all = terrain.board().bounds().unwrap().squares();
    let mut safe: Vec<_> =
        all.filter(|&it| terrain.board().is_free(it) && !attacked.contains(&it)).collect();
    safe.reverse();
    let puzzle = Puzzle::new(&terrain, at("H8"), Goal::InOrder(safe), &budget).unwrap();
    let mut routes = puzzle.solve().unwrap().unwrap();
    assert_eq!((routes.moves(), &*routes.count().unwrap()), (158, "6144"));
    assert!(puzzle.judge(&routes.first(999).unwrap()[1..]).unwrap().is_optimal());
}

#[test]
fn without_a_goal_only_the_last_move_takes_its_square() {
    let rules = Rules { captures: Captures::Targets, ..Rules::default() };
    let terrain = Terrain::new(blocked(Board::default(), [at("B3")]), rules).unwrap();
    let (budget, moves) = (Budget::default(), ["B3", "A1", "B3"].map(at));
    let puzzle = Puzzle::new(&terrain, at("A1"), Goal::None, &budget).unwrap();
    assert!(puzzle.judge(&moves[..1]).unwrap().is_optimal());
    assert_eq!(puzzle.judge(&moves).unwrap().fault, Some(MoveFault::Blocked));
}

#[test]
fn work_and_memory_follow_the_states_that_are_reached() {
    let safely = |fen: &str| among_black(fen, Captures::Side(Colour::Black));
    let small = || Budget::new(1_000_000, 200_000);
    let opening = safely("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR");
    let targets = Goal::AnyOrder(["E5", "C4", "A3"].map(at).into());
    assert_eq!(moves(&opening, "G1", targets, &small()), Ok(Some(4)));
    let pawns = safely("7p/pppppppp/8/pppppppp/8/8/pppppppp/N7");
    assert_eq!(moves(&pawns, "A1", Goal::target(at("B3")), &small()), Ok(Some(1)));
    let map = pawns.map(at("A1"), Window::around(at("B3"), 0), true, &small()).unwrap();
    assert_eq!(map.count(at("B3")), Some("1"));

    // More pieces than a machine word has bits, each of which the route takes.
    let line = safely(&format!("{0}/{1}/{1}", "1p".repeat(150), 300));
    let targets = (0..150).map(|index| Square::new(2, 2 * index + 1)).collect();
    let (budget, route) =
        (Budget::default(), (1..299).map(|column| Square::new(column % 2 * 2, column)));
    let described = Puzzle::new(&line, at("A1"), Goal::InOrder(targets), &budget).unwrap();
    assert_eq!(described.describe(&route.collect::<Vec<_>>()).unwrap().position.pieces().len(), 2);
}

#[test]
fn a_query_of_a_batch_gives_its_memory_back() {
    let terrain = among_black("8/8/8/3q4/5q2/8/8/8", Captures::Side(Colour::Black));
    let routes =
        terrain.find_all(&vec![(at("A1"), at("C2")); 2_000], 0, &Budget::new(u64::MAX, 150_000));
    assert!(routes.unwrap().iter().all(|route| route.as_ref().unwrap().length.moves == 1));
}

#[test]
fn the_work_of_targets_in_order_grows_only_with_their_number() {
    let work = |count: i64| {
        let targets: Vec<_> = (1..=count).map(|index| Square::new(index, 2 * index)).collect();
        let rules = Rules { captures: Captures::Targets, ..Rules::default() };
        let terrain = Terrain::new(blocked(Board::infinite(), targets.clone()), rules).unwrap();
        let budget = Budget::default();
        assert_eq!(moves(&terrain, "A1", Goal::InOrder(targets), &budget), Ok(Some(count as u64)));
        budget.spent()
    };
    assert!(work(4_000) < 5 * work(1_000));
}

#[test]
fn a_visit_past_what_can_be_counted_or_afforded_is_refused() {
    let (budget, far) = (Budget::default(), 2_000_000_000_000_000_000);
    let rules = Rules { leaper: Leaper::new(1, 0).unwrap(), ..Rules::default() };
    let terrain = Terrain::new(Board::infinite(), rules).unwrap();
    let corners = [(far, far), (far, -far), (-far, far), (-far, -far)];
    let corners = Vec::from(corners.map(|(row, column)| Square::new(row, column)));
    for goal in [Goal::AnyOrder(corners.clone()), Goal::InOrder(corners)] {
        assert_eq!(moves(&terrain, "A1", goal, &budget), Err(Error::RouteTooLong));
    }
    let many = Goal::AnyOrder((1..70).map(|row| Square::new(row, 0)).collect());
    let refusal = moves(&terrain, "A1", many, &budget);
    assert!(
        matches!(refusal, Err(Error::TooManyTargets { fitting: 20, .. }))
            && budget.spent() < 100_000
    );
}
