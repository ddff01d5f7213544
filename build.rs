//! Compiles the contract without `protoc`: `protox` parses it, `prost-build` writes the messages and
//! `tonic-build` the stubs.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use proc_macro2::TokenStream;
use prost_build::{Method, Service, ServiceGenerator};
use tonic_build::CodeGenBuilder;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");
    let out = PathBuf::from(env::var("OUT_DIR")?);

    let mut compiler = protox::Compiler::new(["proto"])?;
    // Reflection serves the comments, for `grpcurl describe`.
    compiler.include_source_info(true).open_file("knight/v1/knight.proto")?;
    fs::write(out.join("knight.v1.bin"), compiler.encode_file_descriptor_set())?;

    prost_build::Config::new()
        .service_generator(Box::new(Stubs { server_file: out.join("knight.v1.server.rs") }))
        .compile_fds(compiler.file_descriptor_set())?;
    Ok(())
}

/// Puts the client beside the messages and the server in a file of its own. The module that
/// includes that file must have the messages and a `Codec` in scope.
struct Stubs {
    server_file: PathBuf,
}

impl ServiceGenerator for Stubs {
    fn generate(&mut self, service: Service, messages: &mut String) {
        let builder = CodeGenBuilder::new();
        let client = builder.generate_client(&Stub::new(&service, "tonic_prost::ProstCodec"), "");
        let server = builder.generate_server(&Stub::new(&service, "super::Codec"), "");
        messages.push_str(&client.to_string());
        fs::write(&self.server_file, server.to_string()).expect("OUT_DIR is writable");
    }
}

struct Stub<'a> {
    service: &'a Service,
    rpcs: Vec<Rpc<'a>>,
}

struct Rpc<'a> {
    method: &'a Method,
    codec: &'static str,
}

impl<'a> Stub<'a> {
    fn new(service: &'a Service, codec: &'static str) -> Self {
        let rpcs = service.methods.iter().map(|method| Rpc { method, codec }).collect();
        Self { service, rpcs }
    }
}

impl<'a> tonic_build::Service for Stub<'a> {
    type Comment = String;
    type Method = Rpc<'a>;

    fn name(&self) -> &str {
        &self.service.name
    }

    fn package(&self) -> &str {
        &self.service.package
    }

    fn identifier(&self) -> &str {
        &self.service.proto_name
    }

    fn methods(&self) -> &[Rpc<'a>] {
        &self.rpcs
    }

    fn comment(&self) -> &[String] {
        &self.service.comments.leading
    }
}

impl tonic_build::Method for Rpc<'_> {
    type Comment = String;

    fn name(&self) -> &str {
        &self.method.name
    }

    fn identifier(&self) -> &str {
        &self.method.proto_name
    }

    fn codec_path(&self) -> &str {
        self.codec
    }

    fn client_streaming(&self) -> bool {
        self.method.client_streaming
    }

    fn server_streaming(&self) -> bool {
        self.method.server_streaming
    }

    fn comment(&self) -> &[String] {
        &self.method.comments.leading
    }

    fn request_response_name(&self, _: &str, _: bool) -> (TokenStream, TokenStream) {
        let path = |name: &str| format!("super::{name}").parse().expect("a message name is a path");
        (path(&self.method.input_type), path(&self.method.output_type))
    }
}
