//! Each method against plain search, on random boards.

use std::collections::HashMap;

use proptest::prelude::*;

use crate::board::{Board, Leaper, Square, Window};
use crate::solver::path::connectivity::Connectivity;
use crate::solver::path::context::{DistanceOracle, SearchContext};
use crate::solver::path::estimate::aimed_slack;
use crate::solver::path::guided::Guided;
use crate::solver::path::portals::Portals;
use crate::solver::path::route_graph::RouteGraph;
use crate::solver::path::{Length, Router, Routes, distance, find, map};
use crate::solver::{Budget, Error, Method};
use crate::testing::{
    any_board_with, any_leaper, any_square, blocked, distances, leaper, neighbours, open, seeded,
};

const KNIGHT: Leaper = Leaper::KNIGHT;

/// The first `most` shortest routes, by trying every move in order.
fn enumerate(
    route: &mut Vec<Square>,
    leaper: Leaper,
    to_target: &HashMap<Square, u64>,
    most: usize,
    routes: &mut Vec<Vec<Square>>,
) {
    let here = route[route.len() - 1];
    if to_target[&here] == 0 {
        routes.push(route.clone());
    }
    for next in neighbours(here, leaper) {
        if routes.len() < most
            && to_target.get(&next).is_some_and(|&left| left + 1 == to_target[&here])
        {
            route.push(next);
            enumerate(route, leaper, to_target, most, routes);
            route.pop();
        }
    }
}

/// Checks the distance, the routes in their order and, if there are under `most`, their number.
pub(super) fn assert_routes(
    found: Option<Routes<'_>>,
    leaper: Leaper,
    start: Square,
    to_target: &HashMap<Square, u64>,
    most: usize,
) {
    assert_eq!(found.as_ref().map(Routes::moves), to_target.get(&start).copied(), "from {start}");
    let Some(mut found) = found else { return };
    let mut routes = Vec::new();
    enumerate(&mut vec![start], leaper, to_target, most, &mut routes);
    assert_eq!(found.list(most, usize::MAX).unwrap(), routes);
    if routes.len() < most {
        assert_eq!(found.count().unwrap(), routes.len().to_string());
    }
}

#[test]
fn an_aimed_flood_widens_until_it_holds_the_detour() {
    let (start, target, least) = (Square::new(20, 0), Square::new(20, 2_000), 1_000);
    for (percent, detours) in [(10, 0..=8), (40, 9..=aimed_slack(least))] {
        let mut random = fastrand::Rng::with_seed(1);
        let squares = Window::spanning(0..=39, 9..=1_991).squares();
        let board = blocked(open(40, 2_001), squares.filter(|_| random.u8(..100) < percent));
        let to_target = distances(target, KNIGHT, |square| board.is_free(square));
        assert!(detours.contains(&(to_target[&start] - least)), "{}", to_target[&start]);
        let budget = Budget::default();
        let routes = find(&board, KNIGHT, start, target, &budget).unwrap();
        assert_eq!(budget.take_methods(), [Method::AimedFlood]);
        assert_routes(routes, KNIGHT, start, &to_target, 20);
    }
}

impl DistanceOracle for Guided<'_> {
    fn is_at(&mut self, square: Square, moves: u64) -> Result<bool, Error> {
        Ok(self.reaches(square, moves)?.expect("the tests set no limit"))
    }
}

/// A board with a few clumps of blocks, so that most of it lies outside their zones.
fn clumped_board() -> impl Strategy<Value = (Board, Square, Square)> {
    (prop_oneof![2..8_i64, 20..60_i64], 40..120_i64).prop_flat_map(|(rows, columns)| {
        let bounds = open(rows, columns).bounds().unwrap();
        let clump = (any_square(bounds), prop::collection::vec((-2..=2_i64, -2..=2_i64), 1..20));
        (prop::collection::vec(clump, 1..4), any_square(bounds), any_square(bounds), any::<bool>())
            .prop_map(move |(mut clumps, start, target, is_hemmed)| {
                if is_hemmed {
                    clumps[0].0 = target;
                }
                let blocks = clumps.iter().flat_map(|(centre, offsets)| {
                    offsets.iter().map(|(r, c)| Square::new(centre.row + r, centre.column + c))
                });
                (
                    blocked(open(rows, columns), blocks.filter(|&block| bounds.contains(block))),
                    start,
                    target,
                )
            })
    })
}

fn routes_of<'a>(
    oracle: Box<dyn DistanceOracle + 'a>,
    context: SearchContext<'a>,
    moves: u64,
) -> Routes<'a> {
    let graph = RouteGraph::new(
        oracle,
        context.start,
        Length::of_moves(moves),
        context.leaper,
        context.budget,
    );
    graph.within(context).into_routes(vec![0])
}

/// The fast searches alone, for which a blocked target counts as free.
fn find_to_any<'a>(
    board: &'a Board,
    leaper: Leaper,
    start: Square,
    target: Square,
    budget: &'a Budget,
) -> Result<Option<Routes<'a>>, crate::solver::Error> {
    Ok(Router { board, leaper, costs: None, budget }
        .find(start, target)?
        .map(|graph| graph.into_routes(vec![0])))
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn routes_match_enumeration((board, ends) in any_board_with(1..=20, 2..=2), leaper in any_leaper(10)) {
        let (start, target, budget) = (ends[0], ends[1], Budget::default());
        let to_target = distances(target, leaper, |square| square == start || board.is_free(square));
        assert_routes(find_to_any(&board, leaper, start, target, &budget).unwrap(), leaper, start, &to_target, 300);
        let expected = to_target.get(&start).copied().filter(|_| start == target || board.is_free(target));
        prop_assert_eq!(distance(&board, leaper, start, target, &budget), Ok(expected));
    }

    #[test]
    fn a_cut_route_goes_on_from_its_last_square((board, ends) in any_board_with(5..=20, 2..=2), cut in 1..5_usize) {
        let budget = Budget::default();
        if let Some(mut whole) = find(&board, KNIGHT, ends[0], ends[1], &budget).unwrap() {
            let mut route = whole.first(cut).unwrap();
            route.extend(find(&board, KNIGHT, route[route.len() - 1], ends[1], &budget).unwrap().unwrap().first(999).unwrap().drain(1..));
            prop_assert_eq!(route, whole.first(999).unwrap());
        }
    }

    #[test]
    fn maps_match_plain_search((board, squares) in any_board_with(1..=30, 3..=3), leaper in any_leaper(10)) {
        let window = Window::around(squares[1], 0).including(squares[2]);
        let expected = distances(squares[0], leaper, |square| board.is_free(square));
        let found = map(&board, leaper, squares[0], window, &Budget::default()).unwrap();
        for square in window.squares() {
            prop_assert_eq!(found.get(square), expected.get(&square).copied());
        }
    }

    #[test]
    fn portals_match_plain_search((board, start, target) in clumped_board(), legs in prop::sample::select(&[(2, 1), (2, 1), (4, 2), (1, 1), (1, 0)])) {
        let (leaper, budget) = (leaper(legs.0, legs.1), Budget::default());
        let context = SearchContext::new(&board, leaper, target, start, &budget);
        let to_target = distances(target, leaper, |square| context.is_free(square));
        let mut portals = Portals::new(context).unwrap().unwrap();
        for square in board.bounds().unwrap().squares().filter(|&square| context.is_free(square)) {
            prop_assert_eq!(portals.distance(square), Ok(to_target.get(&square).copied()), "from {}", square);
        }
        let routes = to_target.get(&start).map(|&moves| routes_of(Box::new(portals), context, moves));
        assert_routes(routes, leaper, start, &to_target, 20);
    }

    #[test]
    fn aimed_floods_match_enumeration((board, start, target) in clumped_board(), leaper in any_leaper(4)) {
        let to_target = distances(target, leaper, |square| square == start || board.is_free(square));
        assert_routes(find_to_any(&board, leaper, start, target, &Budget::default()).unwrap(), leaper, start, &to_target, 300);
    }

    #[test]
    fn guided_search_and_walls_match_plain_search((board, start, target) in clumped_board(), leaper in any_leaper(4)) {
        let budget = Budget::default();
        let context = SearchContext::new(&board, leaper, target, start, &budget);
        let to_target = distances(target, leaper, |square| context.is_free(square));
        let walls = Connectivity::new(context).unwrap();
        for square in board.bounds().unwrap().squares().filter(|&square| context.is_free(square) && square != target) {
            prop_assert_eq!(walls.cut_off(square), Ok(!to_target.contains_key(&square)), "from {}", square);
        }
        if to_target.contains_key(&start) {
            let mut guided = Guided::new(context, u64::MAX).unwrap();
            let moves = guided.distance(start, context.lower_bound(start).unwrap()).unwrap().unwrap();
            let oracle: Box<dyn DistanceOracle> = Box::new(guided);
            assert_routes(Some(routes_of(oracle, context, moves)), leaper, start, &to_target, 20);
        }
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn the_infinite_board_matches_a_wide_rectangle((board, start, target) in clumped_board(), leaper in any_leaper(4)) {
        let (plane, budget) = (blocked(Board::infinite(), board.blocked()), Budget::default());
        let (window, ground) = (Window::around(target, 4), Window::spanning(-30..=90, -30..=150));
        let from_start = distances(start, leaper, |square| ground.contains(square) && plane.is_free(square));
        let found = map(&plane, leaper, start, window, &budget).unwrap();
        for square in window.squares() {
            prop_assert_eq!(found.get(square), from_start.get(&square).copied());
        }
        assert_routes(find_to_any(&plane, leaper, target, start, &budget).unwrap().filter(|_| plane.is_free(target)), leaper, target, &from_start, 5);
    }
}
