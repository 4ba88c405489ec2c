//! Measures the release binary over real stdio, beside its peers.

fn main() {}
