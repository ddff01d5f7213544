//! A peer that has died, and a system that allows no more threads.

use std::collections::HashSet;
use std::fs::{self, Permissions};
use std::io::Write;
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

use socket2::{SockFilter, SockRef};
use tempfile::TempDir;
use tokio::task::JoinSet;
use tonic::Code;

use crate::support::requests::{board, square};
use crate::support::{Server, knight, pb};

#[tokio::test]
async fn a_dead_peer_is_found() {
    let server = Server::start(&["--stall-timeout=1h"]);
    let mut peer = TcpStream::connect(server.address).unwrap();
    // A filter of one instruction, "return 0", drops every packet that comes to this socket.
    let drop_all = [SockFilter::new(0x06, 0, 0, 0)];
    let head = "POST /knight.v1.KnightService/FindPath HTTP/1.1\r\nContent-Length: 9\r\n\
                Content-Type: application/json\r\n\r\n";
    peer.write_all(head.as_bytes()).unwrap();
    server.metric_reaches("knight_open_calls", 1).await;
    // The peer would send its request again if it missed the acknowledgement, which may be delayed.
    tokio::time::sleep(std::time::Duration::from_secs(1)).await;
    SockRef::from(&peer).attach_filter(&drop_all).unwrap();
    server.metric_reaches("grpc_server_call_duration_seconds_count CANCELLED", 1).await;
    server.metric_reaches("knight_open_connections", 0).await;
}

/// A limit on threads does not bind root, so root runs a program as another user.
fn unprivileged(program: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = Command::new(program);
    if rustix::process::geteuid().is_root() {
        command.uid(64_999).gid(64_999);
    }
    command
}

#[tokio::test]
async fn a_thread_that_cannot_start_loses_no_call() {
    let folder = TempDir::new().unwrap();
    fs::set_permissions(&folder, Permissions::from_mode(0o755)).unwrap();
    // A file that this process had written could be open in another test's child, and would not run.
    let copied = Command::new("cp").arg(knight().get_program()).arg(folder.path()).status();
    assert!(copied.unwrap().success());
    let server =
        Server::spawn(unprivileged(folder.path().join("knight")).args(["serve", "--threads=2"]));

    let client = server.client().await;
    let call = |steps| {
        let board = Some(pb::Board { blocked: vec![square("H8")], ..board(400) });
        let (start, steps, mut client) = (Some(square("A1")), Some(steps), client.clone());
        let request = pb::ComputeSurvivalRequest { board, start, steps, ..Default::default() };
        async move { client.compute_survival(request).await.map_or_else(|it| it.code(), |_| Code::Ok) }
    };
    // This leaves one thread to compute on.
    assert_eq!(call(100).await, Code::Ok);
    let limited =
        unprivileged("prlimit").args(["--nproc=1", &format!("--pid={}", server.id())]).status();
    assert!(limited.unwrap().success());

    let calls: JoinSet<_> = (1..=40).map(|index| call(50 * index)).collect();
    let codes: HashSet<_> = calls.join_all().await.into_iter().collect();
    assert_eq!(codes, [Code::Ok, Code::Unavailable].into());
    server.logged("cannot start a thread").await;
    server.at_rest().await;
}
