//! How the server shares its threads, its queue and its memory among callers.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use bytes::Bytes;
use tokio::runtime::Builder;
use tokio::task::JoinSet;
use tokio::time::sleep;
use tonic::Code;
use tonic_types::StatusExt;

use crate::report::{milliseconds, report};
use crate::support::requests::{UNLIMITED, batch, board, heavy, heavy_calls, layers, map};
use crate::support::verdict::medians;
use crate::support::wire::{Reply, Wire, framed};
use crate::support::{Server, pb};

pub async fn measure() {
    short_calls().await;
    stream_beside_busy_clients().await;
    burst().await;
    overload("batches of 100,000", "BatchFindPaths", framed(&batch(100_000)).into()).await;
    overload("maps of 1400x1400", "MapDistances", framed(&map(1_400)).into()).await;
    thread_bound().await;
}

/// How a client of [`Crowd`] takes `UNAVAILABLE`.
#[derive(Clone, Copy)]
enum Retry {
    AfterDelay,
    AtOnce,
}

/// Clients, each on a connection of its own, that repeat one call until this is dropped.
struct Crowd {
    answered: Arc<AtomicU64>,
    clients: JoinSet<()>,
}

impl Crowd {
    async fn start(
        server: &Server,
        size: usize,
        rpc: &'static str,
        request: &Bytes,
        retry: Retry,
    ) -> Self {
        let mut crowd = Self { answered: Arc::default(), clients: JoinSet::new() };
        for _ in 0..size {
            let wire = Wire::with_window(server.address, 4 << 20).await;
            let (request, answered) = (request.clone(), Arc::clone(&crowd.answered));
            crowd.clients.spawn(async move {
                loop {
                    let (response, mut upload) = wire.begin(rpc, &[]).await;
                    upload.send_data(request.clone(), true).unwrap();
                    let (_, status) = Reply(response.await.unwrap()).finish().await.unwrap();
                    match (status.code(), retry) {
                        (Code::Ok, _) => _ = answered.fetch_add(1, Relaxed),
                        (Code::Unavailable, Retry::AtOnce) => {}
                        (Code::Unavailable, Retry::AfterDelay) => {
                            sleep(status.get_details_retry_info().unwrap().retry_delay.unwrap())
                                .await;
                        }
                        _ => panic!("{status}"),
                    }
                }
            });
        }
        crowd
    }

    /// Answers a second, since the start.
    async fn rate(mut self) -> f64 {
        let time = Duration::from_secs(5);
        sleep(time).await;
        assert!(self.clients.try_join_next().is_none(), "a client failed");
        self.answered.load(Relaxed) as f64 / time.as_secs_f64()
    }
}

/// The slowest and the median of 100 maps, each of a few milliseconds.
async fn time_short_calls(wire: Arc<Wire>) -> (f64, f64) {
    let mut times = Vec::new();
    for _ in 0..100 {
        sleep(Duration::from_millis(10)).await;
        let began = Instant::now();
        assert_eq!(wire.status("MapDistances", &[], framed(&map(300))).await.code(), Code::Ok);
        times.push(milliseconds(began.elapsed()));
    }
    times.sort_by(f64::total_cmp);
    (times[99], times[50])
}

async fn short_calls() {
    let server = Server::start(&[UNLIMITED]);
    // The timed client has a thread of its own, or it would wait for the other clients' uploads.
    let thread = Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
    let wire = Arc::new(thread.spawn(Wire::with_window(server.address, 4 << 20)).await.unwrap());
    let time = async || thread.spawn(time_short_calls(Arc::clone(&wire))).await.unwrap();
    let (_, alone) = time().await;
    let measure = async |load: &str| {
        let [slowest, median] = medians(3, async || time().await.into()).await;
        let figure =
            format!("Slowest of 100 calls of {alone:.1} ms {load} (median {median:.1} ms)");
        report(&figure, slowest, 100.0, "ms");
    };

    let load = heavy_calls(&server.client().await, 140);
    measure("just after 140 heavy calls").await;
    drop(load);
    for (load, rpc, request) in [
        ("beside 100 clients of large maps", "MapDistances", framed(&map(1_400))),
        ("beside 100 clients of large batches", "BatchFindPaths", framed(&batch(100_000))),
    ] {
        server.at_rest().await;
        let _crowd = Crowd::start(&server, 100, rpc, &request.into(), Retry::AfterDelay).await;
        measure(load).await;
    }
    thread.shutdown_background();
}

async fn stream_beside_busy_clients() {
    let server = Server::start(&[UNLIMITED]);
    let wire = Wire::with_window(server.address, 4 << 20).await;
    let time = async || {
        let began = Instant::now();
        assert_eq!(
            wire.status("StreamLayers", &[], framed(&layers(200, 50))).await.code(),
            Code::Ok
        );
        milliseconds(began.elapsed())
    };
    let alone = time().await.min(time().await);
    let _load = [heavy_calls(&server.client().await, 4), heavy_calls(&server.client().await, 4)];
    server.metric_reaches("knight_open_calls", 8).await;
    report(
        &format!("A stream of {alone:.0} ms beside two busy clients"),
        medians(5, async || [time().await]).await[0],
        500.0,
        "ms",
    );
}

async fn burst() {
    let server = Server::start(&[]);
    let mut calls = JoinSet::new();
    for mut client in std::iter::repeat_n(server.client().await, 500) {
        calls.spawn(async move { client.map_distances(map(250)).await.is_err() });
    }
    let refused = calls.join_all().await.into_iter().filter(|&is_refused| is_refused).count();
    report("Refused, of 500 short calls sent at once", refused as f64, 0.0, "calls");
}

async fn overload(name: &str, rpc: &'static str, request: Bytes) {
    let rate = async |clients, retry| {
        let server = Server::start(&["--max-total-memory=256MiB", "--max-call-memory=128MiB"]);
        Crowd::start(&server, clients, rpc, &request, retry).await.rate().await
    };
    let [two, four, eager, patient] = medians(3, async || {
        [
            rate(2, Retry::AtOnce).await,
            rate(4, Retry::AtOnce).await,
            rate(100, Retry::AtOnce).await,
            rate(400, Retry::AfterDelay).await,
        ]
    })
    .await;
    let best = two.max(four);
    for (clients, rate, manner) in [(100, eager, "at once"), (400, patient, "when told")] {
        let figure = format!(
            "Loss from {best:.0} {name} a second, with a 256 MiB pool and {clients} clients that \
             retry {manner}"
        );
        report(&figure, 100.0 * (1.0 - rate / best), 50.0, "%");
    }
}

/// The processor time of all threads, in seconds.
fn processor_time(server: &Server) -> f64 {
    let stat = std::fs::read_to_string(format!("/proc/{}/stat", server.id())).unwrap();
    let ticks = stat.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<f64>().unwrap());
    ticks.sum::<f64>() / 100.0
}

async fn thread_bound() {
    let server = Server::start(&[UNLIMITED, "--threads=1"]);
    let walk = pb::ComputeSurvivalRequest {
        board: Some(board(1_000)),
        steps: Some(1_000),
        exact: false,
        ..heavy()
    };
    let (began, before) = (Instant::now(), processor_time(&server));
    Crowd::start(&server, 8, "ComputeSurvival", &framed(&walk).into(), Retry::AtOnce)
        .await
        .rate()
        .await;
    let used = (processor_time(&server) - before) / began.elapsed().as_secs_f64();
    report("Use of one core by 8 large walks under `--threads 1`", 100.0 * used, 105.0, "%");
}
