//! The server holds a deadline itself, wherever the call has got to.

use tonic::Code;

use crate::support::Server;
use crate::support::requests::{UNLIMITED, endless, heavy, heavy_calls, path, silent};
use crate::support::wire::{Wire, framed, frames};

const SOON: &[(&str, &[u8])] = &[("grpc-timeout", b"200m")];

#[tokio::test]
async fn a_deadline_stops_running_work() {
    let server = Server::start(&[UNLIMITED]);
    let wire = Wire::connect(server.address).await;
    let status = wire.status("ComputeSurvival", SOON, framed(&heavy())).await;
    assert_eq!(status.code(), Code::DeadlineExceeded);
    server.at_rest().await;
}

#[tokio::test]
async fn a_deadline_holds_in_the_queue_and_during_the_upload() {
    let server = Server::start(&[UNLIMITED, "--threads=1"]);
    let _load = heavy_calls(&server.client().await, 1);
    server.metric_reaches("knight_busy_threads", 1).await;
    let wire = Wire::connect(server.address).await;
    let status = wire.status("ComputeSurvival", SOON, framed(&heavy())).await;
    assert_eq!(status.code(), Code::DeadlineExceeded);
    server.metric_reaches("knight_queued_calls", 0).await;

    let (response, _unfinished) = wire.begin("FindPath", SOON).await;
    assert_eq!(response.await.unwrap().headers()["grpc-status"], "4");
}

#[tokio::test]
async fn a_deadline_ends_a_stream_after_a_whole_message() {
    let server = Server::start(&[UNLIMITED]);
    let wire = Wire::connect(server.address).await;
    for request in [endless(8), endless(300), silent()] {
        let reply = wire.send("StreamLayers", &[("grpc-timeout", b"1S")], framed(&request)).await;
        let (body, status) = reply.finish().await.unwrap();
        assert_eq!(status.code(), Code::DeadlineExceeded);
        assert!(frames(&body).iter().all(|(_, layer)| !layer.is_empty()));
        server.at_rest().await;
    }
}

#[tokio::test]
async fn even_an_instant_answer_respects_the_deadline() {
    let server = Server::start(&[]);
    let wire = Wire::connect(server.address).await;
    for (timeout, code) in [("1n", Code::DeadlineExceeded), ("99999999H", Code::Ok)] {
        let headers = [("grpc-timeout", timeout.as_bytes())];
        assert_eq!(wire.status("FindPath", &headers, framed(&path("A1", "B3"))).await.code(), code);
    }
}
