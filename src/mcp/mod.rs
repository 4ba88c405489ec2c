//! JSON-RPC and MCP, by hand. Nothing here knows what the server is for.

pub mod lines;
mod revision;
pub mod schema;

pub use revision::Revision;
