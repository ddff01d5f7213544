//! Reading that gives way to other connections.
//!
//! Tokio makes a task yield after 128 reads, whatever their size, and that can be a megabyte of an
//! upload. With a hundred uploads at once, a small call then waits 100 ms for an I/O thread.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, ReadBuf};
use tokio::task::coop;

/// So many bytes count as one more read, which makes a task yield after 64 KiB.
const BYTES_PER_READ: usize = 512;

pub(super) fn poll_read(
    reader: Pin<&mut impl AsyncRead>,
    cx: &mut Context<'_>,
    buffer: &mut ReadBuf<'_>,
) -> Poll<io::Result<()>> {
    let before = buffer.filled().len();
    ready!(reader.poll_read(cx, buffer))?;
    for _ in 0..(buffer.filled().len() - before) / BYTES_PER_READ {
        let Poll::Ready(read) = coop::poll_proceed(cx) else { break };
        read.made_progress();
    }
    Poll::Ready(Ok(()))
}

#[cfg(test)]
mod tests {
    use std::future::poll_fn;

    use super::*;

    #[tokio::test]
    async fn a_reader_that_is_always_ready_yields_after_64_kib() {
        let (mut reader, mut space) = (tokio::io::repeat(0), [0; 16 << 10]);
        let reads = poll_fn(|cx| {
            let mut read = || poll_read(Pin::new(&mut reader), cx, &mut ReadBuf::new(&mut space));
            Poll::Ready((0..100).take_while(|_| read().is_ready()).count())
        });
        assert_eq!(reads.await, 4);
    }
}
