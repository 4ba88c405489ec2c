//! What a server sends, in the shapes of 2025-11-25. [`super::dialect`] adapts them to the others.

use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::Revision;
use super::jsonrpc::RequestId;
use super::request::Interests;

/// The result of a request.
#[derive(Debug, Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
#[allow(
    missing_docs,
    reason = "each field is named and defined by the specification"
)]
pub enum Reply {
    /// To `ping`, and to requests that only have an effect.
    Empty {},
    /// To `initialize`.
    Initialize {
        protocol_version: Revision,
        capabilities: Value,
        server_info: Implementation,
        instructions: &'static str,
    },
    /// To `server/discover`.
    Discover {
        supported_versions: Vec<Revision>,
        capabilities: Value,
        instructions: &'static str,
    },
    /// To `tools/list`. The definitions are served as they stand in `protocol/tools/`.
    Tools { tools: Vec<&'static RawValue> },
    /// To `tools/call`, on success. `content` says the same for hosts that show only text.
    ToolOutput {
        content: Vec<Content>,
        structured_content: Value,
    },
    /// To `tools/call`, on a failure that the model should see. `is_error` is true.
    ToolError {
        content: Vec<Content>,
        is_error: bool,
    },
    /// To `resources/list`.
    Resources {
        resources: Vec<Resource>,
        #[serde(skip_serializing_if = "Option::is_none")]
        next_cursor: Option<String>,
    },
    /// To `resources/templates/list`.
    Templates {
        resource_templates: &'static [Template],
    },
    /// To `resources/read`.
    Contents { contents: Vec<Contents> },
    /// To `prompts/list`.
    Prompts { prompts: Value },
    /// To `prompts/get`.
    Prompt { messages: Vec<PromptMessage> },
    /// To `completion/complete`.
    Completion { completion: Completion },
}

/// Who the server is.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Implementation {
    /// For programs.
    pub name: &'static str,
    /// For people.
    pub title: &'static str,
    /// The release.
    pub version: &'static str,
}

/// One item of a tool's result or of a prompt.
#[derive(Debug, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Content {
    /// Words for the model.
    Text {
        /// The words.
        text: String,
    },
    /// A pointer to something that can be read on demand.
    ResourceLink(Resource),
}

/// Something that can be read.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Resource {
    /// What to send to `resources/read`.
    pub uri: String,
    /// For programs, and for people where there is no title.
    pub name: String,
    /// For people.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The type of its text.
    pub mime_type: &'static str,
}

/// A family of resources.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Template {
    /// An RFC 6570 template.
    pub uri_template: &'static str,
    /// For programs.
    pub name: &'static str,
    /// For people.
    pub title: &'static str,
    /// What such a resource holds.
    pub description: &'static str,
    /// The type of its text.
    pub mime_type: &'static str,
}

/// What a resource holds.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Contents {
    /// Which resource.
    pub uri: String,
    /// The type of `text`.
    pub mime_type: &'static str,
    /// All of it.
    pub text: String,
}

/// One turn of a prompt.
#[derive(Debug, Serialize)]
pub struct PromptMessage {
    /// `user` or `assistant`.
    pub role: &'static str,
    /// What is said.
    pub content: Content,
}

/// Ways to finish an argument.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Completion {
    /// At most [`Self::MOST`].
    pub values: Vec<String>,
    /// There are others.
    pub has_more: bool,
}

impl Completion {
    /// The specification's limit on `values`.
    pub const MOST: usize = 100;
}

/// What a server tells unasked.
#[derive(Debug, Serialize)]
#[serde(tag = "method", content = "params", rename_all_fields = "camelCase")]
#[allow(
    missing_docs,
    reason = "each field is named and defined by the specification"
)]
pub enum Notice<'a> {
    /// A resource would now read differently.
    #[serde(rename = "notifications/resources/updated")]
    Updated {
        uri: &'a str,
        #[serde(rename = "_meta", skip_serializing_if = "Option::is_none")]
        tag: Option<Tag<'a>>,
    },
    /// `resources/list` would now answer differently.
    #[serde(rename = "notifications/resources/list_changed")]
    ListChanged {
        #[serde(rename = "_meta", skip_serializing_if = "Option::is_none")]
        tag: Option<Tag<'a>>,
    },
    /// A listen has begun, with the interests that will be served.
    #[serde(rename = "notifications/subscriptions/acknowledged")]
    Acknowledged {
        notifications: &'a Interests,
        #[serde(rename = "_meta")]
        tag: Tag<'a>,
    },
    /// The server is ending a listen.
    #[serde(rename = "notifications/cancelled")]
    Cancelled {
        request_id: &'a RequestId,
        #[serde(rename = "_meta")]
        tag: Tag<'a>,
    },
}

/// Says which listen a message belongs to, since on stdio all share one stream.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Tag<'a> {
    /// The id of the `subscriptions/listen` request.
    #[serde(rename = "io.modelcontextprotocol/subscriptionId")]
    pub listen: &'a RequestId,
}
