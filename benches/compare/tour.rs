//! Tours compared with Warnsdorff's rule in C and with OR-Tools CP-SAT.

use fastrand::Rng;
use tonic::Code;

use crate::support::requests::board;
use crate::support::verdict::{median, medians};
use crate::support::{Client, Server, pb};
use crate::{peer, table, workload};

/// How long CP-SAT may take for one question.
const MOST_SECONDS: &str = "20";

/// A tour, of which only the length is sent. The peers print none either.
pub fn request(board: pb::Board, closed: bool) -> pb::FindTourRequest {
    pb::FindTourRequest { board: Some(board), closed, max_squares: Some(0), ..Default::default() }
}

/// A grid with so many squares in a hundred blocked. As many are light as dark, since otherwise a count
/// shows that there is no tour. A1 stays free.
pub fn with_holes(side: usize, percent: usize, random: &mut Rng) -> pb::Board {
    let mut rows = vec![vec!['.'; side]; side];
    for colour in 0..2 {
        let squares = (1..side * side).map(|at| (at / side, at % side));
        let squares = squares.filter(|(row, column)| (row + column) % 2 == colour);
        for (row, column) in random.choose_multiple(squares, side * side * percent / 200) {
            rows[row][column] = '#';
        }
    }
    pb::Board { grid: rows.into_iter().map(String::from_iter).collect(), ..Default::default() }
}

/// The seconds of an open tour from A1, and its outcome as the peers give it.
async fn ours(client: &mut Client, board: pb::Board) -> (f64, f64) {
    let start = Some(workload::square(0, 0));
    let request = pb::FindTourRequest { start, ..request(board, false) };
    match table::timed(client.find_tour(request)).await {
        (time, Ok(answer)) => (time, f64::from(answer.get_ref().exists())),
        (time, Err(status)) if status.code() == Code::ResourceExhausted => (time, -1.0),
        (_, Err(status)) => panic!("{status}"),
    }
}

pub async fn closed() {
    let server = Server::start(&["--threads=1"]);
    let (mut client, mut in_c) = (server.client().await, peer::c("warnsdorff"));
    let grid = (".".repeat(1_000) + "\n").repeat(1_000);
    in_c.arg("1000");
    let [ours, in_c] = medians(11, async || {
        let (ours, answer) = table::timed(client.find_tour(request(board(1_000), true))).await;
        let (in_c, outcome) = peer::run(&mut in_c, &grid);
        assert_eq!((answer.unwrap().get_ref().moves(), outcome as i64), (1_000_000, 1));
        [ours, in_c]
    })
    .await;
    table::row("Closed tour of 1000x1000", ours, "Warnsdorff's rule in C, open tour", in_c, None);
}

/// For each method, the questions that it decides and its median time.
pub async fn report() {
    println!("\n| Open tours from A1 | Have one | Ours | Warnsdorff in C | CP-SAT | Speed-up |");
    println!("|---|---|---|---|---|---|");
    let server = Server::start(&["--threads=1"]);
    let (mut client, mut random) = (server.client().await, Rng::with_seed(10));
    for (side, percent, count) in [(30, 0, 1), (10, 10, 40), (30, 5, 20)] {
        let (mut in_c, mut solver) = (peer::c("warnsdorff"), peer::python("circuit"));
        in_c.arg(side.to_string());
        solver.arg(MOST_SECONDS);
        let mut runs = Vec::new();
        for _ in 0..count {
            let board = with_holes(side, percent, &mut random);
            let text = board.grid.join("\n") + "\n";
            let peers = [&mut in_c, &mut solver].map(|command| peer::run(command, &text));
            let run = [ours(&mut client, board).await, peers[0], peers[1]];
            let outcomes = run.map(|(_, outcome)| outcome as i8);
            assert!(!(outcomes.contains(&0) && outcomes.contains(&1)), "{outcomes:?} on\n{text}");
            runs.push(run);
        }
        let [ours, in_c, solver] = [0, 1, 2].map(|method| {
            let decided = runs.iter().filter(|run| run[method].1 >= 0.0).count();
            let time = median(runs.iter().map(|run| run[method].0).collect());
            format!("{decided}, in {}", table::time(time))
        });
        let tours = runs.iter().filter(|run| run.iter().any(|it| it.1 > 0.0)).count();
        let ratio = median(runs.iter().map(|run| run[2].0 / run[0].0).collect());
        println!(
            "| {count} of {side}x{side}, {percent}% holes | {tours} | {ours} | {in_c} | {solver} | {ratio:.0}x |"
        );
    }
}
