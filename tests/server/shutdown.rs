//! SIGTERM and Ctrl-C. A wait of an hour stands for one that must not be waited out.

use rustix::process::Signal;
use tokio::net::TcpStream;
use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus::{NotServing, Serving};
use tonic_health::pb::health_client::HealthClient;

use crate::admission::assert_worth_retrying;
use crate::discovery::{health, probe_channel};
use crate::support::requests::{UNLIMITED, endless, heavy_calls, layers, path};
use crate::support::wire::{Wire, framed, frames};
use crate::support::{Server, eventually};

#[tokio::test]
async fn sigterm_turns_readiness_off_and_goes_on_serving() {
    let mut server = Server::start(&["--shutdown-delay=1h"]);
    server.signal(Signal::TERM);
    server.logged("Draining").await;

    for channel in [server.channel().await, probe_channel(&server)] {
        assert_eq!(health(&channel, "").await, Ok(NotServing));
        assert_eq!(health(&channel, "knight.v1.KnightService").await, Ok(NotServing));
        assert_eq!(health(&channel, "liveness").await, Ok(Serving));
    }
    assert!(server.get("/ready").starts_with("HTTP/1.0 503"));
    assert!(server.client().await.find_path(path("A1", "B3")).await.is_ok());

    server.signal(Signal::TERM);
    assert!(server.exit().await.success(), "a second signal ends the wait");
}

#[tokio::test]
async fn open_calls_finish_after_the_port_has_closed() {
    let mut server = Server::start(&["--shutdown-delay=0s", "--shutdown-grace=1h"]);
    let wire = Wire::connect(server.address).await;
    let stream = wire.send("StreamLayers", &[], framed(&layers(100, 50))).await;
    server.signal(Signal::TERM);
    eventually("the port to close", || std::net::TcpStream::connect(server.address).err()).await;
    assert_eq!(health(&probe_channel(&server), "liveness").await, Ok(Serving));

    let (body, status) = stream.finish().await.unwrap();
    assert_eq!((frames(&body).len(), status.code()), (51, Code::Ok));
    assert!(server.exit().await.success());
}

#[tokio::test]
async fn a_health_watch_and_a_silent_connection_do_not_hold_up_the_exit() {
    let mut server = Server::start(&["--shutdown-delay=0s", "--shutdown-grace=1h"]);
    let _silent = TcpStream::connect(server.address).await.unwrap();
    let mut client = HealthClient::new(server.channel().await);
    let mut watch = client.watch(HealthCheckRequest::default()).await.unwrap().into_inner();
    assert_eq!(watch.message().await.unwrap().unwrap().status(), Serving);

    server.signal(Signal::TERM);
    assert_eq!(watch.message().await.unwrap().unwrap().status(), NotServing);
    assert_eq!(watch.message().await.unwrap_err().code(), Code::Unavailable);
    assert!(server.exit().await.success());
}

#[tokio::test]
async fn calls_that_outlast_the_grace_or_meet_ctrl_c_are_unavailable() {
    for (signal, delay, grace) in [(Signal::TERM, "0s", "100ms"), (Signal::INT, "1h", "1h")] {
        let flags =
            [UNLIMITED, "--threads=1", "--shutdown-delay", delay, "--shutdown-grace", grace];
        let mut server = Server::start(&flags);
        let mut client = server.client().await;
        let mut stream = client.stream_layers(endless(8)).await.unwrap().into_inner();
        let wire = Wire::connect(server.address).await;
        let _stalled = wire.send("StreamLayers", &[], framed(&endless(300))).await;
        let unary = heavy_calls(&server.client().await, 2);
        server.metric_reaches("knight_open_calls ComputeSurvival", 2).await;

        server.signal(signal);
        let broken = loop {
            match stream.message().await {
                Ok(layer) => assert!(layer.is_some(), "a short stream ended OK"),
                Err(status) => break status,
            }
        };
        for status in unary.join_all().await.into_iter().chain([broken]) {
            assert_worth_retrying(&status, "shutting down");
        }
        assert!(server.exit().await.success());
    }
}
