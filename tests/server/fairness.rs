//! Calls share the threads and the queue. The heavy calls here outlast any test, so whatever is
//! answered at the same time did not wait for them.

use std::collections::HashSet;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::timeout;
use tonic::Code;
use tonic_types::StatusExt;

use crate::admission::assert_worth_retrying;
use crate::support::requests::{UNLIMITED, batch, heavy_calls, layers, map};
use crate::support::wire::{Reply, Wire, framed};
use crate::support::{Client, EVENT_TIMEOUT, Server, eventually};

#[tokio::test]
async fn smaller_calls_and_streams_overtake_heavy_calls_even_on_their_connection() {
    let server = Server::start(&[UNLIMITED, "--threads=1"]);
    let mut client = server.client().await;
    let _load = heavy_calls(&client, 100);
    server.metric_reaches("knight_queued_calls", 99).await;

    let others = async {
        for size in [100, 1_000] {
            let moves = client.map_distances(map(size)).await.unwrap().into_inner().moves;
            assert_eq!(moves.len() as i64, size * size);
        }
        let mut stream = client.stream_layers(layers(100, 300)).await.unwrap().into_inner();
        for step in 0..=300 {
            assert_eq!(stream.message().await.unwrap().unwrap().step(), step);
        }
    };
    timeout(EVENT_TIMEOUT, others).await.expect("they get their share");
    assert_eq!(server.metric("knight_open_calls ComputeSurvival"), 100);
    assert_eq!(server.metric("knight_busy_threads"), 1);
}

#[tokio::test]
async fn a_long_call_finishes_under_an_endless_flood_of_short_ones() {
    let server = Server::start(&["--threads=1"]);
    let mut flood = JoinSet::new();
    for _ in 0..16 {
        let mut client = server.client().await;
        flood.spawn(async move { while client.map_distances(map(150)).await.is_ok() {} });
    }
    let mut client = server.client().await;
    let long = timeout(EVENT_TIMEOUT, client.map_distances(map(1_200))).await;
    assert_eq!(long.expect("it gets its share").unwrap().get_ref().moves.len(), 1_200 * 1_200);
    assert!(flood.try_join_next().is_none(), "the flood went on");
}

#[tokio::test]
async fn a_connection_that_has_filled_the_queue_makes_room_for_another() {
    for (queue, places) in [(None, 512), (Some("--max-queue=5"), 5)] {
        let server = Server::start(&[&[UNLIMITED, "--threads=1"], queue.as_slice()].concat());
        let mut greedy = heavy_calls(&server.client().await, 1 + places + 3);
        for _ in 0..3 {
            assert_worth_retrying(&greedy.join_next().await.unwrap().unwrap(), "queue is full");
        }

        let mut modest = heavy_calls(&server.client().await, 1);
        assert_worth_retrying(&greedy.join_next().await.unwrap().unwrap(), "queue is full");
        server.metric_reaches("knight_queued_calls", places as u64).await;
        assert!(server.client().await.map_distances(map(100)).await.is_ok());
        assert!(modest.try_join_next().is_none());
    }
}

#[tokio::test]
async fn a_burst_of_short_calls_is_answered_in_full() {
    let server = Server::start(&["--threads=1"]);
    let client = server.client().await;
    let call = |mut client: Client| async move { client.map_distances(map(150)).await.is_ok() };
    let calls: JoinSet<_> = std::iter::repeat_n(client, 500).map(call).collect();
    assert_eq!(calls.join_all().await, [true; 500]);
}

#[tokio::test]
async fn calls_that_do_not_fit_together_take_turns_at_the_memory() {
    let flags = ["--threads=4", "--max-total-memory=40MiB", "--max-call-memory=30MiB"];
    let server = Server::start(&flags);
    let expected = server.client().await.map_distances(map(1_000)).await.unwrap().into_inner();
    let mut calls = JoinSet::new();
    for _ in 0..12 {
        let mut client = server.client().await;
        calls.spawn(async move { client.map_distances(map(1_000)).await });
    }
    for answer in calls.join_all().await {
        assert!(answer.unwrap().into_inner() == expected);
    }
    server.at_rest().await;
}

#[tokio::test]
async fn waiting_requests_leave_room_for_a_call_to_run() {
    let server = Server::start(&["--max-total-memory=128MiB", "--max-call-memory=96MiB"]);
    let request = bytes::Bytes::from(framed(&batch(100_000)));
    let mut waiting = Vec::new();
    for _ in 0..100 {
        let wire = Wire::connect(server.address).await;
        let (response, mut upload) = wire.begin("BatchFindPaths", &[]).await;
        upload.send_data(request.slice(..100), false).unwrap();
        if waiting.is_empty() {
            server.metric_reaches("knight_memory_used_bytes", request.len() as u64 - 5).await;
        }
        waiting.push((response, upload));
    }
    eventually("a refusal", || {
        (server.metric("knight_refusals_total memory_full") > 50).then_some(())
    })
    .await;

    let (response, mut upload) = waiting.swap_remove(0);
    upload.send_data(request.slice(100..), true).unwrap();
    let reply = Reply(response.await.unwrap());
    assert_eq!(reply.finish().await.unwrap().1.code(), Code::Ok);
}

#[tokio::test]
async fn the_retry_delay_varies_and_grows_with_the_backlog() {
    let server = Server::start(&[UNLIMITED, "--threads=1", "--max-queue=0"]);
    let mut client = server.client().await;
    let _load = heavy_calls(&client, 1);
    server.metric_reaches("knight_busy_threads", 1).await;

    let mut delays = HashSet::new();
    let growth = async {
        while delays.len() < 20 || delays.iter().all(|&delay| delay < Duration::from_secs(1)) {
            let refusal = client.map_distances(map(500)).await.unwrap_err();
            assert_worth_retrying(&refusal, "queue is full");
            delays.insert(refusal.get_details_retry_info().unwrap().retry_delay.unwrap());
        }
    };
    timeout(EVENT_TIMEOUT, growth).await.expect("the delay reaches a second");
    let allowed = Duration::from_millis(125)..=Duration::from_millis(7_500);
    assert!(delays.iter().all(|delay| allowed.contains(delay)), "{delays:?}");
}
