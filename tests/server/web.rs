//! gRPC-Web over HTTP/1.1, as a browser sends it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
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

fn preflight(origin: &str) -> Request<Full<Bytes>> {
    let request = Request::options(RPC).header("access-control-request-method", "POST");
    request.header("origin", origin).body(Full::default()).unwrap()
}

#[tokio::test]
async fn grpc_web_needs_no_flag_but_another_sites_page_does() {
    let server = Server::start(&[]);
    let response = send_http1(server.address, call(&layers(3, 3))).await.unwrap();
    assert!(!response.headers().contains_key("access-control-allow-origin"));
    assert_eq!(frames(&response.collect().await.unwrap().to_bytes()).len(), 5);

    let refusal = send_http1(server.address, preflight(PAGE)).await.unwrap();
    assert_eq!(refusal.status(), 405);
    let text = refusal.collect().await.unwrap().to_bytes();
    assert!(str::from_utf8(&text).unwrap().contains("--grpc-web-origins"));
}

#[tokio::test]
async fn a_content_type_may_have_parameters() {
    let server = Server::start(&[]);
    let binary = framed(&layers(3, 3));
    for (content_type, body) in [
        ("application/grpc-web-text;charset=utf-8", STANDARD.encode(&binary).into_bytes()),
        ("application/grpc-web+proto; charset=utf-8", binary),
    ] {
        let request = Request::post(RPC).header("content-type", content_type).body(body.into());
        let response = send_http1(server.address, request.unwrap()).await.unwrap();
        let body = response.collect().await.unwrap().to_bytes();
        assert_eq!(frames(&body)[4..], [(0x80, &b"grpc-status:0\r\n"[..])], "{content_type}");
    }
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
        let response = send_http1(server.address, preflight(origin)).await.unwrap();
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
