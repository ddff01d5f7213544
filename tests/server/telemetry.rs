//! Metrics and logs.

use prost::Message;
use serde_json::Value;
use tonic::Code;

use crate::support::Server;
use crate::support::requests::{UNLIMITED, batch, heavy, heavy_calls, layers, map, path};
use crate::support::wire::{Wire, frame, framed, frames};

const TRACEPARENT: &str = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
const IDS: &[(&str, &[u8])] = &[("traceparent", TRACEPARENT.as_bytes()), ("x-request-id", b"r-17")];

#[tokio::test]
async fn calls_are_counted_by_method_and_status() {
    let server = Server::start(&[]);
    let wire = Wire::connect(server.address).await;
    let request = layers(100, 9);
    let (body, _) = wire.send("StreamLayers", &[], framed(&request)).await.finish().await.unwrap();
    let sent: usize = frames(&body).iter().map(|(_, message)| message.len()).sum();
    for target in ["B3", "H8", "Z9"] {
        wire.status("FindPath", &[], framed(&path("A1", target))).await;
    }
    wire.status("Castle", &[], frame(0, &[])).await;
    server.at_rest().await;

    let sizes = "total_compressed_message_size_bytes_sum StreamLayers";
    for (series, value) in [
        (r#"started_total grpc_method="knight.v1.KnightService/FindPath""#.into(), 3),
        (r#"duration_seconds_count FindPath grpc_status="OK""#.into(), 2),
        (r#"duration_seconds_count FindPath grpc_status="INVALID_ARGUMENT""#.into(), 1),
        (r#"duration_seconds_count grpc_method="other" UNIMPLEMENTED"#.into(), 1),
        (format!("rcvd_{sizes}"), request.encoded_len()),
        (format!("sent_{sizes}"), sent),
    ] {
        assert_eq!(server.metric(&format!("grpc_server_call_{series}")), value as u64, "{series}");
    }
    assert_eq!(server.metric("knight_layers_sent_total"), 10);
    assert_eq!(server.metric("knight_memory_limit_bytes"), 2 << 30);
    assert_eq!(server.metric(concat!("knight_build_info ", env!("CARGO_PKG_VERSION"))), 1);
}

#[tokio::test]
async fn json_logs_carry_the_ids_of_a_call() {
    let server = Server::start(&["--log-format=json", "--log-level=debug"]);
    let wire = Wire::connect(server.address).await;
    wire.status("FindPath", IDS, framed(&path("A1", "B3"))).await;
    let line: Value = serde_json::from_str(&server.logged("FindPath").await).unwrap();
    assert_eq!(line["traceparent"], TRACEPARENT);
    assert_eq!(line["x-request-id"], "r-17");
    assert_eq!(line["status"], "OK");
    assert!(server.log().iter().all(|line| serde_json::from_str::<Value>(line).is_ok()));
}

#[tokio::test]
async fn a_line_tells_the_call_that_waited_from_the_call_that_computed() {
    let server =
        Server::start(&[UNLIMITED, "--threads=1", "--log-format=json", "--log-level=debug"]);
    let line = async |words| serde_json::from_str::<Value>(&server.logged(words).await).unwrap();
    let number = |line: &Value, field| line[field].as_f64().unwrap();
    let wire = Wire::connect(server.address).await;
    let load = heavy_calls(&server.client().await, 1);
    server.metric_reaches("knight_busy_threads", 1).await;
    wire.status("ComputeSurvival", &[("grpc-timeout", b"500m")], framed(&heavy())).await;
    drop(load);

    let (waited, computed) = (line("DEADLINE_EXCEEDED").await, line("CANCELLED").await);
    assert!(number(&waited, "queue_seconds") > number(&waited, "compute_seconds"), "{waited}");
    assert!(
        number(&computed, "compute_seconds") > number(&computed, "queue_seconds"),
        "{computed}"
    );
    assert!(number(&computed, "work") > number(&waited, "work"));
    assert_eq!(computed["request"], "board.size=100 start.name=A1 steps=30000 exact=true");
    assert_eq!(server.metric("knight_queue_duration_seconds_count ComputeSurvival"), 2);

    wire.status("BatchFindPaths", &[], framed(&batch(5_000))).await;
    let large = line("BatchFindPaths").await;
    assert_eq!(large["request"], "queries[5000]");
    assert!(number(&large, "memory_bytes") > 5_000.0 * 14.0, "{large}");
}

#[tokio::test]
async fn overload_is_a_warning_and_is_counted_by_reason() {
    let server = Server::start(&[UNLIMITED, "--threads=1", "--max-queue=0"]);
    let mut client = server.client().await;
    let _load = heavy_calls(&client, 1);
    server.metric_reaches("knight_busy_threads", 1).await;
    client.map_distances(map(500)).await.unwrap_err();
    let line = server.logged("MapDistances").await;
    assert!(line.contains("WARN") && line.contains("queue is full"), "{line}");
    assert_eq!(server.metric("knight_refusals_total queue_full"), 1);
    assert_eq!(server.metric("knight_refusals_total"), 1);
}

#[tokio::test]
async fn by_default_a_failure_is_logged_and_a_quick_answer_is_not() {
    let server = Server::start(&[]);
    let wire = Wire::connect(server.address).await;
    wire.status("FindPath", &[], framed(&path("A1", "B3"))).await;
    wire.status("FindPath", IDS, framed(&path("A1", "Z9"))).await;
    let line = server.logged("FindPath").await;
    for part in ["INVALID_ARGUMENT", TRACEPARENT, r#"x-request-id="r-17""#, "Z9"] {
        assert!(line.contains(part), "{line}");
    }
}

#[tokio::test]
async fn a_client_cannot_forge_a_line_or_a_field() {
    for format in ["--log-format=text", "--log-format=json"] {
        let server = Server::start(&[format]);
        let before = server.log().len();
        let wire = Wire::connect(server.address).await;
        let id = [("x-request-id", "x\" status=\"OK\u{9b}31m\tforged".as_bytes())];
        let request = framed(&path("A1", "\nERROR forged\r\x1b[2J"));
        assert_eq!(wire.status("FindPath", &id, request).await.code(), Code::InvalidArgument);
        server.logged("FindPath").await;
        wire.status("Castle", &[], frame(0, &[])).await;
        server.logged("UNIMPLEMENTED").await;

        let log = server.log();
        assert_eq!(log.len(), before + 2, "{log:#?}");
        let line = &log[before];
        assert_eq!(line.matches("forged").count(), 2, "{line}");
        assert!(!line.contains(|c: char| c.is_ascii_control()), "{line}");
        assert!(!line.contains(r#"status="OK"#), "{line}");
    }
}
