//! What a client can ask or tell, decoded into types.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::jsonrpc::{Params, RpcError};

/// Every request that this server answers.
#[derive(Debug)]
pub enum Request {
    /// `initialize`: opens a conversation, until 2025-11-25.
    Initialize(Initialize),
    /// `server/discover`: asks the same without opening anything, from 2026-07-28.
    Discover,
    /// `ping`.
    Ping,
    /// `tools/list`.
    ListTools(Paging),
    /// `tools/call`.
    CallTool(CallTool),
    /// `resources/list`.
    ListResources(Paging),
    /// `resources/templates/list`.
    ListTemplates(Paging),
    /// `resources/read`.
    ReadResource(Resource),
    /// `resources/subscribe`, until 2025-11-25.
    Subscribe(Resource),
    /// `resources/unsubscribe`, until 2025-11-25.
    Unsubscribe(Resource),
    /// `subscriptions/listen`: stays unanswered while notifications flow, from 2026-07-28.
    Listen(Listen),
    /// `prompts/list`.
    ListPrompts(Paging),
    /// `prompts/get`.
    GetPrompt(GetPrompt),
    /// `completion/complete`.
    Complete(Complete),
}

impl Request {
    /// Decodes `params` as `method` needs them. Keys that it does not know are passed over.
    pub fn decode(method: &str, params: Params) -> Result<Self, RpcError> {
        Ok(match method {
            "initialize" => Self::Initialize(typed(params)?),
            "server/discover" => Self::Discover,
            "ping" => Self::Ping,
            "tools/list" => Self::ListTools(typed(params)?),
            "tools/call" => Self::CallTool(typed(params)?),
            "resources/list" => Self::ListResources(typed(params)?),
            "resources/templates/list" => Self::ListTemplates(typed(params)?),
            "resources/read" => Self::ReadResource(typed(params)?),
            "resources/subscribe" => Self::Subscribe(typed(params)?),
            "resources/unsubscribe" => Self::Unsubscribe(typed(params)?),
            "subscriptions/listen" => Self::Listen(typed(params)?),
            "prompts/list" => Self::ListPrompts(typed(params)?),
            "prompts/get" => Self::GetPrompt(typed(params)?),
            "completion/complete" => Self::Complete(typed(params)?),
            _ => return Err(RpcError::method_not_found(method)),
        })
    }
}

fn typed<T: DeserializeOwned>(params: Params) -> Result<T, RpcError> {
    serde_path_to_error::deserialize(Value::Object(params)).map_err(RpcError::invalid_params)
}

/// The notifications that this server acts on.
#[derive(Debug)]
pub enum Notification {
    /// The handshake is complete, so the server may speak unasked.
    Initialized,
    /// The client withdraws the request with this id.
    Cancelled(Value),
}

impl Notification {
    /// `None` for one that is unknown or malformed, which is then ignored.
    pub fn decode(method: &str, mut params: Params) -> Option<Self> {
        match method {
            "notifications/initialized" => Some(Self::Initialized),
            "notifications/cancelled" => params.remove("requestId").map(Self::Cancelled),
            _ => None,
        }
    }
}

/// The params of `initialize`. This server asks nothing of a client, so its capabilities are moot.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Initialize {
    /// The revision that the client would like.
    pub protocol_version: String,
}

/// The params of a list request.
#[derive(Debug, Deserialize)]
pub struct Paging {
    cursor: Option<String>,
}

impl Paging {
    /// Where to continue. Some clients ask for the first page with an empty cursor.
    pub fn cursor(&self) -> Option<&str> {
        self.cursor.as_deref().filter(|cursor| !cursor.is_empty())
    }

    /// For a list that fits on one page, no cursor was ever handed out.
    pub fn expect_first_page(&self) -> Result<(), RpcError> {
        self.cursor().map_or(Ok(()), |_| {
            Err(RpcError::invalid_params(
                "this list has one page; send no cursor",
            ))
        })
    }
}

/// The params of `tools/call`.
#[derive(Debug, Deserialize)]
pub struct CallTool {
    /// Which tool.
    pub name: String,
    /// Checked against the tool's input schema later.
    pub arguments: Option<Params>,
}

/// The params of a request about one resource.
#[derive(Debug, Deserialize)]
pub struct Resource {
    /// Which one.
    pub uri: String,
}

/// The params of `subscriptions/listen`.
#[derive(Debug, Deserialize)]
pub struct Listen {
    /// What the client wants to hear of.
    pub notifications: Interests,
}

/// What a listener hears of. Tools and prompts never change here, so those wishes are not kept.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Interests {
    /// That `resources/list` would now answer differently.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resources_list_changed: Option<bool>,
    /// That one of these URIs would now read differently.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource_subscriptions: Option<Vec<String>>,
}

/// The params of `prompts/get`.
#[derive(Debug, Deserialize)]
pub struct GetPrompt {
    /// Which prompt.
    pub name: String,
    /// Its arguments, which are always text.
    pub arguments: Option<BTreeMap<String, Option<String>>>,
}

/// The params of `completion/complete`.
#[derive(Debug, Deserialize)]
pub struct Complete {
    /// Whose argument is being typed.
    #[serde(rename = "ref")]
    pub reference: Reference,
    /// The argument so far.
    pub argument: Typed,
}

/// Something that has arguments to complete.
#[derive(Debug, Deserialize)]
#[serde(tag = "type")]
pub enum Reference {
    /// A prompt.
    #[serde(rename = "ref/prompt")]
    Prompt {
        /// Its name.
        name: String,
    },
    /// A resource template.
    #[serde(rename = "ref/resource")]
    Template {
        /// The template itself, braces and all.
        uri: String,
    },
}

/// An argument as far as it has been typed.
#[derive(Debug, Deserialize)]
pub struct Typed {
    /// The argument's name.
    pub name: String,
    /// The text so far.
    pub value: String,
}
