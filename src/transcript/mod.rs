//! Conversations with a server, kept as text.
