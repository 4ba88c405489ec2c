//! Every test drives the real binary. One test binary keeps linking quick.
#![allow(clippy::unwrap_used)]

mod audit;
mod schemas;
mod transcripts;
