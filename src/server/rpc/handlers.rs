//! The handlers of `knight.v1.KnightService`, and the one way that they run.

use std::sync::{Arc, OnceLock};

use tonic::{Request, Response, Status};

use self::stub::knight_service_server::KnightService;
pub(super) use self::stub::knight_service_server::KnightServiceServer;
use super::codec::Encoded;
use super::json;
use super::outline::{Outline, Summary};
use super::stream::{LayerStream, Producer};
use crate::api::{Error, Unary, pb};
use crate::server::grpc::{Format, INLINE_WORK, SMALL_MESSAGE};
use crate::server::pool::{Account, JobKind, MemoryGuard};
use crate::solver::Budget;

/// tonic's generated service, over messages that are still [`Encoded`].
#[allow(clippy::pedantic, clippy::allow_attributes_without_reason, reason = "generated code")]
#[allow(private_interfaces, reason = "the generated items say `pub` in this private module")]
mod stub {
    use crate::api::pb;
    use crate::server::rpc::codec::{Codec, Encoded as Message};

    tonic::include_proto!("knight.v1.server");
}

/// For each byte of a request, about the work of a cheap answer, and of the scan alone.
const REQUEST_BYTE_WORK: u64 = 8;
const SCAN_BYTE_WORK: u64 = 4;
/// The work of converting a byte of JSON.
const JSON_BYTE_WORK: u64 = 15;

type Reply<M> = Result<Response<Encoded<M>>, Status>;

/// A request extension that every call must have.
#[derive(Clone)]
pub(crate) struct CallContext {
    pub(crate) account: Arc<Account>,
    pub(crate) format: Format,
    /// Where the handler leaves what was asked, for the log.
    pub(crate) summary: Arc<OnceLock<Summary>>,
}

pub(super) struct Handlers;

/// Every unary RPC of the proto gets the same handler.
macro_rules! handlers {
    ($($method:ident($request:ident) -> $response:ident;)*) => {
        #[tonic::async_trait]
        impl KnightService for Handlers {
            $(async fn $method(&self, request: Request<Encoded<pb::$request>>) -> Reply<pb::$response> {
                unary(request).await
            })*

            type StreamLayersStream = LayerStream;

            async fn stream_layers(
                &self,
                request: Request<Encoded<pb::StreamLayersRequest>>,
            ) -> Result<Response<LayerStream>, Status> {
                stream(request).await
            }
        }
    };
}
pb::with_unary_rpcs!(handlers);

async fn unary<R: Unary>(request: Request<Encoded<R>>) -> Reply<R::Response> {
    let answer = |request: &R, account: &Arc<Account>, format, budget: &Budget| {
        let answer = request.answer(account.limits(), budget)?;
        let answer = match format {
            Format::Proto => Encoded::new(&answer),
            Format::Json => Encoded::json(&answer, account, &mut budget.lease(0)?)?,
        };
        // From here on there are only these bytes, and tonic's copy of them.
        let memory = (answer.len() > SMALL_MESSAGE).then(|| account.keep(2 * answer.len() as u64));
        Ok((answer, memory))
    };
    let (answer, memory) = run(request, JobKind::Unary, answer).await?;
    let mut response = Response::new(answer);
    if let Some(memory) = memory {
        response.extensions_mut().insert(memory);
    }
    Ok(response)
}

async fn stream(
    request: Request<Encoded<pb::StreamLayersRequest>>,
) -> Result<Response<LayerStream>, Status> {
    let (producer, first) = run(request, JobKind::StreamStart, Producer::open).await?;
    let memory = (!first.is_small_answer()).then(|| MemoryGuard::new(producer.clone()));
    let mut response = Response::new(producer.stream(first));
    if let Some(memory) = memory {
        response.extensions_mut().insert(memory);
    }
    Ok(response)
}

type Job<R, T> = fn(&R, &Arc<Account>, Format, &Budget) -> Result<T, Error>;

async fn run<R: prost::Name + Default + 'static, T: Send + 'static>(
    request: Request<Encoded<R>>,
    kind: JobKind,
    job: Job<R, T>,
) -> Result<T, Status> {
    let (_, mut extensions, request) = request.into_parts();
    let context: CallContext = extensions.remove().ok_or(Error::Internal)?;
    let account = Arc::clone(&context.account);
    let outcome = run_anywhere(request, context, kind, job).await;
    outcome.map_err(|error| account.status(error))
}

/// Tries a job inline, and if it proves more than tiny, starts it again on a compute thread.
///
/// So small calls and foreseeable refusals never queue.
async fn run_anywhere<R: prost::Name + Default + 'static, T: Send + 'static>(
    request: Encoded<R>,
    CallContext { account, format, summary }: CallContext,
    kind: JobKind,
    job: Job<R, T>,
) -> Result<T, Error> {
    // A large request is left for a compute thread to convert.
    let is_large_json = format == Format::Json && request.len() > SMALL_MESSAGE;
    let request =
        if format == Format::Json && !is_large_json { request.to_binary()? } else { request };
    let is_small = request.len() <= SMALL_MESSAGE;
    if is_small {
        _ = summary.set(Summary::Unread(pb::descriptor::<R>, request.bytes().clone()));
        let inline = |budget: &Budget| job(&request.decode()?, &account, format, budget);
        if let Some(outcome) = account.try_inline(INLINE_WORK, inline) {
            return outcome;
        }
    }

    account.hold_request(request.len() as u64)?;
    account.foresee(REQUEST_BYTE_WORK * request.len() as u64);
    let host = Arc::clone(&account);
    let on_compute_thread = move |budget: &Budget| {
        let converted = is_large_json.then(|| {
            let _room = budget.lease(json::GROWTH * request.len() as u64)?;
            host.give_way(JSON_BYTE_WORK * request.len() as u64)?;
            request.to_binary()
        });
        let converted = converted.transpose()?;
        let request = converted.as_ref().unwrap_or(&request);
        let mut memory = request.len() as u64;
        if !is_small {
            host.give_way(SCAN_BYTE_WORK * request.len() as u64)?;
            let (outline, outcome) = Outline::read(&pb::descriptor::<R>(), request.bytes());
            summary.get_or_init(|| Summary::Text(outline.text()));
            let decoded =
                request.len() as u64 + outcome.and_then(|()| outline.check(host.limits()))?;
            // Decoding takes about a nanosecond for each byte that it makes.
            host.give_way(decoded)?;
            memory += decoded;
        }
        let _memory = budget.lease(memory)?;
        job(&request.decode()?, &host, format, budget)
    };
    account.run(kind, on_compute_thread).await
}
