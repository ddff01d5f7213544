//! Requests that never reach a solver get the documented status, in few words.

use std::future::poll_fn;
use std::io::Write;

use bytes::Bytes;
use flate2::Compression;
use flate2::write::GzEncoder;
use tonic::{Code, Status};
use tonic_types::StatusExt;

use crate::support::Server;
use crate::support::requests::{batch, endless, path};
use crate::support::wire::{Reply, Wire, field, frame, framed};

const GZIP: &[(&str, &[u8])] = &[("grpc-encoding", b"gzip")];

fn gzipped(message: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(message).unwrap();
    frame(1, &encoder.finish().unwrap())
}

#[track_caller]
fn assert_refused(status: &Status, code: Code, words: &str) {
    assert_eq!(status.code(), code, "{status}");
    assert!(status.message().contains(words), "{status}");
    assert_eq!(status.get_details_error_info().unwrap().domain, "knight.v1");
}

#[tokio::test]
async fn a_bad_field_is_named() {
    let server = Server::start(&[]);
    let status = server.client().await.find_path(path("A1", "Z9")).await.unwrap_err();
    assert_refused(&status, Code::InvalidArgument, "Z9");
    assert_eq!(status.get_details_bad_request().unwrap().field_violations[0].field, "target");
}

#[tokio::test]
async fn a_stream_is_refused_before_its_headers() {
    let server = Server::start(&[]);
    let status = server.client().await.stream_layers(endless(500)).await.unwrap_err();
    assert_refused(&status, Code::ResourceExhausted, "--max-work");
}

#[tokio::test]
async fn undecodable_requests_are_invalid() {
    let server = Server::start(&[]);
    let wire = Wire::connect(server.address).await;
    let good = framed(&path("A1", "B3"));
    for (headers, body) in [
        (&[][..], Vec::new()),
        (&[], frame(0, &[0xff; 20])),
        (&[], frame(0, &vec![0xff; 100_000])),
        (&[], frame(0, &field(3, &field(1, b"not UTF-8: \xff")))),
        (&[], frame(0, &field(1, &vec![0; 100_000])[..50_000])),
        (&[], good[..good.len() - 1].to_vec()),
        (&[], good.repeat(2)),
        (&[], frame(7, &good[5..])),
        (GZIP, frame(1, b"not gzip")),
    ] {
        let status = wire.status("FindPath", headers, body).await;
        assert_refused(&status, Code::InvalidArgument, "request: ");
    }
    assert_eq!(wire.status("FindPath", &[], good).await.code(), Code::Ok);
    server.at_rest().await;
}

#[tokio::test]
async fn oversized_requests_are_exhausted_compressed_or_not() {
    let server = Server::start(&["--max-request-bytes=64KiB"]);
    let wire = Wire::connect(server.address).await;
    let message = field(1, &vec![b'W'; 64 << 10]);
    for (headers, body) in [(&[][..], frame(0, &message)), (GZIP, gzipped(&message))] {
        let status = wire.status("ScoreDuelBoard", headers, body).await;
        assert_refused(&status, Code::ResourceExhausted, "65536 bytes");
        assert!(status.message().contains("--max-request-bytes"));
    }
}

#[tokio::test]
async fn a_refused_upload_is_read_to_its_end_and_not_reset() {
    let server = Server::start(&[]);
    let wire = Wire::connect(server.address).await;
    let (response, mut upload) = wire.begin("FindPath", &[]).await;
    let mut rest = Bytes::from(frame(0, &vec![0; 6 << 20]));
    while !rest.is_empty() {
        upload.reserve_capacity(rest.len());
        let room = poll_fn(|cx| upload.poll_capacity(cx)).await.expect("no reset").unwrap();
        upload.send_data(rest.split_to(room.min(rest.len())), rest.is_empty()).unwrap();
    }
    let (_, status) = Reply(response.await.unwrap()).finish().await.unwrap();
    assert_refused(&status, Code::ResourceExhausted, "--max-request-bytes");
}

#[tokio::test]
async fn two_million_empty_elements_are_refused_before_they_are_decoded() {
    // Decoded, none of these would fit, and the refusal would speak of memory.
    let server = Server::start(&["--max-call-memory=16MiB"]);
    let wire = Wire::connect(server.address).await;
    let empty = |number, count| field(number, &[]).repeat(count);
    let (exhausted, invalid) = (Code::ResourceExhausted, Code::InvalidArgument);
    for (rpc, message, code, words) in [
        ("BatchFindPaths", empty(3, 2_000_000), exhausted, "queries: "),
        ("BuildDuelBoard", empty(4, 2_000_000), exhausted, "black: "),
        ("StreamLayers", field(1, &empty(7, 2_000_000)), exhausted, "board.blocked: "),
        // A message that is given many times is merged into one.
        ("FindPath", field(1, &empty(7, 2_000)).repeat(1_000), exhausted, "board.blocked: "),
        ("MapDistances", field(1, &empty(5, 2_000_000)), invalid, "board.grid: "),
        ("ScoreDuelBoard", empty(1, 2_000_000), invalid, "grid: "),
    ] {
        assert_refused(&wire.status(rpc, GZIP, gzipped(&message)).await, code, words);
    }
    server.at_rest().await;
}

#[tokio::test]
async fn a_request_counts_as_the_memory_that_it_decodes_to() {
    let server = Server::start(&["--max-call-memory=4MiB"]);
    let wire = Wire::connect(server.address).await;
    let status =
        wire.status("ScoreDuelBoard", &[], frame(0, &field(1, b"W").repeat(200_000))).await;
    assert_refused(&status, Code::ResourceExhausted, "--max-call-memory");
}

#[tokio::test]
async fn a_list_may_reach_its_limit_but_not_exceed_it() {
    let server = Server::start(&["--max-queries=2000"]);
    let mut client = server.client().await;
    assert_eq!(client.batch_find_paths(batch(2000)).await.unwrap().get_ref().results.len(), 2000);
    let status = client.batch_find_paths(batch(2001)).await.unwrap_err();
    assert_refused(&status, Code::ResourceExhausted, "--max-queries");
}

#[tokio::test]
async fn error_text_stays_short_whatever_was_sent() {
    let server = Server::start(&[]);
    let wire = Wire::connect(server.address).await;
    let noise = "\u{1f434}".repeat(3_000);
    let good = || framed(&path("A1", "B3"));
    for (header, body, code) in [
        (None, framed(&path(&noise.repeat(100), "B3")), Code::InvalidArgument),
        (Some("grpc-timeout"), good(), Code::InvalidArgument),
        (Some("grpc-encoding"), good(), Code::Unimplemented),
    ] {
        let header = header.map(|name| (name, noise.as_bytes()));
        let status = wire.status("FindPath", header.as_slice(), body).await;
        assert_eq!(status.code(), code, "{status}");
        assert!(status.message().len() + status.details().len() < 1_500, "{status}");
    }
}

#[tokio::test]
async fn what_is_not_a_known_call_is_turned_away() {
    let server = Server::start(&[]);
    let wire = Wire::connect(server.address).await;
    assert_eq!(wire.status("Castle", &[], frame(0, &[])).await.code(), Code::Unimplemented);
    let reply = wire.send("FindPath", &[("content-type", b"text/plain")], Vec::new()).await;
    assert_eq!(reply.0.status(), 415);
}
