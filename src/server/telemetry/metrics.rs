//! Prometheus metrics: those of gRFC A66 under their usual Prometheus spelling, and the server's own.

use std::fmt;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use prometheus_client::collector::Collector;
use prometheus_client::encoding::{
    DescriptorEncoder, EncodeLabelSet, EncodeMetric, prometheus_text,
};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};
use tonic::Code;

use crate::api::Refusal;
use crate::server::grpc::{Method, status_name};
use crate::server::pool::{Pool, Spending};
use crate::solver::walk;

/// In seconds, from an inline answer to a long stream.
const DURATIONS: [f64; 18] = [
    0.000_1, 0.000_3, 0.001, 0.003, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0,
    50.0, 100.0, 300.0,
];

pub(crate) struct Metrics {
    registry: Registry,
    started: Family<Begun, Counter>,
    open_calls: Family<Begun, Gauge>,
    duration: Histograms,
    received: Histograms,
    sent: Histograms,
    queued: Family<Begun, Histogram, fn() -> Histogram>,
    refusals: Family<Refused, Counter>,
    /// By the number of a method.
    series: Vec<OnceLock<Series>>,
    pub(crate) refused_connections: Counter,
    pub(crate) open_connections: Gauge,
    pub(crate) layers_sent: Counter,
    pub(crate) stalled_calls: Counter,
}

/// The series of one method, kept so that a call need not look up its labels in each family.
struct Series {
    started: Counter,
    open_calls: Gauge,
    /// The duration and the bytes received and sent, by status code.
    ended: [OnceLock<[Histogram; 3]>; Code::Unauthenticated as usize + 1],
}

type Histograms = Family<Ended, Histogram, fn() -> Histogram>;

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Begun {
    grpc_method: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Ended {
    grpc_method: &'static str,
    grpc_status: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Refused {
    reason: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Build {
    version: &'static str,
    simd: String,
}

impl From<Refusal> for Refused {
    fn from(refusal: Refusal) -> Self {
        let reason = match refusal {
            Refusal::QueueFull => "queue_full",
            Refusal::MemoryFull => "memory_full",
            Refusal::ShuttingDown => "shutting_down",
        };
        Self { reason }
    }
}

impl Metrics {
    pub(crate) fn new(pool: Arc<Pool>) -> Self {
        let sizes = || {
            Histograms::new_with_constructor(|| Histogram::new(exponential_buckets(64., 4., 14)))
        };
        let mut registry = Registry::default();
        registry.register_collector(Box::new(PoolGauges(pool)));
        let r = &mut registry;
        let build = Build { version: env!("CARGO_PKG_VERSION"), simd: walk::instruction_set() };
        plain::<Family<_, Gauge>>(r, "knight_build_info", "Always 1").get_or_create(&build).set(1);

        let busy = "Calls and connections refused because the server is busy or shutting down";
        let refusals = plain::<Family<Refused, Counter>>(r, "knight_refusals", busy);
        // An alert sees a counter's first rise only if it has seen it at 0.
        for refusal in [Refusal::QueueFull, Refusal::MemoryFull, Refusal::ShuttingDown] {
            refusals.get_or_create_owned(&refusal.into());
        }
        Self {
            refused_connections: refusals
                .get_or_create_owned(&Refused { reason: "connections_full" }),
            refusals,
            queued: add(
                r,
                "knight_queue_duration_seconds",
                "Time that a call waited for compute threads, if it needed one",
                Family::new_with_constructor(|| Histogram::new(DURATIONS)),
            ),
            started: plain(r, "grpc_server_call_started", "Calls begun"),
            duration: add(
                r,
                "grpc_server_call_duration_seconds",
                "Time from a call's headers to its trailers",
                Histograms::new_with_constructor(|| Histogram::new(DURATIONS)),
            ),
            received: add(
                r,
                "grpc_server_call_rcvd_total_compressed_message_size_bytes",
                "Message bytes received in one call, as they were on the wire",
                sizes(),
            ),
            sent: add(
                r,
                "grpc_server_call_sent_total_compressed_message_size_bytes",
                "Message bytes sent in one call",
                sizes(),
            ),
            open_calls: plain(r, "knight_open_calls", "Calls and streams open"),
            open_connections: plain(r, "knight_open_connections", "Connections open"),
            layers_sent: plain(r, "knight_layers_sent", "Layers streamed"),
            stalled_calls: plain(r, "knight_stalled_calls", "Stalled calls cut off"),
            series: (0..Method::count()).map(|_| OnceLock::new()).collect(),
            registry,
        }
    }

    /// Only a server with TLS has this one.
    pub(crate) fn add_certificate_expiry(&mut self) -> Gauge {
        let name = "knight_tls_certificate_expiry_timestamp_seconds";
        plain(&mut self.registry, name, "When the certificate in force expires")
    }

    pub(crate) fn count_spending(&self, method: Method, spending: &Spending) {
        if let Some(time) = spending.queued {
            let labels = Begun { grpc_method: method.name };
            self.queued.get_or_create(&labels).observe(time.as_secs_f64());
        }
        if let Some(refusal) = spending.refusal {
            self.refusals.get_or_create(&refusal.into()).inc();
        }
    }

    fn series(&self, method: Method) -> &Series {
        let labels = Begun { grpc_method: method.name };
        self.series[method.number].get_or_init(|| Series {
            started: self.started.get_or_create_owned(&labels),
            open_calls: self.open_calls.get_or_create_owned(&labels),
            ended: Default::default(),
        })
    }

    pub(crate) fn begin(&self, method: Method) {
        let series = self.series(method);
        series.started.inc();
        series.open_calls.inc();
    }

    pub(crate) fn end(&self, method: Method, code: Code, time: Duration, received: u64, sent: u64) {
        let series = self.series(method);
        let histograms = series.ended[code as usize].get_or_init(|| {
            let labels = Ended { grpc_method: method.name, grpc_status: status_name(code) };
            [&self.duration, &self.received, &self.sent].map(|it| it.get_or_create_owned(&labels))
        });
        let values = [time.as_secs_f64(), received as f64, sent as f64];
        histograms.iter().zip(values).for_each(|(histogram, value)| histogram.observe(value));
        series.open_calls.dec();
    }

    /// The page that Prometheus scrapes.
    pub(crate) fn page(&self) -> String {
        let mut page = String::new();
        prometheus_text::encode(&mut page, &self.registry).expect("a string takes any text");
        page
    }
}

fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
    registry.register(name, help, metric.clone());
    metric
}

/// Adds a metric that needs no buckets.
fn plain<M: Metric + Clone + Default>(registry: &mut Registry, name: &str, help: &str) -> M {
    add(registry, name, help, M::default())
}

/// Reads the pool at each scrape, so the gauges cannot drift from it.
#[derive(Debug)]
struct PoolGauges(Arc<Pool>);

impl Collector for PoolGauges {
    fn encode(&self, mut encoder: DescriptorEncoder<'_>) -> fmt::Result {
        let usage = self.0.usage();
        for (name, help, value) in [
            ("knight_threads", "Compute threads.", usage.threads),
            ("knight_busy_threads", "Compute threads that a call holds.", usage.busy_threads),
            ("knight_queued_calls", "Calls waiting for a compute thread.", usage.queued_calls),
            ("knight_memory_limit_bytes", "The size of the memory pool.", usage.memory),
            ("knight_memory_used_bytes", "Pool memory that calls hold.", usage.used_memory),
        ] {
            let gauge = ConstGauge::new(value as i64);
            gauge.encode(encoder.encode_descriptor(name, help, None, gauge.metric_type())?)?;
        }
        Ok(())
    }
}
