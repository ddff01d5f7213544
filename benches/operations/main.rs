//! How the server behaves under strain, measured from outside: `cargo bench --bench operations`.
//!
//! Each figure is printed with its target. Memory is read from `/proc`, so this needs Linux.
//! With `-- load` it measures only how the server shares itself out.

mod load;
mod report;
#[path = "../../tests/support/mod.rs"]
mod support;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use report::{milliseconds, report};
use rustix::process::Signal;
use support::requests::{UNLIMITED, board, endless, heavy, heavy_calls, map, path, square};
use support::wire::{Wire, field, frame, framed};
use support::{Server, pb};
use tokio::net::TcpStream;
use tokio::time::sleep;
use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

#[tokio::main]
async fn main() -> ExitCode {
    println!("| Figure | Measured | Target |\n|---|---|---|");
    if std::env::args().any(|argument| argument == "load") {
        load::measure().await;
        return support::verdict::exit_code();
    }
    at_rest().await;
    beside_heavy_calls().await;
    load::measure().await;
    stopping().await;
    for (pool, size) in [(2048, 500), (256, 500), (256, 100)] {
        stalled_readers(pool, size).await;
    }
    empty_elements().await;
    shutdown().await;
    support::verdict::exit_code()
}

async fn at_rest() {
    let server = Server::start(&[]);
    server.client().await.find_path(path("A1", "H8")).await.unwrap();
    report("Memory at rest, after one call", server.peak_mib(), 20.0, "MiB");
}

async fn beside_heavy_calls() {
    let server = Server::start(&[UNLIMITED]);
    let load = heavy_calls(&server.client().await, 8);
    server.metric_reaches("knight_open_calls", 8).await;
    let mut client = server.client().await;
    let mut health = HealthClient::new(server.channel().await);

    let checks = slowest(async || _ = health.check(HealthCheckRequest::default()).await.unwrap());
    report("Slowest of 500 health checks beside 8 heavy calls", checks.await, 100.0, "ms");
    let paths = slowest(async || _ = client.find_path(path("A1", "H8")).await.unwrap());
    report("Slowest of 500 small paths beside 8 heavy calls", paths.await, 100.0, "ms");
    assert_eq!(server.metric("knight_open_calls ComputeSurvival"), load.len() as u64);
}

async fn slowest(mut call: impl AsyncFnMut()) -> f64 {
    let mut slowest = Duration::ZERO;
    for _ in 0..500 {
        // A server that has gone to sleep is slower to answer than one that is kept busy.
        sleep(Duration::from_millis(2)).await;
        let began = Instant::now();
        call().await;
        slowest = slowest.max(began.elapsed());
    }
    milliseconds(slowest)
}

/// One long call for each kind of solver, as an RPC and its framed request.
fn long_calls() -> [(&'static str, &'static str, Vec<u8>); 5] {
    let count = pb::FindPathRequest {
        board: Some(board(30_000)),
        count_paths: true,
        max_squares: Some(0),
        ..path("A1", "ZZZ30000")
    };
    let pins = |column| {
        let pin =
            move |n| pb::Square { row: Some(n), column: Some(n * column % 2_000), ..square("") };
        (1..2_000).filter(|n| n * 6 % 2_000 != 0).map(pin).collect()
    };
    let duel = pb::BuildDuelBoardRequest {
        board: Some(board(2_000)),
        white: pins(7),
        black: pins(13),
        window: Some(pb::Window { rows: 1, columns: 1, ..Default::default() }),
        leaper: None,
    };
    let (board, steps) =
        (Some(pb::Board { blocked: vec![square("B3")], ..board(1_500) }), Some(1_000_000_000));
    let survival = pb::ComputeSurvivalRequest { board, steps, exact: false, ..heavy() };
    let stream = pb::StreamLayersRequest { first_step: 1_000_000_000, ..endless(500) };
    [
        ("a count of routes", "FindPath", framed(&count)),
        ("a duel with fixed colours", "BuildDuelBoard", framed(&duel)),
        ("a long survival", "ComputeSurvival", framed(&survival)),
        ("an exact survival", "ComputeSurvival", framed(&heavy())),
        ("a stream", "StreamLayers", framed(&stream)),
    ]
}

/// The time from a cancel, or from a deadline, until the call holds no thread and no memory.
async fn stopping() {
    let server = Server::start(&[UNLIMITED]);
    let wire = Wire::connect(server.address).await;
    for (name, rpc, request) in long_calls() {
        let mut worst = Duration::ZERO;
        for (round, after) in [20, 50, 100, 150, 200, 250].into_iter().enumerate() {
            let ended = Instant::now() + Duration::from_millis(after);
            if round % 2 == 0 {
                let (_response, mut upload) = wire.begin(rpc, &[]).await;
                upload.send_data(request.clone().into(), true).unwrap();
                tokio::time::sleep_until(ended.into()).await;
                assert_eq!(server.metric("knight_open_calls"), 1, "{name} ended by itself");
                upload.send_reset(h2::Reason::CANCEL);
            } else {
                let timeout = format!("{after}m");
                let headers = [("grpc-timeout", timeout.as_bytes())];
                let status = wire.status(rpc, &headers, request.clone()).await;
                assert_eq!(status.code(), Code::DeadlineExceeded, "{name}: {status}");
            }
            server.at_rest().await;
            worst = worst.max(ended.elapsed());
        }
        let figure = format!("Stopping {name}, slowest of 3 cancels and 3 deadlines");
        report(&figure, milliseconds(worst), 50.0, "ms");
    }
}

async fn stalled_readers(pool_mib: u32, size: i64) {
    let pool = format!("--max-total-memory={pool_mib}MiB");
    let server = Server::start(&[UNLIMITED, &pool, "--max-call-memory=128MiB"]);
    let mut readers = Vec::new();
    for _ in 0..300 {
        // Each is a stock client on its own connection, with a window of 2 MiB.
        readers.push(server.client().await.stream_layers(endless(size)).await);
    }
    // Long enough for every producer to fill what it can.
    sleep(Duration::from_secs(3)).await;
    let mut client = server.client().await;
    client.find_path(path("A1", "H8")).await.expect("other calls go on");
    client.map_distances(map(100)).await.expect("other calls go on");

    let admitted = server.metric("knight_open_calls StreamLayers");
    let figure = format!(
        "Memory, 300 stalled readers of {size}x{size}, {pool_mib} MiB pool ({admitted} held)"
    );
    report(&figure, server.peak_mib(), f64::from(pool_mib) * 1.2, "MiB");
}

async fn empty_elements() {
    let server = Server::start(&[]);
    let wire = Wire::connect(server.address).await;
    let empty = |number| field(number, &[]).repeat(2_000_000);
    for (rpc, message) in [
        ("BatchFindPaths", empty(3)),
        ("FindPath", field(1, &empty(7))),
        ("ScoreDuelBoard", empty(1)),
    ] {
        assert_ne!(wire.status(rpc, &[], frame(0, &message)).await.code(), Code::Ok);
    }
    report("Memory, refusing two million empty elements", server.peak_mib(), 80.0, "MiB");
}

/// Every server has its default delay and grace, a health watch and a silent connection.
async fn shutdown() {
    for (figure, signal, calls, target) in [
        ("Exit after SIGTERM", Signal::TERM, 0, 30.0),
        ("Exit after SIGTERM, with a call that outlasts the grace", Signal::TERM, 1, 30.0),
        ("Exit after Ctrl-C, with the same", Signal::INT, 1, 1.0),
    ] {
        let mut server = Server::start(&[UNLIMITED]);
        let _silent = TcpStream::connect(server.address).await.unwrap();
        let mut health = HealthClient::new(server.channel().await);
        let _watch = health.watch(HealthCheckRequest::default()).await.unwrap();
        let _load = heavy_calls(&server.client().await, calls);
        server.metric_reaches("knight_busy_threads", calls as u64).await;

        let began = Instant::now();
        server.signal(signal);
        assert!(server.exit().await.success());
        report(figure, began.elapsed().as_secs_f64(), target, "s");
    }
}
