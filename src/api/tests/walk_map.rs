//! Every entry of `MapWalks` against the RPC for that one start.

use proptest::prelude::*;

use super::*;
use crate::board::{Board, Window};
use crate::testing::{any_board_with, any_square, seeded};

fn any_request(
    sides: std::ops::RangeInclusive<i64>,
) -> impl Strategy<Value = (Board, Window, pb::MapWalksRequest)> {
    let legs = prop::sample::select(&[
        (2, 1),
        (2, 1),
        (2, 2),
        (3, 1),
        (1, 1),
        (1, 0),
        (2, 0),
        (4, 2),
        (3, 2),
    ]);
    let corners = |(board, targets): (Board, _)| {
        let corners = prop::option::of([(); 2].map(|()| any_square(board.bounds().unwrap())));
        (Just((board, targets)), corners)
    };
    (any_board_with(sides, 0..=3).prop_flat_map(corners), legs, 1..=2).prop_map(
        |(((board, targets), corners), (a, b), edge_rule): (((Board, Vec<Square>), _), _, _)| {
            let bounds = board.bounds().unwrap();
            let window = corners.map(|[one, other]| Window::around(one, 0).including(other));
            let request = pb::MapWalksRequest {
                board: Some(pb::Board {
                    rows: Some(bounds.rows()),
                    columns: Some(bounds.columns()),
                    blocked: board.blocked().map(Into::into).collect(),
                    ..Default::default()
                }),
                leaper: Some(pb::Leaper { a, b }),
                edge_rule,
                targets: targets
                    .into_iter()
                    .filter(|&it| board.is_free(it))
                    .map(Into::into)
                    .collect(),
                window: window.map(Into::into),
                ..Default::default()
            };
            (board, window.unwrap_or(bounds), request)
        },
    )
}

/// The survival or the mean, and the chance of a target, each with its fraction.
type Entry = [(f64, Option<pb::Fraction>); 2];

fn last_layer(request: &pb::MapWalksRequest, start: Square) -> pb::StreamLayersResponse {
    let pb::MapWalksRequest { board, leaper, edge_rule, targets, steps, exact, .. } =
        request.clone();
    let request = pb::StreamLayersRequest {
        board,
        leaper,
        start: Some(start.into()),
        steps,
        edge_rule,
        window: Some(Window::around(start, 0).into()),
        first_step: request.steps(),
        exact,
        targets,
        ..Default::default()
    };
    stream(&request, &Limits::DEFAULT).unwrap().remove(0)
}

fn for_one_start(request: &pb::MapWalksRequest, start: Square) -> Entry {
    if request.steps.is_none() {
        let pb::MapWalksRequest { board, leaper, edge_rule, targets, exact, .. } = request.clone();
        let (window, start) = (Some(Window::around(start, 0).into()), Some(start.into()));
        let means = answer(&pb::AnalyzeWalkRequest {
            board,
            leaper,
            start,
            edge_rule,
            targets,
            window,
            exact,
        })
        .unwrap();
        let fraction = exact.then(|| means.exact_mean_steps.clone().unwrap_or_default());
        return [
            (means.mean_steps(), fraction),
            (means.target_chance(), means.exact_target_chance),
        ];
    }
    let layer = last_layer(request, start);
    let exact = layer.exact.clone().unwrap_or_default();
    [(layer.survival(), exact.survival), (layer.target_chance(), exact.target_chance)]
}

fn assert_matches_each_start(
    board: &Board,
    window: Window,
    request: &pb::MapWalksRequest,
    every: usize,
) {
    let map = answer(request).unwrap();
    let values = [map.survivals.clone(), map.mean_steps.clone()].concat();
    let fractions = [map.exact_survivals.clone(), map.exact_mean_steps.clone()].concat();
    assert_eq!(values.len() as u64, window.area());
    assert_eq!(map.error_bound.is_some(), request.steps.is_none());
    assert_eq!(map.target_chances.is_empty(), request.targets.is_empty());
    assert_eq!(map.log10_survivals.len(), map.survivals.len());
    for (&log10, &survival) in map.log10_survivals.iter().zip(&map.survivals) {
        assert!((libm::exp10(log10) - survival).abs() <= 1e-12 * survival + f64::MIN_POSITIVE);
    }
    let zero = (
        0.0,
        request.exact.then(|| pb::Fraction { numerator: "0".into(), denominator: "1".into() }),
    );
    for (index, start) in window.squares().enumerate().step_by(every) {
        let expected = if board.is_free(start) {
            for_one_start(request, start)
        } else {
            [zero.clone(), zero.clone()]
        };
        let tables = [(&values, &fractions), (&map.target_chances, &map.exact_target_chances)];
        for (is_chance, ((values, fractions), (value, fraction))) in
            [false, true].into_iter().zip(tables.into_iter().zip(expected))
        {
            let Some(&found) = values.get(index) else { continue };
            let error = match request.steps {
                Some(_) => 2e-12 * value + f64::MIN_POSITIVE,
                None => {
                    (map.error_bound() + 3e-10) * if is_chance { 1.0 } else { value.min(f64::MAX) }
                }
            };
            assert!(
                found.to_bits() == value.to_bits() || (found - value).abs() <= error,
                "{start}: {found} is not {value}"
            );
            assert_eq!(fractions.get(index), fraction.as_ref(), "{start}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(250))]

    #[test]
    fn every_entry_is_the_answer_for_its_start(
        (board, window, request) in any_request(1..=7),
        steps in prop::option::of(0..12_i64),
        exact: bool,
    ) {
        assert_matches_each_start(&board, window, &pb::MapWalksRequest { steps, exact, ..request }, 1);
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn larger_boards_and_longer_walks_agree_too(
        (board, window, request) in any_request(15..=45),
        steps in prop::option::of(prop_oneof![0..70_i64, 990..=1_000_i64]),
    ) {
        assert_matches_each_start(&board, window, &pb::MapWalksRequest { steps, ..request }, 53);
    }
}

/// In the long run, the survivals of the three rooms are thousands of powers of ten apart.
#[test]
fn logarithms_stay_right_where_survivals_underflow() {
    let grid = r#"["........##...##.##", "........##...#####", "........##...###.#", "........##########"]"#;
    let window = Window::new(Square::new(0, 0), 4, 18).unwrap();
    let targets = r#""targets": [{"name": "B1"}, {"name": "K1"}]"#;
    for fields in [
        r#""steps": 9001"#.into(),
        r#""steps": 1300, "exact": true"#.into(),
        format!(r#""steps": 9000, {targets}"#),
        format!(r#""steps": 30001, "edge_rule": "EDGE_RULE_LEGAL_ONLY", {targets}"#),
    ] {
        let request: pb::MapWalksRequest =
            parse(&format!(r#"{{"board": {{"grid": {grid}}}, {fields}}}"#));
        let map = answer(&request).unwrap();
        assert!(map.has_underflow(), "{fields}");
        for (index, start) in window.squares().enumerate() {
            let row = &request.board.as_ref().unwrap().grid[start.row as usize];
            let expected = match row.as_bytes()[start.column as usize] {
                b'#' => f64::NEG_INFINITY,
                _ => last_layer(&pb::MapWalksRequest { exact: false, ..request.clone() }, start)
                    .log10_survival(),
            };
            let found = map.log10_survivals[index];
            let is_close = (found - expected).abs() / expected.abs().max(1.0) <= 1e-9;
            assert!(
                is_close || found.to_bits() == expected.to_bits(),
                "{start}: {found} is not {expected}"
            );
        }
    }
}

#[test]
fn a_large_answer_leaves_out_only_logarithms_that_say_nothing_new() {
    let limits = Limits { response_bytes: 1_000, ..Limits::DEFAULT };
    let ask = |size: i64, steps: i64| {
        let json = format!(r#"{{"board": {{"size": {size}}}, "steps": {steps}}}"#);
        let map = parse::<pb::MapWalksRequest>(&json).answer(&limits, &budget(&limits));
        map.ok().map(|map| (map.survivals.len(), map.log10_survivals.len()))
    };
    assert_eq!([ask(7, 5), ask(8, 5), ask(8, 3_000)], [Some((49, 49)), Some((64, 0)), None]);

    let large = parse::<pb::MapWalksRequest>(r#"{"board": {"size": 700}, "steps": 2}"#);
    assert_eq!(answer(&large).unwrap().survivals.len(), 490_000);
}

#[test]
fn a_window_of_a_huge_board_costs_by_its_steps() {
    let window = r#""steps": 6, "window": {"rows": 3, "columns": 3}"#;
    let on = |size: i64| {
        small::<pb::MapWalksRequest>(&parse(&format!(
            r#"{{"board": {{"size": {size}}}, {window}}}"#
        )))
    };
    assert_eq!(on(1_000_000_000).unwrap(), on(20).unwrap());
}

#[test]
fn a_table_that_cannot_fit_is_refused_at_once() {
    let corner = r#""window": {"rows": 2, "columns": 2}"#;
    for (fields, words) in [
        (r#""board": {"size": 800}"#.into(), "window: not set"),
        (r#""steps": 1000000000000"#.into(), "lower steps"),
        (r#""steps": 1000000, "exact": true"#.into(), "leave out exact"),
        (
            format!(r#""board": {{"size": 100000}}, {corner}"#),
            "use a smaller board, or raise --max-call-memory",
        ),
        (format!(r#""board": {{"size": 200}}, "exact": true, {corner}"#), "leave out exact"),
    ] {
        let budget = budget(&Limits::DEFAULT);
        let refusal = parse::<pb::MapWalksRequest>(&format!("{{{fields}}}"))
            .answer(&Limits::DEFAULT, &budget)
            .unwrap_err();
        assert!(refusal.to_string().contains(words) && budget.spent() < 5_000_000, "{refusal}");
    }
}
