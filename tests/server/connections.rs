//! Connections and their streams are capped, and closed when idle or old.

use std::net::SocketAddr;
use std::process::Command;

use rustix::process::Signal;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tonic::Code;

use crate::support::requests::{UNLIMITED, endless, layers, map, path};
use crate::support::wire::{Wire, framed, frames};
use crate::support::{EVENT_TIMEOUT, Server, knight};

/// Waits for the server to close a socket, and returns all that it sent.
pub async fn closed(mut socket: TcpStream) -> Vec<u8> {
    let mut received = Vec::new();
    _ = timeout(EVENT_TIMEOUT, socket.read_to_end(&mut received))
        .await
        .expect("the server closes it");
    received
}

#[tokio::test]
async fn connections_beyond_the_cap_are_closed_at_once() {
    let server = Server::start(&["--max-connections=2"]);
    let first = [Wire::connect(server.address).await, Wire::connect(server.address).await];
    server.metric_reaches("knight_open_connections", 2).await;
    assert_eq!(closed(TcpStream::connect(server.address).await.unwrap()).await, b"");
    drop(first);
    server.metric_reaches("knight_open_connections", 0).await;
    assert!(server.client().await.find_path(path("A1", "B3")).await.is_ok());
}

#[tokio::test]
async fn streams_beyond_the_cap_wait_their_turn() {
    let server = Server::start(&[UNLIMITED, "--max-streams=1"]);
    let wire = Wire::connect(server.address).await;
    let open = wire.send("StreamLayers", &[], framed(&endless(100))).await;
    let small = || framed(&path("A1", "B3"));
    let (held_back, mut upload) = wire.begin("FindPath", &[]).await;
    upload.send_data(small().into(), true).unwrap();

    let elsewhere = Wire::connect(server.address).await;
    assert_eq!(elsewhere.status("FindPath", &[], small()).await.code(), Code::Ok);
    assert_eq!(server.metric("grpc_server_call_started_total FindPath"), 1);
    drop(open);
    assert_eq!(held_back.await.unwrap().status(), 200);
}

#[tokio::test]
async fn a_burst_of_cancels_does_not_cost_a_client_its_connection() {
    let server = Server::start(&[]);
    let wire = Wire::connect(server.address).await;
    let small = || framed(&path("A1", "B3"));
    assert_eq!(wire.status("FindPath", &[], small()).await.code(), Code::Ok);

    // The server finds each of these already cancelled when it comes to it.
    server.signal(Signal::STOP);
    for _ in 0..100 {
        let (_response, mut upload) = wire.begin("FindPath", &[]).await;
        tokio::task::yield_now().await;
        upload.send_reset(h2::Reason::CANCEL);
    }
    tokio::task::yield_now().await;
    server.signal(Signal::CONT);
    assert_eq!(wire.status("FindPath", &[], small()).await.code(), Code::Ok);
}

#[tokio::test]
async fn idle_and_silent_connections_are_closed_but_not_a_busy_one() {
    let server = Server::start(&[UNLIMITED, "--idle-timeout=1s"]);
    let busy = Wire::connect(server.address).await;
    let _stream = busy.send("StreamLayers", &[], framed(&endless(100))).await;
    let idle = Wire::connect(server.address).await;
    closed(TcpStream::connect(server.address).await.unwrap()).await;
    timeout(EVENT_TIMEOUT, idle.connection).await.unwrap().unwrap().expect("it is told to go");
    assert_eq!(busy.status("FindPath", &[], framed(&path("A1", "B3"))).await.code(), Code::Ok);
}

#[tokio::test]
async fn an_old_connection_finishes_its_calls_and_then_closes() {
    let server = Server::start(&["--max-connection-age=1s"]);
    let wire = Wire::connect(server.address).await;
    let stream = wire.send("StreamLayers", &[], framed(&layers(100, 50))).await;
    // This one is younger, and is closed only after lingering.
    closed(TcpStream::connect(server.address).await.unwrap()).await;

    let (body, status) = stream.finish().await.unwrap();
    assert_eq!((frames(&body).len(), status.code()), (51, Code::Ok));
    timeout(EVENT_TIMEOUT, wire.connection).await.unwrap().unwrap().expect("it is told to go");
}

#[tokio::test]
async fn a_closing_connection_takes_what_its_client_still_sends() {
    const PREFACE: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0";
    const GOAWAY: &[u8] = b"\0\0\x08\x07\0\0\0\0\0\0\0\0\0\0\0\0\0";
    const WINDOW_UPDATE: &[u8] = b"\0\0\x04\x08\0\0\0\0\0\0\0\0\x01";
    let server = Server::start(&[]);
    let mut socket = TcpStream::connect(server.address).await.unwrap();
    socket.write_all(&[PREFACE, GOAWAY].concat()).await.unwrap();
    socket.read_to_end(&mut Vec::new()).await.unwrap();

    // This is more than the socket buffers hold, so a reset could not go unseen.
    socket.write_all(&WINDOW_UPDATE.repeat(1 << 20)).await.expect("the server lingers");
    drop(socket);
    server.metric_reaches("knight_open_connections", 0).await;
}

#[tokio::test]
async fn an_old_connection_waits_for_the_end_of_a_response_to_be_read() {
    let server = Server::start(&["--max-connection-age=1s"]);
    // The call ends at once, with most of its answer waiting for this small window.
    let wire = Wire::with_window(server.address, 100).await;
    let reply = wire.send("MapDistances", &[], framed(&map(50))).await;
    closed(TcpStream::connect(server.address).await.unwrap()).await;
    closed(TcpStream::connect(server.address).await.unwrap()).await;
    assert_eq!(reply.finish().await.unwrap().1.code(), Code::Ok);
}

/// A server under a shell's `ulimit`.
fn limited(files: &str) -> Server {
    let script = format!(r#"ulimit {files} && exec "$0" serve"#);
    Server::spawn(Command::new("sh").args(["-c", &script]).arg(knight().get_program()))
}

async fn idle_connections(address: SocketAddr, count: usize) -> Vec<TcpStream> {
    let mut sockets = Vec::new();
    for _ in 0..count {
        sockets.push(TcpStream::connect(address).await.unwrap());
    }
    sockets
}

#[tokio::test]
async fn a_low_soft_limit_on_files_is_raised() {
    let server = limited("-S -n 32");
    let _idle = idle_connections(server.address, 100).await;
    server.metric_reaches("knight_open_connections", 100).await;
}

#[tokio::test]
async fn under_a_low_hard_limit_idle_connections_to_either_port_leave_room_for_probes() {
    let server = limited("-n 64");
    server.logged("allows fewer connections than --max-connections").await;
    let idle = idle_connections(server.address, 80).await;
    let _idle_probes = idle_connections(server.metrics_address, 80).await;
    server.logged("refused a connection").await;
    assert!(server.get("/ready").starts_with("HTTP/1.0 200"));
    assert!(server.metric("knight_refusals_total connections_full") > 0);
    assert!(!server.log().iter().any(|line| line.contains("cannot accept")));
    drop(idle);
    server.metric_reaches("knight_open_connections", 0).await;
    assert!(server.client().await.find_path(path("A1", "B3")).await.is_ok());
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn running_out_of_descriptors_is_logged_and_survived() {
    use rustix::process::{Pid, Resource, Rlimit, prlimit};

    let server = Server::start(&[]);
    let limit = Rlimit { current: Some(32), maximum: Some(32) };
    prlimit(Pid::from_raw(server.id() as i32), Resource::Nofile, limit).unwrap();
    let idle = idle_connections(server.address, 40).await;
    server.logged("cannot accept a connection").await;
    drop(idle);
    assert!(server.client().await.find_path(path("A1", "B3")).await.is_ok());
}
