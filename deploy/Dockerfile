# From the repository's root: docker build -f deploy/Dockerfile -t knight-service:0.3.0 .
FROM rust:1.95-slim-trixie AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked

FROM gcr.io/distroless/cc-debian13:nonroot
COPY --from=build /source/target/release/knight /usr/local/bin/knight
# A number, so that Kubernetes can verify runAsNonRoot.
USER 65532:65532
ENV KNIGHT_LISTEN=0.0.0.0:50051 KNIGHT_METRICS_LISTEN=0.0.0.0:9090
EXPOSE 50051 9090
ENTRYPOINT ["/usr/local/bin/knight"]
CMD ["serve"]
