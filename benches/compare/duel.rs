//! A duel board with fixed colours, compared with a general maximum flow.

use crate::support::Server;
use crate::support::verdict::medians;
use crate::{peer, table, workload};

pub async fn compare() {
    let request = workload::pinned(1_000);
    let server = Server::start(&[]);
    let mut client = server.client().await;
    let pins =
        request.white.iter().map(|pin| (pin, 0)).chain(request.black.iter().map(|pin| (pin, 1)));
    let lines: Vec<_> =
        pins.map(|(pin, is_black)| format!("{} {} {is_black}", pin.row(), pin.column())).collect();
    let [ours, theirs] = medians(3, async || {
        let (ours, built) = table::timed(client.build_duel_board(request.clone())).await;
        let (theirs, lost) = peer::run(peer::python("cut").arg("1000"), &lines.join("\n"));
        let built = built.unwrap().into_inner();
        assert_eq!(lost as i64, built.attacking_pairs() - built.duels());
        [ours, theirs]
    })
    .await;
    table::row(
        "Duel on 1000x1000, 10,000 fixed colours",
        ours,
        "PyMaxflow, solve alone",
        theirs,
        Some(1.0),
    );
}
