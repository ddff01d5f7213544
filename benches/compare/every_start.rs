//! Tables for every start, compared with `scipy` and with the answer for one start.

use crate::support::requests::board;
use crate::support::verdict::medians;
use crate::support::{Server, pb};
use crate::{peer, table, workload};

pub fn survivals(side: i64) -> pb::MapWalksRequest {
    let (board, window) = (Some(board(side)), Some(workload::window(side)));
    pb::MapWalksRequest { board, window, steps: Some(1_000), ..Default::default() }
}

/// The mean steps to A1, with legal moves only.
pub fn hitting_times(side: i64) -> pb::MapWalksRequest {
    let (targets, edge_rule) = (vec![workload::square(0, 0)], pb::EdgeRule::LegalOnly.into());
    pb::MapWalksRequest { targets, edge_rule, steps: None, ..survivals(side) }
}

pub async fn compare() {
    let server = Server::start(&["--threads=1"]);
    let mut client = workload::client(&server).await;
    for (work, request, other, floor) in [
        (
            "Survivals after 1,000 steps from every start of 300x300",
            survivals(300),
            "SciPy's sparse product",
            8.0,
        ),
        (
            "Mean steps to A1 from every start of 300x300",
            hitting_times(300),
            "SciPy `spsolve`",
            50.0,
        ),
    ] {
        let mut scipy = peer::python("every_start");
        scipy.arg("300").args(request.steps.map(|steps| steps.to_string()));
        let [ours, theirs] = medians(5, async || {
            let (ours, map) = table::timed(client.map_walks(request.clone())).await;
            let ((theirs, last), map) = (peer::run(&mut scipy, ""), map.unwrap().into_inner());
            assert!((last / [map.survivals, map.mean_steps].concat()[89_999] - 1.0).abs() < 1e-8);
            [ours, theirs]
        })
        .await;
        table::row(work, ours, other, theirs, Some(floor));
    }
}

pub async fn scaling() {
    let server = Server::start(&["--threads=1"]);
    let mut client = workload::client(&server).await;
    let pb::MapWalksRequest { targets, edge_rule, .. } = hitting_times(300);
    let one = pb::AnalyzeWalkRequest { targets, edge_rule, ..workload::means(300) };
    let [every, one] = medians(15, async || {
        let (every, _) =
            table::timed(async { client.map_walks(hitting_times(300)).await.unwrap() }).await;
        [every, table::timed(async { client.analyze_walk(one.clone()).await.unwrap() }).await.0]
    })
    .await;
    table::ceiling("Mean steps to A1 from every start of 300x300", every, "one start", one, 2.0);
}
