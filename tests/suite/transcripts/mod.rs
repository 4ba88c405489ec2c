//! `record` and `replay`.

mod format;
mod record;
mod replay;
