//! Streams layers, one slice of work ahead of the reader.
//!
//! Each slice takes a turn on a compute thread and gives it back, and the next begins only when the
//! reader has taken the last. So computing overlaps sending, and a stalled reader holds no thread.

use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, ready};

use tokio::sync::mpsc;
use tokio_stream::Stream;
use tonic::Status;

use super::codec::Encoded;
use crate::api::{Error, Layers, Progress, pb};
use crate::server::grpc::{Format, INLINE_WORK, SMALL_MESSAGE};
use crate::server::pool::Account;
use crate::solver::{Budget, Lease};

/// A slice ends after this many bytes or operations, so small layers share one hop between threads
/// and none waits more than about a millisecond for the others.
const SLICE_BYTES: usize = 64 << 10;
const SLICE_WORK: u64 = 1_000_000;

// Every byte is charged, so a stream on a trial budget ends in its first slice or fails the trial.
const _: () = assert!(INLINE_WORK < SLICE_BYTES as u64 && INLINE_WORK < SLICE_WORK);

/// The slices and HTTP buffers of one stream. [`Layers`] counts large messages itself.
const BUFFER_BYTES: u64 = 512 << 10;

type Layer = Encoded<pb::StreamLayersResponse>;

/// A walk that is being streamed. Its memory stays counted until the last clone is dropped.
#[derive(Clone)]
pub(super) struct Producer {
    /// With the memory of their JSON.
    layers: Arc<Mutex<(Layers, Lease)>>,
    format: Format,
    budget: Budget,
    account: Arc<Account>,
    buffers: Option<Arc<Lease>>,
}

/// What one turn on a thread produced.
pub(super) struct Slice {
    layers: std::vec::IntoIter<Layer>,
    /// How the stream ends, if it ends here.
    end: Option<Result<(), Error>>,
}

impl Slice {
    /// Whether this first slice is the whole stream, and no larger than a small message.
    pub(super) fn is_small_answer(&self) -> bool {
        self.end.is_some()
            && self.layers.as_slice().iter().map(Layer::len).sum::<usize>() <= SMALL_MESSAGE
    }
}

impl Producer {
    /// Checks and admits a stream, and computes its first slice: for a tiny stream, the only one.
    pub(super) fn open(
        request: &pb::StreamLayersRequest,
        account: &Arc<Account>,
        format: Format,
        budget: &Budget,
    ) -> Result<(Self, Slice), Error> {
        let layers = Arc::new(Mutex::new((
            Layers::open(request, account.limits(), budget)?,
            budget.lease(0)?,
        )));
        let mut producer = Self {
            layers,
            format,
            budget: budget.clone(),
            account: Arc::clone(account),
            buffers: None,
        };
        let first = producer.slice();
        match first.end {
            Some(Err(error)) => return Err(error),
            Some(Ok(())) => {}
            None => producer.buffers = Some(Arc::new(account.lease(BUFFER_BYTES)?)),
        }
        Ok((producer, first))
    }

    fn slice(&self) -> Slice {
        let (walk, json_memory) =
            &mut *self.layers.lock().expect("no slice follows one that panicked");
        let enough = self.budget.spent().saturating_add(SLICE_WORK);
        let (mut layers, mut bytes, mut end) = (Vec::new(), 0, None);
        while end.is_none() && bytes < SLICE_BYTES && self.budget.spent() < enough {
            match walk.advance() {
                Ok(Progress::Layer(layer)) => {
                    let layer = match self.format {
                        Format::Proto => Ok(Encoded::new(&layer)),
                        Format::Json => Encoded::json(&layer, &self.account, json_memory),
                    };
                    bytes += layer.as_ref().map_or(0, Layer::len);
                    end = layer.map(|layer| layers.push(layer)).err().map(Err);
                }
                Ok(Progress::Working) => break,
                Ok(Progress::Done) => end = Some(Ok(())),
                Err(error) => end = Some(Err(error)),
            }
        }
        Slice { layers: layers.into_iter(), end }
    }

    /// The stream that begins with `first`. Dropping it stops the work.
    pub(super) fn stream(self, first: Slice) -> LayerStream {
        let (sender, slices) = mpsc::channel(1);
        let account = Arc::clone(&self.account);
        if first.end.is_none() {
            tokio::spawn(self.produce(sender));
        }
        LayerStream { slice: first, slices, account }
    }

    async fn produce(self, sender: mpsc::Sender<Slice>) {
        while let Ok(room) = sender.reserve().await {
            let producer = self.clone();
            let slice = tokio::select! {
                slice = self.account.run_slice(self.budget.clone(), move || producer.slice()) => slice,
                () = sender.closed() => return,
            };
            let slice = slice
                .unwrap_or_else(|it| Slice { layers: Vec::new().into_iter(), end: Some(Err(it)) });
            let is_last = slice.end.is_some();
            room.send(slice);
            if is_last {
                return;
            }
        }
    }
}

pub(crate) struct LayerStream {
    slice: Slice,
    slices: mpsc::Receiver<Slice>,
    account: Arc<Account>,
}

impl Stream for LayerStream {
    type Item = Result<Layer, Status>;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        loop {
            if let Some(layer) = self.slice.layers.next() {
                return Poll::Ready(Some(Ok(layer)));
            }
            if let Some(end) = &mut self.slice.end {
                let failure = std::mem::replace(end, Ok(())).err();
                return Poll::Ready(failure.map(|error| Err(self.account.status(error))));
            }
            match ready!(self.slices.poll_recv(cx)) {
                Some(slice) => self.slice = slice,
                // Only a slice can end the stream well.
                None => self.slice.end = Some(Err(Error::Internal)),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio_stream::StreamExt;
    use tonic::Code;

    use super::*;
    use crate::server::pool::Pool;

    #[tokio::test]
    async fn a_stream_whose_producer_panics_does_not_end_ok() {
        let request = pb::StreamLayersRequest {
            start: Some(pb::Square { name: "A1".into(), ..Default::default() }),
            steps: Some(10_000),
            ..Default::default()
        };
        let account = Account::open(Pool::for_tests(1), Arc::default());
        let (producer, first) =
            Producer::open(&request, &account, Format::Proto, &Budget::default()).unwrap();
        let sent = first.layers.len();
        // The poisoned lock makes the next slice panic.
        let layers = Arc::clone(&producer.layers);
        let poison = move || {
            let _guard = layers.lock();
            panic!("a bug");
        };
        std::thread::spawn(poison).join().unwrap_err();

        let stream = producer.stream(first);
        let codes = stream.map(|item| item.map_or_else(|status| status.code(), |_| Code::Ok));
        let mut expected = vec![Code::Ok; sent];
        expected.push(Code::Internal);
        assert_eq!(codes.collect::<Vec<_>>().await, expected);
    }
}
