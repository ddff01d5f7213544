//! Clients that stop reading or sending.

use bytes::Bytes;
use h2::SendStream;
use h2::client::ResponseFuture;
use tokio::time::timeout;
use tonic::Code;

use crate::support::requests::{UNLIMITED, endless, layers, map, path, silent};
use crate::support::wire::{Reply, Wire, frame, framed};
use crate::support::{EVENT_TIMEOUT, Server};

/// Sends the first hundred bytes of a request of this length.
async fn begin_upload(wire: &Wire, length: usize) -> (ResponseFuture, SendStream<Bytes>) {
    let (response, mut upload) = wire.begin("ScoreDuelBoard", &[]).await;
    upload.send_data(Bytes::from(frame(0, &vec![0; length])).slice(..100), false).unwrap();
    (response, upload)
}

#[tokio::test]
async fn stalled_readers_hold_no_thread_and_stop_their_producers() {
    let server = Server::start(&[UNLIMITED, "--threads=1", "--stall-timeout=1h"]);
    let wire = Wire::connect(server.address).await;
    let mut stalled = Vec::new();
    for _ in 0..5 {
        stalled.push(wire.send("StreamLayers", &[], framed(&endless(300))).await);
    }
    assert_eq!(wire.status("MapDistances", &[], framed(&map(500))).await.code(), Code::Ok);
    server.metric_reaches("knight_busy_threads", 0).await;
    assert_eq!(server.metric("knight_open_calls StreamLayers"), 5);
    assert_eq!(server.metric("knight_layers_sent_total"), 0, "a layer is larger than the window");
}

#[tokio::test]
async fn a_stalled_reader_is_cut_off_and_its_connection_goes_on() {
    let server = Server::start(&[UNLIMITED, "--stall-timeout=300ms"]);
    let wire = Wire::connect(server.address).await;
    let stalled = [
        wire.send("StreamLayers", &[], framed(&endless(8))).await,
        wire.send("StreamLayers", &[], framed(&endless(300))).await,
        wire.send("MapDistances", &[], framed(&map(1_000))).await,
        // These two are all in the transport's buffers by the time that they stall.
        wire.send("StreamLayers", &[], framed(&layers(100, 1))).await,
        wire.send("MapDistances", &[], framed(&map(300))).await,
    ];
    server.metric_reaches("knight_stalled_calls_total", 5).await;
    server.at_rest().await;
    server.logged("cut off after --stall-timeout").await;
    for reply in stalled {
        assert_eq!(reply.finish().await.unwrap_err().reason(), Some(h2::Reason::CANCEL));
    }
    assert_eq!(wire.status("FindPath", &[], framed(&path("A1", "B3"))).await.code(), Code::Ok);
}

#[tokio::test]
async fn by_default_a_reader_is_cut_off_only_for_its_memory_the_longest_stalled_first() {
    let server = Server::start(&[UNLIMITED, "--max-total-memory=64MiB", "--max-call-memory=32MiB"]);
    let wire = Wire::connect(server.address).await;
    let open = async || wire.send("StreamLayers", &[], framed(&layers(400, 9))).await;
    let is_refused = |reply: &Reply| reply.0.headers().contains_key("grpc-status");

    let mut older = open().await;
    // The last eighth of the pool is for smaller calls.
    let fitting = (56 << 20) / server.metric("knight_memory_used_bytes") as usize;
    let younger = open().await;
    // The older reads on, which leaves the younger stalled for longest.
    let (body, mut bytes) = (older.0.body_mut(), 0);
    while bytes < 2 << 20 {
        let data = body.data().await.unwrap().unwrap();
        body.flow_control().release_capacity(data.len()).unwrap();
        bytes += data.len();
    }
    let mut later = Vec::new();
    let fill = async {
        while 2 + later.len() <= fitting {
            later.extend(Some(open().await).filter(|reply| !is_refused(reply)));
        }
    };
    timeout(EVENT_TIMEOUT, fill).await.expect("a stalled reader gives way");
    let line = server.logged("needed its memory").await;
    assert!(line.contains("WARN"), "{line}");
    assert_eq!(younger.finish().await.unwrap_err().reason(), Some(h2::Reason::CANCEL));
    for reply in later.into_iter().chain([older]) {
        assert_eq!(reply.finish().await.unwrap().1.code(), Code::Ok);
    }
}

#[tokio::test]
async fn an_unread_answer_stays_counted_until_it_is_read() {
    let server = Server::start(&["--stall-timeout=1h"]);
    let wire = Wire::connect(server.address).await;
    let reply = wire.send("MapDistances", &[], framed(&map(1_000))).await;
    let counted = server.metric("knight_memory_used_bytes");
    let (body, _) = reply.finish().await.unwrap();
    assert!(counted >= body.len() as u64, "{counted} for {}", body.len());
    server.at_rest().await;
}

#[tokio::test]
async fn a_stalled_upload_is_cut_off() {
    let server = Server::start(&["--stall-timeout=300ms"]);
    let wire = Wire::connect(server.address).await;
    let (response, _upload) = begin_upload(&wire, 200_000).await;
    assert!(response.await.is_err_and(|error| error.is_reset()));
    server.at_rest().await;
}

#[tokio::test]
async fn an_upload_that_only_trickles_is_cut_off() {
    let server = Server::start(&["--stall-timeout=500ms"]);
    let wire = Wire::connect(server.address).await;
    let (response, mut upload) = begin_upload(&wire, 200_000).await;
    for _ in 0..2_000 {
        if upload.send_data(Bytes::from_static(&[0]), false).is_err() {
            return assert!(response.await.is_err_and(|error| error.is_reset()));
        }
        tokio::time::sleep(std::time::Duration::from_millis(20)).await;
    }
    panic!("the upload still holds its room");
}

#[tokio::test]
async fn uploads_are_counted_against_the_pool() {
    let server = Server::start(&["--max-total-memory=8MiB", "--max-call-memory=1MiB"]);
    let wire = Wire::connect(server.address).await;
    let _first = begin_upload(&wire, 4_000_000).await;
    server.metric_reaches("knight_memory_used_bytes", 4_000_000).await;
    let (response, _second) = begin_upload(&wire, 4_000_000).await;
    let (_, status) = Reply(response.await.unwrap()).finish().await.unwrap();
    assert_eq!(status.code(), Code::Unavailable);
}

#[tokio::test]
async fn the_pause_before_a_large_refusal_leaves_time_for_the_deadline() {
    let server = Server::start(&["--max-total-memory=8MiB", "--max-call-memory=1MiB"]);
    let wire = Wire::connect(server.address).await;
    let _first = begin_upload(&wire, 4_000_000).await;
    server.metric_reaches("knight_memory_used_bytes", 4_000_000).await;
    let request = frame(0, &vec![0; 1_000_000]);
    let status = wire.status("ScoreDuelBoard", &[("grpc-timeout", b"1S")], request).await;
    assert_eq!(status.code(), Code::Unavailable);
}

#[tokio::test]
async fn an_upload_that_is_given_up_is_recorded_as_cancelled() {
    let server = Server::start(&[]);
    let wire = Wire::connect(server.address).await;
    let (_response, mut upload) = begin_upload(&wire, 200_000).await;
    server.metric_reaches("knight_memory_used_bytes", 200_000).await;
    upload.send_reset(h2::Reason::CANCEL);
    server.at_rest().await;
    assert_eq!(server.metric("grpc_server_call_duration_seconds_count CANCELLED"), 1);
}

#[tokio::test]
async fn waiting_for_the_server_is_no_stall() {
    let server = Server::start(&[UNLIMITED, "--stall-timeout=300ms"]);
    let wire = Wire::connect(server.address).await;
    let status = wire.status("StreamLayers", &[("grpc-timeout", b"1S")], framed(&silent())).await;
    assert_eq!(status.code(), Code::DeadlineExceeded);
}
