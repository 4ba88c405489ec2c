//! A tolerant look at a line from either side, which may be anything.

use serde_json::Value;

/// The line as JSON. Half a surrogate pair, which JSON allows and Rust does not, becomes U+FFFD.
pub fn parse(line: &[u8]) -> Option<Value> {
    let strict = serde_json::from_slice(line);
    strict
        .or_else(|_| serde_json::from_slice(&without_lone_surrogates(line)))
        .ok()
}

fn without_lone_surrogates(line: &[u8]) -> Vec<u8> {
    let unit = |at: usize| {
        let digits = line.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut mended = line.to_vec();
    let mut at = 0;
    while at < line.len() {
        at += match (unit(at), unit(at + 6)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => 12,
            (Some(0xD800..=0xDFFF), _) => {
                mended[at..at + 6].copy_from_slice(b"\\ufffd");
                6
            }
            _ if line[at] == b'\\' => 2,
            _ => 1,
        };
    }
    mended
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
