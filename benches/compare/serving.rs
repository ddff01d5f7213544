//! The cost of serving, under h2load: compared with a stock server that has nothing to do, TLS
//! compared with plaintext, and JSON compared with gRPC.

use std::process::Command;

use crate::stock::Stock;
use crate::support::certificates::Certificates;
use crate::support::requests::{layers, map, path};
use crate::support::verdict::medians;
use crate::support::wire::framed;
use crate::support::{Server, pb};
use crate::{peer, table, workload};

const CALLS: u64 = 10_000;
const GRPC: &str = "application/grpc";
const JSON: &str = "application/json";

/// How small calls are sent: so many connections, with so many calls at a time on each.
const CONCURRENCY: [(&str, [&str; 2]); 2] =
    [("128 calls at a time", ["-c8", "-m16"]), ("one call at a time", ["-c1", "-m1"])];

/// The calls that h2load makes.
struct Load<'a> {
    url: &'a str,
    rpc: &'a str,
    content_type: &'a str,
    request: &'a [u8],
}

pub async fn compare() {
    let (server, stock) = (Server::start(&[]), Stock::start());
    let files = Certificates::generate();
    let secure = Server::start(&[
        "--tls-cert",
        &files.path("server.pem"),
        "--tls-key",
        &files.path("server.key"),
    ]);
    let urls = [server.url(), stock.url.clone(), format!("https://{}", secure.address)];
    let on_each =
        |rpc, request| urls.each_ref().map(|url| Load { url, rpc, content_type: GRPC, request });

    let request = framed(&path("A1", "H8"));
    for (words, flags) in CONCURRENCY {
        let [ours, theirs, tls] = race(&on_each("FindPath", &request), CALLS, &flags).await;
        // A gRPC error is HTTP 200 too, but has no message: ours has seven squares, the stock one nothing.
        assert!(ours.1 > 70 && theirs.1 == 5 && tls.1 == ours.1);
        let work = format!("`FindPath` A1 to H8, {words}");
        table::row(&work, ours.0, "stock tonic, empty handler", theirs.0, Some(0.8));
        table::row("The same over TLS", tls.0, "ours in plaintext", ours.0, None);
    }

    let request =
        pb::StreamLayersRequest { start: Some(workload::square(250, 250)), ..layers(500, 399) };
    let [ours, theirs, tls] = race(&on_each("StreamLayers", &framed(&request)), 1, &[]).await;
    assert!([ours.1, theirs.1, tls.1].iter().all(|bytes| bytes / 400 / 1_000 == 2_000));
    table::row(
        "400 layers of 500x500 (800 MB)",
        ours.0,
        "stock tonic, as many doubles",
        theirs.0,
        Some(0.8),
    );
    table::row("The same over TLS", tls.0, "ours in plaintext", ours.0, None);
}

pub async fn json() {
    println!(
        "\n| Work | gRPC | JSON | Ratio | Bytes in gRPC | Bytes in JSON |\n|---|---|---|---|---|---|"
    );
    let server = Server::start(&[]);
    let url = &server.url();
    let row =
        async |work: &str, rpc, binary: &[u8], json: &str, calls, flags: &[&str]| {
            let loads = [(GRPC, binary), (JSON, json.as_bytes())]
                .map(|(content_type, request)| Load { url, rpc, content_type, request });
            let [(grpc, grpc_bytes), (json, json_bytes)] = race(&loads, calls, flags).await;
            assert!(grpc_bytes > 70, "the gRPC call failed");
            let ([one, other], ratio) = ([grpc, json].map(table::time), json / grpc);
            println!("| {work} | {one} | {other} | {ratio:.1}x | {grpc_bytes} | {json_bytes} |");
        };
    let (binary, json) =
        (framed(&path("A1", "H8")), r#"{"start":{"name":"A1"},"target":{"name":"H8"}}"#);
    for (words, flags) in CONCURRENCY {
        row(&format!("`FindPath` A1 to H8, {words}"), "FindPath", &binary, json, CALLS, &flags)
            .await;
    }
    let json = r#"{"board":{"size":1000},"start":{"name":"A1"}}"#;
    row("A map of 1000x1000", "MapDistances", &framed(&map(1_000)), json, 5, &[]).await;
    let json = r#"{"board":{"size":200},"start":{"name":"A1"},"steps":999}"#;
    row("1,000 layers of 200x200", "StreamLayers", &framed(&layers(200, 999)), json, 1, &[]).await;
}

/// The time of a call under each load, with the bytes of a reply.
async fn race<const N: usize>(
    loads: &[Load<'_>; N],
    calls: u64,
    flags: &[&str],
) -> [(f64, u64); N] {
    let mut bytes = [0; N];
    let times = medians(if calls == CALLS { 31 } else { 7 }, async || {
        let runs = loads.each_ref().map(|load| run(load, calls, flags));
        bytes = runs.map(|run| run.1);
        runs.map(|run| run.0)
    })
    .await;
    std::array::from_fn(|side| (times[side], bytes[side]))
}

/// The seconds that h2load took for each call, and the bytes of each reply.
fn run(
    &Load { url, rpc, content_type, request }: &Load<'_>,
    calls: u64,
    flags: &[&str],
) -> (f64, u64) {
    let body = format!("{}/request.bin", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&body, request).unwrap();
    let mut h2load = Command::new("h2load");
    h2load
        .args(["-H", &format!("content-type: {content_type}"), "-H", "te: trailers", "-d", &body])
        .arg(format!("-n{calls}"))
        .args(flags);
    let report = peer::output(h2load.arg(format!("{url}/knight.v1.KnightService/{rpc}")), "");
    assert!(report.contains(&format!("status codes: {calls} 2xx")), "{report}");

    let time = report
        .split_once("finished in ")
        .and_then(|(_, rest)| rest.split_once("s,"))
        .expect("a time")
        .0;
    let seconds: f64 = time
        .strip_suffix('m')
        .map_or_else(|| time.parse().unwrap(), |millis| millis.parse::<f64>().unwrap() / 1e3);
    let bytes = report
        .split_once(") data")
        .and_then(|(before, _)| before.rsplit_once('('))
        .expect("a size")
        .1;
    let bytes: u64 = bytes.parse().unwrap();
    assert!(bytes.is_multiple_of(calls), "the replies differ");
    (seconds / calls as f64, bytes / calls)
}
