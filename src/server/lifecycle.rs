//! Health, and the order in which the server stops.

use std::io;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::sleep;
use tonic_health::ServingStatus;
use tonic_health::pb::health_server::HealthServer;
use tonic_health::server::{HealthReporter, HealthService};

use super::Settings;
use super::codec::accepting;
use super::routes::NAME_BYTES;
use super::service::SERVICE_NAME;

/// The health names that say whether to send calls here.
const READINESS: [&str; 2] = ["", SERVICE_NAME];

/// The health name that stays `SERVING` while the server drains, so that it is not killed for it.
const LIVENESS: &str = "liveness";

/// How long aborted calls have to deliver their status.
const LAST_WORDS: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Phase {
    Serving,
    /// Not ready, but still taking calls, since proxies take a while to hear of it.
    Draining,
    /// No new connections or calls. Open calls may finish.
    Closing,
    /// Open calls end with `UNAVAILABLE`.
    Aborting,
}

pub(super) struct Lifecycle {
    phase: watch::Sender<Phase>,
    health: HealthReporter,
}

impl Lifecycle {
    pub(super) async fn start() -> Self {
        let health = HealthReporter::new();
        for name in READINESS.into_iter().chain([LIVENESS]) {
            health.set_service_status(name, ServingStatus::Serving).await;
        }
        Self { phase: watch::Sender::new(Phase::Serving), health }
    }

    pub(super) fn health(&self) -> HealthServer<HealthService> {
        let service = HealthService::from_health_reporter(self.health.clone());
        accepting!(HealthServer::new(service), NAME_BYTES)
    }

    pub(super) fn is_ready(&self) -> bool {
        *self.phase.borrow() == Phase::Serving
    }

    pub(super) fn reaches(&self, phase: Phase) -> impl Future<Output = ()> + use<> {
        let mut phases = self.phase.subscribe();
        async move { _ = phases.wait_for(|&now| now >= phase).await }
    }

    /// Waits for a signal, then steps through the phases until `closed` resolves or time is up.
    ///
    /// Ctrl-C skips the delay and the grace, and so does a second signal of either kind.
    pub(super) async fn stop_on(
        &self,
        mut signals: Signals,
        settings: &Settings,
        closed: impl Future,
    ) {
        let signal = signals.next().await;
        for name in READINESS {
            self.health.set_service_status(name, ServingStatus::NotServing).await;
        }
        let patiently = async {
            self.enter(Phase::Draining, settings.shutdown_delay).await;
            self.enter(Phase::Closing, settings.shutdown_grace).await;
        };
        let phases = async {
            if signal == Signal::Terminate {
                tokio::select! {
                    () = patiently => {}
                    _ = signals.next() => {}
                }
            }
            self.enter(Phase::Aborting, LAST_WORDS).await;
        };
        tokio::select! {
            () = phases => {}
            _ = closed => {}
        }
        tracing::info!("stopped");
    }

    async fn enter(&self, phase: Phase, time: Duration) {
        self.phase.send_replace(phase);
        tracing::info!(?phase, at_most = ?time, "shutting down");
        sleep(time).await;
    }
}

#[derive(PartialEq)]
enum Signal {
    Terminate,
    Interrupt,
}

/// The signals that stop the server, caught from the moment this is made.
#[cfg(unix)]
pub(super) struct Signals {
    terminate: tokio::signal::unix::Signal,
    interrupt: tokio::signal::unix::Signal,
}

#[cfg(windows)]
pub(super) struct Signals {
    terminate: tokio::signal::windows::CtrlShutdown,
    interrupt: tokio::signal::windows::CtrlC,
}

impl Signals {
    #[cfg(unix)]
    pub(super) fn new() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        let terminate = signal(SignalKind::terminate())?;
        Ok(Self { terminate, interrupt: signal(SignalKind::interrupt())? })
    }

    #[cfg(windows)]
    pub(super) fn new() -> io::Result<Self> {
        use tokio::signal::windows::{ctrl_c, ctrl_shutdown};
        Ok(Self { terminate: ctrl_shutdown()?, interrupt: ctrl_c()? })
    }

    async fn next(&mut self) -> Signal {
        tokio::select! {
            _ = self.terminate.recv() => Signal::Terminate,
            _ = self.interrupt.recv() => Signal::Interrupt,
        }
    }
}
