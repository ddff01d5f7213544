//! Puts the parts of the server together. The caller owns the sockets and the stop signal.

use std::net::SocketAddr;
use std::sync::Arc;

use prometheus_client::metrics::gauge::Gauge;
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tokio_stream::Stream;
use tonic_web::GrpcWebLayer;
use tower::ServiceBuilder;

use super::call::{self, Shared};
use super::error::Error;
use super::http::HttpLayer;
use super::lifecycle::{Lifecycle, Phase, Stop};
use super::monitor;
use super::pool::Pool;
use super::rpc::Dispatcher;
use super::settings::Settings;
use super::telemetry::logs;
use super::telemetry::metrics::Metrics;
use super::transport::{AllowedHosts, ConnectionLimits, Listener, Rules, Tls, WhenFull, grpc_web};

/// The bound sockets of a server.
pub(super) struct Sockets {
    pub(super) grpc: TcpListener,
    /// For metrics and probes.
    pub(super) monitor: Option<TcpListener>,
}

impl Sockets {
    /// Binds the addresses that the settings name.
    pub(super) async fn bind(settings: &Settings) -> Result<Self, Error> {
        let bind = async |flag, address: SocketAddr| {
            TcpListener::bind(address).await.map_err(|cause| Error::Listen { flag, address, cause })
        };
        let grpc = bind("--listen", settings.listen).await?;
        let monitor = match settings.metrics_listen {
            Some(address) => Some(bind("--metrics-listen", address).await?),
            None => None,
        };
        Ok(Self { grpc, monitor })
    }
}

/// Serves until `stops` says so, and returns once the open calls have ended. Each of the `reloads`
/// has the certificates read again.
pub(super) async fn serve(
    settings: &Settings,
    sockets: Sockets,
    tls: Option<Tls>,
    stops: impl Stream<Item = Stop> + Unpin,
    reloads: impl Stream<Item = ()> + Send + Unpin + 'static,
) -> Result<(), Error> {
    let connections = ConnectionLimits::obtain(settings.max_connections, sockets.monitor.is_some());
    logs::starting(settings, connections.grpc);
    let lifecycle = Lifecycle::start().await;
    let pool = Arc::new(Pool::new(settings.capacity()));
    let mut metrics = Metrics::new(Arc::clone(&pool));
    let dispatcher = Dispatcher::new(settings.limits.request_bytes, lifecycle.health());

    // These go on until this function returns, so a draining server can still be watched.
    let mut background = JoinSet::new();
    let acceptor = tls.as_ref().map(Tls::acceptor);
    if let Some(tls) = tls {
        background.spawn(tls.keep_current(reloads, metrics.add_certificate_expiry()));
    }
    let shared = Arc::new(Shared { pool, metrics, lifecycle });
    if let Some(socket) = sockets.monitor {
        tracing::info!("metrics and probes on {}", socket.local_addr().map_err(Error::Runtime)?);
        let listener = Listener {
            socket,
            rules: Rules::new(settings, None, true, AllowedHosts::default()),
            max_connections: connections.monitor,
            when_full: WhenFull::Oldest,
            open: Gauge::default(),
        };
        background
            .spawn(listener.serve(monitor::service(Arc::clone(&shared)), std::future::pending));
    }

    let address = sockets.grpc.local_addr().map_err(Error::Runtime)?;
    let http = (!settings.no_http).then_some(HttpLayer { has_tls: acceptor.is_some() });
    if let Some(http) = http {
        tracing::info!("the page is at {}", http.page_url(address));
    }
    tracing::info!("listening on {address}");
    let hosts = AllowedHosts::new(&settings.allowed_hosts, address.ip());
    let listener = Listener {
        socket: sockets.grpc,
        rules: Rules::new(settings, acceptor, settings.serves_browsers(), hosts),
        max_connections: connections.grpc,
        when_full: WhenFull::Newest(shared.metrics.refused_connections.clone()),
        open: shared.metrics.open_connections.clone(),
    };
    let service = ServiceBuilder::new()
        .option_layer(grpc_web::cors(&settings.grpc_web_origins))
        .option_layer(http)
        .map_request(grpc_web::strip_parameters)
        .option_layer(settings.serves_browsers().then(GrpcWebLayer::new))
        .service(call::service(Arc::clone(&shared), dispatcher));
    let closing = {
        let shared = Arc::clone(&shared);
        move || shared.lifecycle.reaches(Phase::Closing)
    };
    let serving = tokio::spawn(listener.serve(service, closing));
    shared.lifecycle.stop_on(stops, settings, serving).await;
    Ok(())
}

#[cfg(test)]
mod tests {
    use clap::{Args, Command, FromArgMatches};
    use tokio::sync::mpsc;
    use tokio_stream::wrappers::ReceiverStream;

    use super::*;
    use crate::api::pb::{self, knight_service_client::KnightServiceClient};

    #[tokio::test]
    async fn it_serves_on_a_given_socket_until_a_given_signal() {
        let flags = Settings::augment_args(Command::new("serve"));
        let flags = flags.get_matches_from(["serve", "--shutdown-delay=0s"]);
        let settings = Settings::from_arg_matches(&flags).unwrap();
        let grpc = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", grpc.local_addr().unwrap());
        let (stop, stops) = mpsc::channel(1);

        let (sockets, stops) = (Sockets { grpc, monitor: None }, ReceiverStream::new(stops));
        let server = serve(&settings, sockets, None, stops, tokio_stream::empty());
        let client = async {
            let mut client = KnightServiceClient::connect(url.clone()).await.unwrap();
            let built = client.build_duel_board(pb::BuildDuelBoardRequest::default()).await;
            stop.send(Stop::Drain).await.unwrap();
            built.unwrap().into_inner().duels()
        };
        let (outcome, duels) = tokio::join!(server, client);
        assert_eq!((outcome.is_ok(), duels), (true, 168));
        assert!(KnightServiceClient::connect(url).await.is_err());
    }
}
