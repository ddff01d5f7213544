//! Generates the gRPC code. The library alone needs none.

#[cfg(feature = "service")]
mod codegen;

fn main() {
    println!("cargo::rerun-if-changed=build");
    #[cfg(feature = "service")]
    codegen::run().expect("the proto compiles");
}
