//! `record` and `replay`.
