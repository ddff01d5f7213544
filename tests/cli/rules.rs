//! Every allowed combination of rules and goals: the solver, the judge, the hints, the map, the batch and the
//! command line against one plain [oracle](crate::oracle).

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use crate::oracle::{Best, Cell, Game, Goal, Length, cells, fen, message, messages, name};
use crate::process::{feed, knight};
use crate::support::{Client, Server, pb};

/// Whether Black attacks, whether it is `capturable`, and `allow_capture`.
const RULES: [[bool; 3]; 6] = [
    [false, false, false],
    [false, false, true],
    [false, true, false],
    [true, false, false],
    [true, false, true],
    [true, true, false],
];

/// The same games on every run. They take each kind of goal under each of the [`RULES`] in turn.
fn games(default_count: u64) -> impl Iterator<Item = (Game, Rng)> {
    let count = std::env::var("PROPTEST_CASES").map_or(default_count, |it| it.parse().unwrap());
    (0..count).map(|seed| {
        let mut random = Rng::with_seed(seed);
        let (mut rules, kind) = (RULES[seed as usize % 6], seed / 6 % 5);
        let is_tour = kind == 4;
        let size = if is_tour {
            (random.i64(2..=4), random.i64(2..=4))
        } else {
            (random.i64(4..=6), random.i64(4..=6))
        };
        let cell = |random: &mut Rng| (random.i64(0..size.0), random.i64(0..size.1));
        let pieces: BTreeMap<_, _> = (0..random.usize(..if is_tour { 2 } else { 6 }))
            .map(|_| {
                (
                    cell(&mut random),
                    random.choice("pppppnbrqkPN".chars().collect::<Vec<_>>()).unwrap(),
                )
            })
            .collect();
        let blocked: Vec<_> = (0..random.usize(..3)).map(|_| cell(&mut random)).collect();
        // The start and the targets are often on something, or on each other.
        let mut special: Vec<_> = pieces.keys().chain(&blocked).copied().collect();
        let mut squares = (0..random.usize(2..6)).map(|_| {
            let chosen = random.choice(&special).copied().filter(|_| random.bool());
            special.push(chosen.unwrap_or_else(|| cell(&mut random)));
            special[special.len() - 1]
        });
        let (start, mut targets) = (squares.next().unwrap(), squares.collect::<Vec<_>>());
        let goal = match kind {
            0 | 1 => Goal::InOrder(targets),
            2 | 3 => {
                let mut seen = BTreeSet::new();
                targets.retain(|&target| seen.insert(target));
                Goal::AnyOrder(targets)
            }
            _ => {
                rules[1..].fill(false);
                Goal::Tour { is_closed: random.bool() }
            }
        };
        let has_costs = !is_tour && random.u8(..3) == 0;
        let costs = (0..size.0 * size.1).filter(|_| has_costs).map(|_| random.i32(0..4)).collect();
        let legs: &[_] = if is_tour {
            &[(2, 1), (1, 0), (1, 0)]
        } else {
            &[(2, 1), (2, 1), (2, 1), (1, 0), (1, 1), (3, 1)]
        };
        let ([is_attacked, is_capturable, allow_capture], leaper) =
            (rules, *random.choice(legs).unwrap());
        let game = Game {
            size,
            pieces,
            blocked,
            costs,
            leaper,
            is_attacked,
            is_capturable,
            allow_capture,
            start,
            goal,
        };
        (game, random)
    })
}

/// The moves, the cost and the count, as a response gives them.
fn numbers(game: &Game, best: Option<&Best>) -> (i64, Option<i64>, String) {
    let ((cost, moves), count) = best.map_or(((-1, -1), 0), |best| (best.length, best.count));
    (moves, (!game.costs.is_empty()).then_some(cost), count.to_string())
}

fn assert_solves(game: &Game, route: &[Cell], best: &Best) {
    let (states, fault) = game.follow(route);
    let rest = game.best(states[states.len() - 1]).map(|rest| rest.length);
    let expected = (game.start, pb::MoveFault::Unspecified, Some((0, 0)), best.length);
    assert_eq!((route[0], fault, rest, game.length(route)), expected, "{route:?} in {game:?}");
}

#[tokio::test]
async fn the_solver_matches_the_oracle() {
    let server = Server::start(&[]);
    let (mut client, mut solved) = (server.client().await, [0; 30]);
    for (index, (game, _)) in games(1_500).enumerate() {
        let (best, (board, leaper), start) =
            (game.solution(), game.fields(), Some(message(game.start)));
        let (found, route) = if let Goal::Tour { is_closed: closed } = game.goal {
            let request = pb::FindTourRequest {
                board,
                leaper,
                start,
                closed,
                max_squares: None,
                count_tours: true,
            };
            let tour = client.find_tour(request).await.unwrap().into_inner();
            ((tour.moves(), None, tour.tour_count), cells(&tour.path))
        } else {
            let (targets, in_order) =
                (messages(game.targets()), matches!(game.goal, Goal::InOrder(_)));
            let (allow_capture, max_squares) = (game.allow_capture, None);
            let request = pb::VisitSquaresRequest {
                board,
                leaper,
                start,
                targets,
                allow_capture,
                max_squares,
                count_paths: true,
                in_order,
            };
            let visit = client.visit_squares(request).await.unwrap().into_inner();
            let route = cells(&visit.path);
            let mut order: Vec<_> =
                (0..game.targets().len() as i32).filter(|_| best.is_some()).collect();
            order.sort_by_key(|&index| {
                route.iter().position(|&it| !in_order && it == game.targets()[index as usize])
            });
            assert_eq!(visit.order, order, "{game:?}");
            if in_order || game.is_attacked && (game.is_capturable || game.allow_capture) {
                assert_eq!(
                    route,
                    best.as_ref().map_or(Vec::new(), |best| best.route.clone()),
                    "{game:?}"
                );
            }
            ((visit.moves(), visit.cost, visit.best_path_count), route)
        };
        assert_eq!(found, numbers(&game, best.as_ref()), "{game:?}");
        if let Some(best) = best {
            assert_solves(&game, &route, &best);
            solved[index % 30] += 1;
        }
    }
    assert!(solved.iter().all(|&count| count > 1), "{solved:?}");
}

#[tokio::test]
async fn routes_maps_and_batches_match_the_oracle() {
    let server = Server::start(&[]);
    let mut client = server.client().await;
    for (game, _) in games(300).filter(|(game, _)| !game.targets().is_empty()) {
        let (fields, allow_capture) = (|| game.fields(), game.allow_capture);
        let ((board, leaper), start) = (fields(), Some(message(game.start)));
        let request = pb::MapDistancesRequest {
            board,
            leaper,
            start,
            window: None,
            allow_capture,
            count_paths: true,
        };
        let map = client.map_distances(request).await.unwrap().into_inner();
        for (index, square) in game.squares().enumerate() {
            let found =
                (map.moves[index], map.costs.get(index).copied(), map.path_counts[index].clone());
            assert_eq!(
                found,
                numbers(&game, game.between(game.start, square).solution().as_ref()),
                "{square:?} in {game:?}"
            );
        }

        let pairs: Vec<_> = game
            .targets()
            .iter()
            .flat_map(|&other| [(game.start, other), (other, game.start)])
            .collect();
        let query = |&(start, target): &(Cell, Cell)| pb::Query {
            start: Some(message(start)),
            target: Some(message(target)),
        };
        let ((board, leaper), queries) = (fields(), pairs.iter().map(query).collect());
        let request = pb::BatchFindPathsRequest {
            board,
            leaper,
            queries,
            allow_capture,
            max_squares: Some(999),
        };
        let batch = client.batch_find_paths(request).await.unwrap().into_inner();
        for (pair, batched) in pairs.iter().zip(batch.results) {
            let (game, pb::Query { start, target }, (board, leaper)) =
                (game.between(pair.0, pair.1), query(pair), fields());
            let request = pb::FindPathRequest {
                board,
                leaper,
                start,
                target,
                allow_capture,
                max_squares: None,
                count_paths: true,
                max_alternatives: 5,
            };
            let (found, best) =
                (client.find_path(request).await.unwrap().into_inner(), game.solution());
            assert_eq!(
                (found.moves(), found.cost, found.path_count.clone()),
                numbers(&game, best.as_ref()),
                "{game:?}"
            );
            assert_eq!(
                (batched.moves, batched.cost, &batched.path),
                (found.moves, found.cost, &found.path),
                "{game:?}"
            );
            let Some(best) = best else { continue };
            assert_eq!(cells(&found.path), best.route, "{game:?}");
            let others = found.alternatives.iter().map(|other| cells(&other.squares));
            let routes: BTreeSet<_> = others.chain([best.route.clone()]).collect();
            assert_eq!(routes.len() as u128, best.count.min(6), "{game:?}");
            for route in &routes {
                assert_solves(&game, route, &best);
            }
        }
    }
}

/// Some moves of a best solution, then some legal ones, and perhaps one that need not be.
fn attempt(game: &Game, random: &mut Rng) -> Vec<Cell> {
    let mut route = game.solution().map_or(vec![game.start], |best| best.route);
    route.truncate(random.usize(1..=route.len() + 1));
    for _ in 0..random.usize(..4) {
        let here = *game.follow(&route).0.last().unwrap();
        let legal: Vec<_> =
            game.jumps(here.cell).into_iter().filter(|&to| game.play(here, to).is_ok()).collect();
        route.extend(random.choice(legal));
    }
    let last = route[route.len() - 1];
    route.extend(random.choice([game.jumps(last), vec![last]].concat()).filter(|_| random.bool()));
    route
}

fn add(one: Length, other: Length) -> Length {
    (one.0 + other.0, one.1 + other.1)
}

/// What `CheckPath` must answer with `describe`.
fn verdict(game: &Game, route: &[Cell]) -> pb::CheckPathResponse {
    let named = |cell: Cell| pb::Square { name: name(cell), ..message(cell) };
    let (states, fault) = game.follow(route);
    let (legal, here) = (game.length(&route[..states.len()]), states[states.len() - 1]);
    let rest = |state| game.best(state).map(|best| best.length);
    let (best, left, cost) =
        (rest(states[0]), rest(here), |cost| (!game.costs.is_empty()).then_some(cost));
    let next: Vec<_> =
        game.jumps(here.cell).into_iter().filter_map(|to| game.play(here, to).ok()).collect();
    let is_best = |after: &&_| {
        left.is_some()
            && rest(**after).map(|it| add(game.length(&[here.cell, after.cell]), it)) == left
    };
    let is_good = |&moves: &usize| {
        best.is_some()
            && rest(states[moves]).map(|it| add(game.length(&route[..=moves]), it)) == best
    };
    let mut pieces: BTreeMap<_, _> = game.pieces_at(here).collect();
    pieces.insert(here.cell, game.pieces.get(&game.start).copied().unwrap_or('N'));
    let piece = |(&cell, &letter): (_, &char)| pb::Piece {
        square: Some(named(cell)),
        letter: letter.into(),
    };
    let attackers = if fault == pb::MoveFault::Attacked {
        game.attackers(here, route[states.len()])
    } else {
        Vec::new()
    };
    pb::CheckPathResponse {
        legal: Some(states.len() == route.len()),
        legal_moves: Some(legal.1),
        fault: Some(fault.into()),
        optimal: Some(states.len() == route.len() && left == Some((0, 0)) && best == Some(legal)),
        best_moves: Some(best.map_or(-1, |best| best.1)),
        cost: cost(legal.0),
        best_cost: cost(best.map_or(-1, |best| best.0)),
        solved: Some(left == Some((0, 0))),
        moves_left: Some(left.map_or(-1, |left| left.1)),
        next_squares: next.iter().map(|after| named(after.cell)).collect(),
        best_next_squares: next.iter().filter(is_best).map(|after| named(after.cell)).collect(),
        position: Some(pb::Position {
            rows: Some(game.size.0),
            columns: Some(game.size.1),
            fen: fen(game.size, &pieces),
            pieces: pieces.iter().map(piece).collect(),
            attacked: game
                .squares()
                .filter(|&it| !game.attackers(here, it).is_empty())
                .map(named)
                .collect(),
        }),
        good_moves: Some((0..states.len()).rev().find(is_good).unwrap_or(0) as i64),
        attackers: attackers.into_iter().map(named).collect(),
    }
}

async fn check(client: &mut Client, request: pb::CheckPathRequest) -> pb::CheckPathResponse {
    client.check_path(request).await.unwrap().into_inner()
}

#[tokio::test]
async fn the_judge_its_hints_and_its_positions_match_the_oracle() {
    let server = Server::start(&[]);
    let (mut client, mut faults) = (server.client().await, BTreeSet::new());
    for (game, mut random) in games(900) {
        let route = attempt(&game, &mut random);
        let judged = check(&mut client, game.check_request(&route)).await;
        assert_eq!(judged, verdict(&game, &route), "{route:?} in {game:?}");
        faults.insert(judged.fault());

        let (board, start) = (game.fields().0, Some(message(game.start)));
        let described =
            client.describe_board(pb::DescribeBoardRequest { board, start }).await.unwrap();
        let first = check(&mut client, game.check_request(&route[..1])).await;
        assert_eq!(described.into_inner().position, first.position, "{game:?}");

        // Without a goal, the last square is the target of the last move.
        let (last, before) = route.split_last().unwrap();
        if game.squares().any(|it| it == *last) && !(game.allow_capture && before.contains(last)) {
            let game = game.between(game.start, *last);
            let request =
                pb::CheckPathRequest { targets: Vec::new(), ..game.check_request(&route) };
            let (solved, moves_left, good_moves, best_next_squares) = Default::default();
            let expected = pb::CheckPathResponse {
                solved,
                moves_left,
                good_moves,
                best_next_squares,
                ..verdict(&game, &route)
            };
            assert_eq!(check(&mut client, request).await, expected, "{route:?} in {game:?}");
        }
    }
    assert_eq!(faults.len(), 6, "{faults:?}");
}

/// What a command prints under a game's rules.
fn command(words: &str, squares: &[Cell], game: &Game) -> String {
    let list = |cells: &[Cell], gap| {
        cells.iter().map(|it| format!("{},{}", it.0, it.1)).collect::<Vec<_>>().join(gap)
    };
    let flags = [
        (
            true,
            format!(
                "--numbers --fen {} --leaper {},{}",
                fen(game.size, &game.pieces),
                game.leaper.0,
                game.leaper.1
            ),
        ),
        (!game.blocked.is_empty(), format!("--blocked {}", list(&game.blocked, ","))),
        (!game.costs.is_empty(), "--costs -".into()),
        (game.is_attacked, "--attacked-by black".into()),
        (game.is_capturable, "--capturable black".into()),
        (game.allow_capture, "--allow-capture".into()),
    ];
    let flags: Vec<_> = flags.into_iter().filter(|flag| flag.0).map(|flag| flag.1).collect();
    let costs: Vec<_> = game.costs.chunks(game.size.1 as usize).collect();
    let (subject, options) = words.split_once(' ').unwrap_or((words, ""));
    let arguments = format!("{subject} {} {options} {}", list(squares, " "), flags.join(" "));
    let outcome = feed(&mut knight(&arguments), format!("{costs:?}"));
    assert_eq!(outcome.code, Some(0), "{arguments}: {outcome:?}");
    outcome.stdout
}

/// The squares of a line that `--numbers` printed.
fn printed(line: &str) -> Vec<Cell> {
    let pairs = line.split(' ').filter_map(|word| word.split_once(','));
    pairs.map(|(row, column)| (row.parse().unwrap(), column.parse().unwrap())).collect()
}

#[test]
fn the_command_line_matches_the_oracle() {
    for (game, mut random) in games(240) {
        let (best, ends) = (game.solution(), [&[game.start], game.targets()].concat());
        let targets = game.targets().iter().copied().map(name).collect::<Vec<_>>().join(",");
        let (solver, goal) = match game.goal {
            Goal::InOrder(_) => ("path", format!("--targets {targets} --in-order")),
            Goal::AnyOrder(_) => ("path --any-order", format!("--targets {targets}")),
            Goal::Tour { is_closed: false } => ("tour", "--tour".into()),
            Goal::Tour { is_closed: true } => ("tour --closed", "--tour --closed".into()),
        };
        let output = command(solver, &ends, &game);
        let parts: Vec<_> = output.lines().map(printed).collect();
        assert_eq!(
            parts.len(),
            if solver == "path" { ends.len() - 1 } else { 1 },
            "{output} in {game:?}"
        );
        assert_eq!(
            parts.iter().all(|part| !part.is_empty()),
            best.is_some(),
            "{output} in {game:?}"
        );
        if let Some(best) = best {
            let moves = parts.iter().flat_map(|part| &part[1..]).copied();
            assert_solves(
                &game,
                &[parts[0][0]].into_iter().chain(moves).collect::<Vec<_>>(),
                &best,
            );
            for (line, part) in output.lines().zip(&parts).filter(|_| !game.costs.is_empty()) {
                assert!(
                    line.ends_with(&format!("(cost {})", game.length(part).0)),
                    "{output} in {game:?}"
                );
            }
        }

        let route = attempt(&game, &mut random);
        let judged: serde_json::Value =
            serde_json::from_str(&command(&format!("check --json {goal}"), &route, &game)).unwrap();
        let expected = verdict(&game, &route);
        let found = ["legalMoves", "movesLeft", "bestMoves", "fault"]
            .map(|field| judged[field].as_str().unwrap());
        let numbers = [expected.legal_moves(), expected.moves_left(), expected.best_moves()]
            .map(|it| it.to_string());
        assert_eq!(
            found,
            [&numbers[0], &numbers[1], &numbers[2], expected.fault().as_str_name()],
            "{route:?} in {game:?}"
        );
    }
}
