//! The JSON-RPC 2.0 envelope: telling messages apart by their keys, and writing them.

use std::io::{self, Write};

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

/// The id of a request, kept as it was written so that it is echoed exactly.
#[derive(Debug, Clone, Serialize)]
pub struct RequestId(Box<RawValue>);

impl RequestId {
    /// MCP allows strings and integers. Unlike JSON-RPC, it forbids null.
    fn new(raw: &RawValue) -> Option<Self> {
        let is_integer = || {
            raw.get()
                .parse::<f64>()
                .is_ok_and(|number| number.fract() == 0.0)
        };
        (raw.get().starts_with('"') || is_integer()).then(|| Self(raw.to_owned()))
    }

    /// The id as a value, for comparing: `"a"` and `"\u0061"` are the same id.
    pub fn value(&self) -> Value {
        crate::json::parse(self.0.get()).unwrap_or_default()
    }
}

/// The `error` of a response.
#[derive(Debug, Clone, Serialize)]
pub struct RpcError {
    /// One of the constants below.
    pub code: i32,
    /// What went wrong, for a person.
    pub message: String,
    /// What went wrong, for a program.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<Value>,
}

impl RpcError {
    /// The line is not JSON.
    pub const PARSE: i32 = -32700;
    /// The JSON is not a request.
    pub const INVALID_REQUEST: i32 = -32600;
    /// No such method.
    pub const METHOD_NOT_FOUND: i32 = -32601;
    /// The method cannot use these params.
    pub const INVALID_PARAMS: i32 = -32602;
    /// The server's own fault.
    pub const INTERNAL: i32 = -32603;
    /// MCP's code for a URI that names nothing, until 2025-11-25.
    pub const RESOURCE_NOT_FOUND: i32 = -32002;
    /// MCP's code for a revision that the server does not speak, from 2026-07-28.
    pub const UNSUPPORTED_REVISION: i32 = -32022;

    /// An error without `data`.
    pub fn new(code: i32, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            data: None,
        }
    }

    /// An [`Self::INVALID_REQUEST`].
    pub fn invalid_request(why: impl std::fmt::Display) -> Self {
        Self::new(Self::INVALID_REQUEST, format!("Invalid request: {why}"))
    }

    /// An [`Self::INVALID_PARAMS`].
    pub fn invalid_params(why: impl std::fmt::Display) -> Self {
        Self::new(
            Self::INVALID_PARAMS,
            format!("Invalid params: {}", brief(&why.to_string())),
        )
    }

    /// A [`Self::METHOD_NOT_FOUND`].
    pub fn method_not_found(method: &str) -> Self {
        Self::new(
            Self::METHOD_NOT_FOUND,
            format!("Method not found: {}", brief(method)),
        )
    }

    /// The same error with `data`.
    pub fn with(self, data: Value) -> Self {
        Self {
            data: Some(data),
            ..self
        }
    }
}

/// Keeps an error that quotes the client's input from being as long as that input.
pub fn brief(text: &str) -> &str {
    &text[..text.floor_char_boundary(300)]
}

/// The `params` of a message. When there are none, the map is empty.
pub type Params = Map<String, Value>;

/// What one line holds.
#[derive(Debug)]
pub enum Frame<'a> {
    /// Nothing but white space.
    Blank,
    /// One message, good or bad.
    Single(Message),
    /// An array, with its items not yet looked at.
    Batch(Vec<&'a RawValue>),
}

/// A message from the client.
#[derive(Debug)]
pub enum Message {
    /// It has a `method` and an `id`, and must be answered.
    Request {
        /// What to answer under.
        id: RequestId,
        /// What is asked.
        method: String,
        /// Not yet decoded.
        params: Result<Params, RpcError>,
    },
    /// It has a `method` and no `id`, and must not be answered, even if it is wrong.
    Notification {
        /// What is told.
        method: String,
        /// Not yet decoded.
        params: Params,
    },
    /// It has a `result` or an `error`. This server asks nothing, so it answers nothing of ours.
    Response,
    /// None of those. It gets this error, under its id if that can be read.
    Invalid(Option<RequestId>, RpcError),
}

/// The keys of a message, with their values unread, so that bad `params` cannot hide the id.
#[derive(Deserialize)]
struct Envelope<'a> {
    #[serde(borrow)]
    jsonrpc: Option<&'a RawValue>,
    #[serde(borrow, default, deserialize_with = "even_if_null")]
    id: Option<&'a RawValue>,
    #[serde(borrow)]
    method: Option<&'a RawValue>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    #[serde(borrow, default, deserialize_with = "even_if_null")]
    result: Option<&'a RawValue>,
    #[serde(borrow)]
    error: Option<&'a RawValue>,
}

fn even_if_null<'a, D: Deserializer<'a>>(
    deserializer: D,
) -> Result<Option<&'a RawValue>, D::Error> {
    Deserialize::deserialize(deserializer).map(Some)
}

impl<'a> Frame<'a> {
    /// Reads one line. Any bytes give some frame.
    pub fn parse(line: &'a [u8]) -> Self {
        let line = line
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(line)
            .trim_ascii();
        let parsed = match line.first() {
            None => Ok(Self::Blank),
            Some(b'[') => serde_json::from_slice(line).map(Self::Batch),
            Some(_) => {
                serde_json::from_slice(line).map(|json| Self::Single(Message::classify(json)))
            }
        };
        parsed.unwrap_or_else(|error| {
            let error = RpcError::new(
                RpcError::PARSE,
                format!("Parse error: {error}. Send one JSON message a line, in UTF-8."),
            );
            Self::Single(Message::Invalid(None, error))
        })
    }
}

impl Message {
    /// Tells what a JSON value is.
    pub fn classify(json: &RawValue) -> Self {
        let json = json.get();
        let Some(Ok(envelope)) = json
            .starts_with('{')
            .then(|| serde_json::from_str::<Envelope>(json))
        else {
            return Self::Invalid(
                None,
                RpcError::invalid_request("a message is an object with distinct keys"),
            );
        };
        if envelope.method.is_none() && envelope.result.or(envelope.error).is_some() {
            return Self::Response;
        }
        let id = envelope.id.and_then(RequestId::new);
        let text = |value: Option<&RawValue>| crate::json::parse::<String>(value?.get()).ok();
        if text(envelope.jsonrpc).as_deref() != Some("2.0") {
            return Self::Invalid(id, RpcError::invalid_request(r#"jsonrpc must be "2.0""#));
        }
        let Some(method) = text(envelope.method) else {
            return Self::Invalid(id, RpcError::invalid_request("method must be a string"));
        };
        let params = envelope
            .params
            .map_or_else(|| Ok(Params::new()), read_params);
        match (id, envelope.id) {
            (Some(id), _) => Self::Request { id, method, params },
            (None, None) => Self::Notification {
                method,
                params: params.unwrap_or_default(),
            },
            (None, Some(_)) => Self::Invalid(
                None,
                RpcError::invalid_request("id must be a string or an integer"),
            ),
        }
    }
}

fn read_params(json: &RawValue) -> Result<Params, RpcError> {
    if !json.get().starts_with('{') {
        return Err(RpcError::invalid_params("params must be an object"));
    }
    // serde_json stops after 127 levels, which the envelope makes 128.
    crate::json::parse(json.get()).map_err(|error| match error.to_string() {
        why if why.starts_with("recursion limit") => {
            RpcError::invalid_params("JSON is nested past the limit of 128 levels")
        }
        why => RpcError::invalid_params(why),
    })
}

#[derive(Serialize)]
struct Outgoing<'a, Body> {
    jsonrpc: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a RequestId>,
    #[serde(flatten)]
    body: Body,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Outcome<'a> {
    Result(&'a Value),
    Error(&'a RpcError),
}

/// Writes messages, one a line.
pub struct Outbox<W> {
    output: W,
    /// While a batch is being answered: whether its array has been opened.
    batch: Option<bool>,
}

impl<W: Write> Outbox<W> {
    /// Nothing is flushed until [`Self::flush`].
    pub fn new(output: W) -> Self {
        Self {
            output,
            batch: None,
        }
    }

    /// Answers a request. An error whose id could not be read has none.
    pub fn respond(
        &mut self,
        id: Option<&RequestId>,
        outcome: &Result<Value, RpcError>,
    ) -> io::Result<()> {
        self.send(
            id,
            outcome
                .as_ref()
                .map_or_else(Outcome::Error, Outcome::Result),
        )
    }

    /// Sends a value that serializes to `method` and `params`.
    pub fn notify(&mut self, notification: impl Serialize) -> io::Result<()> {
        self.send(None, notification)
    }

    /// Gathers the responses of `answer` in one array, written as they come so that a large batch
    /// takes no memory. If there are none, nothing is sent.
    pub fn batch(&mut self, answer: impl FnOnce(&mut Self) -> io::Result<()>) -> io::Result<()> {
        self.batch = Some(false);
        answer(self)?;
        match self.batch.take() {
            Some(true) => self.output.write_all(b"]\n"),
            _ => Ok(()),
        }
    }

    /// Blocks until the client takes what was written, which holds the server back.
    pub fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }

    fn send(&mut self, id: Option<&RequestId>, body: impl Serialize) -> io::Result<()> {
        let mut json = serde_json::to_string(&Outgoing {
            jsonrpc: "2.0",
            id,
            body,
        })?;
        if !json.is_ascii() {
            // JSON allows these raw, but some clients split lines at them.
            json = json
                .replace('\u{2028}', "\\u2028")
                .replace('\u{2029}', "\\u2029")
                .replace('\u{85}', "\\u0085");
        }
        match self
            .batch
            .as_mut()
            .map(|opened| std::mem::replace(opened, true))
        {
            None => writeln!(self.output, "{json}"),
            Some(false) => write!(self.output, "[{json}"),
            Some(true) => write!(self.output, ",{json}"),
        }
    }
}
