//! Walks compared with a plain loop and with linear solvers, and the stencil with the speed of memory.

use knight_service::board::{Board, Leaper, Square, Window};
use knight_service::solver::Budget;
use knight_service::solver::walk::{Options, Walk};

use crate::support::requests::{board, layers};
use crate::support::{Server, pb};
use crate::{peer, table, workload};

const LOOP: &str = "C loop, 1,000 steps";

pub async fn compare() {
    let (in_c, by_c) = peer::best_of(5, peer::c("walk").args(["1000", "1000", "400", "333"]), "");
    let (in_numpy, by_numpy) =
        peer::best_of(1, peer::python("walk").args(["1000", "1000", "400", "333"]), "");

    let mut layers = Vec::new();
    for (threads, floor) in [("1", 4.0), ("2", 4.0)] {
        let server = Server::start(&["--threads", threads]);
        let mut client = workload::client(&server).await;
        let (ours, layer) = table::best_of(10, async || {
            workload::last_layer(&mut client, workload::square(400, 333), 1_000, 1_000).await
        })
        .await;
        assert!(
            [by_c, by_numpy]
                .iter()
                .all(|theirs| (theirs / layer.probabilities[400_333] - 1.0).abs() < 1e-11)
        );
        let work =
            format!("Layer 1,000 of 1000x1000 from row 400, column 333, `--threads {threads}`");
        table::row(&work, ours, LOOP, in_c, Some(floor));
        table::row(&work, ours, "NumPy", in_numpy, None);
        layers.push(layer);
    }
    assert!(layers[0] == layers[1], "the threads changed the answer");

    let server = Server::start(&["--threads", "1"]);
    let mut client = workload::client(&server).await;
    // An open board is folded in half, and one with blocks is not.
    let blocked = (1..=10).map(|n| workload::square(n * 97, n * n * 37 % 1_000)).collect();
    for (board, words) in
        [(board(1_000), ""), (pb::Board { blocked, ..board(1_000) }, ", 10 blocks")]
    {
        let (board, start) = (Some(board), Some(workload::square(400, 333)));
        let request = pb::ComputeSurvivalRequest { board, start, ..workload::survival(1_000) };
        let (ours, _) =
            table::best_of(5, async || client.compute_survival(request.clone()).await.unwrap())
                .await;
        let work = format!("Survival after 10^9 steps on 1000x1000{words}");
        table::row(&work, ours, LOOP, in_c, words.is_empty().then_some(2.0));
    }

    let request = workload::means(1_000);
    let (ours, means) = table::best_of(3, async || {
        client.analyze_walk(request.clone()).await.unwrap().into_inner()
    })
    .await;
    for (solver, name) in [("pyamg", "PyAMG, solve alone"), ("scipy", "SciPy `cg`, solve alone")] {
        let (theirs, mean) =
            peer::best_of(1, peer::python("mean_steps").args([solver, "1000", "400", "333"]), "");
        assert!((mean / means.mean_steps() - 1.0).abs() < 1e-8);
        table::row("Mean steps on 1000x1000", ours, name, theirs, Some(8.0));
    }
}

/// Walks that take many more steps, compared with the same walks with fewer.
pub async fn scaling() {
    let server = Server::start(&["--threads", "1"]);
    let mut client = workload::client(&server).await;
    let mut time = async |board: &pb::Board, rule: pb::EdgeRule, steps: i64| {
        let request = pb::StreamLayersRequest {
            board: Some(board.clone()),
            first_step: steps,
            conditional: true,
            edge_rule: rule.into(),
            ..layers(1, steps)
        };
        table::best_of(3, async || workload::first_layer(&mut client, request.clone()).await)
            .await
            .0
    };
    for (rule, words) in
        [(pb::EdgeRule::FallOff, ""), (pb::EdgeRule::LegalOnly, ", legal moves only")]
    {
        for (side, power) in [(8, 4), (200, 5)] {
            let (far, near) = (
                time(&board(side), rule, 10_i64.pow(18)).await,
                time(&board(side), rule, 10_i64.pow(power)).await,
            );
            table::ceiling(
                &format!("Layer 10^18 of {side}x{side}{words}"),
                far,
                &format!("layer 10^{power}"),
                near,
                3.0,
            );
        }
    }
    let (strip, rule) = (workload::strewn(16, 3_000, 10), pb::EdgeRule::FallOff);
    let (far, near) = (time(&strip, rule, 50_000).await, time(&strip, rule, 5_000).await);
    table::ceiling("Layer 50,000 of 16x3000, 10% blocked", far, "layer 5,000", near, 50.0);
}

/// A step reads one double and writes one for each square of a colour, so a loop that only scales
/// one array into another is the most that any stencil can do at each level of memory.
pub fn memory_speeds() {
    println!(
        "\n| One core, reading and writing 8 bytes a cell | Time a cell | Bytes a second |\n|---|---|---|"
    );
    let row = |what: &str, seconds: f64| {
        println!("| {what} | {:.3} ns | {:.0} GB |", seconds * 1e9, 16e-9 / seconds);
    };
    for (what, kib) in [
        ("16 KiB", 16),
        ("256 KiB", 256),
        ("8 MiB, the size of our two layers", 8 << 10),
        ("1 GiB", 1 << 20),
    ] {
        row(
            &format!("Scaling within {what}"),
            peer::best_of(3, peer::c("bandwidth").arg(kib.to_string()), "").0,
        );
    }

    let (board, start) = (Board::rectangle(1_000, 1_000).unwrap(), Square::new(0, 1));
    let mut walk =
        Walk::new(&board, Leaper::KNIGHT, start, 9_000, Options::default(), &Budget::default())
            .unwrap();
    let mut step = 0;
    let mut advance = || {
        step += 1_000;
        walk.layer(step, Window::new(start, 1, 1).unwrap()).unwrap();
    };
    advance();
    row("Our stencil, once the walk covers 1000x1000", table::quickest(8, advance) / 500_000_000.0);
}
