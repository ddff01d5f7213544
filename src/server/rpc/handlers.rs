//! The handlers of `knight.v1.KnightService`, and the one way that they run.

use std::sync::Arc;

use tonic::{Request, Response, Status};

use self::stub::knight_service_server::KnightService;
pub(super) use self::stub::knight_service_server::KnightServiceServer;
use super::codec::Encoded;
use super::predecode;
use super::stream::{LayerStream, Producer};
use crate::api::{Error, Limits, Unary, pb};
use crate::server::grpc::SMALL_MESSAGE;
use crate::server::pool::{CancelOnDrop, INLINE_WORK, MemoryGuard, Pool};
use crate::solver::Budget;

/// tonic's generated service, over messages that are still [`Encoded`].
#[allow(clippy::pedantic, clippy::allow_attributes_without_reason, reason = "generated code")]
#[allow(private_interfaces, reason = "the generated items say `pub` in this private module")]
mod stub {
    use crate::api::pb;
    use crate::server::rpc::codec::{Codec, Encoded as Message};

    tonic::include_proto!("knight.v1.server");
}

type Reply<M> = Result<Response<Encoded<M>>, Status>;

pub(in crate::server) struct Handlers {
    pub(super) limits: Limits,
    pool: Arc<Pool>,
}

/// Every unary RPC of the proto gets the same handler.
macro_rules! handlers {
    ($($method:ident($request:ident) -> $response:ident;)*) => {
        #[tonic::async_trait]
        impl KnightService for Handlers {
            $(async fn $method(&self, request: Request<Encoded<pb::$request>>) -> Reply<pb::$response> {
                self.unary(request.into_inner()).await
            })*

            type StreamLayersStream = LayerStream;

            async fn stream_layers(
                &self,
                request: Request<Encoded<pb::StreamLayersRequest>>,
            ) -> Result<Response<LayerStream>, Status> {
                self.stream(request.into_inner()).await
            }
        }
    };
}
pb::with_unary_rpcs!(handlers);

impl Handlers {
    pub(in crate::server) fn new(limits: Limits, pool: Arc<Pool>) -> Self {
        Self { limits, pool }
    }

    async fn unary<R: Unary>(&self, request: Encoded<R>) -> Reply<R::Response> {
        let answer = |request: &R, limits: &Limits, budget: &Budget| {
            Ok(Encoded::new(&request.answer(limits, budget)?))
        };
        let (answer, cancel_on_drop) = self.run(request, answer).await?;
        let mut response = Response::new(answer);
        if response.get_ref().len() > SMALL_MESSAGE {
            response.extensions_mut().insert(MemoryGuard::new(cancel_on_drop));
        }
        Ok(response)
    }

    async fn stream(
        &self,
        request: Encoded<pb::StreamLayersRequest>,
    ) -> Result<Response<LayerStream>, Status> {
        let ((producer, first), cancel_on_drop) = self.run(request, Producer::open).await?;
        let memory = MemoryGuard::new(producer.clone());
        let mut response = Response::new(producer.stream(first, cancel_on_drop, &self.pool)?);
        response.extensions_mut().insert(memory);
        Ok(response)
    }

    /// Tries a job inline, and if it proves more than tiny, starts it afresh on a compute thread.
    ///
    /// So small calls and foreseeable refusals never wait behind heavy calls.
    async fn run<R: prost::Name + Default + 'static, T: Send + 'static>(
        &self,
        request: Encoded<R>,
        job: fn(&R, &Limits, &Budget) -> Result<T, Error>,
    ) -> Result<(T, CancelOnDrop), Error> {
        let limits = self.limits;
        let host = || Arc::clone(&self.pool) as _;
        if request.len() <= SMALL_MESSAGE {
            let trial = Budget::trial(limits.work, limits.memory, host(), INLINE_WORK);
            match job(&request.decode()?, &limits, &trial) {
                Err(Error::NeedsComputeThread) => {}
                outcome => return Ok((outcome?, CancelOnDrop(trial))),
            }
        }

        let budget = Budget::hosted(limits.work, limits.memory, host());
        let cancel_on_drop = CancelOnDrop(budget.clone());
        let mut request_memory = budget.lease(request.len() as u64)?;
        let outcome = self.pool.admit().await?.run(move || {
            if request.len() > SMALL_MESSAGE {
                let kind = pb::descriptor::<R>();
                request_memory.grow(predecode::check(&kind, request.bytes(), &limits)?)?;
            }
            job(&request.decode()?, &limits, &budget)
        });
        Ok((outcome.await?, cancel_on_drop))
    }
}
