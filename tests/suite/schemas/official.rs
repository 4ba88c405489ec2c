//! The verdict of the specification's own schema.
//!
//! That schema is a bag of definitions, and its unions let almost anything through: every result
//! is a `Result`. So the definition is chosen here, as the specification's prose chooses it.

use std::collections::HashMap;
use std::path::PathBuf;
use std::{env, fs};

use jsonschema::Validator;
use serde_json::Value;
use unconventional_thinking::mcp::Revision;

const RESULTS: [(&str, &str); 11] = [
    ("initialize", "InitializeResult"),
    ("server/discover", "DiscoverResult"),
    ("tools/list", "ListToolsResult"),
    ("tools/call", "CallToolResult"),
    ("resources/list", "ListResourcesResult"),
    ("resources/templates/list", "ListResourceTemplatesResult"),
    ("resources/read", "ReadResourceResult"),
    ("prompts/list", "ListPromptsResult"),
    ("prompts/get", "GetPromptResult"),
    ("completion/complete", "CompleteResult"),
    ("subscriptions/listen", "SubscriptionsListenResult"),
];

/// Whether `format` is a demand, or the mere remark that JSON Schema makes it by default.
#[derive(Clone, Copy, PartialEq)]
pub enum Formats {
    Checked,
    Ignored,
}

pub struct Official {
    revision: Revision,
    formats: Formats,
    schema: Value,
    /// The key of the definitions, which depends on the dialect.
    section: &'static str,
    compiled: HashMap<String, Validator>,
}

impl Official {
    pub fn load(revision: Revision, formats: Formats) -> Self {
        let folder = env::var_os("MCP_SCHEMA_DIR")
            .expect("MCP_SCHEMA_DIR names the folder of official schemas; see protocol/README.md");
        let path = PathBuf::from(folder).join(format!("{revision}.json"));
        let text = fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        let schema: Value = serde_json::from_slice(&text).unwrap();
        let mut sections = ["$defs", "definitions"].into_iter();
        Self {
            revision,
            formats,
            section: sections.find(|key| schema.get(key).is_some()).unwrap(),
            schema,
            compiled: HashMap::new(),
        }
    }

    pub fn check(&mut self, message: &Value, answers: Option<&str>) -> Result<(), String> {
        self.against("JSONRPCMessage", message)?;
        if let Some(batch) = message.as_array() {
            return batch.iter().try_for_each(|one| self.check(one, None));
        }
        for name in self.definitions_of(message) {
            self.against(&name, message)?;
        }
        match (message.get("result"), answers) {
            (Some(result), Some(method)) => self.against(self.result_of(method, result), result),
            _ => Ok(()),
        }
    }

    /// The definition of this kind of envelope, and of this method or error code if it has one.
    fn definitions_of(&self, message: &Value) -> Vec<String> {
        let has = |key| message.get(key).is_some();
        let (union, names): (_, &[_]) = match message["error"]["code"].as_i64() {
            _ if has("method") && has("id") => ("ServerRequest", &["JSONRPCRequest"]),
            _ if has("method") => ("ServerNotification", &["JSONRPCNotification"]),
            _ if has("result") => ("", &["JSONRPCResponse", "JSONRPCResultResponse"]),
            Some(-32021) => ("", &["MissingRequiredClientCapabilityError"]),
            Some(-32022) => ("", &["UnsupportedProtocolVersionError"]),
            _ => ("", &[]),
        };
        let definitions = &self.schema[self.section];
        let members = definitions[union]["anyOf"].as_array().into_iter().flatten();
        let of_method = members
            .filter_map(|member| member["$ref"].as_str()?.rsplit('/').next())
            .filter(|name| definitions[name]["properties"]["method"]["const"] == message["method"]);
        let known = names.iter().copied().filter(|name| self.defines(name));
        known.chain(of_method).map(String::from).collect()
    }

    fn result_of(&self, method: &str, result: &Value) -> &'static str {
        let may_ask = ["tools/call", "resources/read", "prompts/get"].contains(&method);
        let is_task = result.get("task").is_some() && result.get("content").is_none();
        match self.revision {
            Revision::V2026_07_28 if may_ask && result["resultType"] != "complete" => {
                "InputRequiredResult"
            }
            Revision::V2025_11_25 if method == "tools/call" && is_task => "CreateTaskResult",
            _ => RESULTS
                .into_iter()
                .find(|&(known, name)| known == method && self.defines(name))
                .map_or("Result", |(_, name)| name),
        }
    }

    fn defines(&self, name: &str) -> bool {
        self.schema[self.section].get(name).is_some()
    }

    fn against(&mut self, name: &str, value: &Value) -> Result<(), String> {
        let validator = self.compiled.entry(name.to_owned()).or_insert_with(|| {
            let mut schema = self.schema.clone();
            schema["$ref"] = format!("#/{}/{name}", self.section).into();
            let options = jsonschema::options();
            let options = options.should_validate_formats(self.formats == Formats::Checked);
            options.build(&schema).unwrap()
        });
        let verdict = validator.validate(value);
        verdict.map_err(|error| format!("{name}{}: {}", error.instance_path(), error.masked()))
    }
}
