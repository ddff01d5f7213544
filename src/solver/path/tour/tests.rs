//! Tours against plain backtracking, and against what is known of rectangles.

use proptest::prelude::*;

use super::*;
use crate::board::{Leaper, Window};
use crate::solver::path::{Puzzle, Rules};
use crate::testing::{any_square, blocked, leaper, neighbours, open, seeded};

fn terrain(board: &Board, leaper: Leaper) -> Terrain {
    Terrain::new(board.clone(), Rules { leaper, ..Rules::default() }).unwrap()
}

/// The ways to finish a route that has still to visit some squares.
fn finishes(route: &mut Vec<Square>, left: &[Square], leaper: Leaper, kind: TourKind) -> u64 {
    let next = neighbours(route[route.len() - 1], leaper);
    if left.is_empty() {
        return u64::from(kind == TourKind::Open || route.len() >= 4 && next.contains(&route[0]));
    }
    let mut count = 0;
    for square in next.into_iter().filter(|square| left.contains(square)) {
        let left: Vec<_> = left.iter().copied().filter(|&other| other != square).collect();
        route.push(square);
        count += finishes(route, &left, leaper, kind);
        route.pop();
    }
    count
}

fn free_squares(board: &Board) -> impl Iterator<Item = Square> {
    board.bounds().unwrap().squares().filter(|&square| board.is_free(square))
}

fn plain_count(board: &Board, leaper: Leaper, kind: TourKind, route: &[Square]) -> u64 {
    let left: Vec<_> = free_squares(board).filter(|square| !route.contains(square)).collect();
    finishes(&mut route.to_vec(), &left, leaper, kind)
}

/// Finds a tour, and checks that it is one.
fn checked_tour(
    board: &Board,
    leaper: Leaper,
    start: Option<Square>,
    kind: TourKind,
) -> Option<Vec<Square>> {
    let budget = Budget::new(2_000_000_000, 1 << 30);
    let tour =
        terrain(board, leaper).tours(start, kind, &budget).unwrap()?.first(usize::MAX).unwrap();
    assert!(tour.array_windows().all(|[from, to]| neighbours(*from, leaper).contains(to)));
    assert!(
        start.is_none_or(|start| start == tour[0])
            && (kind == TourKind::Open || tour.first() == tour.last())
    );
    let mut visited = tour[usize::from(kind == TourKind::Closed)..].to_vec();
    visited.sort_unstable();
    let all =
        board.bounds().unwrap().squares().filter(|&it| board.is_free(it) || Some(it) == start);
    assert!(all.eq(visited));
    Some(tour)
}

/// Small boards that often have tours: the squares of a random walk that avoids itself, with a few changed.
fn any_course() -> impl Strategy<Value = (Board, Leaper, TourKind, Square)> {
    let legs = prop::sample::select(&[(2, 1), (2, 1), (1, 0), (1, 1), (3, 1), (3, 2), (2, 0)]);
    let kinds = prop::sample::select(&[TourKind::Open, TourKind::Closed]);
    let square = || any_square(Window::spanning(0..=5, 0..=5));
    let ways = prop::collection::vec(0..8_usize, 0..19);
    (legs, kinds, square(), ways, prop::collection::vec(square(), 0..2), 0..20_usize).prop_map(
        |((a, b), kind, first, ways, changed, start)| {
            let (leaper, all, mut walk) = (leaper(a, b), open(6, 6), vec![first]);
            for way in ways {
                let mut next = neighbours(walk[walk.len() - 1], leaper);
                next.retain(|it| all.contains(*it) && !walk.contains(it));
                walk.extend(next.get(way % next.len().max(1)));
            }
            let walls = all
                .bounds()
                .unwrap()
                .squares()
                .filter(|it| walk.contains(it) == changed.contains(it));
            (blocked(all.clone(), walls), leaper, kind, walk[start % 2 * start % walk.len()])
        },
    )
}

proptest! {
    #![proptest_config(seeded(1_500))]

    #[test]
    fn tours_and_their_number_match_backtracking((board, leaper, kind, start) in any_course(), has_start: bool) {
        let starts: Vec<_> = match kind {
            _ if has_start => vec![start],
            TourKind::Open => free_squares(&board).collect(),
            TourKind::Closed => free_squares(&board).take(1).collect(),
        };
        let expected: u64 = starts.iter().map(|&start| plain_count(&board, leaper, kind, &[start])).sum();
        let (start, budget) = (has_start.then_some(start), Budget::default());
        prop_assert_eq!(checked_tour(&board, leaper, start, kind).is_some(), expected > 0);
        if let Some(mut tours) = terrain(&board, leaper).tours(start, kind, &budget).unwrap() {
            prop_assert_eq!(tours.count().unwrap(), expected.to_string());
        }
    }

    #[test]
    fn hints_match_backtracking((board, leaper, kind, start) in any_course(), ways in prop::collection::vec(0..8_usize, 0..12)) {
        let (terrain, budget, mut route) = (terrain(&board, leaper), Budget::default(), vec![start]);
        let puzzle = Puzzle::new(&terrain, start, Goal::Tour(kind), &budget).unwrap();
        let can_finish = |route: &[Square]| plain_count(&board, leaper, kind, route) > 0;
        for way in ways {
            let judged = puzzle.judge(&route[1..]).unwrap();
            let good = (1..=route.len()).rfind(|&squares| can_finish(&route[..squares])).unwrap_or(1) - 1;
            prop_assert_eq!((judged.rest.is_some(), judged.good_moves), (can_finish(&route), good as u64));
            let mut next = neighbours(route[route.len() - 1], leaper);
            next.retain(|it| board.is_free(*it) && !route.contains(it));
            if next.is_empty() {
                break;
            }
            let best: Vec<_> = next.iter().copied().filter(|&it| can_finish(&[&route[..], &[it]].concat())).collect();
            prop_assert_eq!((&judged.next, &judged.best_next), (&next, &best));
            let choices = if way < 6 && !best.is_empty() { best } else { next };
            route.push(choices[way % choices.len()]);
        }
    }
}

/// Schwenk, "Which rectangular chessboards have a knight's tour?", Mathematics Magazine 64 (1991).
#[test]
fn closed_tours_of_rectangles_match_schwenks_theorem() {
    for (short, long) in (1..=30).flat_map(|short| (short..=30).map(move |long| (short, long))) {
        let has_none =
            short * long % 2 == 1 || [1, 2, 4].contains(&short) || short == 3 && long <= 8;
        let tour = checked_tour(&open(short, long), Leaper::KNIGHT, None, TourKind::Closed);
        assert_eq!(tour.is_none(), has_none, "{short}x{long}");
    }
}

#[test]
fn from_6x6_on_a_tour_begins_wherever_the_colours_allow() {
    for (rows, columns) in (6..=11).flat_map(|rows| (rows..=11).map(move |columns| (rows, columns)))
    {
        let board = open(rows, columns);
        for start in free_squares(&board) {
            let tour = checked_tour(&board, Leaper::KNIGHT, Some(start), TourKind::Open);
            assert_eq!(
                tour.is_some(),
                rows * columns % 2 == 0 || (start.row + start.column) % 2 == 0
            );
        }
    }
}

#[test]
fn a_long_strip_needs_no_deep_stack() {
    let search = || checked_tour(&open(3, 1_000), Leaper::KNIGHT, None, TourKind::Closed);
    let thread = std::thread::Builder::new().stack_size(128 << 10).spawn(search).unwrap();
    assert!(thread.join().unwrap().is_some());
}

#[test]
fn what_cannot_fit_is_refused_at_once_and_what_is_not_decided_is_never_none() {
    let budget = Budget::default();
    for side in [3_000, 1_000_000_000] {
        let refusal =
            terrain(&open(side, side), Leaper::KNIGHT).tours(None, TourKind::Open, &budget);
        assert!(matches!(refusal, Err(Error::Memory(_))) && budget.spent() < 1_000);
    }
    let strip = terrain(&open(3, 40), Leaper::KNIGHT);
    strip.tours(None, TourKind::Closed, &budget).unwrap().unwrap();
    for work in (0..budget.spent() - 1_000).step_by(997) {
        let refusal = strip.tours(None, TourKind::Closed, &Budget::new(work, 1 << 20)).map(drop);
        assert_eq!(refusal, Err(Error::Work(work)));
    }
    budget.cancel();
    assert_eq!(strip.tours(None, TourKind::Closed, &budget).map(drop), Err(Error::Cancelled));
}
