//! Prometheus metrics: those of gRFC A66 under their usual Prometheus spelling, and the server's own.

use std::fmt;
use std::sync::Arc;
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

use crate::server::grpc::{Method, status_name};
use crate::server::pool::Pool;

/// In seconds, from an inline answer to a long stream.
const DURATIONS: [f64; 18] = [
    0.000_1, 0.000_3, 0.001, 0.003, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0,
    50.0, 100.0, 300.0,
];

pub(in crate::server) struct Metrics {
    registry: Registry,
    started: Family<Begun, Counter>,
    open_calls: Family<Begun, Gauge>,
    duration: Histograms,
    received: Histograms,
    sent: Histograms,
    pub(in crate::server) open_connections: Gauge,
    pub(in crate::server) layers_sent: Counter,
    pub(in crate::server) stalled_calls: Counter,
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

impl Metrics {
    pub(in crate::server) fn new(pool: Arc<Pool>) -> Self {
        fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
            registry.register(name, help, metric.clone());
            metric
        }
        let sizes = || {
            Histograms::new_with_constructor(|| Histogram::new(exponential_buckets(64., 4., 14)))
        };
        let mut registry = Registry::default();
        registry.register_collector(Box::new(PoolGauges(pool)));
        let r = &mut registry;
        Self {
            started: add(r, "grpc_server_call_started", "Calls begun", Family::default()),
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
            open_calls: add(r, "knight_open_calls", "Calls and streams open", Family::default()),
            open_connections: add(
                r,
                "knight_open_connections",
                "Connections open",
                Gauge::default(),
            ),
            layers_sent: add(r, "knight_layers_sent", "Layers streamed", Counter::default()),
            stalled_calls: add(
                r,
                "knight_stalled_calls",
                "Stalled calls cut off",
                Counter::default(),
            ),
            registry,
        }
    }

    pub(in crate::server) fn begin(&self, method: Method) {
        let labels = Begun { grpc_method: method.name };
        self.started.get_or_create(&labels).inc();
        self.open_calls.get_or_create(&labels).inc();
    }

    pub(in crate::server) fn end(
        &self,
        method: Method,
        code: Code,
        time: Duration,
        received: u64,
        sent: u64,
    ) {
        let labels = Ended { grpc_method: method.name, grpc_status: status_name(code) };
        self.duration.get_or_create(&labels).observe(time.as_secs_f64());
        self.received.get_or_create(&labels).observe(received as f64);
        self.sent.get_or_create(&labels).observe(sent as f64);
        self.open_calls.get_or_create(&Begun { grpc_method: method.name }).dec();
    }

    /// The page that Prometheus scrapes.
    pub(in crate::server) fn page(&self) -> String {
        let mut page = String::new();
        prometheus_text::encode(&mut page, &self.registry).expect("a string takes any text");
        page
    }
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
            ("knight_queued_calls", "Calls waiting to be admitted.", usage.queued_calls),
            ("knight_memory_limit_bytes", "The size of the memory pool.", usage.memory),
            ("knight_memory_used_bytes", "Pool memory that calls hold.", usage.used_memory),
        ] {
            let gauge = ConstGauge::new(value as i64);
            gauge.encode(encoder.encode_descriptor(name, help, None, gauge.metric_type())?)?;
        }
        Ok(())
    }
}
