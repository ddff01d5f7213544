//! A duel board with fixed colours, compared with a general maximum flow.

use crate::support::Server;
use crate::{peer, table, workload};

pub async fn compare() {
    let request = workload::pinned(1_000);
    let server = Server::start(&[]);
    let mut client = server.client().await;
    let (ours, built) = table::best_of(5, async || {
        client.build_duel_board(request.clone()).await.unwrap().into_inner()
    })
    .await;

    let pins =
        request.white.iter().map(|pin| (pin, 0)).chain(request.black.iter().map(|pin| (pin, 1)));
    let lines: Vec<_> =
        pins.map(|(pin, is_black)| format!("{} {} {is_black}", pin.row(), pin.column())).collect();
    let (theirs, lost) = peer::best_of(3, peer::python("cut").arg("1000"), &lines.join("\n"));
    assert_eq!(lost as i64, built.attacking_pairs() - built.duels());
    table::row(
        "Duel on 1000x1000, 10,000 fixed colours",
        ours,
        "PyMaxflow, solve alone",
        theirs,
        Some(1.0),
    );
}
