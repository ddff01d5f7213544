//! How time and memory grow when a job is made ten times as large.

use crate::support::requests::{board, layers};
use crate::support::{Client, Server, pb};
use crate::{every_start, table, tour, workload};

/// Sides of boards whose areas differ ten times.
const SIDES: [i64; 2] = [1_000, 3_162];

pub async fn report() {
    println!("\n| Job | Time | Grew | The job grew | Peak memory |\n|---|---|---|---|---|");
    let routes = [30_000, 300_000].map(|side| workload::corner_to_corner(board(side), side));
    let mazes = SIDES.map(|side| workload::corner_to_corner(workload::maze(side), side));
    let terrains = SIDES.map(|side| workload::corner_to_corner(workload::with_costs(side), side));
    for (job, requests) in [
        ("Open route, 20,000 → 200,000 squares", routes),
        ("Blocked route, 10^6 → 10^7 squares", mazes),
        ("Route with costs, 10^6 → 10^7 squares", terrains),
    ] {
        row(job, 10.0, requests, async |client, request| {
            assert!(client.find_path(request).await.unwrap().get_ref().reachable());
        })
        .await;
    }
    row(
        "Batch from one start on 1000x1000, 10^4 → 10^5 queries",
        10.0,
        [100, 10].map(batch),
        async |client, request| {
            client.batch_find_paths(request).await.unwrap();
        },
    )
    .await;
    row("Closed tour, 10^5 → 10^6 squares", 10.0, [316, 1_000], async |client, side| {
        let request = tour::request(board(side), true);
        assert!(client.find_tour(request).await.unwrap().get_ref().exists());
    })
    .await;
    row(
        "Duel with 1% fixed colours, 10^6 → 10^7 squares",
        10.0,
        SIDES.map(workload::pinned),
        async |client, request| {
            client.build_duel_board(request).await.unwrap();
        },
    )
    .await;
    walks().await;
}

/// From one square of a board with blocks to one square in every `gap`.
fn batch(gap: usize) -> pb::BatchFindPathsRequest {
    let query = |at: i64| pb::Query {
        start: Some(workload::square(400, 333)),
        target: Some(workload::square(at / 1_000, at % 1_000)),
    };
    let (board, queries) =
        (workload::strewn(1_000, 1_000, 20), (0..1_000_000).step_by(gap).map(query));
    pb::BatchFindPathsRequest {
        board: Some(board),
        queries: queries.collect(),
        ..Default::default()
    }
}

async fn walks() {
    for (job, requests) in [
        (
            "Survivals from every start, 10^5 → 10^6 squares",
            [316, 1_000].map(every_start::survivals),
        ),
        (
            "Mean steps from every start, 10^5 → 10^6 squares",
            [316, 1_000].map(every_start::hitting_times),
        ),
    ] {
        row(job, 10.0, requests, async |client, request| {
            _ = client.map_walks(request).await.unwrap();
        })
        .await;
    }
    row(
        "Mean steps, 10^6 → 10^7 squares",
        10.0,
        SIDES.map(workload::means),
        async |client, request| {
            client.analyze_walk(request).await.unwrap();
        },
    )
    .await;
    // The steps that a walk takes to settle grow with the area too.
    row("Layer 10^18, 10^4 → 10^5 squares", 100.0, [100, 316], async |client, side| {
        _ = workload::last_layer(client, workload::square(0, 1), side, 10_i64.pow(18)).await;
    })
    .await;
    row("Layer 300 of 300x300 → 3,000 of 300x300", 10.0, [300, 3_000], async |client, steps| {
        _ = workload::last_layer(client, workload::square(0, 1), 300, steps).await;
    })
    .await;
    // It takes a number of sweeps in proportion to the side.
    row(
        "Survival after 10^9 steps, 10^6 → 10^7 squares",
        31.6,
        SIDES.map(workload::survival),
        async |client, request| {
            client.compute_survival(request).await.unwrap();
        },
    )
    .await;
    row(
        "Every layer of 200x200, 100 → 10,000 steps",
        100.0,
        [100, 10_000],
        async |client, steps| {
            let request = pb::StreamLayersRequest {
                start: Some(workload::square(100, 100)),
                ..layers(200, steps)
            };
            let mut stream = client.stream_layers(request).await.unwrap().into_inner();
            while stream.message().await.unwrap().is_some() {}
        },
    )
    .await;
}

/// Runs the two sizes of a job, each on a fresh server with one compute thread.
async fn row<T>(job: &str, growth: f64, sizes: [T; 2], run: impl AsyncFn(&mut Client, T)) {
    let (mut times, mut peaks) = (Vec::new(), Vec::new());
    for size in sizes {
        let server = Server::start(&["--threads=1", "--max-request-bytes=16MiB"]);
        let mut client = workload::client(&server).await;
        times.push(table::timed(run(&mut client, size)).await.0);
        peaks.push(server.peak_mib());
    }
    let [small, large] = [times[0], times[1]].map(table::time);
    println!(
        "| {job} | {small} → {large} | {:.1}x | {growth}x | {:.0} → {:.0} MiB |",
        times[1] / times[0],
        peaks[0],
        peaks[1]
    );
}
