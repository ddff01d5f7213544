//! What each RPC is charged, against what it takes. Limits and turns rest on the charge, so it must
//! be near the time and not below the memory.

use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage};
use serde_json::{Value, json};

use crate::support::verdict::{judge, median};
use crate::support::wire::{Wire, frame};
use crate::support::{Server, eventually};
use crate::{table, workload};

/// How far the time may be from a nanosecond for each operation, either way.
const MOST_RATIO: f64 = 3.0;

/// What a process takes for any call: a thread's stack, buffers, and the code that it runs.
const OVERHEAD_MIB: f64 = 6.0;

fn at(row: i64, column: i64) -> Value {
    json!({ "row": row, "column": column })
}

/// For each RPC, an ordinary request and a lopsided one: narrow, or short with much to do.
fn cases() -> Vec<(&'static str, &'static str, Value)> {
    let maze = |rows, columns| json!({ "grid": workload::strewn(rows, columns, 10).grid });
    let strip = |columns| json!({ "rows": 4, "columns": columns, "blocked": [at(1, 5)] });
    let (square, start) = (|side| json!({ "size": side }), at(0, 0));
    let window = |rows, columns| json!({ "rows": rows, "columns": columns });
    let rook = json!({ "fen": "r999999", "attacked_by": "SIDE_BLACK" });
    let queens = json!({ "fen": vec!["q199"; 200].join("/"), "attacked_by": "SIDE_BLACK" });
    let targets = |count| (1..=count).map(|it| at(it * 3 / 8, it * 3 % 8)).collect::<Vec<_>>();
    let queries = |count: i64, side: i64| {
        (0..count).map(|it| json!({ "start": at(it % side, 0), "target": at(it * 7 % side, it % (side - 1)) })).collect::<Vec<_>>()
    };
    let shuttle: Vec<_> = (0..100_000).map(|it| at(it % 2, it % 2 * 2)).collect();
    let (ordinary, lopsided) = ("ordinary", "lopsided");
    vec![
        (
            "FindPath",
            ordinary,
            json!({ "board": maze(2_000, 2_000), "start": start, "target": at(1_999, 1_999) }),
        ),
        ("FindPath", lopsided, json!({ "board": rook, "start": at(0, 5), "target": at(0, 9) })),
        (
            "BatchFindPaths",
            ordinary,
            json!({ "board": maze(100, 100), "queries": queries(10_000, 100) }),
        ),
        ("BatchFindPaths", lopsided, json!({ "queries": queries(100_000, 8) })),
        ("MapDistances", ordinary, json!({ "board": maze(1_000, 1_000), "start": start })),
        ("MapDistances", lopsided, json!({ "board": strip(200_000), "start": start })),
        ("CheckPath", ordinary, json!({ "path": [start], "targets": targets(16) })),
        ("CheckPath", lopsided, json!({ "path": shuttle })),
        ("VisitSquares", ordinary, json!({ "start": start, "targets": targets(17) })),
        (
            "VisitSquares",
            lopsided,
            json!({ "board": strip(20_000), "start": start, "targets": [at(0, 19_999), at(3, 9)], "count_paths": true }),
        ),
        ("FindTour", ordinary, json!({ "board": square(1_000), "closed": true })),
        ("FindTour", lopsided, json!({ "board": { "rows": 3, "columns": 1_000 }, "closed": true })),
        ("MakePuzzles", ordinary, json!({ "pieces": "PPPPPPPP", "unique": true, "count": 2_000 })),
        ("MakePuzzles", lopsided, json!({ "target_count": 8, "min_moves": 19, "count": 5 })),
        ("DescribeBoard", ordinary, json!({ "board": queens })),
        (
            "BuildDuelBoard",
            ordinary,
            json!({ "board": square(1_000), "white": [start], "black": [at(500, 500)] }),
        ),
        ("BuildDuelBoard", lopsided, json!({ "board": { "rows": 1_000_000, "columns": 1 } })),
        ("ScoreDuelBoard", ordinary, json!({ "grid": vec!["WB".repeat(1_000); 2_000] })),
        ("ScoreDuelBoard", lopsided, json!({ "grid": vec!["WBW"; 500_000] })),
        (
            "ComputeSurvival",
            ordinary,
            json!({ "board": square(1_000), "start": start, "steps": 1e9 }),
        ),
        ("ComputeSurvival", lopsided, json!({ "start": start, "steps": 10_000, "exact": true })),
        ("StreamLayers", ordinary, json!({ "board": square(500), "start": start, "steps": 100 })),
        (
            "StreamLayers",
            lopsided,
            json!({ "board": strip(100_000), "start": start, "steps": 5_000, "stride": 5_000, "window": window(1, 1) }),
        ),
        ("AnalyzeWalk", ordinary, json!({ "board": square(1_000), "start": start })),
        ("AnalyzeWalk", lopsided, json!({ "board": strip(200_000), "start": start })),
        ("MapWalks", ordinary, json!({ "board": square(700), "steps": 1_000 })),
        ("MapWalks", lopsided, json!({ "board": strip(100_000) })),
    ]
}

pub async fn report() {
    println!("\n| RPC | Request | Time | For each operation | Memory charged | Resident |");
    println!("|---|---|---|---|---|---|");
    let descriptors = tonic::include_file_descriptor_set!("knight.v1");
    let service = DescriptorPool::decode(&descriptors[..]).unwrap().services().next().unwrap();
    for (rpc, kind, request) in cases() {
        let input = service.methods().find(|it| it.name() == rpc).unwrap().input();
        let request = DynamicMessage::deserialize(input, request).unwrap().encode_to_vec();
        let mut rounds = Vec::new();
        for _ in 0..5 {
            rounds.push(measure(rpc, &request).await);
        }
        let [seconds, work, charged, resident] =
            [0, 1, 2, 3].map(|index| median(rounds.iter().map(|round| round[index]).collect()));
        let pace = seconds * 1e9 / work;
        println!(
            "| `{rpc}` | {kind} | {} | {pace:.2} ns{} | {charged:.0} MiB | {resident:.0} MiB{} |",
            table::time(seconds),
            judge((1.0 / MOST_RATIO..=MOST_RATIO).contains(&pace)),
            judge(resident <= charged + OVERHEAD_MIB)
        );
    }
}

/// The seconds and operations of one call on a fresh server, and its MiB as charged and as resident.
/// The time is that of the whole call, since the charge covers reading and sending too.
async fn measure(rpc: &str, request: &[u8]) -> [f64; 4] {
    let server = Server::start(&["--threads=1", "--log-format=json", "--log-level=debug"]);
    let wire = Wire::with_window(server.address, 1 << 24).await;
    let at_rest = server.peak_mib();
    // To keep a long reply would slow the client, and so the call.
    let mut reply = wire.send(rpc, &[], frame(0, request)).await.0.into_body();
    while let Some(data) = reply.data().await {
        reply.flow_control().release_capacity(data.unwrap().len()).unwrap();
    }
    let lines = || server.log().into_iter().map(|it| serde_json::from_str::<Value>(&it).unwrap());
    let line = eventually("the call's line", || lines().find(|it| it["work"].is_number())).await;
    assert_eq!(line["status"], "OK", "{line}");
    let [seconds, work, bytes] =
        ["seconds", "work", "memory_bytes"].map(|field| line[field].as_f64().unwrap());
    [seconds, work, bytes / f64::from(1 << 20), server.peak_mib() - at_rest]
}
