//! Every remedy of every refusal for a limit, read from its status and followed, lowers the need.

use serde_json::{Value, json};
use tonic::Status;

use super::*;

/// The least value of a limit under which a request is answered.
fn need(ask: &impl Fn(&Value, &Limits) -> Result<(), Error>, request: &Value, limit: Limit) -> u64 {
    let (mut refused, mut answered) = (0, Limits::DEFAULT.get(limit));
    ask(request, &Limits::DEFAULT).unwrap_or_else(|error| panic!("{request}: {error}"));
    while answered - refused > 1 + answered / 50 {
        let middle = ((refused + 1) * answered).isqrt().clamp(refused + 1, answered - 1);
        *(if ask(request, &with(limit, middle)).is_ok() { &mut answered } else { &mut refused }) =
            middle;
    }
    answered
}

fn with(limit: Limit, value: u64) -> Limits {
    let mut limits = Limits::DEFAULT;
    *match limit {
        Limit::Work => &mut limits.work,
        Limit::Memory => &mut limits.memory,
        Limit::RequestBytes => &mut limits.request_bytes,
        Limit::ResponseBytes => &mut limits.response_bytes,
        Limit::Queries => &mut limits.queries,
        Limit::Squares => &mut limits.squares,
        Limit::Alternatives => &mut limits.alternatives,
    } = value;
    limits
}

/// The request as a client would change it, knowing no more than the remedy. Every start is A1.
fn follow(request: &Value, remedy: &Remedy) -> Value {
    let mut request = request.clone();
    let near = |index: usize| json!({"row": 2 + index / 4, "column": 1 + index % 4});
    let field =
        remedy.field.split('.').filter(|&part| part != "target" || remedy.field == "target");
    let value = field.fold(&mut request, |value, part| &mut value[part]);
    match (remedy.change, remedy.field.as_str()) {
        (Change::Omit, _) => *value = Value::Null,
        (Change::Lower, _) => *value = json!(1),
        (Change::Raise, _) => *value = json!(1_000_000),
        (Change::Shorten, _) => value.as_array_mut().unwrap().truncate(1),
        (Change::Shrink, "window") => (value["rows"], value["columns"]) = (json!(1), json!(1)),
        (Change::Shrink, "grid") => *value = json!(["W"]),
        (Change::Shrink, "board") => {
            value["size"] = json!(8);
            value["costs"].as_array_mut().into_iter().for_each(|costs| costs.truncate(64));
        }
        (Change::Approach, "window") => (value["row"], value["column"]) = (json!(0), json!(0)),
        (Change::Approach, "target") => *value = near(0),
        (Change::Approach, "targets") => {
            *value = (0..value.as_array().unwrap().len()).map(near).collect();
        }
        (Change::Approach, "queries.target") => {
            value.as_array_mut().unwrap().iter_mut().for_each(|query| query["target"] = near(0));
        }
        _ => panic!("{remedy:?} is no remedy for a limit"),
    }
    request
}

fn assert_remedies_help(
    ask: impl Fn(&Value, &Limits) -> Result<(), Error>,
    request: &Value,
    limits: &[Limit],
) {
    for &limit in limits {
        let before = need(&ask, request, limit);
        let status = Status::from(ask(request, &with(limit, before * 3 / 4)).unwrap_err());
        let fault = Fault::of(&status).unwrap();
        assert_eq!(fault.flag.as_deref(), Some(limit.flag()), "{request}: {status}");
        assert_eq!(fault.plain_message(&fault.field), status.message());
        assert!(!fault.remedies.is_empty(), "{status}");
        for remedy in &fault.remedies {
            let after = need(&ask, &follow(request, remedy), limit);
            assert!(
                after < before,
                "{remedy:?} of {limit:?}: {before} to {after} for {:.200}",
                request.to_string()
            );
        }
    }
}

fn unary<R: Unary>(request: &Value, limits: &Limits) -> Result<(), Error> {
    parse::<R>(&request.to_string()).answer(limits, &budget(limits)).map(drop)
}

const BUDGET: &[Limit] = &[Limit::Work, Limit::Memory];

#[test]
fn the_remedies_for_routes_help() {
    let (start, near) = (json!({"name": "A1"}), json!({"name": "E4"}));
    let far = |column: i64| json!({"row": 290, "column": column});
    let open = json!({"size": 300});
    let costly = json!({"size": 60, "costs": vec![1; 3_600]});
    let camel = json!({"a": 3, "b": 2});

    let find = unary::<pb::FindPathRequest>;
    assert_remedies_help(
        find,
        &json!({"board": open, "leaper": camel, "start": start, "target": far(200)}),
        BUDGET,
    );
    assert_remedies_help(find, &json!({"board": costly, "start": start, "target": near}), BUDGET);
    assert_remedies_help(
        find,
        &json!({"board": open, "start": start, "target": far(9), "count_paths": true}),
        &[Limit::Work],
    );
    let many = json!({"board": open, "start": start, "target": far(9), "max_alternatives": 40, "max_squares": 20_000});
    assert_remedies_help(
        find,
        &many,
        &[Limit::Work, Limit::Memory, Limit::ResponseBytes, Limit::Alternatives],
    );

    let queries: Vec<_> = (0..8).map(|n| json!({"start": start, "target": far(30 * n)})).collect();
    let batch = json!({"board": open, "queries": queries, "max_squares": 500});
    assert_remedies_help(
        unary::<pb::BatchFindPathsRequest>,
        &batch,
        &[Limit::Work, Limit::Memory, Limit::Queries],
    );

    let window = json!({"row": 200, "column": 200, "rows": 90, "columns": 90});
    let map = json!({"board": open, "start": start, "window": window, "count_paths": true});
    assert_remedies_help(
        unary::<pb::MapDistancesRequest>,
        &map,
        &[Limit::Work, Limit::Memory, Limit::ResponseBytes],
    );

    let check = json!({"board": open, "leaper": camel, "path": [start, far(200)]});
    assert_remedies_help(unary::<pb::CheckPathRequest>, &check, BUDGET);

    let visit = unary::<pb::VisitSquaresRequest>;
    let targets = |count: i64| (0..count).map(|n| far(20 * n)).collect::<Vec<_>>();
    assert_remedies_help(
        visit,
        &json!({"board": open, "leaper": camel, "start": start, "targets": targets(3)}),
        BUDGET,
    );
    assert_remedies_help(
        visit,
        &json!({"board": open, "start": start, "targets": targets(12)}),
        &[Limit::Memory, Limit::Squares],
    );
}

#[test]
fn the_remedies_for_games_help() {
    let black = "SIDE_BLACK";
    let board =
        json!({"fen": "8/3b4/2p2q2/8/3p4/p6p/8/8", "attacked_by": black, "capturable": black});
    let (start, targets) =
        (json!({"name": "A1"}), json!([{"name": "B8"}, {"name": "H5"}, {"name": "E8"}]));
    let find = json!({"board": board, "start": start, "target": targets[0]});
    assert_remedies_help(unary::<pb::FindPathRequest>, &find, BUDGET);
    let check = json!({"board": board, "path": [start], "targets": targets});
    assert_remedies_help(unary::<pb::CheckPathRequest>, &check, BUDGET);
    let far = json!([{"name": "AZ50"}, {"name": "B55"}]);
    let count = json!({"board": {"size": 60}, "start": start, "targets": far, "count_paths": true});
    assert_remedies_help(unary::<pb::VisitSquaresRequest>, &count, BUDGET);
}

#[test]
fn the_remedies_for_tours_help() {
    let tour = unary::<pb::FindTourRequest>;
    assert_remedies_help(tour, &json!({"board": {"size": 40}}), BUDGET);
    let check =
        json!({"board": {"size": 20}, "path": [{"name": "A1"}], "tour": "TOUR_KIND_CLOSED"});
    assert_remedies_help(unary::<pb::CheckPathRequest>, &check, BUDGET);
}

#[test]
fn the_remedies_for_duels_help() {
    let build = unary::<pb::BuildDuelBoardRequest>;
    assert_remedies_help(build, &json!({"board": {"size": 300}}), BUDGET);
    let fixed = json!({"board": {"size": 60}, "white": [{"name": "A1"}, {"name": "B3"}], "window": {"rows": 2, "columns": 2}});
    assert_remedies_help(build, &fixed, BUDGET);
    assert_remedies_help(
        unary::<pb::ScoreDuelBoardRequest>,
        &json!({"grid": vec!["WB".repeat(50); 50]}),
        &[Limit::Work],
    );
}

#[test]
fn the_remedies_for_walks_help() {
    let (start, board) = (json!({"name": "A1"}), json!({"size": 60}));
    let survival = unary::<pb::ComputeSurvivalRequest>;
    assert_remedies_help(
        survival,
        &json!({"board": board, "start": start, "steps": 1_000_000_000}),
        BUDGET,
    );
    let exact = json!({"board": {"size": 16}, "start": start, "steps": 100, "exact": true});
    assert_remedies_help(survival, &exact, &[Limit::Work, Limit::Memory, Limit::ResponseBytes]);

    let analysis = unary::<pb::AnalyzeWalkRequest>;
    assert_remedies_help(analysis, &json!({"board": board, "start": start}), BUDGET);
    assert_remedies_help(
        analysis,
        &json!({"board": {"size": 10}, "start": start, "exact": true}),
        BUDGET,
    );

    let table = unary::<pb::MapWalksRequest>;
    assert_remedies_help(
        table,
        &json!({"board": board, "steps": 10}),
        &[Limit::Work, Limit::Memory, Limit::ResponseBytes],
    );
    assert_remedies_help(table, &json!({"board": {"size": 10}, "exact": true}), BUDGET);

    let layers =
        |request: &Value, limits: &Limits| stream(&parse(&request.to_string()), limits).map(drop);
    assert_remedies_help(layers, &json!({"board": board, "start": start, "steps": 60}), BUDGET);
    assert_remedies_help(
        layers,
        &json!({"board": {"size": 16}, "start": start, "steps": 20, "exact": true}),
        BUDGET,
    );
}
