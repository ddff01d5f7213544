//! A client at the level of HTTP/2, for what a normal client will not do: send bad bytes, leave a
//! deadline to the server, or stop halfway.

use std::net::SocketAddr;

use bytes::Bytes;
use h2::client::{ResponseFuture, SendRequest};
use h2::{RecvStream, SendStream};
use prost::Message;
use tokio::net::TcpStream;
use tokio::task::JoinHandle;
use tonic::Status;

pub struct Wire {
    requests: SendRequest<Bytes>,
    /// Ends when the connection does.
    pub connection: JoinHandle<Result<(), h2::Error>>,
}

impl Wire {
    /// Each call has a window of 64 KiB, and one that is not read does not hold up the others.
    pub async fn connect(address: SocketAddr) -> Self {
        Self::with_window(address, 65_535).await
    }

    pub async fn with_window(address: SocketAddr, bytes: u32) -> Self {
        Self::with_windows(address, bytes, 1 << 30).await
    }

    pub async fn with_windows(address: SocketAddr, stream: u32, connection: u32) -> Self {
        let socket = TcpStream::connect(address).await.unwrap();
        socket.set_nodelay(true).unwrap();
        let mut client = h2::client::Builder::new();
        client.initial_window_size(stream).initial_connection_window_size(connection);
        let (requests, connection) = client.handshake(socket).await.unwrap();
        Self { requests, connection: tokio::spawn(connection) }
    }

    /// Sends the headers of a call to an RPC of the knight service, or to a whole path.
    pub async fn begin(
        &self,
        rpc: &str,
        headers: &[(&str, &[u8])],
    ) -> (ResponseFuture, SendStream<Bytes>) {
        let service = if rpc.starts_with('/') { "" } else { "/knight.v1.KnightService/" };
        let mut request = http::Request::post(format!("http://localhost{service}{rpc}"));
        for &(name, value) in headers {
            request = request.header(name, value);
        }
        let request = request.header("content-type", "application/grpc").body(()).unwrap();
        self.requests.clone().ready().await.unwrap().send_request(request, false).unwrap()
    }

    /// Sends a whole request and waits for the response's headers.
    pub async fn send(&self, rpc: &str, headers: &[(&str, &[u8])], body: Vec<u8>) -> Reply {
        let (response, mut upload) = self.begin(rpc, headers).await;
        upload.send_data(body.into(), true).unwrap();
        Reply(response.await.unwrap())
    }

    /// Makes a call, and gives its messages if it succeeds.
    pub async fn messages(&self, rpc: &str, body: Vec<u8>) -> Result<Vec<Vec<u8>>, Status> {
        let (body, status) = self.send(rpc, &[], body).await.finish().await.unwrap();
        if status.code() != tonic::Code::Ok {
            return Err(status);
        }
        Ok(frames(&body).into_iter().map(|(_, message)| message.to_vec()).collect())
    }

    /// Makes a call and reads it to its end.
    pub async fn status(&self, rpc: &str, headers: &[(&str, &[u8])], body: Vec<u8>) -> Status {
        self.send(rpc, headers, body).await.finish().await.unwrap().1
    }
}

pub struct Reply(pub http::Response<RecvStream>);

impl Reply {
    /// The body and the status, unless the server resets the stream.
    pub async fn finish(self) -> Result<(Vec<u8>, Status), h2::Error> {
        let (head, mut download) = self.0.into_parts();
        let mut body = Vec::new();
        if let Some(refusal) = Status::from_header_map(&head.headers) {
            return Ok((body, refusal));
        }
        while let Some(data) = download.data().await.transpose()? {
            download.flow_control().release_capacity(data.len())?;
            body.extend(data);
        }
        let trailers = download.trailers().await?.expect("a call ends in trailers");
        Ok((body, Status::from_header_map(&trailers).unwrap()))
    }
}

/// The encoding of a field that holds a message or a string.
pub fn field(number: u32, contents: &[u8]) -> Vec<u8> {
    let mut encoded = Vec::new();
    prost::encoding::bytes::encode(number, &contents.to_vec(), &mut encoded);
    encoded
}

/// A message as gRPC frames it.
pub fn framed(message: &impl Message) -> Vec<u8> {
    frame(0, &message.encode_to_vec())
}

pub fn frame(flag: u8, bytes: &[u8]) -> Vec<u8> {
    [&[flag][..], &(bytes.len() as u32).to_be_bytes(), bytes].concat()
}

/// The flag and the bytes of each frame of a body, which must hold whole frames.
pub fn frames(mut body: &[u8]) -> Vec<(u8, &[u8])> {
    let mut frames = Vec::new();
    while let [flag, rest @ ..] = body {
        let (length, rest) = rest.split_first_chunk().expect("a whole header");
        let (bytes, rest) = rest.split_at(u32::from_be_bytes(*length) as usize);
        frames.push((*flag, bytes));
        body = rest;
    }
    frames
}

/// Sends one request over HTTP/1.1, on a new connection.
pub async fn send_http1(
    address: SocketAddr,
    request: http::Request<http_body_util::Full<bytes::Bytes>>,
) -> hyper::Result<http::Response<hyper::body::Incoming>> {
    let socket =
        hyper_util::rt::TokioIo::new(tokio::net::TcpStream::connect(address).await.unwrap());
    let (mut sender, connection) = hyper::client::conn::http1::handshake(socket).await?;
    tokio::spawn(connection);
    sender.send_request(request).await
}
