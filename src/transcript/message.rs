//! A tolerant look at a line from either side, which may be anything.

use serde_json::Value;

use crate::json;

/// The line as JSON. Half a surrogate pair, which JSON allows and Rust does not, becomes U+FFFD.
pub fn parse(line: &[u8]) -> Option<Value> {
    json::parse(str::from_utf8(line).ok()?).ok()
}

/// The members of a batch, or the one message.
pub fn members(line: &Value) -> &[Value] {
    match line {
        Value::Array(batch) => batch,
        single => std::slice::from_ref(single),
    }
}

/// The method of a request or a notification.
pub fn method(message: &Value) -> Option<&str> {
    message["method"].as_str()
}

/// The id of a request, if it is one that a reply can echo.
pub fn request_id(message: &Value) -> Option<&Value> {
    let id = &message["id"];
    (method(message).is_some() && (id.is_string() || id.is_number())).then_some(id)
}

/// The id of a response, unless it is absent or null.
pub fn response_id(message: &Value) -> Option<&Value> {
    let id = &message["id"];
    (message.get("method").is_none() && !id.is_null()).then_some(id)
}

/// The start of `text`, with an ellipsis if it has more than `limit` characters.
pub fn shortened(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
