//! Every test drives the real binary. One test binary keeps linking quick.
#![allow(clippy::unwrap_used)]

mod audit;
mod commands;
mod layers;
mod released;
mod resilience;
mod schemas;
mod server;
mod support;
mod transcripts;
