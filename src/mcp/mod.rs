//! JSON-RPC and MCP, by hand. Nothing here knows what the server is for.
//!
//! In the order in which a request meets them: [`lines`], [`jsonrpc`], [`dialect`], [`request`],
//! then [`reply`], [`dialect`] again, and [`schema`].

pub mod dialect;
pub mod jsonrpc;
pub mod lines;
pub mod reply;
pub mod request;
mod revision;
pub mod schema;

pub use revision::Revision;
