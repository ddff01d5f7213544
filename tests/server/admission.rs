//! A full server says so, and goes on with what it can.

use tonic::{Code, Status};
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_types::StatusExt;

use crate::discovery::health;
use crate::support::requests::{UNLIMITED, endless, heavy_calls, layers, map, path, silent};
use crate::support::{Server, pb};

#[track_caller]
pub fn assert_worth_retrying(status: &Status, words: &str) {
    assert_eq!(status.code(), Code::Unavailable, "{status}");
    assert!(status.message().contains(words), "{status}");
    let delay = status.get_details_retry_info().unwrap().retry_delay.unwrap();
    let pushback = status.metadata().get("grpc-retry-pushback-ms").unwrap();
    assert_eq!(pushback, delay.as_millis().to_string().as_str());
}

#[tokio::test]
async fn beyond_the_queue_calls_are_unavailable_but_small_ones_go_on() {
    let server = Server::start(&[UNLIMITED, "--threads=1", "--max-queue=2"]);
    let mut client = server.client().await;
    let load = heavy_calls(&client, 3);
    server.metric_reaches("knight_queued_calls", 2).await;
    assert_eq!(server.metric("knight_busy_threads"), 1);

    assert_worth_retrying(&client.map_distances(map(500)).await.unwrap_err(), "queue is full");
    assert_worth_retrying(&client.stream_layers(endless(8)).await.unwrap_err(), "queue is full");

    assert_eq!(health(&server.channel().await, "").await, Ok(ServingStatus::Serving));
    assert_eq!(client.find_path(path("A1", "H8")).await.unwrap().get_ref().moves, Some(6));
    assert!(client.stream_layers(layers(3, 3)).await.is_ok());
    let hopeless = client.map_distances(map(1_000_000)).await.unwrap_err();
    assert_eq!(hopeless.code(), Code::ResourceExhausted);

    drop(load);
    server.at_rest().await;
    assert!(client.map_distances(map(500)).await.is_ok());
}

#[tokio::test]
async fn a_queued_call_runs_when_a_thread_comes_free() {
    let server = Server::start(&[UNLIMITED, "--threads=1"]);
    let load = heavy_calls(&server.client().await, 1);
    server.metric_reaches("knight_busy_threads", 1).await;
    let queued = heavy_calls(&server.client().await, 1);
    server.metric_reaches("knight_queued_calls", 1).await;
    drop(load);
    server.metric_reaches("knight_queued_calls", 0).await;
    assert_eq!(server.metric("knight_busy_threads"), 1);
    drop(queued);
    server.at_rest().await;
}

#[tokio::test]
async fn a_busy_stream_shares_its_thread_and_stops_when_cancelled() {
    let server = Server::start(&[UNLIMITED, "--threads=1"]);
    let mut client = server.client().await;
    let stream = client.stream_layers(silent()).await.unwrap();
    assert!(client.map_distances(map(500)).await.is_ok());
    drop(stream);
    server.at_rest().await;
}

#[tokio::test]
async fn a_full_memory_pool_is_unavailable_and_a_call_too_large_is_exhausted() {
    let memory = ["--max-total-memory=64MiB", "--max-call-memory=32MiB"];
    let server = Server::start(&[&[UNLIMITED, "--stall-timeout=1h"], &memory[..]].concat());
    let mut streams = Vec::new();
    let refusal = loop {
        match server.client().await.stream_layers(endless(400)).await {
            Ok(stream) => streams.push(stream),
            Err(status) => break status,
        }
        assert!(streams.len() < 50, "the pool has no end");
    };
    assert_worth_retrying(&refusal, "memory");
    assert!(server.metric("knight_memory_used_bytes") <= 64 << 20);

    let mut client = server.client().await;
    assert!(client.map_distances(map(100)).await.is_ok(), "smaller calls go on");
    let mut large = endless(5_000);
    large.window = Some(pb::Window { rows: 1, columns: 1, ..Default::default() });
    let refusal = client.stream_layers(large).await.unwrap_err();
    assert_eq!(refusal.code(), Code::ResourceExhausted);
    assert!(refusal.message().contains("--max-call-memory"), "{refusal}");

    drop(streams);
    server.at_rest().await;
    assert!(client.stream_layers(endless(400)).await.is_ok());
}
