//! JSON and Connect over HTTP/1.1. `web/tests` calls them with real clients.

use std::io::Write;
use std::process::Command;

use bytes::Bytes;
use flate2::{Compression, write::GzEncoder};
use http::{Request, Response, request::Builder};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use serde_json::{Value, json};

use crate::support::Server;
use crate::support::certificates::Certificates;
use crate::support::requests::{UNLIMITED, path};
use crate::support::wire::{frame, frames, send_http1};

const ROUTE: &str = r#"{"start": {"name": "D4"}, "target": {"name": "G7"}}"#;
const ENDLESS: &str = r#"{"board": {"size": 50}, "start": {"name": "A1"}, "steps": 1e9}"#;
const HEAVY: &str =
    r#"{"board": {"size": 100}, "start": {"name": "A1"}, "steps": 30000, "exact": true}"#;

fn post(rpc: &str, content_type: &str) -> Builder {
    Request::post(format!("/knight.v1.KnightService/{rpc}")).header("content-type", content_type)
}

fn post_json(rpc: &str) -> Builder {
    post(rpc, "application/json")
}

async fn send(server: &Server, request: Builder, body: impl Into<Bytes>) -> Response<Incoming> {
    send_http1(server.address, request.body(Full::new(body.into())).unwrap()).await.unwrap()
}

async fn bytes(response: Response<Incoming>) -> Bytes {
    response.collect().await.unwrap().to_bytes()
}

async fn last_line(response: Response<Incoming>) -> Value {
    let body = bytes(response).await;
    serde_json::from_str(str::from_utf8(&body).unwrap().lines().last().unwrap()).unwrap()
}

#[tokio::test]
async fn a_call_in_json_is_answered_logged_and_counted_like_any_other() {
    let server = Server::start(&["--log-level=debug"]);
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(ROUTE.as_bytes()).unwrap();
    for (request, body) in [
        (post("FindPath", "Application/JSON; charset=utf-8"), ROUTE.into()),
        (post_json("FindPath").header("content-encoding", "gzip"), gzip.finish().unwrap()),
        (post_json("FindPath").header("transfer-encoding", "chunked"), ROUTE.into()),
    ] {
        let answer = last_line(send(&server, request, body).await).await;
        assert_eq!((&answer["moves"], &answer["path"][1]["name"]), (&json!("2"), &json!("F5")));
    }
    server.logged("FindPath").await;
    server.metric_reaches("grpc_server_call_started_total FindPath", 3).await;
    server.at_rest().await;
}

#[tokio::test]
async fn bad_json_gets_an_error_that_names_the_cause() {
    let server = Server::start(&[]);
    for (body, words) in [
        (r#"{"start": {"name": "D4"}, "goal": {}}"#, "goal"),
        (r#"{"start": {"name": "D4"}, "target": {"name": "Z9"}}"#, "target: Z9 is off"),
        (r#"{"start": "D4"}"#, "D4"),
        ("{", "line 1"),
    ] {
        let response = send(&server, post_json("FindPath"), body).await;
        assert_eq!(response.status(), 400);
        let error = last_line(response).await;
        assert_eq!(error["code"], "invalid_argument");
        assert!(error.as_object().unwrap().keys().eq(["code", "message", "details"]));
        assert!(error["message"].as_str().unwrap().contains(words), "{error}");
    }
}

#[tokio::test]
async fn what_any_site_could_send_runs_no_rpc_and_shows_a_command_that_works() {
    let server = Server::start(&[]);
    let mut advice = Bytes::new();
    for (request, status) in [
        (Request::get("/knight.v1.KnightService/FindPath"), 405),
        (post("FindPath", "application/x-www-form-urlencoded"), 415),
        (post("FindPath", "text/plain"), 415),
        (post("FindPath", "application/connect+json"), 415),
        (post_json("Castle"), 404),
        (Request::post("/"), 405),
        (
            Request::options("/knight.v1.KnightService/FindPath").header("origin", "http://a.test"),
            405,
        ),
        (Request::get("/../Cargo.toml"), 404),
    ] {
        let response =
            send(&server, request.header("host", server.address.to_string()), ROUTE).await;
        assert_eq!(response.status(), status);
        assert!(!response.headers().contains_key("access-control-allow-origin"));
        advice = bytes(response).await;
    }
    assert_eq!(server.metric("grpc_server_call_started_total"), 0);

    let (_, command) = str::from_utf8(&advice).unwrap().split_once("Try: ").unwrap();
    let output = Command::new("sh").args(["-c", command]).env("no_proxy", "*").output().unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["moves"], "2");
}

#[tokio::test]
async fn grpc_must_be_a_post() {
    for flags in [&[][..], &["--no-http"]] {
        let server = Server::start(flags);
        for address in [server.address, server.metrics_address] {
            let mut curl = Command::new("curl");
            curl.args(["-si", "--noproxy", "*", "--http2-prior-knowledge"]);
            curl.args(["-H", "content-type: application/grpc"]);
            let output = curl.arg(format!("{address}/grpc.health.v1.Health/Check")).output();
            let head = String::from_utf8(output.unwrap().stdout).unwrap();
            assert!(head.starts_with("HTTP/2 405") && head.contains("allow: POST"), "{head}");
        }
        assert_eq!(server.metric("grpc_server_call_started_total"), 0);
    }
}

#[tokio::test]
async fn a_listed_origin_may_send_json() {
    let server = Server::start(&["--grpc-web-origins=https://chess.example"]);
    let preflight = Request::options("/knight.v1.KnightService/FindPath")
        .header("access-control-request-method", "POST")
        .header("access-control-request-headers", "content-type,connect-protocol-version");
    for request in [preflight, post_json("FindPath")] {
        let response =
            send(&server, request.header("origin", "https://chess.example"), ROUTE).await;
        assert_eq!(response.status(), 200);
        assert_eq!(response.headers()["access-control-allow-origin"], "https://chess.example");
    }
}

#[tokio::test]
async fn a_deadline_ends_a_call_and_either_kind_of_stream() {
    let server = Server::start(&[UNLIMITED]);
    let hurried = |request: Builder| request.header("connect-timeout-ms", "500");
    let response = send(&server, hurried(post_json("ComputeSurvival")), HEAVY).await;
    assert_eq!(response.status(), 504);

    let response = send(&server, hurried(post_json("StreamLayers")), ENDLESS).await;
    assert_eq!(response.headers()["content-type"], "application/x-ndjson");
    assert_eq!(last_line(response).await["error"]["code"], "deadline_exceeded");

    let request = hurried(post("StreamLayers", "application/connect+json"));
    let body = bytes(send(&server, request, frame(0, ENDLESS.as_bytes())).await).await;
    let (flag, ending) = frames(&body).pop().unwrap();
    let ending: Value = serde_json::from_slice(ending).unwrap();
    assert_eq!((flag, &ending["error"]["code"]), (2, &json!("deadline_exceeded")));
    server.at_rest().await;
}

#[tokio::test]
async fn a_client_that_leaves_stops_its_work() {
    let server = Server::start(&[UNLIMITED]);
    tokio::select! {
        _ = send(&server, post_json("ComputeSurvival"), HEAVY) => panic!("it was answered"),
        () = server.metric_reaches("knight_busy_threads", 1) => {}
    }
    server.at_rest().await;
    let mut stream = send(&server, post_json("StreamLayers"), ENDLESS).await;
    stream.frame().await.unwrap().unwrap();
    drop(stream);
    server.at_rest().await;
}

#[tokio::test]
async fn a_stream_that_is_not_read_is_cut_off() {
    let server = Server::start(&[UNLIMITED, "--stall-timeout=300ms"]);
    let stalled = send(&server, post_json("StreamLayers"), ENDLESS).await;
    server.metric_reaches("knight_stalled_calls_total", 1).await;
    server.at_rest().await;
    assert!(stalled.collect().await.is_err());
}

#[tokio::test]
async fn a_draining_server_ends_a_stream_with_an_error_to_retry() {
    let server = Server::start(&[UNLIMITED, "--shutdown-grace=200ms"]);
    let stream = send(&server, post_json("StreamLayers"), ENDLESS).await;
    server.signal(rustix::process::Signal::TERM);
    assert_eq!(last_line(stream).await["error"]["code"], "unavailable");
}

#[tokio::test]
async fn four_megabytes_of_empty_elements_are_refused_in_little_memory() {
    let server = Server::start(&[]);
    let many = |element: &str| vec![element; 1_330_000].join(",");
    for (rpc, body) in [
        ("BatchFindPaths", format!(r#"{{"queries": [{}]}}"#, many("{}"))),
        ("FindPath", format!(r#"{{"board": {{"blocked": [{}]}}}}"#, many("{}"))),
        ("ScoreDuelBoard", format!(r#"{{"grid": [{}]}}"#, many(r#""""#))),
    ] {
        assert!(send(&server, post_json(rpc), body).await.status().is_client_error());
    }
    assert!(server.peak_mib() < 100.0, "{}", server.peak_mib());
    server.at_rest().await;
}

#[tokio::test]
async fn mutual_tls_guards_the_page_and_the_calls() {
    let files = Certificates::generate();
    let [ca, cert, key] = ["ca.pem", "server.pem", "server.key"].map(|file| files.path(file));
    let server = Server::start(&["--tls-cert", &cert, "--tls-key", &key, "--tls-client-ca", &ca]);
    server.logged(&format!("the page is at https://{}/", server.address)).await;
    let call = ["-H", "Content-Type: application/json", "-d", ROUTE];
    let identity = ["--cert", &files.path("client.pem"), "--key", &files.path("client.key")];
    for version in ["--http1.1", "--http2"] {
        for (path, flags) in [("", &[][..]), ("knight.v1.KnightService/FindPath", &call)] {
            let mut curl = Command::new("curl");
            curl.args(["--fail", "--noproxy", "*", version, "--cacert", &ca]).args(flags);
            curl.arg(format!("https://{}/{path}", server.address));
            assert!(!curl.output().unwrap().status.success());
            assert!(curl.args(identity).output().unwrap().status.success());
        }
    }
}

#[tokio::test]
async fn one_flag_leaves_only_grpc() {
    let page = || Request::get("/").body(Full::default()).unwrap();
    let server = Server::start(&[]);
    let response = send_http1(server.address, page()).await.unwrap();
    let policy = response.headers()["content-security-policy"].to_str().unwrap();
    assert!(policy.starts_with("default-src 'none'"));

    let server = Server::start(&["--no-http"]);
    assert!(send_http1(server.address, page()).await.is_err());
    assert!(server.client().await.find_path(path("D4", "G7")).await.is_ok());

    let server = Server::start(&["--no-http", "--grpc-web-origins=*"]);
    assert!(send(&server, post_json("FindPath"), ROUTE).await.status().is_client_error());
}

#[tokio::test]
async fn a_stream_that_is_not_read_ends_at_its_deadline() {
    let server = Server::start(&[UNLIMITED]);
    let request = post_json("StreamLayers").header("connect-timeout-ms", "2000");
    let _stalled = send(&server, request, ENDLESS).await;
    server.metric_reaches("grpc_server_call_duration_seconds_count DEADLINE_EXCEEDED", 1).await;
    server.at_rest().await;
}

#[tokio::test]
async fn an_unknown_codec_or_coding_is_refused_by_name() {
    let server = Server::start(&["--grpc-web-origins=*"]);
    let web = send(&server, post("FindPath", "application/grpc-web+json"), ROUTE).await;
    assert_eq!(web.status(), 415);
    let brotli = send(&server, post_json("FindPath").header("content-encoding", "br"), ROUTE).await;
    assert!(last_line(brotli).await["message"].as_str().unwrap().contains("gzip"));

    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(ROUTE.as_bytes()).unwrap();
    let request = post_json("FindPath").header("content-encoding", "GZIP");
    assert_eq!(
        last_line(send(&server, request, encoder.finish().unwrap()).await).await["moves"],
        "2"
    );

    let curl = |flags: &[&str], path| {
        let mut curl = Command::new("curl");
        curl.args(["-si", "--noproxy", "*", "--http2-prior-knowledge"]).args(flags);
        let output = curl.arg(format!("{}{path}", server.url())).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    let head = curl(&["-I"], "/");
    assert!(head.starts_with("HTTP/2 200") && head.contains("date: "), "{head}");
    // It has no body, since curl takes a refusal in the middle of its upload for a failure.
    let flags = ["-X", "POST", "-H", "content-type: application/grpc+json"];
    assert!(curl(&flags, "/knight.v1.KnightService/FindPath").starts_with("HTTP/2 415"));
}
