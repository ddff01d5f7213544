//! Flags, their variables, and the start that a bad one stops.

use std::net::TcpListener;

use serde_json::Value;

use crate::support::certificates::Certificates;
use crate::support::requests::map;
use crate::support::{Server, knight};

/// The exit code and the error of a server that must not start.
fn failure(flags: &[&str]) -> (Option<i32>, String) {
    let output = knight().arg("serve").args(flags).env("KNIGHT_LISTEN", "127.0.0.1:0").output();
    let output = output.unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn a_bad_setting_stops_the_start_and_names_its_flag() {
    let certificates = Certificates::generate();
    let [cert, key, other_key, missing] = ["server.pem", "server.key", "client.key", "missing.pem"]
        .map(|file| certificates.path(file));
    let tls = |cert, key| vec!["--tls-cert", cert, "--tls-key", key];
    for (flags, flag) in [
        (vec!["--listen=nowhere"], "--listen"),
        (vec!["--listen=localhost"], "--listen"),
        (vec!["--metrics-listen=:65536"], "--metrics-listen"),
        (vec!["--threads=0"], "--threads"),
        (vec!["--max-total-memory=lots"], "--max-total-memory"),
        (vec!["--max-total-memory=100MiB"], "--max-call-memory"),
        (vec!["--max-request-bytes=2GiB"], "--max-request-bytes"),
        (vec!["--stall-timeout=30"], "--stall-timeout"),
        (vec!["--idle-timeout=0s"], "--idle-timeout"),
        (vec!["--shutdown-grace=100000000000y"], "--shutdown-grace"),
        (vec!["--log-format=xml"], "--log-format"),
        (vec!["--grpc-web-origins=https://example.com/"], "--grpc-web-origins"),
        (vec!["--grpc-web-origins=example.com"], "--grpc-web-origins"),
        (vec!["--allowed-hosts=https://example.com"], "--allowed-hosts"),
        (vec!["--allowed-hosts=example.com:80"], "--allowed-hosts"),
        (vec!["--allowed-hosts=*.example.com"], "--allowed-hosts"),
        (vec!["--tls-cert", &cert], "--tls-key"),
        (vec!["--tls-client-ca", &cert], "--tls-cert"),
        (tls(&missing, &key), "--tls-cert"),
        (tls(&key, &key), "--tls-cert"),
        (tls(&cert, &cert), "--tls-key"),
        (tls(&cert, &other_key), "--tls-key"),
        ([tls(&cert, &key), vec!["--tls-client-ca", &key]].concat(), "--tls-client-ca"),
    ] {
        let (code, error) = failure(&flags);
        assert_eq!(code, Some(2), "{flags:?}: {error}");
        assert!(error.contains(flag), "{flags:?}: {error}");
    }
}

#[test]
fn a_port_in_use_is_one_clear_line() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    for flag in ["--listen", "--metrics-listen"] {
        let (code, error) = failure(&[flag, &address]);
        assert_eq!((code, error.lines().count()), (Some(1), 1), "{error}");
        assert!(error.contains(&address) && error.contains(flag), "{error}");
    }
}

/// The help as one line, and the flags in it that take a value.
fn help() -> (String, Vec<String>) {
    let help = String::from_utf8(knight().args(["serve", "--help"]).output().unwrap().stdout);
    let help = help.unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
    let flags = help.split(" --").filter_map(|entry| Some(entry.split_once(" <")?.0.to_owned()));
    let flags: Vec<_> = flags.collect();
    assert!(flags.len() > 20, "{help}");
    (help, flags)
}

#[tokio::test]
async fn localhost_and_a_bare_port_are_loopback() {
    for (grpc, metrics) in [("localhost:0", ":0"), (":0", "localhost:0")] {
        let server = Server::start(&["--listen", grpc, "--metrics-listen", metrics]);
        assert!(server.address.ip().is_loopback() && server.metrics_address.ip().is_loopback());
        assert!(server.client().await.map_distances(map(8)).await.is_ok());
    }
}

#[tokio::test]
async fn the_start_logs_every_setting() {
    let certificates = Certificates::generate();
    let files = [("cert", "server.pem"), ("key", "server.key"), ("client-ca", "ca.pem")];
    let server = Server::spawn(
        knight()
            .args(["serve", "--log-format=json", "--grpc-web-origins=*", "--max-queue=7"])
            .args(["--stall-timeout=90s", "--max-connection-age=1h", "--allowed-hosts=*"])
            .args(files.map(|(flag, file)| format!("--tls-{flag}={}", certificates.path(file)))),
    );
    let line: Value = serde_json::from_str(&server.logged("starting").await).unwrap();
    for flag in help().1 {
        assert!(!line[flag.replace('-', "_")].is_null(), "--{flag} is not in {line}");
    }
    assert_eq!((&line["max_queue"], &line["stall_timeout"]), (&7.into(), &"1m 30s".into()));
}

#[test]
fn every_flag_has_a_variable_and_a_place_in_the_manual() {
    let (help, flags) = help();
    let manual = include_str!("../../docs/operations.md");
    for flag in flags {
        let variable = format!("KNIGHT_{}=", flag.to_uppercase().replace('-', "_"));
        assert!(help.contains(&variable), "--{flag} has no {variable}");
        assert!(manual.contains(&format!("`--{flag}`")), "--{flag} is not in the manual");
    }
    assert!(help.contains("[default: 127.0.0.1:50051]"));
}

#[tokio::test]
async fn variables_set_flags() {
    let variables = [("KNIGHT_THREADS", "3"), ("KNIGHT_MAX_WORK", "1000")];
    let server = Server::spawn(knight().arg("serve").envs(variables));
    assert_eq!(server.metric("knight_threads"), 3);
    let refusal = server.client().await.map_distances(map(100)).await.unwrap_err();
    assert!(refusal.message().contains("1000 operations"), "{refusal}");
}
