//! The flags of `knight serve`.

use std::net::{Ipv4Addr, SocketAddr};
use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use bytesize::ByteSize;
use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};
use http::{HeaderValue, Uri};
use tracing::Level;

use super::error::Error;
use super::pool::{Capacity, QueueLimits};
use crate::api::{Limit, Limits, byte_size};

const CAPACITY: &str = "Capacity";
const CONNECTIONS: &str = "Connections";
const LOGS: &str = "Logs";
const SHUTDOWN: &str = "Shutdown";
const TLS: &str = "TLS";

/// With no `--max-queue`. Short calls are soon answered, so a burst of them may wait.
const DEFAULT_QUEUE: QueueLimits = QueueLimits { all: 4096, long: 512 };

const DEFAULT_STALL_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Args, Clone, Debug)]
pub(crate) struct Settings {
    /// Where to serve gRPC, JSON and the page, as IP:PORT, localhost:PORT or :PORT, which is loopback too; port 0 picks a free one
    #[arg(long, env = "KNIGHT_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:50051")]
    #[arg(value_parser = address)]
    pub(super) listen: SocketAddr,

    /// Where to serve /metrics, /ready and gRPC health, without TLS [default: nowhere]
    #[arg(long, env = "KNIGHT_METRICS_LISTEN", value_name = "ADDR", value_parser = address)]
    pub(super) metrics_listen: Option<SocketAddr>,

    /// Let pages from these origins call, by gRPC-Web too, such as `https://example.com`, or * for any
    #[arg(long, env = "KNIGHT_GRPC_WEB_ORIGINS", value_name = "ORIGIN,...")]
    #[arg(value_delimiter = ',', value_parser = origin)]
    pub(super) grpc_web_origins: Vec<HeaderValue>,

    /// Serve gRPC alone: no JSON, no Connect and no page
    #[arg(long, env = "KNIGHT_NO_HTTP", value_parser = BoolishValueParser::new())]
    pub(super) no_http: bool,

    /// Compute threads [default: the CPUs that the process may use, under a container's quota too]
    #[arg(long, env = "KNIGHT_THREADS", value_name = "N", help_heading = CAPACITY)]
    #[arg(value_parser = value_parser!(u16).range(1..))]
    threads: Option<u16>,

    /// Calls that may wait for a compute thread; more get UNAVAILABLE [default: 4096, of which 512 long]
    #[arg(long, env = "KNIGHT_MAX_QUEUE", value_name = "N", help_heading = CAPACITY)]
    max_queue: Option<u16>,

    /// Memory for all calls together; a call that does not fit gets UNAVAILABLE
    #[arg(long, env = "KNIGHT_MAX_TOTAL_MEMORY", value_name = "SIZE", help_heading = CAPACITY)]
    #[arg(default_value = "2GiB", value_parser = byte_size)]
    pub(super) max_total_memory: u64,

    /// Open connections; more are closed at once
    #[arg(long, env = "KNIGHT_MAX_CONNECTIONS", value_name = "N", help_heading = CONNECTIONS)]
    #[arg(default_value_t = 1024, value_parser = value_parser!(u32).range(1..))]
    pub(super) max_connections: u32,

    /// Open calls on one connection; clients hold back the rest
    #[arg(long, env = "KNIGHT_MAX_STREAMS", value_name = "N", help_heading = CONNECTIONS)]
    #[arg(default_value_t = 1024, value_parser = value_parser!(u32).range(1..))]
    pub(super) max_streams: u32,

    /// Cut off a client that has stopped sending its request or reading its answer for this long
    /// [default: 30s, but a live reader only when its memory is needed]
    #[arg(long, env = "KNIGHT_STALL_TIMEOUT", value_name = "TIME", help_heading = CONNECTIONS)]
    #[arg(value_parser = timeout)]
    stall_timeout: Option<Duration>,

    /// Close a connection that has had no open call for this long
    #[arg(long, env = "KNIGHT_IDLE_TIMEOUT", value_name = "TIME", help_heading = CONNECTIONS)]
    #[arg(default_value = "5m", value_parser = timeout)]
    pub(super) idle_timeout: Duration,

    /// Ask clients to reconnect after about this long; open calls finish [default: never]
    #[arg(long, env = "KNIGHT_MAX_CONNECTION_AGE", value_name = "TIME", help_heading = CONNECTIONS)]
    #[arg(value_parser = timeout)]
    pub(super) max_connection_age: Option<Duration>,

    /// Serve TLS with this certificate chain, in PEM
    #[arg(long, env = "KNIGHT_TLS_CERT", value_name = "FILE", help_heading = TLS)]
    #[arg(requires = "tls_key")]
    pub(super) tls_cert: Option<PathBuf>,

    /// The certificate's private key, in PEM
    #[arg(long, env = "KNIGHT_TLS_KEY", value_name = "FILE", help_heading = TLS)]
    #[arg(requires = "tls_cert")]
    pub(super) tls_key: Option<PathBuf>,

    /// Require client certificates signed by one of these authorities, in PEM
    #[arg(long, env = "KNIGHT_TLS_CLIENT_CA", value_name = "FILE", help_heading = TLS)]
    #[arg(requires = "tls_cert")]
    pub(super) tls_client_ca: Option<PathBuf>,

    /// After SIGTERM turns readiness off, go on taking calls for this long
    #[arg(long, env = "KNIGHT_SHUTDOWN_DELAY", value_name = "TIME", help_heading = SHUTDOWN)]
    #[arg(default_value = "5s", value_parser = duration)]
    pub(super) shutdown_delay: Duration,

    /// Then give open calls this long to finish; the rest get UNAVAILABLE
    #[arg(long, env = "KNIGHT_SHUTDOWN_GRACE", value_name = "TIME", help_heading = SHUTDOWN)]
    #[arg(default_value = "20s", value_parser = duration)]
    pub(super) shutdown_grace: Duration,

    /// How to write logs, which go to stderr
    #[arg(long, env = "KNIGHT_LOG_FORMAT", value_name = "FORMAT", help_heading = LOGS)]
    #[arg(default_value = "text")]
    pub(super) log_format: LogFormat,

    /// What to log: info has failed and slow calls, debug has every call
    #[arg(long, env = "KNIGHT_LOG_LEVEL", value_name = "LEVEL", help_heading = LOGS)]
    #[arg(default_value = "info", value_parser = level())]
    pub(super) log_level: Level,

    #[command(flatten)]
    pub(super) limits: Limits,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub(super) enum LogFormat {
    Text,
    Json,
}

impl Settings {
    /// Refuses flags that contradict each other.
    pub(super) fn check(&self) -> Result<(), Error> {
        // A call that an empty pool cannot hold would be told to try again for ever.
        let total = ByteSize(self.max_total_memory);
        let most = ByteSize(self.max_total_memory / 4 * 3);
        for limit in [Limit::Memory, Limit::RequestBytes] {
            let (flag, size) = (limit.flag(), ByteSize(self.limits.get(limit)));
            if size > most {
                let problem = format!(
                    "{size} is over three quarters of --max-total-memory, which is {total}; \
                     use at most {most}, or raise the total"
                );
                return Err(Error::Setting { flag, problem });
            }
        }
        Ok(())
    }

    pub(super) fn capacity(&self) -> Capacity {
        let given = |places: u16| QueueLimits { all: places.into(), long: places.into() };
        Capacity {
            threads: self.threads.map_or_else(cores, usize::from),
            queue: self.max_queue.map_or(DEFAULT_QUEUE, given),
            memory: self.max_total_memory,
            limits: self.limits,
        }
    }

    pub(super) fn stall_timeout(&self) -> Duration {
        self.stall_timeout.unwrap_or(DEFAULT_STALL_TIMEOUT)
    }

    /// Whether a live reader is exempt from the stall timeout, as it is unless one is given.
    pub(super) fn spares_readers(&self) -> bool {
        self.stall_timeout.is_none()
    }

    pub(super) fn serves_http1(&self) -> bool {
        !self.no_http || self.serves_web()
    }

    pub(super) fn serves_web(&self) -> bool {
        !self.grpc_web_origins.is_empty()
    }
}

/// The standard library counts the affinity mask and the cgroup's quota.
pub(super) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let address = match text.split_once(':') {
        Some(("" | "localhost", port)) => {
            port.parse().ok().map(|port| (Ipv4Addr::LOCALHOST, port).into())
        }
        _ => text.parse().ok(),
    };
    address.ok_or(
        "give an address and a port, such as 0.0.0.0:50051, [::]:50051, localhost:50051 or :50051",
    )
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    const YEAR: Duration = Duration::from_hours(366 * 24);
    let duration = humantime::parse_duration(text).ok().filter(|&duration| duration <= YEAR);
    duration.ok_or("give a time with its unit, such as 500ms, 30s or 5m, of at most a year")
}

fn timeout(text: &str) -> Result<Duration, &'static str> {
    Some(duration(text)?).filter(|timeout| !timeout.is_zero()).ok_or("give a time above 0")
}

fn level() -> impl TypedValueParser<Value = Level> {
    PossibleValuesParser::new(["error", "warn", "info", "debug"]).try_map(|name| name.parse())
}

/// Reads an origin, and gives the one form that a browser sends: any other would never match.
fn origin(text: &str) -> Result<HeaderValue, &'static str> {
    let text = text.trim().to_ascii_lowercase();
    let is_origin = |uri: Uri| match (uri.scheme(), uri.authority()) {
        (Some(scheme), Some(host)) => text == format!("{scheme}://{host}") && !text.contains('*'),
        _ => false,
    };
    // Browsers leave out the default port.
    let default_port = match text.split_once("://") {
        Some(("http", _)) => ":80",
        Some(("https", _)) => ":443",
        _ => "",
    };
    let origin = HeaderValue::from_str(text.strip_suffix(default_port).unwrap_or(&text)).ok();
    origin
        .filter(|_| text == "*" || text.parse().is_ok_and(is_origin))
        .ok_or("give a scheme and a host with no path, such as https://example.com:8443, or *")
}
