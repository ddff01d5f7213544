//! The fields of a puzzle that cannot be combined, and the limit on a position's size.

use super::*;

#[test]
fn a_bad_combination_names_both_fields() {
    let (fen, target) = (r#""fen": "8/8/8/8/8/2b5/8/1N6""#, r#""targets": [{"name": "C3"}]"#);
    for (board, rest, fields) in [
        (r#""capturable": 2"#.into(), target, ["capturable", "fen"]),
        (
            format!(r#"{fen}, "capturable": 2"#),
            r#""allow_capture": true"#,
            ["capturable", "allow_capture"],
        ),
        (
            format!(r#"{fen}, "capturable": 2, "attacked_by": 1"#),
            target,
            ["capturable", "attacked_by"],
        ),
        (format!(r#"{fen}, "capturable": 2"#), r#""tour": 1"#, ["board.capturable", "tour"]),
        (r#""size": 2, "costs": [1, 2, 3, 4]"#.into(), r#""tour": 2"#, ["board.costs", "tour"]),
        (r#""infinite": true"#.into(), r#""tour": 1"#, ["board", "tour"]),
        (String::new(), r#""tour": 1, "allow_capture": true"#, ["allow_capture", "tour"]),
        (String::new(), &format!(r#""tour": 1, {target}"#), ["targets", "tour"]),
        (String::new(), r#""tour": 3"#, ["tour", "TOUR_KIND_OPEN"]),
    ] {
        let request = format!(r#"{{"board": {{{board}}}, "path": [{{"name": "B1"}}], {rest}}}"#);
        let refusal = answer::<pb::CheckPathRequest>(&parse(&request)).unwrap_err();
        assert!(
            matches!(refusal, Error::Invalid(_))
                && fields.iter().all(|field| refusal.to_string().contains(field)),
            "{refusal}"
        );
    }
}

#[test]
fn a_position_has_only_what_its_board_has() {
    let describe = |request: &str| {
        answer::<pb::DescribeBoardRequest>(&parse(request)).unwrap().position.unwrap()
    };
    assert_eq!(
        describe(r#"{"board": {"infinite": true}, "start": {"name": "A1"}}"#),
        pb::Position::default()
    );
    let wide =
        describe(r#"{"board": {"rows": 1000000000, "columns": 3}, "start": {"name": "A1"}}"#);
    assert_eq!(
        wide,
        pb::Position { rows: Some(1_000_000_000), columns: Some(3), ..Default::default() }
    );
    // Without a start, the knight shields the last square.
    let attacked = |start| {
        describe(&format!(r#"{{"board": {{"fen": "rN1", "attacked_by": 2}}{start}}}"#))
            .attacked
            .len()
    };
    assert_eq!([attacked(""), attacked(r#", "start": {"name": "B1"}"#)], [1, 2]);
}

#[test]
fn a_position_too_large_for_default_clients_is_refused() {
    let fen = vec!["r999"; 400].join("/");
    let request = parse::<pb::DescribeBoardRequest>(&format!(
        r#"{{"board": {{"fen": "{fen}", "attacked_by": 2}}}}"#
    ));
    assert_eq!(answer(&request), Err(Error::TooLarge(Change::Shrink.of("board"))));
}
