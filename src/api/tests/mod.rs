mod arbitrary;
mod games;
mod remedies;
mod walk_map;

use std::fmt::Debug;

use prost::Message;

use super::*;
use crate::board::Square;
use crate::solver::Budget;

/// Low enough that a request which spends all of it is over in milliseconds.
const SMALL: Limits = Limits { work: 20_000_000, memory: 8 << 20, ..Limits::DEFAULT };

fn budget(limits: &Limits) -> Budget {
    Budget::new(limits.work, limits.memory)
}

fn answer<R: Unary>(request: &R) -> Result<R::Response, Error> {
    request.answer(&Limits::DEFAULT, &budget(&Limits::DEFAULT))
}

fn small<R: Unary>(request: &R) -> Result<R::Response, Error> {
    request.answer(&SMALL, &budget(&SMALL))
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
        matches!(layers(r#""steps": 70, "first_step": 72"#), Err(Error::Invalid(fault)) if fault.field == "first_step")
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
fn an_answer_too_large_for_default_clients_needs_its_field() {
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
    assert_eq!(too_large.unwrap_err().fault().flag.as_deref(), Some(Limit::ResponseBytes.flag()));
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(tonic::Status::from(self.clone()).message())
    }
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
    assert!(exact.contains("leave out exact"), "{exact}");

    let outside = parse::<pb::MapDistancesRequest>(r#"{"start": {"row": 1000, "column": 1000}}"#);
    assert!(
        small(&outside).unwrap_err().to_string().starts_with("start: 1000,1000 is off the 8x8")
    );
}

#[test]
fn a_refused_search_with_costs_advises_a_smaller_board_and_no_nearer_target() {
    fn refusal<R: Unary<Response: Debug>>(fields: &str) -> String {
        let limits = Limits { memory: 100_000, ..Limits::DEFAULT };
        let board = format!(r#"{{"size": 100, "costs": {:?}}}"#, vec![1; 10_000]);
        let request = parse::<R>(&format!(r#"{{"board": {board}, {fields}}}"#));
        request.answer(&limits, &budget(&limits)).unwrap_err().to_string()
    }
    let (start, near) = (r#""start": {"name": "A1"}"#, r#"{"name": "B3"}"#);
    let ends = format!(r#"{start}, "target": {near}"#);
    for message in [
        refusal::<pb::FindPathRequest>(&ends),
        refusal::<pb::BatchFindPathsRequest>(&format!(r#""queries": [{{{ends}}}]"#)),
        refusal::<pb::CheckPathRequest>(&format!(r#""path": [{{"name": "A1"}}, {near}]"#)),
        refusal::<pb::VisitSquaresRequest>(&format!(r#"{start}, "targets": [{near}]"#)),
        refusal::<pb::MapDistancesRequest>(&format!(
            r#"{start}, "window": {{"rows": 1, "columns": 1}}"#
        )),
    ] {
        assert!(
            message.ends_with("; use a smaller board, or raise --max-call-memory"),
            "{message}"
        );
    }
}

#[test]
fn a_refusal_leaves_out_the_remedies_for_other_causes() {
    let far = parse::<pb::FindPathRequest>(
        r#"{"board": {"size": 100000}, "leaper": {"a": 3, "b": 2}, "start": {"name": "A1"},
        "target": {"row": 99999, "column": 99999}}"#,
    );
    let limits = Limits { work: 1_000, ..Limits::DEFAULT };
    let message = far.answer(&limits, &budget(&limits)).unwrap_err().to_string();
    assert!(message.contains("; move the target nearer to the start, or raise"), "{message}");

    let mut visit = parse::<pb::VisitSquaresRequest>(r#"{"start": {"name": "A1"}}"#);
    visit.targets = (0..30).map(|index| Square::new(index / 8, index % 8).into()).collect();
    let message = answer(&visit).unwrap_err().to_string();
    assert!(message.contains("; shorten the targets list, or raise"), "{message}");

    let duel = parse::<pb::BuildDuelBoardRequest>(
        r#"{"board": {"size": 1000}, "white": [{"name": "A1"}, {"name": "B3"}],
        "window": {"rows": 2, "columns": 2}}"#,
    );
    let message = duel.answer(&limits, &budget(&limits)).unwrap_err().to_string();
    assert!(message.contains("; shorten the white list, use a smaller board"), "{message}");
}

#[test]
fn a_blocked_target_of_a_walk_is_refused_by_index_even_if_no_layer_is_sent() {
    let fields = r#""board": {"blocked": [{"name": "A1"}, {"name": "B3"}]},
        "targets": [{"name": "A1"}, {"name": "H8"}, {"name": "B3"}]"#;
    let analysis =
        parse::<pb::AnalyzeWalkRequest>(&format!(r#"{{"start": {{"name": "A1"}}, {fields}}}"#));
    for error in [
        layers(&format!(r#""steps": 3, {fields}"#)).unwrap_err(),
        layers(&format!(r#""steps": 3, "first_step": 4, {fields}"#)).unwrap_err(),
        answer(&analysis).unwrap_err(),
    ] {
        assert!(error.to_string().starts_with("targets[2]: B3 is blocked"), "{error}");
    }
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
        (r#""fen": "8/8", "attacked_by": 7"#, one, "board.attacked_by: 7 is not a side"),
        (r#""cleared": [{"name": "Z9"}]"#, one, "board.cleared[0]: Z9 is off"),
        ("", "", "targets: there is no target"),
        ("", r#"{"name": "B1"}, {"row": 0, "column": 1}"#, "targets[1]: B1 is a target twice"),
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
        matches!(answer(&batch), Err(Error::Invalid(fault)) if fault.field == "queries[99998].target")
    );
}

#[test]
fn a_route_in_chess_notation_is_read_or_refused_and_never_misjudged() {
    let check = |name: &str| {
        let path = format!(r#"{{"path": [{{"name": "B1"}}, {{"name": "{name}"}}]}}"#);
        answer(&parse::<pb::CheckPathRequest>(&path))
    };
    assert!(check("Nxd2").unwrap().optimal());
    assert!(
        check("Nbd2").unwrap_err().to_string().starts_with("path[1]: \"Nbd2\" is not a square")
    );
}
