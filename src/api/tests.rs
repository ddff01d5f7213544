use std::array;
use std::cell::RefCell;
use std::fmt::Debug;

use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::TestRunner;
use prost::Message;

use super::*;
use crate::solver::Budget;
use crate::testing::seeded;

/// Low enough that a request which spends all of it is over in milliseconds.
const SMALL: Limits = Limits { work: 20_000_000, memory: 8 << 20, ..Limits::DEFAULT };

fn budget(limits: &Limits) -> Budget {
    Budget::new(limits.work, limits.memory)
}

fn answer<R: Unary>(request: &R) -> Result<R::Response, Error> {
    request.answer(&Limits::DEFAULT, &budget(&Limits::DEFAULT))
}

fn stream(
    request: &pb::StreamLayersRequest,
    limits: &Limits,
) -> Result<Vec<pb::StreamLayersResponse>, Error> {
    let mut layers = Layers::open(request, limits, &budget(limits))?;
    let mut messages = Vec::new();
    loop {
        match layers.advance()? {
            Progress::Layer(message) => messages.push(message),
            Progress::Working => {}
            Progress::Done => return Ok(messages),
        }
    }
}

/// A message from its proto3 JSON.
fn parse<M: prost::Name + Default>(json: &str) -> M {
    let kind = pb::descriptor::<M>();
    prost_reflect::DynamicMessage::deserialize(kind, &mut serde_json::Deserializer::from_str(json))
        .unwrap()
        .transcode_to()
        .unwrap()
}

fn layers(fields: &str) -> Result<Vec<pb::StreamLayersResponse>, Error> {
    stream(&parse(&format!(r#"{{"start": {{"name": "A1"}}, {fields}}}"#)), &Limits::DEFAULT)
}

#[test]
fn a_stream_sends_the_multiples_of_the_stride_and_the_last_step() {
    let all = layers(r#""steps": 70"#).unwrap();
    for (first, stride, expected) in [
        (0, 30, &[0, 30, 60, 70][..]),
        (31, 35, &[35, 70]),
        (61, 30, &[70]),
        (69, 0, &[69, 70]),
        (71, 1, &[]),
    ] {
        let some =
            layers(&format!(r#""steps": 70, "first_step": {first}, "stride": {stride}"#)).unwrap();
        assert_eq!(
            some,
            expected.iter().map(|&step: &usize| all[step].clone()).collect::<Vec<_>>()
        );
    }
    assert!(
        matches!(layers(r#""steps": 70, "first_step": 72"#), Err(Error::Invalid { field, .. }) if field == "first_step")
    );
}

#[test]
fn a_window_left_out_is_the_board_or_on_a_large_one_the_reach() {
    for (board, expected) in [
        (r#""size": 500"#, (0, 500)),
        (r#""size": 501"#, (0, 7)),
        (r#""infinite": true"#, (-6, 13)),
    ] {
        let messages = layers(&format!(r#""steps": 3, "board": {{{board}}}"#)).unwrap();
        assert!(messages.iter().all(|message| {
            message.window.is_some_and(|window| (window.row(), window.columns) == expected)
        }));
    }
}

#[test]
fn an_answer_too_large_for_stock_clients_needs_its_field() {
    let route = r#""board": {"infinite": true}, "start": {"name": "A1"}, "target": {"name": "AAAA900000"}, "max_alternatives": 30"#;
    assert_eq!(
        answer::<pb::FindPathRequest>(&parse(&format!("{{{route}}}"))),
        Err(Error::NeedsField("max_squares"))
    );
    let whole =
        answer::<pb::FindPathRequest>(&parse(&format!(r#"{{{route}, "max_squares": 10000}}"#)))
            .unwrap();
    assert!(whole.truncated() && whole.alternatives.len() == 30 && whole.encoded_len() > 4 << 20);

    let map =
        parse::<pb::MapDistancesRequest>(r#"{"board": {"size": 1500}, "start": {"name": "A1"}}"#);
    let budget = budget(&Limits::DEFAULT);
    assert_eq!(map.answer(&Limits::DEFAULT, &budget), Err(Error::NeedsField("window")));
    assert!(budget.spent() < 100_000);

    assert_eq!(
        layers(r#""steps": 400, "board": {"size": 1000}"#),
        Err(Error::NeedsField("window"))
    );
    assert_eq!(
        layers(r#""steps": 1000, "board": {"size": 110}, "exact": true"#),
        Err(Error::NeedsField("window"))
    );
    let too_large =
        layers(r#""steps": 1, "board": {"size": 3000}, "window": {"rows": 3000, "columns": 3000}"#);
    assert!(matches!(too_large, Err(Error::Exceeded { limit: Limit::ResponseBytes, .. })));
}

#[test]
fn a_refusal_says_how_far_over_it_is_and_only_what_would_help() {
    let refusal = |fields: &str| {
        let request =
            format!(r#"{{"start": {{"name": "A1"}}, "board": {{"size": 3000}}, {fields}}}"#);
        small::<pb::ComputeSurvivalRequest>(&parse(&request)).unwrap_err().to_string()
    };
    let (plain, exact) = (refusal(r#""steps": 900"#), refusal(r#""steps": 900, "exact": true"#));
    assert!(
        plain.contains(" times the limit of 20000000 operations") && !plain.contains("exact"),
        "{plain}"
    );
    assert!(exact.contains("ask without exact"), "{exact}");

    let outside = parse::<pb::MapDistancesRequest>(r#"{"start": {"row": 1000, "column": 1000}}"#);
    assert!(
        small(&outside).unwrap_err().to_string().starts_with("start: 1000,1000 is off the 8x8")
    );
}

#[test]
fn bad_terrain_and_targets_are_refused_at_once_by_field() {
    let many: Vec<_> = (1..=24).map(|rank| format!(r#"{{"name": "C{rank}"}}"#)).collect();
    let (many, one) = (many.join(","), r#"{"name": "B1"}"#);
    for (board, targets, words) in [
        (r#""size": 2, "costs": [1, 2, 3]"#, one, "board.costs: 3 costs do not fit the 2x2 board"),
        (r#""size": 2, "costs": [1, -2, 3, 4]"#, one, "board.costs: B1 costs -2"),
        (r#""size": 2, "costs": [1, 2, 1000001, 4]"#, one, "board.costs: A2 costs 1000001"),
        (r#""infinite": true, "costs": [1]"#, one, "board.costs: 1 costs do not fit the infinite"),
        (r#""attacked_by": "SIDE_WHITE""#, one, "board.attacked_by: there are no pieces"),
        (r#""fen": "8/8", "attacked_by": 7"#, one, "board.attacked_by: 7 is no side"),
        (r#""cleared": [{"name": "Z9"}]"#, one, "board.cleared[0]: Z9 is off"),
        ("", "", "targets: there is no target"),
        ("", r#"{"name": "B1"}, {"row": 0, "column": 1}"#, "targets: B1 is a target twice"),
        (r#""size": 30"#, &many, "targets: the answer needs at least 12 times the limit"),
    ] {
        let request = format!(
            r#"{{"board": {{{board}}}, "start": {{"name": "A1"}}, "targets": [{targets}]}}"#
        );
        let budget = budget(&Limits::DEFAULT);
        let refusal = parse::<pb::VisitSquaresRequest>(&request)
            .answer(&Limits::DEFAULT, &budget)
            .unwrap_err();
        assert!(refusal.to_string().starts_with(words) && budget.spent() < 100_000, "{refusal}");
    }
}

#[test]
fn each_query_of_a_batch_lifts_its_own_piece() {
    // The knight on D4 shields H4 from the rook, unless it is the one that travels.
    let batch = r#"{"board": {"fen": "8/8/8/8/r2N4/8/6N1/8", "attacked_by": "SIDE_BLACK"}, "queries": [
        {"start": {"name": "G2"}, "target": {"name": "H4"}}, {"start": {"name": "D4"}, "target": {"name": "H4"}},
        {"start": {"name": "F3"}, "target": {"name": "H4"}}]}"#;
    let results = answer::<pb::BatchFindPathsRequest>(&parse(batch)).unwrap().results;
    assert!(results.iter().map(|result| (result.moves(), result.cost)).eq([
        (1, None),
        (-1, None),
        (1, None)
    ]));
}

#[test]
fn a_full_batch_fits_the_limits_and_a_bad_query_is_named() {
    let query = parse::<pb::Query>(
        r#"{"start": {"name": "A1"}, "target": {"row": 999999999, "column": 999999999}}"#,
    );
    let mut batch = parse::<pb::BatchFindPathsRequest>(r#"{"board": {"size": 1000000000}}"#);
    batch.queries = vec![query; 100_000];
    let results = answer(&batch).unwrap().results;
    assert!(
        results.len() == 100_000
            && results.iter().all(|result| result.moves() == 666_666_666 && result.path.is_empty())
    );

    batch.queries[99_998].target = None;
    assert!(
        matches!(answer(&batch), Err(Error::Invalid { field, .. }) if field == "queries[99998].target")
    );
}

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
            matches!(error, Error::Invalid { .. } | Error::Exceeded { .. } | Error::NeedsField(_)),
            "{error}"
        );
        assert!(error.to_string().len() < 600, "{error}");
    }
    result.is_ok()
}

fn small<R: Unary>(request: &R) -> Result<R::Response, Error> {
    request.answer(&SMALL, &budget(&SMALL))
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
            };
            let visit = pb::VisitSquaresRequest {
                board: board.clone(),
                leaper,
                start: start.clone(),
                targets: stops,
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
            [is_answered(&survival), is_answered(&means), is_answered(&layers)]
        },
    ));
}
