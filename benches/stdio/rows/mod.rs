//! The rows of the table.

pub mod archive;
mod calls;
pub mod growth;
pub mod memory;
pub mod rivals;
