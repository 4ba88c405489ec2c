//! Validation against the message schemas in `protocol/mcp/`.
