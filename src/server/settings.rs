//! The flags of `knight serve`.

use std::net::SocketAddr;
use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

use bytesize::ByteSize;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};
use http::HeaderValue;
use tracing::Level;

use super::{Error, logs, web};
use crate::api::Limits;

const CAPACITY: &str = "Capacity";
const CONNECTIONS: &str = "Connections";
const LIMITS: &str = "Limits of one call";
const LOGS: &str = "Logs";
const SHUTDOWN: &str = "Shutdown";
const TLS: &str = "TLS";

#[derive(Args, Clone, Debug)]
pub(crate) struct Settings {
    /// Where to serve gRPC; port 0 picks a free one
    #[arg(long, env = "KNIGHT_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:50051")]
    pub(super) listen: SocketAddr,

    /// Where to serve /metrics, /ready and gRPC health, without TLS [default: nowhere]
    #[arg(long, env = "KNIGHT_METRICS_LISTEN", value_name = "ADDR")]
    pub(super) metrics_listen: Option<SocketAddr>,

    /// Turn on gRPC-Web for pages from these origins, such as `https://example.com`, or * for any
    #[arg(long, env = "KNIGHT_GRPC_WEB_ORIGINS", value_name = "ORIGIN,...")]
    #[arg(value_delimiter = ',', value_parser = web::origin)]
    pub(super) grpc_web_origins: Vec<HeaderValue>,

    /// Compute threads [default: the CPUs that the process may use, under a container's quota too]
    #[arg(long, env = "KNIGHT_THREADS", value_name = "N", help_heading = CAPACITY)]
    #[arg(value_parser = value_parser!(u16).range(1..))]
    threads: Option<u16>,

    /// Calls that may wait for a compute thread; more get UNAVAILABLE
    #[arg(long, env = "KNIGHT_MAX_QUEUE", value_name = "N", help_heading = CAPACITY)]
    #[arg(default_value_t = 128)]
    pub(super) max_queue: u16,

    /// Memory for all calls together; a call that does not fit gets UNAVAILABLE
    #[arg(long, env = "KNIGHT_MAX_TOTAL_MEMORY", value_name = "SIZE", help_heading = CAPACITY)]
    #[arg(default_value = "2GiB", value_parser = size)]
    pub(super) max_total_memory: ByteSize,

    /// Open connections; more are closed at once
    #[arg(long, env = "KNIGHT_MAX_CONNECTIONS", value_name = "N", help_heading = CONNECTIONS)]
    #[arg(default_value_t = 1024, value_parser = value_parser!(u32).range(1..))]
    pub(super) max_connections: u32,

    /// Open calls on one connection; clients hold back the rest
    #[arg(long, env = "KNIGHT_MAX_STREAMS", value_name = "N", help_heading = CONNECTIONS)]
    #[arg(default_value_t = 1024, value_parser = value_parser!(u32).range(1..))]
    pub(super) max_streams: u32,

    /// Cut off a client that has stopped sending its request or reading its answer for this long
    #[arg(long, env = "KNIGHT_STALL_TIMEOUT", value_name = "TIME", help_heading = CONNECTIONS)]
    #[arg(default_value = "30s", value_parser = timeout)]
    pub(super) stall_timeout: Duration,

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
    pub(super) log_format: logs::Format,

    /// What to log: info has failed and slow calls, debug has every call
    #[arg(long, env = "KNIGHT_LOG_LEVEL", value_name = "LEVEL", help_heading = LOGS)]
    #[arg(default_value = "info", value_parser = level())]
    pub(super) log_level: Level,

    #[command(flatten)]
    pub(super) limits: LimitFlags,
}

// The limits of one call, for the server and for the commands that answer in-process.
#[derive(Args, Clone, Copy, Debug)]
#[allow(clippy::struct_field_names, reason = "the fields name the flags")]
pub(crate) struct LimitFlags {
    /// Work for one call, in operations of about a nanosecond each
    #[arg(long, env = "KNIGHT_MAX_WORK", value_name = "N", help_heading = LIMITS)]
    #[arg(default_value_t = Limits::DEFAULT.work, value_parser = value_parser!(u64).range(1..))]
    max_work: u64,

    /// Memory for one call
    #[arg(long, env = "KNIGHT_MAX_CALL_MEMORY", value_name = "SIZE", help_heading = LIMITS)]
    #[arg(default_value_t = ByteSize(Limits::DEFAULT.memory), value_parser = size)]
    max_call_memory: ByteSize,

    /// The largest request, after decompression
    #[arg(long, env = "KNIGHT_MAX_REQUEST_BYTES", value_name = "SIZE", help_heading = LIMITS)]
    #[arg(default_value_t = ByteSize(Limits::DEFAULT.request_bytes), value_parser = size)]
    max_request_bytes: ByteSize,

    /// The largest response message
    #[arg(long, env = "KNIGHT_MAX_RESPONSE_BYTES", value_name = "SIZE", help_heading = LIMITS)]
    #[arg(default_value_t = ByteSize(Limits::DEFAULT.response_bytes), value_parser = size)]
    max_response_bytes: ByteSize,

    /// Queries in a batch
    #[arg(long, env = "KNIGHT_MAX_QUERIES", value_name = "N", help_heading = LIMITS)]
    #[arg(default_value_t = Limits::DEFAULT.queries)]
    max_queries: u64,

    /// Squares in one list of a request
    #[arg(long, env = "KNIGHT_MAX_LIST_SQUARES", value_name = "N", help_heading = LIMITS)]
    #[arg(default_value_t = Limits::DEFAULT.squares)]
    max_list_squares: u64,

    /// Alternative routes that one call may ask for
    #[arg(long, env = "KNIGHT_MAX_ALTERNATIVES", value_name = "N", help_heading = LIMITS)]
    #[arg(default_value_t = Limits::DEFAULT.alternatives)]
    max_alternatives: u64,
}

impl From<LimitFlags> for Limits {
    fn from(flags: LimitFlags) -> Self {
        Self {
            work: flags.max_work,
            memory: flags.max_call_memory.as_u64(),
            request_bytes: flags.max_request_bytes.as_u64(),
            response_bytes: flags.max_response_bytes.as_u64(),
            queries: flags.max_queries,
            squares: flags.max_list_squares,
            alternatives: flags.max_alternatives,
        }
    }
}

impl Settings {
    /// Refuses flags that contradict each other.
    pub(super) fn check(&self) -> Result<(), Error> {
        // A call that an empty pool cannot hold would be told to try again for ever.
        let total = self.max_total_memory;
        let most = ByteSize(total.as_u64() / 4 * 3);
        for (flag, size) in [
            ("--max-call-memory", self.limits.max_call_memory),
            ("--max-request-bytes", self.limits.max_request_bytes),
        ] {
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

    pub(super) fn threads(&self) -> usize {
        self.threads.map_or_else(cores, usize::from)
    }

    pub(super) fn serves_web(&self) -> bool {
        !self.grpc_web_origins.is_empty()
    }
}

/// The standard library counts the affinity mask and the cgroup's quota.
pub(super) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

fn size(text: &str) -> Result<ByteSize, &'static str> {
    let size = text.parse().ok().filter(|size: &ByteSize| size.as_u64() > 0);
    size.ok_or("give a size above 0, such as 65536, 512MiB or 2GB")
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
