//! The handlers of `knight.v1.KnightService`, and the one way that they run.

use std::sync::Arc;

use prost::Message;
use tonic::{Request, Response, Status};

use self::stub::knight_service_server::KnightService;
pub(super) use self::stub::knight_service_server::{KnightServiceServer, SERVICE_NAME};
use super::admission::{Leash, Pool};
use super::census;
use super::codec::{Encoded, SMALL_MESSAGE};
use super::download::Held;
use super::layers::{LayerStream, Producer};
use crate::api::{Error, Limits, Unary, pb};
use crate::solver::Budget;

/// The work that a call may do on an I/O thread: about what a hop to another thread and back costs.
pub(super) const PATIENCE: u64 = 50_000;

/// tonic's generated service, over messages that are still [`Encoded`].
#[allow(clippy::pedantic, clippy::allow_attributes_without_reason, reason = "generated code")]
#[allow(private_interfaces, reason = "the generated items say `pub` in this private module")]
mod stub {
    use super::{Encoded, pb};
    use crate::server::codec::Codec;

    macro_rules! encoded {
        ($($message:ident)*) => { $(type $message = Encoded<pb::$message>;)* };
    }

    encoded! {
        FindPathRequest FindPathResponse
        BatchFindPathsRequest BatchFindPathsResponse
        MapDistancesRequest MapDistancesResponse
        BuildDuelBoardRequest BuildDuelBoardResponse
        ScoreDuelBoardRequest ScoreDuelBoardResponse
        ComputeSurvivalRequest ComputeSurvivalResponse
        StreamLayersRequest StreamLayersResponse
    }

    include!(concat!(env!("OUT_DIR"), "/knight.v1.server.rs"));
}

type Ask<R> = Request<Encoded<R>>;
type Reply<R> = Result<Response<Encoded<<R as Unary>::Response>>, Status>;

pub(super) struct Knight {
    pub(super) limits: Limits,
    pool: Arc<Pool>,
}

#[tonic::async_trait]
impl KnightService for Knight {
    async fn find_path(&self, request: Ask<pb::FindPathRequest>) -> Reply<pb::FindPathRequest> {
        self.unary("FindPath", request).await
    }

    async fn batch_find_paths(
        &self,
        request: Ask<pb::BatchFindPathsRequest>,
    ) -> Reply<pb::BatchFindPathsRequest> {
        self.unary("BatchFindPaths", request).await
    }

    async fn map_distances(
        &self,
        request: Ask<pb::MapDistancesRequest>,
    ) -> Reply<pb::MapDistancesRequest> {
        self.unary("MapDistances", request).await
    }

    async fn build_duel_board(
        &self,
        request: Ask<pb::BuildDuelBoardRequest>,
    ) -> Reply<pb::BuildDuelBoardRequest> {
        self.unary("BuildDuelBoard", request).await
    }

    async fn score_duel_board(
        &self,
        request: Ask<pb::ScoreDuelBoardRequest>,
    ) -> Reply<pb::ScoreDuelBoardRequest> {
        self.unary("ScoreDuelBoard", request).await
    }

    async fn compute_survival(
        &self,
        request: Ask<pb::ComputeSurvivalRequest>,
    ) -> Reply<pb::ComputeSurvivalRequest> {
        self.unary("ComputeSurvival", request).await
    }

    type StreamLayersStream = LayerStream;

    async fn stream_layers(
        &self,
        request: Ask<pb::StreamLayersRequest>,
    ) -> Result<Response<LayerStream>, Status> {
        let ((producer, first), leash) =
            self.run("StreamLayers", request.into_inner(), Producer::open).await?;
        let held = Held::new(producer.clone());
        let mut response = Response::new(producer.stream(first, leash, &self.pool)?);
        response.extensions_mut().insert(held);
        Ok(response)
    }
}

impl Knight {
    pub(super) fn new(limits: Limits, pool: Arc<Pool>) -> Self {
        Self { limits, pool }
    }

    async fn unary<R: Unary>(&self, rpc: &'static str, request: Ask<R>) -> Reply<R> {
        let answer = |request: &R, limits: &Limits, budget: &Budget| {
            Ok(Encoded::new(&request.answer(limits, budget)?))
        };
        let (answer, leash) = self.run(rpc, request.into_inner(), answer).await?;
        let mut response = Response::new(answer);
        if response.get_ref().len() > SMALL_MESSAGE {
            response.extensions_mut().insert(Held::new(leash));
        }
        Ok(response)
    }

    /// Tries a job inline, and if it proves more than tiny, starts it afresh on a compute thread.
    ///
    /// So small calls and foreseeable refusals never wait behind heavy calls.
    async fn run<R: Message + Default + 'static, T: Send + 'static>(
        &self,
        rpc: &'static str,
        request: Encoded<R>,
        job: fn(&R, &Limits, &Budget) -> Result<T, Error>,
    ) -> Result<(T, Leash), Error> {
        let limits = self.limits;
        let host = || Arc::clone(&self.pool) as _;
        if request.len() <= SMALL_MESSAGE {
            let trial = Budget::trial(limits.work, limits.memory, host(), PATIENCE);
            match job(&request.decode()?, &limits, &trial) {
                Err(Error::Cancelled) => {}
                outcome => return Ok((outcome?, Leash(trial))),
            }
        }

        let budget = Budget::hosted(limits.work, limits.memory, host());
        let leash = Leash(budget.clone());
        let mut request_memory = budget.lease(request.len() as u64)?;
        let outcome = self.pool.admit().await?.run(move || {
            if request.len() > SMALL_MESSAGE {
                request_memory.grow(census::check(rpc, request.bytes(), &limits)?)?;
            }
            job(&request.decode()?, &limits, &budget)
        });
        Ok((outcome.await?, leash))
    }
}
