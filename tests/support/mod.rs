//! Starts the real `knight serve` on free loopback ports, and watches it from outside.

#![allow(dead_code, reason = "each test binary and benchmark uses its own part")]

pub mod certificates;
pub mod requests;
pub mod verdict;
pub mod wire;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use tonic::transport::{Channel, Endpoint};

#[allow(clippy::pedantic, clippy::allow_attributes_without_reason, reason = "generated code")]
pub mod pb {
    tonic::include_proto!("knight.v1");
}

pub type Client = pb::knight_service_client::KnightServiceClient<Channel>;

/// How long to wait for an event before calling the test failed. No passing test gets near it.
pub const EVENT_TIMEOUT: Duration = Duration::from_mins(1);

/// The `knight` binary, with none of this process's settings in its environment.
pub fn knight() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_knight"));
    for (name, _) in std::env::vars_os() {
        if name.as_encoded_bytes().starts_with(b"KNIGHT_") || name == "BOARD_SIZE" {
            command.env_remove(name);
        }
    }
    command
}

/// Waits for `probe` to find something that can only be seen by looking.
pub async fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(began.elapsed() < EVENT_TIMEOUT, "gave up waiting for {what}");
        tokio::time::sleep(Duration::from_millis(2)).await;
    }
}

/// A running server, killed when this is dropped.
pub struct Server {
    pub address: SocketAddr,
    pub metrics_address: SocketAddr,
    process: Child,
    log: Arc<Mutex<Vec<String>>>,
}

impl Server {
    /// Runs `knight serve` with these flags, and returns once it listens.
    pub fn start(flags: &[&str]) -> Self {
        Self::spawn(knight().arg("serve").args(flags))
    }

    /// Like [`start`](Self::start), for a command that needs more than flags.
    pub fn spawn(command: &mut Command) -> Self {
        let mut process = command
            .env("KNIGHT_LISTEN", "127.0.0.1:0")
            .env("KNIGHT_METRICS_LISTEN", "127.0.0.1:0")
            .stderr(Stdio::piped())
            .spawn()
            .expect("the binary runs");
        let mut lines = BufReader::new(process.stderr.take().unwrap()).lines().map(Result::unwrap);
        let mut log = Vec::new();
        let mut announced = |words: &str| loop {
            log.push(lines.next().unwrap_or_else(|| panic!("the server did not start: {log:?}")));
            if let Some((_, rest)) = log[log.len() - 1].split_once(words) {
                break rest.split(['"', ' ']).next().unwrap().parse().unwrap();
            }
        };
        let metrics_address = announced("metrics and probes on ");
        let address = announced("listening on ");

        let log = Arc::new(Mutex::new(log));
        let kept = Arc::clone(&log);
        std::thread::spawn(move || lines.for_each(|line| kept.lock().unwrap().push(line)));
        Self { address, metrics_address, process, log }
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// A new connection.
    pub async fn channel(&self) -> Channel {
        Endpoint::from_shared(self.url()).unwrap().connect().await.expect("the server listens")
    }

    /// A client on a new connection.
    pub async fn client(&self) -> Client {
        Client::new(self.channel().await)
    }

    pub fn log(&self) -> Vec<String> {
        self.log.lock().unwrap().clone()
    }

    /// Waits for the first line of the log that holds `words`.
    pub async fn logged(&self, words: &str) -> String {
        eventually(words, || self.log().into_iter().find(|line| line.contains(words))).await
    }

    /// The whole HTTP response to a GET on the metrics port.
    pub fn get(&self, path: &str) -> String {
        let mut socket = TcpStream::connect(self.metrics_address).unwrap();
        socket.write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes()).unwrap();
        let mut response = String::new();
        socket.read_to_string(&mut response).unwrap();
        response
    }

    /// The sum of the series that match: a metric's name, then any parts of its labels, as in
    /// `"knight_open_calls StreamLayers"`.
    pub fn metric(&self, series: &str) -> u64 {
        let mut words = series.split(' ');
        let name = words.next();
        let page = self.get("/metrics");
        let samples = page.lines().filter(|line| {
            line.split(['{', ' ']).next() == name && words.clone().all(|part| line.contains(part))
        });
        samples.map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap() as u64).sum()
    }

    pub async fn metric_reaches(&self, series: &str, value: u64) {
        let what = format!("{series} to be {value}");
        eventually(&what, || (self.metric(series) == value).then_some(())).await;
    }

    /// Waits until no call holds anything.
    pub async fn at_rest(&self) {
        for held in ["open_calls", "queued_calls", "busy_threads", "memory_used_bytes"] {
            self.metric_reaches(&format!("knight_{held}"), 0).await;
        }
    }

    pub fn id(&self) -> u32 {
        self.process.id()
    }

    /// The most memory that the process has had resident. Linux only.
    pub fn peak_mib(&self) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.id())).unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        line.trim().trim_end_matches(" kB").parse::<f64>().unwrap() / 1024.0
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.process), signal).unwrap();
    }

    pub async fn exit(&mut self) -> ExitStatus {
        eventually("the server to exit", || self.process.try_wait().unwrap()).await
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
