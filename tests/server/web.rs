//! gRPC-Web over HTTP/1.1, as a browser sends it.

use bytes::Bytes;
use http::Request;
use http_body_util::{BodyExt, Full};

use crate::support::Server;
use crate::support::requests::{UNLIMITED, endless, layers};
use crate::support::wire::{framed, frames, send_http1};

const PAGE: &str = "https://chess.example";
const RPC: &str = "/knight.v1.KnightService/StreamLayers";

fn call(message: &impl prost::Message) -> Request<Full<Bytes>> {
    let request = Request::post(RPC).header("content-type", "application/grpc-web+proto");
    request.header("origin", PAGE).body(framed(message).into()).unwrap()
}

#[tokio::test]
async fn grpc_web_is_off_by_default() {
    let server = Server::start(&[]);
    assert_eq!(send_http1(server.address, call(&layers(3, 3))).await.unwrap().status(), 415);
}

#[tokio::test]
async fn a_page_reads_a_stream_and_its_errors_while_grpc_goes_on() {
    let server = Server::start(&["--grpc-web-origins", PAGE]);
    for size in [3, 300] {
        let response = send_http1(server.address, call(&layers(size, 3))).await.unwrap();
        assert_eq!(response.headers()["access-control-allow-origin"], PAGE);
        let body = response.collect().await.unwrap().to_bytes();
        let frames = frames(&body);
        assert_eq!(frames[4..], [(0x80, &b"grpc-status:0\r\n"[..])]);
    }

    let refusal = send_http1(server.address, call(&layers(0, 3))).await.unwrap();
    assert_eq!(refusal.headers()["grpc-status"], "3");
    let exposed = refusal.headers()["access-control-expose-headers"].to_str().unwrap();
    assert!(exposed.contains("grpc-status") && exposed.contains("grpc-message"));

    assert!(server.client().await.stream_layers(layers(3, 3)).await.is_ok());
}

#[tokio::test]
async fn only_listed_origins_pass_the_preflight() {
    let list = format!("http://localhost:8080,{PAGE}");
    let stranger = "https://stranger.example";
    for (origins, origin, allowed) in [
        (&*list, PAGE, Some(PAGE)),
        (&list, stranger, None),
        ("*", stranger, Some("*")),
        ("https://chess.example:443", PAGE, Some(PAGE)),
    ] {
        let server = Server::start(&["--grpc-web-origins", origins]);
        let preflight = Request::options(RPC)
            .header("origin", origin)
            .header("access-control-request-method", "POST")
            .body(Full::default());
        let response = send_http1(server.address, preflight.unwrap()).await.unwrap();
        let answer = response.headers().get("access-control-allow-origin");
        assert_eq!(answer.map(|origin| origin.to_str().unwrap()), allowed);
    }
}

#[tokio::test]
async fn a_stalled_page_is_cut_off() {
    let server = Server::start(&[UNLIMITED, "--grpc-web-origins", PAGE, "--stall-timeout=300ms"]);
    let stalled = send_http1(server.address, call(&endless(300))).await.unwrap();
    server.metric_reaches("knight_stalled_calls_total", 1).await;
    server.at_rest().await;
    assert!(stalled.collect().await.is_err());
}
