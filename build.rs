//! Generates the gRPC code without `protoc`: `protox` parses the proto, `prost-build` writes the
//! messages and `tonic-build` the stubs. The library alone needs none of it.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "service")]
    codegen::run().expect("the proto compiles");
}

#[cfg(feature = "service")]
mod codegen {
    use std::error::Error;
    use std::fmt::Write;
    use std::path::PathBuf;
    use std::{env, fs};

    use proc_macro2::TokenStream;
    use prost_build::{Method, Service, ServiceGenerator};
    use tonic_build::CodeGenBuilder;

    pub fn run() -> Result<(), Box<dyn Error>> {
        println!("cargo::rerun-if-changed=proto");
        let out = PathBuf::from(env::var("OUT_DIR")?);

        let mut compiler = protox::Compiler::new(["proto"])?;
        // Reflection serves the comments, for `grpcurl describe`.
        compiler.include_source_info(true).open_file("knight/v1/knight.proto")?;
        fs::write(out.join("knight.v1.bin"), compiler.encode_file_descriptor_set())?;

        prost_build::Config::new()
            .enable_type_names()
            .service_generator(Box::new(Stubs { out }))
            .compile_fds(compiler.file_descriptor_set())?;
        Ok(())
    }

    /// Puts the client beside the messages, and writes two more files.
    ///
    /// - `knight.v1.server.rs` is the server. The module that includes it must have in scope the
    ///   messages as `pb`, a `Codec`, and a type `Message<M>` in which handlers take and give an `M`.
    /// - `knight.v1.rpcs.rs` is a macro that lists the unary RPCs, so that no Rust code has to.
    struct Stubs {
        out: PathBuf,
    }

    impl ServiceGenerator for Stubs {
        fn generate(&mut self, service: Service, messages: &mut String) {
            let builder = CodeGenBuilder::new();
            let client =
                Stub::new(&service, "tonic_prost::ProstCodec", |name| format!("super::{name}"));
            let server = Stub::new(&service, "super::Codec", |name| {
                format!("super::Message<super::pb::{name}>")
            });
            messages.push_str(&builder.generate_client(&client, "").to_string());
            for (file, code) in [
                ("knight.v1.server.rs", builder.generate_server(&server, "").to_string()),
                ("knight.v1.rpcs.rs", unary_rpcs(&service)),
            ] {
                fs::write(self.out.join(file), code).expect("OUT_DIR is writable");
            }
        }
    }

    /// A macro that calls another with a line like `find_path(FindPathRequest) -> FindPathResponse;` for
    /// each unary RPC.
    fn unary_rpcs(service: &Service) -> String {
        let mut lines = String::new();
        for rpc in service.methods.iter().filter(|rpc| !rpc.server_streaming) {
            _ = writeln!(lines, "{}({}) -> {};", rpc.name, rpc.input_type, rpc.output_type);
        }
        format!("macro_rules! with_unary_rpcs {{ ($then:ident) => {{ $then! {{ {lines} }} }} }}")
    }

    struct Stub<'a> {
        service: &'a Service,
        rpcs: Vec<Rpc<'a>>,
    }

    struct Rpc<'a> {
        method: &'a Method,
        codec: &'static str,
        /// The Rust type of a message, given its name.
        type_of: fn(&str) -> String,
    }

    impl<'a> Stub<'a> {
        fn new(service: &'a Service, codec: &'static str, type_of: fn(&str) -> String) -> Self {
            let rpcs =
                service.methods.iter().map(|method| Rpc { method, codec, type_of }).collect();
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
            let path = |name: &str| (self.type_of)(name).parse().expect("it is a Rust type");
            (path(&self.method.input_type), path(&self.method.output_type))
        }
    }
}
