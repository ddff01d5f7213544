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
    /// The address for gRPC, JSON and the page: IP:PORT, or localhost:PORT or :PORT for loopback;
    /// port 0 picks a free port
    #[arg(long, env = "KNIGHT_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:50051")]
    #[arg(value_parser = address)]
    pub(super) listen: SocketAddr,

    /// The address for /metrics, /ready, /live and gRPC health checks, without TLS [default: none]
    #[arg(long, env = "KNIGHT_METRICS_LISTEN", value_name = "ADDR", value_parser = address)]
    pub(super) metrics_listen: Option<SocketAddr>,

    /// Let web pages from these origins call the server, such as `https://example.com`, or * for any
    #[arg(long, env = "KNIGHT_GRPC_WEB_ORIGINS", value_name = "ORIGIN,...")]
    #[arg(value_delimiter = ',', value_parser = origin)]
    pub(super) grpc_web_origins: Vec<HeaderValue>,

    /// Answer JSON, Connect, gRPC-Web and the page only under these host names, localhost and IP
    /// addresses; * for any [default: no other name on loopback, and any name elsewhere]
    #[arg(long, env = "KNIGHT_ALLOWED_HOSTS", value_name = "NAME,...")]
    #[arg(value_delimiter = ',', value_parser = host)]
    pub(super) allowed_hosts: Vec<String>,

    /// Serve only gRPC: no JSON, Connect or page, and gRPC-Web only with --grpc-web-origins
    #[arg(long, env = "KNIGHT_NO_HTTP", value_parser = BoolishValueParser::new())]
    pub(super) no_http: bool,

    /// The number of compute threads [default: the CPUs that the process may use, within any
    /// container quota]
    #[arg(long, env = "KNIGHT_THREADS", value_name = "N", help_heading = CAPACITY)]
    #[arg(value_parser = value_parser!(u16).range(1..))]
    threads: Option<u16>,

    /// The most calls that may wait for a compute thread; further calls get UNAVAILABLE [default:
    /// 4096, of which at most 512 are long calls]
    #[arg(long, env = "KNIGHT_MAX_QUEUE", value_name = "N", help_heading = CAPACITY)]
    max_queue: Option<u16>,

    /// The most memory for all calls together; a call that does not fit gets UNAVAILABLE
    #[arg(long, env = "KNIGHT_MAX_TOTAL_MEMORY", value_name = "SIZE", help_heading = CAPACITY)]
    #[arg(default_value = "2GiB", value_parser = byte_size)]
    pub(super) max_total_memory: u64,

    /// The most open connections; further connections are closed at once
    #[arg(long, env = "KNIGHT_MAX_CONNECTIONS", value_name = "N", help_heading = CONNECTIONS)]
    #[arg(default_value_t = 1024, value_parser = value_parser!(u32).range(1..))]
    pub(super) max_connections: u32,

    /// The most open calls on one connection; a client's further calls wait
    #[arg(long, env = "KNIGHT_MAX_STREAMS", value_name = "N", help_heading = CONNECTIONS)]
    #[arg(default_value_t = 1024, value_parser = value_parser!(u32).range(1..))]
    pub(super) max_streams: u32,

    /// End a call whose client has stopped sending or reading for this long [default: 30s, but a
    /// slow reader is dropped only when another call needs its memory or its connection]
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

    /// Require client certificates signed by a certificate authority in this PEM file
    #[arg(long, env = "KNIGHT_TLS_CLIENT_CA", value_name = "FILE", help_heading = TLS)]
    #[arg(requires = "tls_cert")]
    pub(super) tls_client_ca: Option<PathBuf>,

    /// After SIGTERM, report not ready but keep accepting calls for this long
    #[arg(long, env = "KNIGHT_SHUTDOWN_DELAY", value_name = "TIME", help_heading = SHUTDOWN)]
    #[arg(default_value = "5s", value_parser = duration)]
    pub(super) shutdown_delay: Duration,

    /// After --shutdown-delay, give open calls this long to finish; the rest get UNAVAILABLE
    #[arg(long, env = "KNIGHT_SHUTDOWN_GRACE", value_name = "TIME", help_heading = SHUTDOWN)]
    #[arg(default_value = "20s", value_parser = duration)]
    pub(super) shutdown_grace: Duration,

    /// The format of the log, which goes to standard error
    #[arg(long, env = "KNIGHT_LOG_FORMAT", value_name = "FORMAT", help_heading = LOGS)]
    #[arg(default_value = "text")]
    pub(super) log_format: LogFormat,

    /// What to log: info logs failed and slow calls, and debug logs every call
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

    /// Whether it takes HTTP/1.1 and gRPC-Web.
    pub(super) fn serves_browsers(&self) -> bool {
        !self.no_http || !self.grpc_web_origins.is_empty()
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

fn host(text: &str) -> Result<String, &'static str> {
    let name = text.trim().trim_end_matches('.').to_ascii_lowercase();
    let is_label = |label: &str| {
        !label.is_empty()
            && label.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_".contains(&it))
    };
    Some(name)
        .filter(|name| name == "*" || name.split('.').all(is_label))
        .ok_or("give a whole name with no scheme or port, such as knight.example.com, or *")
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
