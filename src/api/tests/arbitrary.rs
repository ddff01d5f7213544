//! Requests made at random, most of them near some edge, must end in an answer or a short refusal.

use std::array;
use std::cell::RefCell;
use std::fmt::Debug;

use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::TestRunner;

use super::*;
use crate::testing::seeded;

/// Mostly small, and otherwise at the edge of some range.
fn number() -> impl Strategy<Value = i64> {
    let edges = [
        1_000,
        1_000_000_000,
        1_000_000_000_000_000_000,
        2_000_000_000_000_000_000,
        i32::MAX.into(),
        i64::MAX - 1,
    ];
    prop_oneof![8 => 0..8_i64, 1 => (select(edges.to_vec()), -1..=1_i64, select(&[1, 1, -1])).prop_map(|(edge, by, sign)| sign * (edge + by))]
}

fn small_number() -> impl Strategy<Value = i32> {
    prop_oneof![12 => 0..5, 1 => select(&[i32::MIN, -1, 99, 100, 101, 3_000, i32::MAX])]
}

fn square() -> impl Strategy<Value = pb::Square> {
    let named = prop_oneof![10 => "N?[a-h][1-8]", 1 => "\\PC{0,300}"]
        .prop_map(|name| pb::Square { name, ..Default::default() });
    let numbered = (weighted(0.98, number()), weighted(0.98, number()))
        .prop_map(|(row, column)| pb::Square { row, column, ..Default::default() });
    prop_oneof![1 => named, 3 => numbered]
}

fn squares() -> impl Strategy<Value = Vec<pb::Square>> {
    prop::collection::vec(square(), 0..3)
}

fn board() -> impl Strategy<Value = Option<pb::Board>> {
    let side = || prop_oneof![number(), 8..40_i64, Just(1_000_000_000)].prop_map(Some);
    let shape = prop_oneof![
        4 => Just(pb::Board { infinite: true, ..Default::default() }),
        4 => (side(), side()).prop_map(|(rows, columns)| pb::Board { rows, columns, ..Default::default() }),
        2 => prop::collection::vec("[...#]{9}", 8..12).prop_map(|grid| pb::Board { grid, ..Default::default() }),
        1 => ("(([pqRn]3[kBP]3|8|2[rNK]5)/){7}8", 0..4).prop_map(|(fen, attacked_by)| pb::Board { fen, attacked_by, ..Default::default() }),
        1 => (prop::collection::vec(small_number(), 64), squares()).prop_map(|(costs, cleared)| pb::Board { costs: costs.iter().map(|&cost| cost.max(0) % 4_000).collect(), cleared, ..Default::default() }),
        1 => (weighted(0.5, number()), prop::collection::vec("\\PC{0,3}", 0..2), "[p0-9/]{0,9}")
            .prop_map(|(size, grid, fen)| pb::Board { size, grid, fen, ..Default::default() }),
    ];
    weighted(0.9, (shape, squares()).prop_map(|(shape, blocked)| pb::Board { blocked, ..shape }))
}

fn leaper() -> impl Strategy<Value = Option<pb::Leaper>> {
    weighted(0.5, (small_number(), small_number()).prop_map(|(a, b)| pb::Leaper { a, b }))
}

fn window() -> impl Strategy<Value = Option<pb::Window>> {
    let fields = (weighted(0.5, number()), weighted(0.5, number()), small_number(), small_number());
    weighted(
        0.6,
        fields.prop_map(|(row, column, rows, columns)| pb::Window {
            row,
            column,
            rows: rows.saturating_add(1),
            columns,
        }),
    )
}

/// Tries seeded cases, and gives the share of them for which each RPC answered.
fn answered_shares<S: Strategy, const N: usize>(
    cases: &S,
    test: impl Fn(S::Value) -> [bool; N],
) -> [f64; N] {
    let outcomes = RefCell::new(Vec::new());
    let run = TestRunner::new(seeded(1_000)).run(cases, |case| {
        let answered = test(case);
        outcomes.borrow_mut().push(answered);
        Ok(())
    });
    run.unwrap();
    let outcomes = outcomes.into_inner();
    array::from_fn(|rpc| {
        outcomes.iter().filter(|answered| answered[rpc]).count() as f64 / outcomes.len() as f64
    })
}

/// Whether a call was answered. If not, it must have had a short refusal that is the caller's doing.
fn is_answered<T: Debug>(result: &Result<T, Error>) -> bool {
    if let Err(error) = result {
        assert!(
            matches!(
                error,
                Error::Invalid { .. }
                    | Error::Exceeded { .. }
                    | Error::NeedsField(_)
                    | Error::TooLarge(_)
            ),
            "{error}"
        );
        assert!(error.to_string().len() < 600, "{error}");
    }
    result.is_ok()
}

/// The tests below would prove little if nearly every request were refused.
#[track_caller]
fn assert_often_answered(shares: &[f64]) {
    assert!(shares.iter().all(|&share| share > 0.1), "{shares:?}");
}

#[test]
fn any_path_request_ends_in_order() {
    let cases = (
        (board(), leaper(), window()),
        (weighted(0.99, square()), weighted(0.99, square())),
        (any::<bool>(), any::<bool>(), weighted(0.5, small_number()), small_number()),
    );
    assert_often_answered(&answered_shares(
        &cases,
        |((board, leaper, window), (start, target), options)| {
            let (allow_capture, count_paths, max_squares, max_alternatives) = options;
            let queries = vec![pb::Query { start: start.clone(), target: target.clone() }];
            let batch = pb::BatchFindPathsRequest {
                board: board.clone(),
                leaper,
                queries,
                allow_capture,
                max_squares,
            };
            let map = pb::MapDistancesRequest {
                board: board.clone(),
                allow_capture,
                count_paths,
                leaper,
                start: start.clone(),
                window,
            };
            let stops: Vec<_> = [&start, &target].into_iter().flatten().cloned().collect();
            let check = pb::CheckPathRequest {
                board: board.clone(),
                leaper,
                path: stops.clone(),
                allow_capture,
                targets: target.iter().filter(|_| count_paths).cloned().collect(),
                in_order: max_alternatives % 2 == 1,
                tour: i32::from(max_alternatives == 2),
                describe: max_squares.is_some(),
            };
            let visit = pb::VisitSquaresRequest {
                board: board.clone(),
                leaper,
                start: start.clone(),
                targets: stops,
                in_order: max_alternatives % 2 == 1,
                count_paths,
                allow_capture,
                max_squares,
            };
            let find = pb::FindPathRequest {
                board,
                leaper,
                start,
                target,
                allow_capture,
                max_squares,
                count_paths,
                max_alternatives,
            };
            [
                is_answered(&small(&find)),
                is_answered(&small(&batch)),
                is_answered(&small(&map)),
                is_answered(&small(&check)),
                is_answered(&small(&visit)),
            ]
        },
    ));
}

#[test]
fn any_request_for_a_tour_a_position_or_puzzles_ends_in_order() {
    let board = prop_oneof![board(), Just(None)];
    let wish = (
        prop_oneof![9 => "[pqRN]{0,4}", 1 => "\\PC{0,99}"],
        [small_number(), small_number(), small_number()],
    );
    let cases = (board, leaper(), weighted(0.5, square()), any::<(bool, bool)>(), wish, number());
    assert_often_answered(&answered_shares(
        &cases,
        |(board, leaper, start, (one, other), wish, seed)| {
            let (pieces, [target_count, min_moves, count]) = wish;
            let describe = pb::DescribeBoardRequest { board: board.clone(), start: start.clone() };
            let tour = pb::FindTourRequest {
                board: board.clone(),
                leaper,
                start,
                closed: one,
                max_squares: Some(count),
                count_tours: count == 3,
            };
            let make = pb::MakePuzzlesRequest {
                board,
                leaper,
                pieces,
                target_count,
                in_order: one,
                min_moves,
                max_moves: 0,
                unique: one && other,
                seed,
                count,
            };
            let tiny = Limits { work: 1_000_000, ..SMALL };
            [
                is_answered(&small(&describe)),
                is_answered(&tour.answer(&tiny, &budget(&tiny))),
                is_answered(&make.answer(&tiny, &budget(&tiny))),
            ]
        },
    ));
}

#[test]
fn any_duel_request_ends_in_order() {
    let grid = prop::collection::vec(prop_oneof![9 => "[WBwb#]{3}", 1 => "\\PC{0,4}"], 0..5);
    let board = prop_oneof![board(), Just(None)];
    let cases = (board, leaper(), window(), squares(), squares(), grid);
    assert_often_answered(&answered_shares(
        &cases,
        |(board, leaper, window, white, black, grid)| {
            let build = pb::BuildDuelBoardRequest { board, leaper, white, black, window };
            [
                is_answered(&small(&build)),
                is_answered(&small(&pb::ScoreDuelBoardRequest { grid, leaper })),
            ]
        },
    ));
}

#[test]
fn any_walk_request_ends_in_order() {
    let steps = weighted(0.99, prop_oneof![number(), 0..40_i64, 0..1_i64 << 40, 0..3_000_i64]);
    let cases = (
        (prop_oneof![2 => board(), 1 => Just(None)], leaper(), window(), weighted(0.99, square())),
        (steps, prop_oneof![Just(0), number()], prop_oneof![number(), 0..i64::MAX]),
        (any::<bool>(), any::<bool>(), prop_oneof![9 => 0..3, 1 => small_number()], squares()),
    );
    let is_chance = |survival: f64, log10: f64| (0.0..=1.0).contains(&survival) && log10 <= 0.0;
    assert_often_answered(&answered_shares(
        &cases,
        |(place, (steps, first_step, stride), options)| {
            let ((board, leaper, window, start), (exact, conditional, edge_rule, targets)) =
                (place, options);
            let survival = small(&pb::ComputeSurvivalRequest {
                board: board.clone(),
                leaper,
                start: start.clone(),
                steps,
                exact,
            });
            assert!(
                survival.iter().all(|chance| is_chance(chance.survival(), chance.log10_survival()))
            );

            let means = small(&pb::AnalyzeWalkRequest {
                board: board.clone(),
                leaper,
                start: start.clone(),
                edge_rule,
                targets: targets.clone(),
                window,
                exact,
            });
            assert!(means.iter().all(|means| means.mean_steps() >= 1.0 && is_chance(means.target_chance(), 0.0)));

            let table = small(&pb::MapWalksRequest {
                board: board.clone(),
                leaper,
                edge_rule,
                targets: targets.clone(),
                steps: steps.filter(|_| conditional),
                window,
                exact,
            });
            let chances = table.iter().flat_map(|it| it.survivals.iter().chain(&it.target_chances));
            assert!(chances.copied().all(|chance| is_chance(chance, 0.0)));

            let request = pb::StreamLayersRequest {
                board,
                targets,
                leaper,
                start,
                steps,
                edge_rule,
                window,
                first_step,
                stride,
                exact,
                conditional,
            };
            let layers = stream(&request, &SMALL);
            for layer in layers.iter().flatten() {
                assert!(is_chance(layer.survival(), layer.log10_survival()));
                assert!(layer.probabilities.iter().all(|chance| (0.0..=1.0).contains(chance)));
            }
            [is_answered(&survival), is_answered(&means), is_answered(&layers), is_answered(&table)]
        },
    ));
}
