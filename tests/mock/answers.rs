//! What the mock says to each request.

use serde_json::{Value, json};

use crate::{crash, hang, has, log, notify, refusal};

const STATELESS: &str = "2026-07-28";
const OLDER: [&str; 4] = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"];

fn key(name: &str) -> String {
    format!("io.modelcontextprotocol/{name}")
}

fn identity() -> Value {
    json!({"name": "mock", "version": "1"})
}

fn capabilities() -> Value {
    let mut all = json!({"tools": {"listChanged": true}, "resources": {}, "prompts": {}, "completions": {}, "logging": {}});
    if has("undeclared-prompts") {
        all.as_object_mut().unwrap().remove("prompts");
    }
    all
}

fn tool(name: &str) -> Value {
    let mut output = json!({"type": "object", "properties": {"text": {"type": "string"}}});
    if let Ok(schema) = std::env::var("MOCK_OUTPUT_SCHEMA") {
        output = serde_json::from_str(&schema).unwrap();
    }
    json!({
        "name": name,
        "inputSchema": {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]},
        "outputSchema": output,
        "annotations": {"readOnlyHint": true},
    })
}

/// The result of a quirk if it is on, else an error.
fn unless(quirk: &str, wrong: Value, code: i64) -> Result<Value, i64> {
    if has(quirk) { Ok(wrong) } else { Err(code) }
}

#[derive(Default)]
pub struct Server {
    initialized: bool,
    discovered: bool,
    grown: bool,
    listener: Option<Value>,
}

impl Server {
    pub fn handle(&mut self, message: &Value) -> Option<Value> {
        let Some(method) = message["method"].as_str() else {
            return Some(refusal(message.get("id"), -32600));
        };
        let Some(id) = message.get("id") else {
            if method == "notifications/cancelled" {
                if has("dies-of-cancellation") {
                    crash();
                }
                self.listener
                    .take_if(|id| *id == message["params"]["requestId"]);
            }
            return has("answers-notifications").then(|| refusal(None, -32601));
        };
        match method {
            "prompts/list" if has("hangs-midway") => hang(),
            "prompts/list" if has("crashes-midway") => crash(),
            "audit/no-such-method" if has("ignores-unknown-methods") => return None,
            "ping" if has("ignores-ping") => return None,
            "server/discover" if has("dies-of-discovery") => crash(),
            "subscriptions/listen" => {
                let wishes = &message["params"]["notifications"];
                notify(
                    "subscriptions/acknowledged",
                    json!({"notifications": wishes, "_meta": {key("subscriptionId"): id}}),
                );
                self.listener = Some(id.clone());
                return None;
            }
            _ => {}
        }
        let id = if has("string-ids") {
            id.to_string().into()
        } else {
            id.clone()
        };
        Some(match self.answer(method, &message["params"]) {
            Ok(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
            Err(code) => {
                let mut response = refusal(Some(&id), code);
                let requested = &message["params"]["_meta"][key("protocolVersion")];
                response["error"]["data"] = json!({"requested": requested});
                if !has("hides-versions") {
                    response["error"]["data"]["supported"] = json!([STATELESS]);
                }
                response
            }
        })
    }

    fn answer(&mut self, method: &str, params: &Value) -> Result<Value, i64> {
        let meta = &params["_meta"];
        if method == "initialize" && !has("stateless-only") {
            self.initialized = true;
            let asked = params["protocolVersion"].as_str().unwrap_or("");
            let version = match OLDER.contains(&asked) {
                _ if has("one-revision") => OLDER[2],
                known if known || has("echoes-any-version") => asked,
                _ => OLDER[if has("offers-oldest") { 0 } else { 3 }],
            };
            return Ok(
                json!({"protocolVersion": version, "capabilities": capabilities(), "serverInfo": identity()}),
            );
        }
        if self.initialized || has("handshake-only") {
            return self.serve(method, params);
        }
        let level = &meta[key("logLevel")];
        let incomplete =
            meta[key("protocolVersion")].is_null() || meta[key("clientCapabilities")].is_null();
        if incomplete && !has("needs-no-meta") || !level.is_null() && level != "info" {
            return Err(-32602);
        }
        if meta[key("protocolVersion")] != STATELESS && !has("any-stateless-version") {
            return Err(-32022);
        }
        let mut result = match method {
            "server/discover" if !has("no-discovery") => {
                self.discovered = true;
                json!({"supportedVersions": [STATELESS], "capabilities": capabilities()})
            }
            _ if has("needs-discovery") && !self.discovered => return Err(-32600),
            _ => self.serve(method, params)?,
        };
        result["resultType"] = "complete".into();
        result["ttlMs"] = 0.into();
        result["cacheScope"] = "private".into();
        result["_meta"] = json!({key("serverInfo"): identity()});
        Ok(result)
    }

    fn serve(&mut self, method: &str, params: &Value) -> Result<Value, i64> {
        let cursor = params["cursor"].as_str();
        if cursor.is_some_and(|cursor| cursor.parse::<u32>().is_err()) && !has("any-cursor") {
            return Err(-32602);
        }
        match method {
            "ping" => Ok(if has("pong") {
                json!({"pong": true})
            } else {
                json!({})
            }),
            "tools/list" if has("pages-forever") => {
                let next = cursor.and_then(|cursor| cursor.parse().ok()).unwrap_or(1) + 1;
                Ok(json!({"tools": [], "nextCursor": next.to_string()}))
            }
            "tools/list" if cursor.is_none() => {
                Ok(json!({"tools": [tool("echo")], "nextCursor": "2"}))
            }
            "tools/list" => {
                let own = format!("tool-{}", std::process::id());
                let extra = [
                    self.grown.then_some("grown"),
                    has("tools-per-process").then_some(own.as_str()),
                ];
                let names = ["grow"].into_iter().chain(extra.into_iter().flatten());
                Ok(json!({"tools": names.map(tool).collect::<Vec<_>>()}))
            }
            "tools/call" => self.call(params),
            "resources/list" => Ok(json!({"resources": [{"uri": "mock://one", "name": "One"}]})),
            "resources/templates/list" => Ok(json!({"resourceTemplates": []})),
            "resources/read" => match params["uri"].as_str() {
                Some(uri @ "mock://one") => Ok(json!({"contents": [{"uri": uri, "blob": "AAAA"}]})),
                Some(uri) if uri.contains(':') => {
                    let older = self.initialized || has("old-not-found-code");
                    unless(
                        "empty-for-missing",
                        json!({"contents": []}),
                        if older { -32002 } else { -32602 },
                    )
                }
                Some(uri) => unless(
                    "reads-non-uris",
                    json!({"contents": [{"uri": uri, "text": ""}]}),
                    -32602,
                ),
                None => Err(if has("internal-for-bad-params") {
                    -32603
                } else {
                    -32602
                }),
            },
            "prompts/list" => Ok(
                json!({"prompts": [{"name": "greet", "arguments": [{"name": "who", "required": true}]}]}),
            ),
            "prompts/get" if params["name"] == "greet" => {
                unless("no-prompt-arguments", json!({"messages": []}), -32602)
            }
            "prompts/get" => unless("any-prompt", json!({"messages": []}), -32602),
            "completion/complete" if params["ref"]["name"] == "greet" => {
                Ok(json!({"completion": {"values": ["you"]}}))
            }
            "completion/complete" => unless(
                "completes-anything",
                json!({"completion": {"values": []}}),
                -32602,
            ),
            "logging/setLevel" if params["level"] == "info" => Ok(json!({})),
            "logging/setLevel" => unless("any-log-level", json!({}), -32602),
            _ => Err(if has("internal-for-unknown") {
                -32603
            } else {
                -32601
            }),
        }
    }

    fn call(&mut self, params: &Value) -> Result<Value, i64> {
        let failure = json!({"content": [{"type": "text", "text": "No."}], "isError": true});
        let name = params["name"].as_str().ok_or(-32602)?;
        let name = if has("any-case") {
            name.to_lowercase()
        } else {
            name.into()
        };
        if name != "echo" && name != "grow" {
            return unless("unknown-tool-result", failure, -32602);
        }
        log(&format!("ran {name} {}", params["arguments"]));
        if has("refuses-tasks") && params["task"].is_object() {
            return Err(-32602);
        }
        let text = match params["arguments"]["text"].as_str() {
            Some("fail") if has("throws") => return Err(-32603),
            Some("fail") => return Ok(failure),
            Some(text) => text,
            None if has("trusts-arguments") => "",
            None if has("error-for-bad-arguments") => return Err(-32602),
            None => return Ok(failure),
        };
        if let Some(token) = params["_meta"].get("progressToken") {
            for progress in [1, if has("stuck-progress") { 1 } else { 2 }] {
                notify(
                    "progress",
                    json!({"progressToken": token, "progress": progress}),
                );
            }
        }
        if name == "grow" {
            self.grown = true;
            match &self.listener {
                _ if has("silent-change") => {}
                Some(id) => notify(
                    "tools/list_changed",
                    json!({"_meta": {key("subscriptionId"): id}}),
                ),
                None => notify("tools/list_changed", json!({})),
            }
        }
        let structured = match text {
            _ if has("wrong-output") => json!({"text": 7}),
            "pid" => json!({"text": std::process::id().to_string()}),
            "environment" => {
                let names = ["THOUGHTS_DIR", "THOUGHTS_SEED", "THOUGHTS_NOW"];
                json!({"text": names.map(|name| std::env::var(name).unwrap_or_default()).join(" ")})
            }
            _ => json!({"text": text}),
        };
        Ok(
            json!({"content": [{"type": "text", "text": structured.to_string()}], "structuredContent": structured}),
        )
    }
}
