//! The names that a server on loopback answers to.

use std::process::Command;

use http::Request;
use http_body_util::BodyExt;
use tonic::transport::Endpoint;

use crate::support::requests::path;
use crate::support::wire::send_http1;
use crate::support::{Client, Server};

const RPC: &str = "/knight.v1.KnightService/BuildDuelBoard";

/// Whether the page, JSON, Connect and gRPC-Web are answered under a name. All must agree.
async fn is_answered(server: &Server, host: &str) -> bool {
    let call = |content_type| Request::post(RPC).header("content-type", content_type);
    let mut statuses = Vec::new();
    for (request, body) in [
        (Request::get("/"), ""),
        (call("application/json"), "{}"),
        (call("application/proto"), ""),
        (call("application/grpc-web"), "\0\0\0\0\0"),
    ] {
        let request = request.header("host", host).body(body.into()).unwrap();
        statuses.push(send_http1(server.address, request).await.unwrap().status().as_u16());
    }
    assert!(statuses == [200; 4] || statuses == [403; 4], "{host}: {statuses:?}");
    statuses[0] == 200
}

#[tokio::test]
async fn by_default_only_addresses_and_localhost_are_answered() {
    let server = Server::start(&[]);
    for host in ["other.example", "localhost.example", "notlocalhost", "127.0.0.1.example", "a b"] {
        assert!(!is_answered(&server, host).await, "{host}");
    }
    assert_eq!(server.metric("grpc_server_call_started_total"), 0);
    for host in ["LocalHost:80", "localhost.", "a.localhost", "127.0.0.1:1", "[::1]:1", "192.0.2.1"]
    {
        assert!(is_answered(&server, host).await, "{host}");
    }
}

#[tokio::test]
async fn the_refusal_names_the_flag_that_lifts_it() {
    let server = Server::start(&[]);
    let request = Request::get("/").header("host", "knight.example").body("".into()).unwrap();
    let text = send_http1(server.address, request).await.unwrap().collect().await.unwrap();
    let text = String::from_utf8(text.to_bytes().into()).unwrap();
    assert!(text.contains("knight.example") && text.contains("--allowed-hosts"), "{text}");

    let server = Server::start(&["--allowed-hosts=a.example,Knight.Example"]);
    assert!(is_answered(&server, "knight.example:8443").await);
    assert!(is_answered(&server, "localhost").await);
    assert!(!is_answered(&server, "www.knight.example").await);
    assert!(is_answered(&Server::start(&["--allowed-hosts=*"]), "other.example").await);
}

#[tokio::test]
async fn over_http2_only_grpc_may_give_any_name() {
    let server = Server::start(&[]);
    let endpoint = Endpoint::from_shared(server.url()).unwrap();
    let mut client = Client::new(endpoint.origin("http://knight".parse().unwrap()).connect_lazy());
    client.find_path(path("A1", "B3")).await.unwrap();

    let mut curl = Command::new("curl");
    curl.args(["-si", "--noproxy", "*", "--http2-prior-knowledge", "-H", "Host: knight"]);
    assert!(curl.arg(server.url()).output().unwrap().stdout.starts_with(b"HTTP/2 403"));
}
