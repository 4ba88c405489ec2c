//! The smallest MCP client that the tests need.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

/// Only keeps a broken server from hanging the suite. No test depends on its length.
const PATIENCE: Duration = Duration::from_secs(120);

/// The `_meta` of a 2026-07-28 request.
pub fn stateless_meta() -> Value {
    json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    })
}

/// A running server. Dropping it kills the process.
pub struct Client {
    pub child: Child,
    input: Option<ChildStdin>,
    output: Receiver<Value>,
    notifications: VecDeque<Value>,
    last_id: u64,
}

impl Client {
    /// Starts the server and says nothing.
    pub fn start(command: &mut Command) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut stdout = BufReader::new(child.stdout.take().unwrap());
        let (sender, output) = channel();
        std::thread::spawn(move || {
            let mut line = Vec::new();
            // A kill may cut the last line short, and then it acknowledges nothing.
            while stdout.read_until(b'\n', &mut line).is_ok() && line.ends_with(b"\n") {
                let _ = sender.send(serde_json::from_slice(&line).unwrap());
                line.clear();
            }
        });
        Self {
            input: child.stdin.take(),
            child,
            output,
            notifications: VecDeque::new(),
            last_id: 0,
        }
    }

    /// Starts the server and makes the 2025-11-25 handshake.
    pub fn open(command: &mut Command) -> Self {
        let mut client = Self::start(command);
        let hello = json!({
            "protocolVersion": "2025-11-25",
            "capabilities": {},
            "clientInfo": { "name": "tests", "version": "1" },
        });
        assert_eq!(
            client.request("initialize", hello)["result"]["protocolVersion"],
            "2025-11-25"
        );
        client.write(b"{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\n");
        client
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.input.as_mut().unwrap().write_all(bytes).unwrap();
    }

    /// Sends a request without waiting, and returns its id.
    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        let request =
            json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params });
        self.write(format!("{request}\n").as_bytes());
        self.last_id
    }

    /// The next message that is no notification, or `None` when the server has gone.
    pub fn response(&mut self) -> Option<Value> {
        loop {
            let message = self.output.recv_timeout(PATIENCE).ok()?;
            if message.get("method").is_none() {
                return Some(message);
            }
            self.notifications.push_back(message);
        }
    }

    /// The whole response.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        let response = self.response().expect("the server did not answer");
        assert_eq!(response["id"], id);
        response
    }

    /// A tool's result, good or bad.
    pub fn try_call(&mut self, tool: &str, arguments: Value) -> Value {
        let mut response = self.request(
            "tools/call",
            json!({ "name": tool, "arguments": arguments }),
        );
        assert!(response.get("result").is_some(), "{response}");
        response["result"].take()
    }

    /// The `structuredContent` of a call that must succeed.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let mut result = self.try_call(tool, arguments);
        assert!(result.get("isError").is_none(), "{result}");
        result["structuredContent"].take()
    }

    /// The text of a call that must fail.
    #[track_caller]
    pub fn refusal(&mut self, tool: &str, arguments: Value) -> String {
        let result = self.try_call(tool, arguments);
        assert!(
            result["isError"] == true && result.get("structuredContent").is_none(),
            "{result}"
        );
        result["content"][0]["text"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    pub fn generate(&mut self, arguments: Value) -> Value {
        self.call("generate_unreasonable_thought", arguments)
    }

    #[track_caller]
    pub fn search(&mut self, arguments: Value) -> Value {
        self.call("search_thoughts", arguments)
    }

    /// How many thoughts the store holds.
    #[track_caller]
    pub fn total(&mut self) -> u64 {
        self.search(json!({}))["total"].as_u64().unwrap()
    }

    /// One thought in full.
    #[track_caller]
    pub fn thought(&mut self, id: impl Into<Value>) -> Value {
        self.call("read_thoughts", json!({ "ids": [id.into()] }))["thoughts"][0].take()
    }

    /// Waits for the next notification with this method, and keeps the others.
    pub fn notification(&mut self, method: &str) -> Value {
        loop {
            if let Some(at) = self
                .notifications
                .iter()
                .position(|message| message["method"] == method)
            {
                return self.notifications.remove(at).unwrap();
            }
            self.notifications
                .push_back(self.output.recv_timeout(PATIENCE).expect(method));
        }
    }

    /// Ends the input. Returns how the server exited, and every message not yet taken.
    pub fn finish(mut self) -> (ExitStatus, Vec<Value>) {
        drop(self.input.take());
        let rest = self
            .notifications
            .drain(..)
            .chain(self.output.iter())
            .collect();
        (self.child.wait().unwrap(), rest)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
