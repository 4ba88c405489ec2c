//! The message schemas in `protocol/mcp/`.
