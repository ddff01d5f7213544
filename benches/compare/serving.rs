//! The cost of serving, beside a stock server that has nothing to do, under h2load.

use std::process::Command;

use crate::stock::Stock;
use crate::support::requests::{layers, path};
use crate::support::wire::framed;
use crate::support::{Server, pb};
use crate::{peer, table, workload};

const CALLS: u64 = 100_000;

pub fn compare() {
    let (server, stock) = (Server::start(&[]), Stock::start());
    // The two take turns, so that a noisy moment does not fall on one alone.
    let race = |rpc: &str, request: &[u8], flags: &[&str]| {
        let runs: Vec<_> = (0..7)
            .map(|_| [server.url(), stock.url.clone()].map(|url| load(&url, rpc, request, flags)))
            .collect();
        [0, 1].map(|side| {
            runs.iter().map(|run| run[side]).min_by(|one, other| one.0.total_cmp(&other.0)).unwrap()
        })
    };

    let [ours, theirs] = race(
        "FindPath",
        &framed(&path("A1", "H8")),
        &["-n", &CALLS.to_string(), "-c", "8", "-m", "16"],
    );
    // A gRPC error is HTTP 200 too, but has no message: ours has seven squares, the stock one nothing.
    assert!(ours.1 > 70 * CALLS && ours.1 % CALLS == 0 && theirs.1 == 5 * CALLS);
    table::row(
        "`FindPath` A1 to H8, a call under load",
        ours.0 / CALLS as f64,
        "stock tonic, empty handler",
        theirs.0 / CALLS as f64,
        Some(0.8),
    );

    let request =
        pb::StreamLayersRequest { start: Some(workload::square(250, 250)), ..layers(500, 399) };
    let [ours, theirs] = race("StreamLayers", &framed(&request), &["-n", "1"]);
    assert!([ours.1, theirs.1].iter().all(|bytes| bytes / 400 / 1_000 == 2_000));
    table::row(
        "400 layers of 500x500 (800 MB)",
        ours.0,
        "stock tonic, as many doubles",
        theirs.0,
        Some(0.8),
    );
}

/// The seconds that h2load took, and the bytes of the replies.
fn load(url: &str, rpc: &str, request: &[u8], flags: &[&str]) -> (f64, u64) {
    let body = format!("{}/request.bin", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&body, request).unwrap();
    let mut h2load = Command::new("h2load");
    h2load
        .args(["-H", "content-type: application/grpc", "-H", "te: trailers", "-d", &body])
        .args(flags);
    let report = peer::output(h2load.arg(format!("{url}/knight.v1.KnightService/{rpc}")), "");

    let time = report
        .split_once("finished in ")
        .and_then(|(_, rest)| rest.split_once("s,"))
        .expect("a time")
        .0;
    let seconds = time
        .strip_suffix('m')
        .map_or_else(|| time.parse().unwrap(), |millis| millis.parse::<f64>().unwrap() / 1e3);
    let bytes = report
        .split_once(") data")
        .and_then(|(before, _)| before.rsplit_once('('))
        .expect("a size")
        .1;
    (seconds, bytes.parse().unwrap())
}
