//! Answers from a server, which may be busy or be restarted in the middle of one.
//!
//! Every RPC is free of side effects and gives the same bytes on any replica, so a call can be
//! repeated and a stream taken up where it broke.

use std::cell::Cell;
use std::pin::pin;
use std::time::{Duration, Instant};

use prost_reflect::DynamicMessage;
use tonic::transport::Channel;
use tonic::{Code, Response, Status};
use tonic_types::StatusExt;

use super::connection::{Connection, is_from_transport};
use super::progress::{Meter, TICK};
use crate::api::Unary;
use crate::api::pb::{self, knight_service_client::KnightServiceClient};
use crate::cli::Error;
use crate::cli::error::warn;
use crate::server::VERSION_HEADER;

pub(crate) type Client = KnightServiceClient<Channel>;

/// A request that a server can answer.
pub(crate) trait Rpc: Unary + Clone {
    async fn send(client: &mut Client, request: Self) -> Result<Response<Self::Response>, Status>;
}

macro_rules! impl_rpc {
    ($($method:ident($request:ident) -> $response:ident;)*) => {$(
        impl Rpc for pb::$request {
            async fn send(client: &mut Client, request: Self) -> Result<Response<pb::$response>, Status> {
                client.$method(request).await
            }
        }
    )*};
}
pb::with_unary_rpcs!(impl_rpc);

/// The request fields that not every release has: each with its flag, and the release that added it.
const NEW_FIELDS: [(&str, &str, Release); 6] = [
    ("knight.v1.Board.capturable", "--capturable", [0, 2]),
    ("knight.v1.CheckPathRequest.targets", "--targets", [0, 2]),
    ("knight.v1.VisitSquaresRequest.count_paths", "--count-paths", [0, 2]),
    ("knight.v1.CheckPathRequest.in_order", "--in-order", [0, 3]),
    ("knight.v1.CheckPathRequest.tour", "--tour", [0, 3]),
    ("knight.v1.VisitSquaresRequest.in_order", "the order of the squares", [0, 3]),
];

/// The first two numbers of a version.
type Release = [u32; 2];

/// A server ignores a field that it does not know, and so answers another question. One that names no
/// release may only be behind a proxy that drops the header, so its answer stands, with a warning.
fn check_release<R: Rpc>(request: &R, version: Option<&str>) -> Result<(), Error> {
    let Ok(request) = DynamicMessage::decode(pb::descriptor::<R>(), &*request.encode_to_vec())
    else {
        return Ok(());
    };
    let mut numbers = version.into_iter().flat_map(|it| it.split('.')).flat_map(str::parse);
    let release = numbers.next().zip(numbers.next()).map(Release::from);
    let inner = request.fields().filter_map(|(_, value)| value.as_message());
    let fields = inner.chain([&request]).flat_map(DynamicMessage::fields);
    let new = fields.filter_map(|(it, _)| NEW_FIELDS.iter().find(|new| new.0 == it.full_name()));
    for &(_, flag, since @ [major, minor]) in new {
        let problem = format!("older than {major}.{minor}.0, and");
        match release {
            Some(release) if release >= since => {}
            Some(_) => {
                let problem = format!("the server is {problem} ignores {flag}; upgrade it");
                return Err(Error::Failed(problem));
            }
            None => {
                warn(format_args!(
                    "the server seems {problem} may have ignored {flag}; upgrade it"
                ));
            }
        }
    }
    Ok(())
}

const FIRST_DELAY: Duration = Duration::from_millis(50);
const LONGEST_DELAY: Duration = Duration::from_secs(2);

pub(crate) struct Remote {
    connection: Connection,
    retry_for: Duration,
}

impl Remote {
    pub(super) fn new(connection: Connection, retry_for: Duration) -> Self {
        Self { connection, retry_for }
    }

    fn client(&self) -> Client {
        // The server's response limit is the bound on an answer.
        Client::new(self.connection.channel.clone()).max_decoding_message_size(usize::MAX)
    }

    pub(super) fn call<R: Rpc>(&self, request: &R) -> Result<R::Response, Error> {
        let call = async {
            let mut outage = None;
            loop {
                match R::send(&mut self.client(), request.clone()).await {
                    Ok(response) => {
                        let is_first = !self.connection.has_answered.replace(true);
                        let version = response.metadata().get(VERSION_HEADER.as_str());
                        let version = version.and_then(|it| it.to_str().ok());
                        if version.map_or(is_first, |it| it != env!("CARGO_PKG_VERSION")) {
                            check_release(request, version)?;
                        }
                        return Ok(response.into_inner());
                    }
                    Err(status) => tokio::time::sleep(self.delay(status, &mut outage)?).await,
                }
            }
        };
        self.run(call, &Meter::start(), || None)
    }

    pub(super) fn layers(
        &self,
        request: &pb::StreamLayersRequest,
        meter: &Meter,
        mut show: impl FnMut(pb::StreamLayersResponse) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let next_step = Cell::new(request.first_step);
        let stream = async {
            let mut outage = None;
            loop {
                let first_step = next_step.get();
                let rest = pb::StreamLayersRequest { first_step, ..request.clone() };
                let ending = self.read_stream(rest, &next_step, &mut show).await?;
                let has_advanced = next_step.get() > first_step;
                if next_step.get() > request.steps() && (has_advanced || ending.is_ok()) {
                    return Ok(());
                }
                let status =
                    ending.err().unwrap_or_else(|| Status::unavailable("the stream ended early"));
                if has_advanced {
                    outage = None;
                }
                let delay = self.delay(status, &mut outage)?;
                if has_advanced {
                    meter.clear();
                    warn(format_args!("the stream broke; resuming at step {}", next_step.get()));
                }
                tokio::time::sleep(delay).await;
            }
        };
        let share = || {
            let done = next_step.get();
            (done > request.first_step).then(|| done as f64 / (request.steps() as f64 + 1.0))
        };
        self.run(stream, meter, share)
    }

    /// Shows the layers of one call. The inner result is how the call ended.
    async fn read_stream(
        &self,
        request: pb::StreamLayersRequest,
        next_step: &Cell<i64>,
        show: &mut impl FnMut(pb::StreamLayersResponse) -> Result<(), Error>,
    ) -> Result<Result<(), Status>, Error> {
        let mut stream = match self.client().stream_layers(request).await {
            Ok(response) => response.into_inner(),
            Err(status) => return Ok(Err(status)),
        };
        self.connection.has_answered.set(true);
        loop {
            match stream.message().await {
                Ok(Some(layer)) => {
                    next_step.set(layer.step().saturating_add(1));
                    show(layer)?;
                }
                ending => return Ok(ending.map(drop)),
            }
        }
    }

    /// How long to wait before the next try, or the error if there is to be none.
    /// `outage` is when the tries began to fail.
    fn delay(&self, status: Status, outage: &mut Option<Instant>) -> Result<Duration, Error> {
        // A call that broke off in the middle of its answer has the answer's headers.
        if status.metadata().contains_key(VERSION_HEADER.as_str()) {
            self.connection.has_answered.set(true);
        }
        let is_temporary = if is_from_transport(&status) {
            self.connection.has_answered.get()
        } else {
            // Without our details, the last three are a proxy's or tonic's word for a cut call.
            status.code() == Code::Unavailable
                || matches!(status.code(), Code::Unknown | Code::Internal | Code::Cancelled)
                    && self.connection.has_answered.get()
                    && status.details().is_empty()
        };
        let waited = outage.get_or_insert_with(Instant::now).elapsed();
        let asked = status.get_details_retry_info().and_then(|info| info.retry_delay);
        // Each delay is as long as all the waiting so far, so the delays double.
        let delay = waited.clamp(FIRST_DELAY, LONGEST_DELAY).max(asked.unwrap_or_default());
        if is_temporary && waited.saturating_add(delay) <= self.retry_for {
            Ok(delay)
        } else {
            Err(self.connection.explain(status))
        }
    }

    fn run<T>(
        &self,
        call: impl Future<Output = Result<T, Error>>,
        meter: &Meter,
        share: impl Fn() -> Option<f64>,
    ) -> Result<T, Error> {
        self.connection.run(async {
            let mut call = pin!(call);
            loop {
                match tokio::time::timeout(TICK, &mut call).await {
                    Ok(outcome) => return outcome,
                    Err(_) => meter.tick(share()),
                }
            }
        })
    }
}
