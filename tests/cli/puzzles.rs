//! Puzzles that were made: solved again by the oracle, played to the end by hints, and drawn.

use std::collections::{BTreeMap, BTreeSet};

use tempfile::TempDir;
use tonic::Code;

use crate::oracle::{Game, Goal, cells, fen};
use crate::process::{feed, knight, run};
use crate::support::{Server, pb};

const SAFELY: &str = "--pieces rbp --attacked-by black --capturable black";

/// Pawns, a queen, stars, targets in order, and pieces to take safely, in any order and in one.
fn wishes() -> [pb::MakePuzzlesRequest; 6] {
    let black = pb::Side::Black.into();
    let wish =
        |pieces: &str, target_count, in_order, attacked_by, capturable| pb::MakePuzzlesRequest {
            board: Some(pb::Board { attacked_by, capturable, ..Default::default() }),
            pieces: pieces.into(),
            target_count,
            in_order,
            min_moves: 4,
            max_moves: 7,
            unique: true,
            seed: -5,
            count: 12,
            leaper: None,
        };
    [
        wish("PPPPPPPP", 0, false, 0, 0),
        wish("q", 0, false, black, 0),
        wish("", 3, false, 0, 0),
        wish("", 3, true, 0, 0),
        wish("rbp", 0, false, black, black),
        wish("npp", 0, true, black, black),
    ]
}

fn game(request: &pb::VisitSquaresRequest) -> Game {
    let (board, mut pieces) = (request.board.as_ref().unwrap(), BTreeMap::new());
    for (row, rank) in (0..).zip(board.fen.rsplit('/')) {
        rank.chars().fold(0, |column, mark| {
            pieces.extend(mark.is_alphabetic().then_some(((row, column), mark)));
            column + mark.to_digit(10).map_or(1, i64::from)
        });
    }
    assert_eq!(fen((8, 8), &pieces), board.fen);
    let goal = if request.in_order { Goal::InOrder } else { Goal::AnyOrder };
    Game {
        size: (8, 8),
        pieces,
        blocked: cells(&board.blocked),
        costs: board.costs.clone(),
        leaper: (2, 1),
        is_attacked: board.attacked_by != 0,
        is_capturable: board.capturable != 0,
        allow_capture: false,
        start: cells(request.start.as_slice())[0],
        goal: goal(cells(&request.targets)),
    }
}

#[tokio::test]
async fn every_kind_of_puzzle_meets_its_wish_and_can_be_played_by_hints() {
    let server = Server::start(&[]);
    let mut client = server.client().await;
    for wish in wishes() {
        let puzzles = client.make_puzzles(wish.clone()).await.unwrap().into_inner().puzzles;
        let fewer =
            client.make_puzzles(pb::MakePuzzlesRequest { count: 3, ..wish.clone() }).await.unwrap();
        let others =
            client.make_puzzles(pb::MakePuzzlesRequest { seed: 5, ..wish.clone() }).await.unwrap();
        assert!(fewer.get_ref().puzzles == puzzles[..3] && others.get_ref().puzzles != puzzles);
        assert_eq!(
            puzzles.iter().map(|it| format!("{:?}", it.request)).collect::<BTreeSet<_>>().len(),
            12
        );

        for pb::Puzzle { request, solution } in puzzles {
            let (request, solution) = (request.unwrap(), solution.unwrap());
            let (game, board) = (game(&request), wish.board.as_ref().unwrap());
            let best = game.solution().unwrap();
            assert!((4..=7).contains(&best.length.1) && best.count == 1, "{game:?}");
            assert_eq!(
                (cells(&solution.path), &*solution.best_path_count),
                (best.route.clone(), "1")
            );
            assert_eq!(client.visit_squares(request.clone()).await.unwrap().into_inner(), solution);

            let sorted = |mut letters: Vec<char>| {
                letters.sort_unstable();
                letters
            };
            let wanted = wish.pieces.chars().chain(['N']).collect();
            assert_eq!(
                (sorted(game.pieces.values().copied().collect()), game.pieces[&game.start]),
                (sorted(wanted), 'N')
            );
            assert!(
                game.pieces
                    .iter()
                    .all(|(at, letter)| !"Pp".contains(*letter) || (1..7).contains(&at.0))
            );
            let on_targets =
                game.targets().iter().filter(|target| game.pieces.contains_key(target)).count();
            let expected =
                if board.capturable == 0 { (wish.target_count.max(1) as usize, 0) } else { (3, 3) };
            assert_eq!(
                ((game.targets().len(), on_targets), request.in_order),
                (expected, wish.in_order)
            );
            assert_eq!(
                (game.is_attacked, game.is_capturable),
                (board.attacked_by != 0, board.capturable != 0)
            );

            let mut route = vec![game.start];
            let last = loop {
                let turn =
                    client.check_path(game.check_request(&route)).await.unwrap().into_inner();
                let [hint] = cells(&turn.best_next_squares)[..] else { break turn };
                route.push(hint);
            };
            assert!(last.optimal() && route == best.route, "{route:?} in {game:?}");
        }
    }
}

#[tokio::test]
async fn a_wish_that_cannot_be_met_says_what_to_relax() {
    let server = Server::start(&[]);
    let mut client = server.client().await;
    let any = pb::MakePuzzlesRequest::default;
    let board =
        |size, capturable| Some(pb::Board { size: Some(size), capturable, ..Default::default() });
    for (wish, code, words) in [
        (
            pb::MakePuzzlesRequest { min_moves: 7, ..any() },
            Code::ResourceExhausted,
            "is 6; lower min_moves",
        ),
        (
            pb::MakePuzzlesRequest { board: board(3, 0), count: 57, ..any() },
            Code::ResourceExhausted,
            "no more than 56 different puzzles; lower count",
        ),
        (
            pb::MakePuzzlesRequest { count: i32::MAX, ..any() },
            Code::ResourceExhausted,
            "4 MiB that gRPC clients accept; lower count",
        ),
        (
            pb::MakePuzzlesRequest { target_count: 30, ..any() },
            Code::ResourceExhausted,
            "20 targets fit; lower target_count",
        ),
        (
            pb::MakePuzzlesRequest { min_moves: 4, max_moves: 3, ..any() },
            Code::InvalidArgument,
            "raise max_moves",
        ),
        (
            pb::MakePuzzlesRequest { pieces: "rx".into(), ..any() },
            Code::InvalidArgument,
            "pieces: 'x' is not",
        ),
        (
            pb::MakePuzzlesRequest { pieces: "p".repeat(49), ..any() },
            Code::InvalidArgument,
            "do not fit",
        ),
        (
            pb::MakePuzzlesRequest { board: board(8, 2), ..any() },
            Code::InvalidArgument,
            "no piece to take",
        ),
        (
            pb::MakePuzzlesRequest { board: board(101, 0), ..any() },
            Code::InvalidArgument,
            "at most 10000 squares",
        ),
    ] {
        let status = client.make_puzzles(wish).await.unwrap_err();
        assert!(status.code() == code && status.message().contains(words), "{status}");
    }
}

#[test]
fn each_line_is_a_puzzle_for_the_judge() {
    let folder = TempDir::new().unwrap();
    let costs = folder.path().join("costs.txt");
    std::fs::write(&costs, "31415\n92653\n58979\n32384\n62643\n").unwrap();
    let costs = format!("--costs {} --target-count 2", costs.display());
    let other =
        "--size 6x7 --blocked c3,d4 --leaper 3,2 --target-count 2 --in-order --numbers --origin 1";
    for flags in [SAFELY, other, &costs] {
        let lines = |more: &str| {
            run(&format!("puzzle {flags} --moves 5 --count 3 --seed 1 {more}")).answer()
        };
        for (puzzle, solved) in lines("").lines().zip(lines("--solutions").lines()) {
            let (first, last) = (
                run(&format!("check {puzzle}")).answer(),
                run(&format!("check {solved}")).answer(),
            );
            assert!(
                first.contains("; 5 moves left; best next: ")
                    && last.starts_with("optimal in 5 moves"),
                "{solved}"
            );
        }
    }
}

#[test]
fn a_seed_that_was_picked_gives_the_same_puzzles_again() {
    let picked = run("puzzle --count 5");
    let seed = picked.stderr.split(' ').nth(2).unwrap();
    assert_eq!(run(&format!("puzzle --count 5 --seed {seed}")).answer(), picked.stdout);
    assert_eq!(picked.stdout.lines().count(), 5);
}

#[test]
fn a_worksheet_has_the_tasks_and_only_its_key_has_the_moves() {
    let folder = TempDir::new().unwrap();
    let mut command = knight(&format!(
        "puzzle {SAFELY} --moves 4 --count 2 --seed 3 --svg sheet.svg --solutions key.svg"
    ));
    feed(command.current_dir(&folder), "").answer();
    for (file, is_key) in [("sheet.svg", false), ("key.svg", true)] {
        let svg = std::fs::read_to_string(folder.path().join(file)).unwrap();
        let count = |text: &str| svg.matches(text).count();
        let pieces = ["♘", "♜", "♝", "♟"].map(count);
        assert_eq!(
            (count("Take all the ringed pieces"), count("<circle"), pieces),
            (2, 6, [2; 4]),
            "{file}"
        );
        assert_eq!(
            [count("Solution:"), count("bold\">4<")],
            [2 * usize::from(is_key); 2],
            "{file}"
        );
    }
    run("puzzle --svg a.svg --solutions a.svg").assert_fails(2, "--solutions");
}
