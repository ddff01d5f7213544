//! Health, and the order in which the server stops.

use std::time::Duration;

use tokio::sync::watch;
use tokio::time::sleep;
use tokio_stream::{Stream, StreamExt};
use tonic_health::ServingStatus;
use tonic_health::pb::health_server::HealthServer;
use tonic_health::server::{HealthReporter, HealthService};

use super::grpc::{NAME_BYTES, accepting};
use super::settings::Settings;
use crate::api::pb;

/// The health name that stays `SERVING` while the server drains, so that it is not killed for it.
const LIVENESS: &str = "liveness";

/// How long aborted calls have to deliver their status.
const ABORT_GRACE: Duration = Duration::from_millis(500);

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

/// A request to stop the server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stop {
    /// Turn readiness off, and give proxies and open calls their time.
    Drain,
    /// End the open calls now.
    Abort,
}

pub(super) struct Lifecycle {
    phase: watch::Sender<Phase>,
    health: HealthReporter,
}

impl Lifecycle {
    pub(super) async fn start() -> Self {
        let health = HealthReporter::new();
        health.set_service_status(LIVENESS, ServingStatus::Serving).await;
        let lifecycle = Self { phase: watch::Sender::new(Phase::Serving), health };
        lifecycle.set_readiness(ServingStatus::Serving).await;
        lifecycle
    }

    /// Sets the health names that say whether to send calls here.
    async fn set_readiness(&self, status: ServingStatus) {
        for name in ["", pb::service().full_name()] {
            self.health.set_service_status(name, status).await;
        }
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

    /// Waits for a request to stop, then steps through the phases until `closed` resolves or time
    /// is up. A second request, or the end of `stops`, counts as [`Stop::Abort`].
    pub(super) async fn stop_on(
        &self,
        mut stops: impl Stream<Item = Stop> + Unpin,
        settings: &Settings,
        closed: impl Future,
    ) {
        let stop = stops.next().await;
        self.set_readiness(ServingStatus::NotServing).await;
        let gracefully = async {
            self.enter(Phase::Draining, settings.shutdown_delay).await;
            self.enter(Phase::Closing, settings.shutdown_grace).await;
        };
        let phases = async {
            if stop == Some(Stop::Drain) {
                tokio::select! {
                    () = gracefully => {}
                    _ = stops.next() => {}
                }
            }
            self.enter(Phase::Aborting, ABORT_GRACE).await;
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
