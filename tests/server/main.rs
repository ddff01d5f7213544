//! Drives the real server over real sockets.

mod admission;
mod answers;
mod connections;
mod deadlines;
mod discovery;
mod fairness;
#[cfg(target_os = "linux")]
mod faults;
mod hosts;
mod http;
mod known_answers;
mod refusals;
mod settings;
mod shutdown;
mod stalls;
#[path = "../support/mod.rs"]
mod support;
mod telemetry;
mod tls;
mod web;
mod windows;
