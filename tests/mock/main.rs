//! A server that misbehaves on request, for the auditor's tests.

fn main() {}
