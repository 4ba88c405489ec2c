//! Every difference between the revisions that matters to this server. No handler sees one.

use serde_json::{Value, json};

use super::Revision::{self, *};
use super::jsonrpc::{Params, RpcError, brief};
use super::reply::{Implementation, Reply, Tag};
use super::schema;

/// The revision that handlers are written for, and the newest that has a handshake.
const NATIVE: Revision = V2025_11_25;

const VERSION: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
const SERVER_INFO: &str = "io.modelcontextprotocol/serverInfo";

/// What some revisions have and others lack.
#[derive(Clone, Copy)]
enum Feature {
    /// `initialize`, `ping`, `resources/subscribe`, and -32002 for a missing resource.
    Handshake,
    /// `server/discover`, `subscriptions/listen`, `resultType`, cache hints.
    Stateless,
    Batches,
    ToolAnnotations,
    CompletionsCapability,
    Titles,
    StructuredOutput,
    ResourceLinks,
}

impl Feature {
    /// The table of differences.
    fn is_in(self, revision: Revision) -> bool {
        match self {
            Self::Handshake => revision <= V2025_11_25,
            Self::Stateless => revision >= V2026_07_28,
            Self::Batches => revision == V2025_03_26,
            Self::ToolAnnotations | Self::CompletionsCapability => revision >= V2025_03_26,
            Self::Titles | Self::StructuredOutput | Self::ResourceLinks => revision >= V2025_06_18,
        }
    }

    fn needed_by(method: &str) -> Option<Self> {
        match method {
            "initialize" | "ping" | "resources/subscribe" | "resources/unsubscribe" => {
                Some(Self::Handshake)
            }
            "server/discover" | "subscriptions/listen" => Some(Self::Stateless),
            _ => None,
        }
    }
}

/// The fields that came after the first revision: in which part of a result, under which key.
/// Where the part is a list, this holds for each item.
const LATER_FIELDS: [(&str, &str, Feature); 9] = [
    (
        "/capabilities",
        "completions",
        Feature::CompletionsCapability,
    ),
    ("/tools", "annotations", Feature::ToolAnnotations),
    ("/tools", "outputSchema", Feature::StructuredOutput),
    ("", "structuredContent", Feature::StructuredOutput),
    ("/serverInfo", "title", Feature::Titles),
    ("/tools", "title", Feature::Titles),
    ("/resources", "title", Feature::Titles),
    ("/resourceTemplates", "title", Feature::Titles),
    ("/prompts", "title", Feature::Titles),
];

/// For how many milliseconds a stateless client may keep a result, and who may share it.
fn cache_hints(method: &str) -> Option<(u32, &'static str)> {
    match method {
        // These change only with the binary, but that can be updated under a host that stays open.
        "server/discover" | "tools/list" | "prompts/list" | "resources/templates/list" => {
            Some((60_000, "public"))
        }
        "resources/list" | "resources/read" => Some((0, "private")),
        _ => None,
    }
}

/// The answer to a client that opens with `requested`: the same if possible, else our newest.
pub fn negotiate(requested: &str) -> Revision {
    requested
        .parse()
        .ok()
        .filter(|&known| Feature::Handshake.is_in(known))
        .unwrap_or(NATIVE)
}

/// The revisions that this server speaks, newest first.
pub fn supported() -> Vec<Revision> {
    Revision::ALL.into_iter().rev().collect()
}

/// Whether a connection that made this handshake may send an array of messages.
pub fn takes_batches(handshake: Option<Revision>) -> bool {
    handshake.is_some_and(|revision| Feature::Batches.is_in(revision))
}

/// The revision of one request: from its `_meta`, else from the handshake, else 2025-11-25.
pub fn revision_of(
    method: &str,
    params: &Params,
    handshake: Option<Revision>,
) -> Result<Revision, RpcError> {
    let meta = |key| params.get("_meta").and_then(|meta| meta.get(key));
    let needs = Feature::needed_by(method);
    let opens_stateless = handshake.is_none() && matches!(needs, Some(Feature::Stateless));
    let revision = match (meta(VERSION), meta(CAPABILITIES)) {
        _ if method == "initialize" => NATIVE,
        (None, None) if !opens_stateless => handshake.unwrap_or(NATIVE),
        (Some(Value::String(name)), capabilities) => {
            let revision = name.parse().map_err(|_| {
                RpcError::new(
                    RpcError::UNSUPPORTED_REVISION,
                    "Unsupported protocol version",
                )
                .with(json!({ "supported": supported(), "requested": brief(name) }))
            })?;
            if Feature::Stateless.is_in(revision) && !capabilities.is_some_and(Value::is_object) {
                return Err(RpcError::invalid_params(format!(
                    "_meta needs the object {CAPABILITIES}"
                )));
            }
            revision
        }
        _ => {
            return Err(RpcError::invalid_params(format!(
                "_meta needs the string {VERSION}"
            )));
        }
    };
    match needs {
        Some(feature) if !feature.is_in(revision) => Err(RpcError::method_not_found(&format!(
            "{method} in {revision}"
        ))),
        _ => Ok(revision),
    }
}

/// How one request is answered.
#[derive(Debug, Clone, Copy)]
pub struct Dialect<'a> {
    /// The request's revision.
    pub revision: Revision,
    /// The request's method.
    pub method: &'a str,
    /// Who is answering.
    pub server: Implementation,
}

impl Dialect<'_> {
    /// `reply` as this revision has it, checked against this revision's schema.
    pub fn result(&self, reply: Reply) -> Result<Value, RpcError> {
        self.checked(self.shape(reply))
    }

    /// The result that ends a listen.
    pub fn farewell(&self, tag: Tag) -> Result<Value, RpcError> {
        let mut result = self.shape(Reply::Empty {});
        result["_meta"] = json!(tag);
        result["_meta"][SERVER_INFO] = json!(self.server);
        self.checked(result)
    }

    /// `error` as this revision has it.
    pub fn error(&self, mut error: RpcError) -> RpcError {
        if error.code == RpcError::RESOURCE_NOT_FOUND && !Feature::Handshake.is_in(self.revision) {
            error.code = RpcError::INVALID_PARAMS;
        }
        error
    }

    fn checked(&self, result: Value) -> Result<Value, RpcError> {
        schema::approve(self.revision, self.method, result).map_err(|violation| {
            RpcError::new(
                RpcError::INTERNAL,
                format!("The result broke the {} schema: {violation}", self.revision),
            )
        })
    }

    fn shape(&self, reply: Reply) -> Value {
        let has = |feature: Feature| feature.is_in(self.revision);
        let mut result = json!(reply);
        for (part, key, _) in LATER_FIELDS.iter().filter(|(.., feature)| !has(*feature)) {
            let objects = match result.pointer_mut(part) {
                Some(Value::Array(items)) => items.as_mut_slice(),
                Some(object) => std::slice::from_mut(object),
                None => &mut [],
            };
            for object in objects.iter_mut().filter_map(Value::as_object_mut) {
                object.shift_remove(*key);
            }
        }
        if let (false, Some(Value::Array(content))) =
            (has(Feature::ResourceLinks), result.get_mut("content"))
        {
            content.retain(|item| item["type"] != "resource_link");
        }
        if has(Feature::Stateless) {
            result["resultType"] = json!("complete");
            if let Some((milliseconds, scope)) = cache_hints(self.method) {
                result["ttlMs"] = json!(milliseconds);
                result["cacheScope"] = json!(scope);
            }
            result["_meta"] = json!({ SERVER_INFO: self.server });
        }
        result
    }
}
