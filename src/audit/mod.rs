//! Judges a server against the specification.
