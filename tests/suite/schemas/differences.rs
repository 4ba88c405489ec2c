//! Where the schemas in `protocol/mcp/` differ from the specification's on purpose.
//!
//! One more difference is not listed, because mutants are compared without it: ours never check
//! `format`, which JSON Schema leaves optional. The auditor has its own rules for URIs and base64.

use serde_json::Value;
use unconventional_thinking::mcp::Revision::{self, V2025_11_25, V2026_07_28};
use unconventional_thinking::mcp::schema::Violation;

/// A mutant that one schema accepts and the other refuses.
pub struct Dispute<'a> {
    pub revision: Revision,
    pub mutant: &'a Value,
    /// The pointer of what was changed.
    pub changed: &'a str,
    /// Our objection, or none if the objection is the official schema's.
    pub ours: Option<&'a Violation>,
}

pub struct Difference {
    pub why: &'static str,
    pub explains: fn(&Dispute) -> bool,
}

pub const DIFFERENCES: [Difference; 4] = [
    Difference {
        why: "Ours refuse a message with two of `method`, `result` and `error`, as JSON-RPC does. \
              The official envelopes take the second for an unknown key.",
        explains: |dispute| {
            let (parent, _) = dispute.changed.rsplit_once('/').unwrap();
            let envelope = dispute.mutant.pointer(parent).unwrap();
            let kinds = ["method", "result", "error"].map(|key| envelope.get(key));
            let is_envelope = parent.is_empty() || envelope.get("jsonrpc").is_some();
            dispute.ours.is_some() && is_envelope && kinds.iter().flatten().count() > 1
        },
    },
    Difference {
        why: "Ours check `_meta` in the params of every call, since the key is reserved. \
              From 2025-11-25 the official ones check it only for methods that they define.",
        explains: |dispute| {
            let mutant = dispute.mutant;
            let is_unknown = match dispute.revision {
                V2025_11_25 => mutant["method"] == "notifications/subscriptions/acknowledged",
                V2026_07_28 => mutant["method"] == "ping",
                _ => false,
            };
            let about_meta = |ours: &Violation| ours.pointer.starts_with("/params/_meta");
            is_unknown && dispute.ours.is_some_and(about_meta)
        },
    },
    Difference {
        why: "Ours allow any JSON in a capability's settings. The official 2026-07-28 schema \
              leaves null and fractions out of its `JSONValue`, which its TypeScript source allows.",
        explains: |dispute| {
            let settings = ["logging", "completions", "experimental/", "extensions/"];
            let capability = dispute.changed.strip_prefix("/result/capabilities/");
            let in_settings =
                capability.is_some_and(|path| settings.iter().any(|start| path.starts_with(start)));
            let value = dispute.mutant.pointer(dispute.changed);
            let is_left_out = value
                .map(Value::to_string)
                .is_some_and(|json| json.contains("null") || json.contains("0.5"));
            dispute.ours.is_none() && dispute.revision == V2026_07_28 && in_settings && is_left_out
        },
    },
    Difference {
        why: "Ours leave out the client's features: the params of a request for input, \
              and the details of a capability that the client lacks.",
        explains: |dispute| {
            let steps: Vec<_> = dispute.changed.split('/').skip(1).collect();
            dispute.ours.is_none()
                && matches!(
                    steps[..],
                    ["result", "inputRequests", _, "params", ..]
                        | ["error", "data", "requiredCapabilities", _, ..]
                )
        },
    },
];
