//! Paused readers that share a connection's window with other calls, as they do behind a proxy.

use std::future::poll_fn;
use std::time::Duration;

use tokio::task::{JoinHandle, JoinSet};
use tokio::time::{sleep, timeout};
use tonic::Code;

use crate::support::requests::{layers, map, path};
use crate::support::wire::{Reply, Wire, framed, frames};
use crate::support::{EVENT_TIMEOUT, Server};

/// Well within the stall timeout, after which a full window is given up in any case.
const SOON: Duration = Duration::from_secs(15);
const CUT_OFF: &str = "knight_stalled_calls_total";

async fn like_linkerd(server: &Server) -> Wire {
    Wire::with_windows(server.address, 65_535, 1 << 20).await
}

/// All begin before any is answered, so none of them finds the window full.
async fn leave_unread(wire: &Wire, rpc: &str, request: Vec<u8>, count: usize) -> Vec<Reply> {
    let mut calls = Vec::new();
    for _ in 0..count {
        calls.push(wire.begin(rpc, &[]).await);
    }
    // Headers are read in order, so the server has seen them all once this is answered.
    assert_answered(wire, "FindPath", &path("A1", "H8")).await;
    let mut replies = Vec::new();
    for (response, mut upload) in calls {
        upload.send_data(request.clone().into(), true).unwrap();
        replies.push(Reply(response.await.unwrap()));
    }
    replies
}

/// Each has 8 MB to read.
async fn pause(wire: &Wire, readers: usize) -> Vec<Reply> {
    leave_unread(wire, "StreamLayers", framed(&layers(100, 99)), readers).await
}

async fn assert_answered(wire: &Wire, rpc: &str, request: &impl prost::Message) {
    let answer = timeout(SOON, wire.messages(rpc, framed(request))).await;
    assert!(!answer.expect("it is not held up").unwrap().is_empty());
}

async fn assert_whole(reply: Reply) {
    let (body, status) = reply.finish().await.unwrap();
    assert_eq!((frames(&body).len(), status.code()), (100, Code::Ok));
}

/// Like Envoy, this reader lets go of its bytes when it is reset.
async fn pause_until_reset(wire: &Wire) -> JoinHandle<h2::Reason> {
    let (response, mut upload) = wire.begin("StreamLayers", &[]).await;
    upload.send_data(framed(&layers(100, 99)).into(), true).unwrap();
    let response = response.await.unwrap();
    tokio::spawn(async move {
        let reason = poll_fn(|cx| upload.poll_reset(cx)).await.unwrap();
        drop(response);
        reason
    })
}

async fn assert_given_up(wire: Wire, within: Duration) {
    timeout(within, wire.connection).await.unwrap().unwrap().expect("it is told to go");
}

#[tokio::test]
async fn readers_leave_room_for_small_calls_even_if_none_is_cut_off() {
    let server = Server::start(&["--stall-timeout=10m"]);
    for readers in [16, 17, 200] {
        let wire = like_linkerd(&server).await;
        let _paused = pause(&wire, readers).await;
        // Together these are several times what is kept for them.
        for _ in 0..200 {
            assert_answered(&wire, "FindPath", &path("A1", "H8")).await;
            assert_answered(&wire, "StreamLayers", &layers(8, 3)).await;
        }
    }
}

/// Like Linkerd, this client keeps what it has not read of a stream that is reset.
#[tokio::test]
async fn a_small_call_is_answered_and_a_window_that_resets_do_not_free_is_given_up() {
    let server = Server::start(&[]);
    let wire = like_linkerd(&server).await;
    let paused = pause(&wire, 17).await;
    wait_until_still(&server).await;
    assert_answered(&wire, "FindPath", &path("A1", "H8")).await;
    assert_given_up(wire, SOON).await;
    assert_eq!(server.metric(CUT_OFF), paused.len() as u64);
}

#[tokio::test]
async fn a_window_that_ended_streams_hold_is_given_up() {
    let server = Server::start(&[]);
    let wire = Wire::with_windows(server.address, 2 << 20, 3 << 20).await;
    let mut whole = Vec::new();
    for _ in 0..3 {
        whole.push(wire.send("StreamLayers", &[], framed(&layers(100, 11))).await);
    }
    server.metric_reaches("knight_open_calls StreamLayers", 0).await;
    let last = pause(&wire, 1).await.remove(0);
    wait_until_still(&server).await;

    assert_answered(&wire, "FindPath", &path("A1", "H8")).await;
    assert_given_up(wire, SOON).await;
    assert_eq!(last.finish().await.unwrap_err().reason(), Some(h2::Reason::CANCEL));
    for reply in whole {
        assert_eq!(frames(&reply.finish().await.unwrap().0).len(), 12);
    }
}

#[tokio::test]
async fn the_longest_stalled_reader_gives_way_to_a_large_call() {
    let server = Server::start(&[]);
    let wire = Wire::with_windows(server.address, 2 << 20, 3 << 20).await;
    let older = pause_until_reset(&wire).await;
    wait_until_still(&server).await;
    let younger = pause(&wire, 1).await.remove(0);
    wait_until_still(&server).await;

    assert_answered(&wire, "MapDistances", &map(1_000)).await;
    assert_eq!(older.await.unwrap(), h2::Reason::CANCEL);
    let line = server.logged("filled its connection").await;
    assert!(line.contains("WARN"), "{line}");
    assert_whole(younger).await;
    assert_eq!(server.metric(CUT_OFF), 1);
}

#[tokio::test]
async fn streams_give_way_to_a_call_that_began_before_they_filled_the_window() {
    let server = Server::start(&[]);
    let wire = Wire::with_windows(server.address, 2 << 20, 3 << 20).await;
    let (response, mut upload) = wire.begin("MapDistances", &[]).await;
    let older = pause_until_reset(&wire).await;
    wait_until_still(&server).await;
    let _younger = pause(&wire, 1).await;
    wait_until_still(&server).await;

    upload.send_data(framed(&map(1_000)).into(), true).unwrap();
    let answer = timeout(SOON, Reply(response.await.unwrap()).finish()).await;
    assert_eq!(answer.expect("it is not held up").unwrap().1.code(), Code::Ok);
    assert_eq!(older.await.unwrap(), h2::Reason::CANCEL);
}

/// No event shows that a stream has filled its buffers, but only that its layers have stopped.
async fn wait_until_still(server: &Server) {
    let mut sent = None;
    while sent.replace(server.metric("knight_layers_sent_total")) != sent {
        sleep(Duration::from_millis(500)).await;
    }
}

#[tokio::test]
async fn readers_that_fill_a_window_and_go_on_are_not_cut_off() {
    let server = Server::start(&[]);
    let wire = Wire::with_windows(server.address, 2 << 20, 3 << 20).await;
    let paused = pause(&wire, 2).await;
    // A client that is frozen makes no new call.
    sleep(Duration::from_secs(2)).await;
    paused.into_iter().map(assert_whole).collect::<JoinSet<_>>().join_all().await;
    assert_eq!(server.metric(CUT_OFF), 0);
}

#[tokio::test]
async fn answers_that_fill_a_window_and_go_on_are_not_cut_off() {
    let server = Server::start(&[]);
    let wire = Wire::with_windows(server.address, 2 << 20, 3 << 20).await;
    let paused = leave_unread(&wire, "MapDistances", framed(&map(1_000)), 3).await;
    sleep(Duration::from_secs(2)).await;
    for answer in paused.into_iter().map(Reply::finish).collect::<JoinSet<_>>().join_all().await {
        assert_eq!(answer.unwrap().1.code(), Code::Ok);
    }
}

#[tokio::test]
async fn paused_readers_that_leave_room_hold_up_nobody() {
    let server = Server::start(&[]);
    // Together they hold half of the window, and the server has more than the rest ready for them.
    let wire = Wire::with_windows(server.address, 8 << 10, 1 << 20).await;
    let paused = pause(&wire, 64).await;
    assert_answered(&wire, "MapDistances", &map(500)).await;
    assert_eq!(server.metric("knight_open_calls StreamLayers"), paused.len() as u64);
}

#[tokio::test]
async fn a_cancelled_reader_returns_the_window_that_it_did_not_use() {
    let server = Server::start(&[]);
    let wire = like_linkerd(&server).await;
    for _ in 0..200 {
        let mut reply = pause(&wire, 1).await.remove(0);
        timeout(SOON, reply.0.body_mut().data()).await.expect("there is room").unwrap().unwrap();
    }
}

#[tokio::test]
async fn a_connection_that_stays_full_is_given_up_but_a_lone_reader_is_not() {
    const WIDE: u32 = 65 << 20;
    let server = Server::start(&[]);
    // One reader can fill this window, as it could an older Envoy's.
    let alone = Wire::with_windows(server.address, WIDE, WIDE).await;
    let lone = alone.send("StreamLayers", &[], framed(&layers(300, 99))).await;
    wait_until_still(&server).await;
    assert_answered(&alone, "FindPath", &path("A1", "H8")).await;

    // This peer grants more only when it has been sent all that it granted.
    let exact = Wire::with_windows(server.address, WIDE, WIDE).await;
    let mut waiting = exact.send("StreamLayers", &[], framed(&layers(300, 99))).await;
    wait_until_still(&server).await;

    let shared = like_linkerd(&server).await;
    let paused = pause(&shared, 20).await;
    assert_given_up(shared, EVENT_TIMEOUT).await;
    assert_eq!(server.metric(CUT_OFF), paused.len() as u64);
    assert_whole(lone).await;

    let mut bytes = 0;
    while bytes < WIDE as usize {
        let data = timeout(SOON, waiting.0.body_mut().data()).await;
        bytes += data.expect("the reserve is released").unwrap().unwrap().len();
    }
}
