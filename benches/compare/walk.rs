//! Walks compared with a plain loop and with linear solvers, and the stencil with the speed of memory.

use knight_service::board::{Board, Leaper, Square, Window};
use knight_service::solver::Budget;
use knight_service::solver::walk::{Options, Walk};

use crate::support::requests::{board, layers};
use crate::support::verdict::medians;
use crate::support::{Server, pb};
use crate::{peer, table, workload};

const LOOP: &str = "C loop, 1,000 steps";

pub async fn compare() {
    let arguments = ["1000", "1000", "400", "333"];
    let (mut in_c, (in_numpy, by_numpy)) =
        (peer::c("walk"), peer::run(peer::python("walk").args(arguments), ""));
    in_c.args(arguments);

    let servers = ["1", "2"].map(|threads| Server::start(&["--threads", threads]));
    let mut client = workload::client(&servers[0]).await;
    let mut threaded = workload::client(&servers[1]).await;
    // An open board is folded in half, and one with blocks is not.
    let start = workload::square(400, 333);
    let open =
        pb::ComputeSurvivalRequest { start: Some(start.clone()), ..workload::survival(1_000) };
    let [in_c, one, two, survival] = medians(15, async || {
        let layer = async |client| {
            table::timed(workload::last_layer(client, start.clone(), 1_000, 1_000)).await
        };
        let ((one, layer), (two, same)) = (layer(&mut client).await, layer(&mut threaded).await);
        assert!(layer == same, "the threads changed the answer");
        let (survival, _) =
            table::timed(async { client.compute_survival(open.clone()).await.unwrap() }).await;
        let (in_c, by_c) = peer::run(&mut in_c, "");
        let agrees = |theirs: f64| (theirs / layer.probabilities[400_333] - 1.0).abs() < 1e-11;
        assert!(agrees(by_c) && agrees(by_numpy));
        [in_c, one, two, survival]
    })
    .await;
    let work = "Layer 1,000 of 1000x1000 from row 400, column 333, one thread";
    table::row(work, one, LOOP, in_c, Some(3.0));
    table::row(work, one, "NumPy", in_numpy, None);
    table::row("The same, two threads", two, LOOP, in_c, Some(4.0));
    table::row("Survival after 10^9 steps on 1000x1000", survival, LOOP, in_c, Some(2.0));
    let blocked = (1..=10).map(|n| workload::square(n * 97, n * n * 37 % 1_000)).collect();
    let request =
        pb::ComputeSurvivalRequest { board: Some(pb::Board { blocked, ..board(1_000) }), ..open };
    let (ours, _) = table::timed(async { client.compute_survival(request).await.unwrap() }).await;
    table::row("The same, with 10 blocks", ours, LOOP, in_c, None);

    let [ours, theirs] = medians(3, async || {
        let (ours, means) = table::timed(client.analyze_walk(workload::means(1_000))).await;
        let (theirs, mean) = peer::run(peer::python("mean_steps").args(["1000", "400", "333"]), "");
        assert!((mean / means.unwrap().get_ref().mean_steps() - 1.0).abs() < 1e-8);
        [ours, theirs]
    })
    .await;
    table::row("Mean steps on 1000x1000", ours, "PyAMG, solve alone", theirs, Some(8.0));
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
        table::timed(workload::first_layer(&mut client, request)).await.0
    };
    for (rule, words) in
        [(pb::EdgeRule::FallOff, ""), (pb::EdgeRule::LegalOnly, ", legal moves only")]
    {
        for (side, power) in [(8, 4), (200, 5)] {
            let [far, near] = medians(3, async || {
                [
                    time(&board(side), rule, 10_i64.pow(18)).await,
                    time(&board(side), rule, 10_i64.pow(power)).await,
                ]
            })
            .await;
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
    let [far, near] =
        medians(3, async || [time(&strip, rule, 50_000).await, time(&strip, rule, 5_000).await])
            .await;
    table::ceiling("Layer 50,000 of 16x3000, 10% blocked", far, "layer 5,000", near, 50.0);
}

/// A step reads one double and writes one for each square of a colour, so a loop that only scales
/// one array into another is the most that any stencil can do at each level of memory.
pub async fn memory_speeds() {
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
            peer::run(peer::c("bandwidth").arg(kib.to_string()), "").0,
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
    let [thousand] = medians(7, async || [table::seconds(&mut advance)]).await;
    row("Our stencil, once the walk covers 1000x1000", thousand / 500_000_000.0);
}
