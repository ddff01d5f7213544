//! Commands that ask a server: the same output, over TLS too, and through broken connections.

use std::io::{self, Read};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::thread;

use crate::answers::{ANSWERS, FAILURES};
use crate::pictures::PICTURES;
use crate::process::{Outcome, feed, knight, run};
use crate::support::certificates::Certificates;
use crate::support::requests::{UNLIMITED, heavy_calls};
use crate::support::{Server, eventually};

#[test]
fn a_server_gives_the_same_output_as_this_process() {
    let server = Server::start(&[]);
    let plain =
        ANSWERS.iter().chain(PICTURES).map(|case| case.0).chain(FAILURES.iter().map(|case| case.0));
    let fed = [
        ("path", "d4 g7\nz9 a1\na1 h8 b2\n"),
        ("path --count-paths", "d4 g7\na1 h8\n"),
        ("score", "WBW\nBBW\nWBW\n"),
        ("map --grid -", "K.#\n...\n...\n"),
        ("duel", "2100\n"),
        ("walk D4 --steps 9 --stride 4 --conditional", ""),
        ("walk D4 --steps 3 --first-step 4", ""),
    ];
    for (arguments, input) in plain.map(|arguments| (arguments, "")).chain(fed) {
        for format in ["", "--json"] {
            let arguments = format!("{arguments} {format}");
            let local = feed(&mut knight(&arguments), input);
            if local.stderr.contains("Usage:") {
                // Such as --draw with --json. No back end is asked, and the usage repeats --server.
                continue;
            }
            let remote = feed(knight(&arguments).args(["--server", &server.url()]), input);
            assert!(local == remote, "{arguments}: {:?} and {:?}", local.stderr, remote.stderr);
        }
    }
}

#[test]
fn the_servers_limits_are_the_ones_that_count() {
    let server = Server::start(&["--max-work", "1000"]);
    let mut command = knight("survival A1 --steps 500");
    feed(command.env("KNIGHT_SERVER", server.address.to_string()), "")
        .assert_fails(1, "limit of 1000 operations");
}

#[tokio::test]
async fn a_busy_server_is_asked_again() {
    let server = Server::start(&[UNLIMITED, "--threads=1", "--max-queue=0"]);
    let load = heavy_calls(&server.client().await, 1);
    server.metric_reaches("knight_busy_threads", 1).await;
    let map = "map A1 --size 500";
    let remote = format!("{map} --server {}", server.address);
    run(&format!("{remote} --retry-for 0s")).assert_fails(1, "queue is full");

    let patient = thread::spawn(move || run(&format!("{remote} --retry-for 10m")));
    let refusals = || server.metric("grpc_server_call_duration_seconds_count UNAVAILABLE");
    eventually("a second try", || (refusals() >= 3).then_some(())).await;
    drop(load);
    server.at_rest().await;
    assert!(patient.join().unwrap().answer() == run(map).answer());
}

#[test]
fn health_says_whether_a_server_is_serving() {
    let server = Server::start(&["--shutdown-delay", "10m"]);
    let health = |flags| run(&format!("health --server {} {flags}", server.address));
    assert_eq!(health("").answer(), "SERVING\n");
    health("--service other").assert_fails(1, "service not registered");

    server.signal(rustix::process::Signal::TERM);
    let draining = (0..10_000).map(|_| health("")).find(|outcome| outcome.code != Some(0));
    draining.unwrap().assert_fails(1, "the server is NOT_SERVING");
}

#[test]
fn a_server_that_is_not_there_is_one_line() {
    // Bound but not listening, so the port stays ours and refuses connections.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let address = socket.local_addr().unwrap();
    for command in ["health", "path D4 G7", "walk D4 --steps 1"] {
        let outcome = run(&format!("{command} --server {address}"));
        outcome.assert_fails(1, &format!("knight: cannot reach the server at http://{address}: "));
        assert_eq!(outcome.stderr.lines().count(), 1);
    }
    for url in ["ftp://127.0.0.1:1", "127.0.0.1:port", "127.0.0.1:99999", "http://"] {
        run(&format!("health --server {url}")).assert_fails(2, "is not an address");
    }
}

#[test]
fn a_silent_server_is_given_up_on() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    run(&format!("path D4 G7 --server {address} --timeout 100ms")).assert_fails(1, "--timeout");
}

#[test]
fn tls_checks_both_sides() {
    let (ours, theirs) = (Certificates::generate(), Certificates::generate());
    let [ca, cert, key] = ["ca.pem", "server.pem", "server.key"].map(|file| ours.path(file));
    let tls = Server::start(&["--tls-cert", &cert, "--tls-key", &key]);
    let mutual = Server::start(&["--tls-cert", &cert, "--tls-key", &key, "--tls-client-ca", &ca]);
    let ask = |server: &Server, flags: &[&str]| -> Outcome {
        feed(knight(&format!("path D4 G7 --server {}", server.address)).args(flags), "")
    };
    let ask_as = |client: &Certificates| {
        let (cert, key) = (client.path("client.pem"), client.path("client.key"));
        ask(&mutual, &["--ca-cert", &ca, "--client-cert", &cert, "--client-key", &key])
    };

    assert_eq!(ask(&tls, &["--ca-cert", &ca]).answer(), "D4 F5 G7\n");
    assert_eq!(ask(&tls, &["--ca-cert", &ca, "--server-name", "localhost"]).answer(), "D4 F5 G7\n");
    assert_eq!(ask_as(&ours).answer(), "D4 F5 G7\n");

    ask(&tls, &[]).assert_fails(1, "https://");
    ask(&tls, &["--ca-cert", &theirs.path("ca.pem")]).assert_fails(1, "invalid peer certificate");
    ask(&tls, &["--ca-cert", &ca, "--server-name", "other"]).assert_fails(1, "not valid for name");
    ask(&tls, &["--ca-cert", &key]).assert_fails(2, "there is no CERTIFICATE");
    ask(&mutual, &["--ca-cert", &ca]).assert_fails(1, "--client-cert");
    ask_as(&theirs).assert_fails(1, "--client-cert");
}

/// A proxy that takes each connection to the next server of a list, and cuts it after that many
/// bytes of the answer. It stops listening when the list ends.
fn unreliable_proxy(plan: Vec<(SocketAddr, u64)>) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    thread::spawn(move || {
        for (server, bytes) in plan {
            let (client, server) =
                (listener.accept().unwrap().0, TcpStream::connect(server).unwrap());
            thread::scope(|scope| {
                scope.spawn(|| io::copy(&mut &client, &mut &server).ok());
                _ = io::copy(&mut (&server).take(bytes), &mut &client);
                _ = client.shutdown(Shutdown::Both);
            });
        }
    });
    address
}

/// About 500 kB, in layers of 3 kB.
const WALK: &str = "walk A1 --size 20 --steps 500 --first-step 2 --stride 3 --json";

#[test]
fn a_broken_stream_resumes_on_another_replica_with_the_same_bytes() {
    let replicas = [Server::start(&[]), Server::start(&[])];
    let [one, other] = [replicas[0].address, replicas[1].address];
    let proxy =
        unreliable_proxy(vec![(one, 150_000), (other, 0), (other, 150_000), (one, u64::MAX)]);
    let outcome = run(&format!("{WALK} --server {proxy}"));
    assert_eq!(outcome.code, Some(0), "{}", outcome.stderr);
    assert!(outcome.stdout == run(WALK).answer());
    assert!(outcome.stderr.contains("resuming at step"), "{}", outcome.stderr);
}

#[test]
fn a_first_answer_that_breaks_off_is_asked_for_again() {
    let server = Server::start(&[]);
    let proxy = unreliable_proxy(vec![(server.address, 150_000), (server.address, u64::MAX)]);
    let map = "map A1 --size 500";
    assert!(run(&format!("{map} --server {proxy}")).answer() == run(map).answer());
}

#[test]
fn a_stream_that_cannot_resume_fails() {
    let server = Server::start(&[]);
    let proxy = unreliable_proxy(vec![(server.address, 150_000)]);
    let outcome = run(&format!("{WALK} --server {proxy} --retry-for 200ms"));
    assert_eq!(outcome.code, Some(1));
    assert!(outcome.stderr.contains(&format!("the connection to http://{proxy} failed")));
    assert!(run(WALK).answer().starts_with(&outcome.stdout));
}

#[test]
fn a_refusal_points_to_its_cause_in_this_process_and_through_a_server() {
    let memory = "--max-call-memory=16MiB";
    let server = Server::start(&[memory]);
    for (arguments, input, code, message) in [
        (
            "survival A1 --size 1000 --steps 1e9",
            "",
            1,
            "bytes of memory; lower --steps, use a smaller board, or raise --max-call-memory\n",
        ),
        (
            "analyze --grid - --blocked c2",
            "K..\n..T\n...\n",
            2,
            "knight: the grid's target: C2 is blocked",
        ),
        (
            "analyze 1,1 --origin 1 --blocked 2,3 --targets 2,3",
            "",
            2,
            "knight: --targets: 2,3 is blocked",
        ),
        (
            "walk A1 --size 900 --at 1e6 --window a1:a1 --exact",
            "",
            1,
            "; leave out --exact, lower --at, ",
        ),
    ] {
        for backend in [memory, &format!("--server={}", server.address)] {
            feed(knight(arguments).arg(backend), input).assert_fails(code, message);
        }
    }
}

/// Gives every call an empty response with no `knight-version`, as release 0.1 could.
async fn serve_as_an_older_release(listener: tokio::net::TcpListener) {
    while let Ok((socket, _)) = listener.accept().await {
        let mut calls = h2::server::handshake(socket).await.unwrap();
        let mut requests = Vec::new();
        while let Some(Ok((request, mut reply))) = calls.accept().await {
            requests.push(request);
            let head = http::Response::builder().header("content-type", "application/grpc");
            let mut body = reply.send_response(head.body(()).unwrap(), false).unwrap();
            body.send_data(vec![0; 5].into(), false).unwrap();
            let status = ("grpc-status".parse().unwrap(), http::HeaderValue::from(0));
            body.send_trailers(std::iter::once(status).collect()).unwrap();
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_older_server_gets_a_warning_only_for_a_field_that_it_may_ignore() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (older, present) = (listener.local_addr().unwrap(), Server::start(&[]));
    tokio::spawn(serve_as_an_older_release(listener));
    for (arguments, flag) in [
        ("path a1 c2 --fen 3/3", "--capturable black"),
        ("check a1 c2", "--targets c2"),
        ("path a1 c2 --any-order", "--count-paths"),
    ] {
        let ask = |flag, server| run(&format!("{arguments} {flag} --json --server {server}"));
        ask(flag, older).remarked(&format!("may have ignored {}", flag.split(' ').next().unwrap()));
        ask("", older).answer();
        ask(flag, present.address).answer();
    }
}
