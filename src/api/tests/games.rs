//! The solver, the counter, the judge and the hints against each other, and against plain enumeration
//! under rules written out afresh.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;

use super::*;
use crate::board::{Colour, Leaper, Position, Window};
use crate::testing::{any_square, leaper, neighbours, open, seeded};

#[derive(Clone, Debug)]
struct Game {
    position: Position,
    blocked: Vec<Square>,
    costs: Vec<i32>,
    leaper: Leaper,
    is_attacked: bool,
    is_capturable: bool,
    allow_capture: bool,
    start: Square,
    targets: Vec<Square>,
}

fn any_game() -> impl Strategy<Value = Game> {
    let legs = prop::sample::select(&[(2, 1), (2, 1), (2, 1), (1, 0), (1, 1), (3, 1)]);
    // Attacks, `capturable` and `allow_capture`, in the combinations that are allowed.
    let rules = [(true, true, false); 4].into_iter().chain([
        (false, true, false),
        (true, false, false),
        (false, false, true),
        (false, false, false),
    ]);
    let rules = prop::sample::select(rules.collect::<Vec<_>>());
    (4..=6_i64, 4..=6_i64).prop_flat_map(move |(rows, columns)| {
        let square = || any_square(open(rows, columns).bounds().unwrap());
        let piece = prop::sample::select(&['p', 'p', 'p', 'n', 'b', 'r', 'q', 'k', 'P', 'R']);
        let costs = prop_oneof![2 => Just(Vec::new()), 1 => prop::collection::vec(0..4, (rows * columns) as usize)];
        let pieces = prop::collection::vec((square(), piece, any::<bool>()), 0..5);
        let squares = (square(), prop::collection::vec(square(), 0..2), prop::collection::btree_set(square(), 0..3));
        (pieces, squares, costs, legs.clone(), rules.clone()).prop_map(move |(pieces, (start, blocked, mut targets), costs, (a, b), rules)| {
            let mut position = Position::from_fen(&vec![columns.to_string(); rows as usize].join("/")).unwrap();
            for (square, piece, is_target) in pieces {
                position.put(square, piece).unwrap();
                targets.extend(is_target.then_some(square));
            }
            targets.extend(targets.is_empty().then_some(Square::new(0, 0)));
            let (is_attacked, is_capturable, allow_capture) = rules;
            let targets = targets.into_iter().take(3).collect();
            Game { position, blocked, costs, leaper: leaper(a, b), is_attacked, is_capturable, allow_capture, start, targets }
        })
    })
}

fn messages(squares: &[Square]) -> Vec<pb::Square> {
    squares.iter().copied().map(Into::into).collect()
}

fn squares(messages: &[pb::Square]) -> Vec<Square> {
    messages.iter().map(|square| Square::new(square.row(), square.column())).collect()
}

impl Game {
    fn bounds(&self) -> Window {
        self.position.board().bounds().unwrap()
    }

    fn fields(&self) -> (Option<pb::Board>, Option<pb::Leaper>, bool) {
        let side = |is_set| if is_set { pb::Side::Black.into() } else { 0 };
        let board = pb::Board {
            fen: self.position.to_string(),
            blocked: messages(&self.blocked),
            costs: self.costs.clone(),
            attacked_by: side(self.is_attacked),
            capturable: side(self.is_capturable),
            ..Default::default()
        };
        let (a, b) = self.leaper.legs();
        (Some(board), Some(pb::Leaper { a: a as i32, b: b as i32 }), self.allow_capture)
    }

    fn check(&self, route: &[Square], targets: &[Square]) -> pb::CheckPathResponse {
        let (board, leaper, allow_capture) = self.fields();
        answer(&pb::CheckPathRequest {
            board,
            leaper,
            allow_capture,
            path: messages(route),
            targets: messages(targets),
        })
        .unwrap()
    }

    /// Whether a move may land on a square, given the squares landed on so far. It plays the captures
    /// on a board and looks at the attacks again.
    fn may_land(&self, landed: &BTreeSet<Square>, to: Square, targets: &[Square]) -> bool {
        if !self.bounds().contains(to) {
            return false;
        }
        if to == self.start && !self.is_capturable || self.allow_capture && targets.contains(&to) {
            return true;
        }
        let mut position = self.position.clone();
        position.clear(self.start).unwrap();
        for &square in landed.iter().chain([&to]) {
            if self.is_capturable && position.piece(square).is_some_and(char::is_lowercase) {
                position.clear(square).unwrap();
            }
        }
        position.piece(to).is_none()
            && (to == self.start || !self.blocked.contains(&to))
            && !(self.is_attacked && position.threats(Colour::Black, None).unwrap().is_attacked(to))
    }

    /// The cost and the moves of the best routes through some targets, how many there are, and the
    /// first of them. It lengthens all routes a move at a time, and drops those that another beats.
    fn enumerate(&self, targets: &[Square]) -> Option<((i64, i64), u64, Vec<Square>)> {
        let matters =
            |square: &Square| targets.contains(square) || self.position.piece(*square).is_some();
        let first = (
            (0, 0),
            (self.start, [self.start].into_iter().filter(matters).collect::<BTreeSet<_>>()),
        );
        let (mut waiting, mut seen) =
            (BTreeMap::from([(first, (1, vec![(0, self.start)]))]), BTreeSet::new());
        let mut best: Option<(_, u64, Vec<_>)> = None;
        while let Some(((length, (square, landed)), (count, route))) = waiting.pop_first() {
            if best.as_ref().is_some_and(|best| best.0 < length)
                || !seen.insert((square, landed.clone()))
            {
                continue;
            }
            if targets.iter().all(|target| landed.contains(target)) {
                let (_, total, first) = best.get_or_insert((length, 0, route.clone()));
                (*total, *first) = (*total + count, route.min(first.clone()));
                continue;
            }
            for (way, next) in neighbours(square, self.leaper)
                .into_iter()
                .enumerate()
                .filter(|it| self.may_land(&landed, it.1, targets))
            {
                let cost = self.costs.get(self.bounds().index(next)).map_or(0, |&cost| cost.into());
                let landed =
                    landed.iter().copied().chain([next].into_iter().filter(matters)).collect();
                let route = [&route[..], &[(way, next)]].concat();
                let (total, first) = waiting
                    .entry(((length.0 + cost, length.1 + 1), (next, landed)))
                    .or_insert((0, route.clone()));
                (*total, *first) = (*total + count, route.min(first.clone()));
            }
        }
        best.map(|(length, count, route)| {
            (length, count, route.into_iter().map(|it| it.1).collect())
        })
    }

    /// The moves, the cost and the count, as a response gives them.
    fn expected(&self, targets: &[Square]) -> (i64, Option<i64>, String) {
        let ((cost, moves), count, _) =
            self.enumerate(targets).unwrap_or(((-1, -1), 0, Vec::new()));
        (moves, (!self.costs.is_empty()).then_some(cost), count.to_string())
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn every_route_is_counted_as_by_enumeration_and_judged_optimal(game in any_game()) {
        let ((board, leaper, allow_capture), start) = (game.fields(), Some(game.start.into()));
        let visit = pb::VisitSquaresRequest { board: board.clone(), leaper, allow_capture, start: start.clone(), targets: messages(&game.targets), count_paths: true, max_squares: None };
        let visit = answer(&visit).unwrap();
        prop_assert_eq!((visit.moves(), visit.cost, visit.best_path_count.clone()), game.expected(&game.targets));
        if visit.reachable() {
            let route = squares(&visit.path);
            let judged = game.check(&route, &game.targets);
            prop_assert!(judged.optimal() && judged.solved() && judged.best_cost == visit.cost, "{judged:?}");
            prop_assert!(visit.order.is_sorted_by_key(|&index| route.iter().position(|&it| it == game.targets[index as usize])));
            prop_assert!(!(game.is_attacked && game.is_capturable) || route == game.enumerate(&game.targets).unwrap().2);
        }

        let map = pb::MapDistancesRequest { board: board.clone(), leaper, allow_capture, start: start.clone(), window: None, count_paths: true };
        let map = answer(&map).unwrap();
        let queries = game.targets.iter().map(|&target| pb::Query { start: start.clone(), target: Some(target.into()) }).collect();
        let batch = answer(&pb::BatchFindPathsRequest { board: board.clone(), leaper, allow_capture, queries, max_squares: Some(99) }).unwrap();
        for (&target, batched) in game.targets.iter().zip(batch.results) {
            let find = pb::FindPathRequest { board: board.clone(), leaper, allow_capture, start: start.clone(), target: Some(target.into()), count_paths: true, max_alternatives: 5, max_squares: None };
            let (found, index, expected) = (answer(&find).unwrap(), game.bounds().index(target), game.expected(&[target]));
            prop_assert_eq!(&(found.moves(), found.cost, found.path_count.clone()), &expected);
            prop_assert_eq!(&(map.moves[index], map.costs.get(index).copied(), map.path_counts[index].clone()), &expected);
            prop_assert_eq!(&batched.path, &found.path);
            prop_assert_eq!(squares(&found.path), game.enumerate(&[target]).map(|best| best.2).unwrap_or_default());
            let routes: BTreeSet<_> = found.alternatives.iter().map(|it| squares(&it.squares)).chain(found.reachable().then(|| squares(&found.path))).collect();
            prop_assert_eq!(routes.len(), expected.2.parse::<usize>().unwrap().min(6));
            prop_assert!(routes.iter().all(|route| game.check(route, &[]).optimal() && game.check(route, &[target]).optimal()));
        }
    }

    #[test]
    fn hints_are_the_legal_moves_and_finish_when_they_say(game in any_game(), picks in prop::collection::vec(0..8_usize, 40), wandering in 0..5_usize) {
        let (mut route, mut left) = (vec![game.start], None);
        for (turn, pick) in picks.into_iter().enumerate() {
            let judged = game.check(&route, &game.targets);
            prop_assert!(judged.legal() && left.is_none_or(|left| left == judged.moves_left()));
            prop_assert_eq!(judged.solved(), game.targets.iter().all(|target| route.contains(target)));
            prop_assert_eq!(judged.solved(), judged.moves_left() == 0);
            prop_assert_eq!(judged.best_next_squares.is_empty(), judged.moves_left() <= 0);

            let after = |next: Square| game.check(&[&route[..], &[next]].concat(), &game.targets);
            let jumps = || neighbours(route[route.len() - 1], game.leaper).into_iter();
            let next = squares(&judged.next_squares);
            prop_assert_eq!(&next, &jumps().filter(|&next| after(next).legal()).collect::<Vec<_>>());
            let landed = route.iter().copied().collect();
            prop_assert_eq!(&next, &jumps().filter(|&next| game.may_land(&landed, next, &game.targets)).collect::<Vec<_>>());
            if game.costs.is_empty() && judged.moves_left() > 0 {
                let closer = next.iter().copied().filter(|&next| after(next).moves_left() == judged.moves_left() - 1);
                prop_assert_eq!(squares(&judged.best_next_squares), closer.collect::<Vec<_>>());
            }

            let choices = if turn < wandering { next } else { squares(&judged.best_next_squares) };
            if choices.is_empty() {
                prop_assert!(wandering > 0 || judged.optimal() == judged.solved());
                break;
            }
            left = (turn >= wandering).then(|| judged.moves_left() - 1);
            route.push(choices[pick % choices.len()]);
        }
    }
}

#[test]
fn a_puzzle_with_too_many_states_is_refused_at_once_with_what_would_fit() {
    let with_pawns = |count: usize| {
        let mut position = Position::from_fen("8/8/8/8/8/8/8/8").unwrap();
        let pawns: Vec<_> =
            (0..count as i64).map(|index| Square::new(index / 8 * 2 + 2, index % 8)).collect();
        for &square in &pawns {
            position.put(square, 'p').unwrap();
        }
        let black = pb::Side::Black.into();
        let board = pb::Board {
            fen: position.to_string(),
            attacked_by: black,
            capturable: black,
            ..Default::default()
        };
        pb::CheckPathRequest {
            board: Some(board),
            path: messages(&[Square::new(0, 0)]),
            targets: messages(&pawns[..1]),
            ..Default::default()
        }
    };
    let budget = budget(&Limits::DEFAULT);
    let refusal = with_pawns(24).answer(&Limits::DEFAULT, &budget).unwrap_err();
    assert!(
        refusal.to_string().contains("at most 18 targets and capturable pieces fit"),
        "{refusal}"
    );
    assert!(
        budget.spent() < 100_000
            && answer(&with_pawns(19)).is_err()
            && answer(&with_pawns(18)).is_ok()
    );
}

#[test]
fn a_bad_combination_names_both_fields() {
    let fen = r#""fen": "8/8/8/8/8/2b5/8/1N6""#;
    for (board, allow_capture, fields) in [
        (r#""capturable": 2"#.into(), false, ["capturable", "fen"]),
        (format!(r#"{fen}, "capturable": 2"#), true, ["capturable", "allow_capture"]),
        (
            format!(r#"{fen}, "capturable": 2, "attacked_by": 1"#),
            false,
            ["capturable", "attacked_by"],
        ),
        (format!(r#"{fen}, "attacked_by": 2"#), true, ["capturable", "allow_capture"]),
    ] {
        let request = format!(
            r#"{{"board": {{{board}}}, "allow_capture": {allow_capture}, "path": [{{"name": "B1"}}], "targets": [{{"name": "C3"}}]}}"#
        );
        let refusal = answer::<pb::CheckPathRequest>(&parse(&request)).unwrap_err();
        assert!(
            matches!(refusal, Error::Invalid(_))
                && fields.iter().all(|field| refusal.to_string().contains(field)),
            "{refusal}"
        );
    }
}
