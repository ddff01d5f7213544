//! Our speed compared with what a user could pick instead, in one run: `benches/run`, or with the peers
//! installed, `cargo bench --bench compare [-- SECTION...]`.
//!
//! Each time is the median of several rounds, and every peer's answer is checked against ours. It exits
//! with 1 if a ratio is under its floor.

#[path = "../../tests/support/mod.rs"]
mod support;

mod charges;
mod duel;
mod every_start;
mod game;
mod growth;
mod limits;
mod path;
mod peer;
mod serving;
mod stock;
mod sweep;
mod table;
mod tour;
mod walk;
mod workload;

use std::process::ExitCode;

/// The same as the service's, so that neither the stock server nor a library peer is at a loss.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::main]
async fn main() -> ExitCode {
    let chosen: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    if chosen == [stock::COMMAND] {
        stock::serve().await;
        return ExitCode::SUCCESS;
    }
    let wants = |section: &str| chosen.is_empty() || chosen.iter().any(|word| word == section);

    table::begin();
    if wants("walk") {
        walk::compare().await;
    }
    if wants("tables") {
        every_start::compare().await;
    }
    if wants("path") {
        path::blocked().await;
        path::with_costs().await;
        path::open().await;
    }
    if wants("tour") {
        tour::closed().await;
    }
    if wants("duel") {
        duel::compare().await;
    }
    if wants("serving") {
        serving::compare().await;
    }
    if wants("json") {
        serving::json().await;
    }
    if wants("tour") {
        tour::report().await;
    }
    if wants("games") {
        game::report().await;
    }
    if wants("scaling") {
        table::begin_ceilings();
        path::scaling().await;
        walk::scaling().await;
        every_start::scaling().await;
    }
    if wants("sweep") {
        sweep::report();
    }
    if wants("machine") {
        walk::memory_speeds().await;
    }
    if wants("growth") {
        growth::report().await;
    }
    if wants("charges") {
        charges::report().await;
    }
    if wants("limits") {
        limits::report().await;
    }
    support::verdict::exit_code()
}
