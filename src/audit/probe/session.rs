//! A client that writes everything down, and waits no longer than it has to.

use std::collections::HashSet;
use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::Plan;
use crate::audit::conversation::frames::Framer;
use crate::audit::wire::{self, LAST_HANDSHAKE, METHOD_NOT_FOUND, STATELESS};
use crate::mcp::Revision;
use crate::transcript::process::{Error, OUTPUT_LIMIT, Process, weight};
use crate::transcript::{Event, Transcript, message};

/// A start, which may include a download, and a tool's work get this many timeouts.
pub const SLOW: u32 = 5;
/// How long a reply is awaited before a second request asks whether the server has moved on.
const MOMENT: Duration = Duration::from_millis(100);
/// How long a request that has been overtaken is still awaited, until the server proves to drop some.
const GRACE: Duration = Duration::from_secs(1);
/// How long a process gets to end, or a notice to come.
const SOON: Duration = Duration::from_secs(3);
/// How many of the latest responses are searched for the awaited one.
const RECENT: usize = 8;
/// After this many full timeouts the audit ends.
const STALLS: u32 = 4;

pub struct Session<'a> {
    pub plan: &'a Plan,
    store: &'a Path,
    pub transcript: Transcript,
    pub revision: Revision,
    /// A cheap request that this server answers.
    pub fence: &'static str,
    /// The server has flooded or stalled, so that the audit cannot go on.
    pub abandoned: bool,
    process: Option<Process>,
    framer: Framer,
    /// Whether this process has answered anything.
    started: bool,
    launched: Instant,
    slowest_start: Option<Duration>,
    next_id: u64,
    /// The responses that have come since the last line was sent.
    responses: Vec<Value>,
    /// The notifications that this process has sent, by method.
    pub notices: HashSet<String>,
    /// Methods that went unanswered once, and are not waited for at length again.
    dropped: HashSet<String>,
    /// Whether the server has outstayed its input in the era before and after the handshake went.
    lingers: [bool; 2],
    /// The weight of all output so far. One limit holds for the whole audit.
    kept: usize,
    stalls: u32,
}

impl<'a> Session<'a> {
    pub fn new(plan: &'a Plan, store: &'a Path) -> Self {
        Self {
            plan,
            store,
            transcript: Transcript::default(),
            revision: LAST_HANDSHAKE,
            fence: "ping",
            abandoned: false,
            process: None,
            framer: Framer::default(),
            started: false,
            launched: Instant::now(),
            slowest_start: None,
            next_id: 1,
            responses: Vec::new(),
            notices: HashSet::new(),
            dropped: HashSet::new(),
            lingers: [false; 2],
            kept: 0,
            stalls: 0,
        }
    }

    /// Ends the current process and starts another.
    pub fn start(&mut self, revision: Revision, purpose: &str) -> Result<(), Error> {
        self.stop()?;
        if self.abandoned {
            return Ok(());
        }
        if !self.transcript.entries.is_empty() {
            self.transcript.push(Event::Restart);
        }
        self.transcript.push(Event::Comment(format!(" {purpose}")));
        self.process = Some(Process::start(self.plan.launch.on_store(self.store))?);
        self.fence = if revision == STATELESS {
            "server/discover"
        } else {
            "ping"
        };
        (self.revision, self.started, self.next_id) = (revision, false, 1);
        (self.framer, self.launched) = (Framer::default(), Instant::now());
        self.notices.clear();
        Ok(())
    }

    /// Closes the server's input, and sees whether it ends.
    pub fn stop(&mut self) -> Result<(), Error> {
        let Some(process) = &mut self.process else {
            return Ok(());
        };
        process.close();
        self.transcript.push(Event::Close);
        let era = usize::from(self.revision == STATELESS);
        let known = self.lingers[era];
        self.wait(if known { MOMENT } else { SOON }, |_| false)?;
        if self.is_alive() {
            self.lingers[era] = true;
            self.transcript.push(Event::Timeout);
        }
        self.discard(None);
        Ok(())
    }

    fn discard(&mut self, last: Option<Event>) {
        if let Some(mut process) = self.process.take() {
            let stderr = process.take_stderr().into_iter().map(Event::Stderr);
            stderr
                .chain(last)
                .for_each(|event| self.transcript.push(event));
        }
    }

    pub fn is_alive(&self) -> bool {
        self.process.is_some()
    }

    pub fn send_line(&mut self, line: &[u8]) {
        if let Some(process) = &mut self.process {
            process.send(line);
            self.transcript.push(Event::Sent(line.to_vec()));
        }
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        let mut notification = json!({"jsonrpc": "2.0", "method": method});
        if !params.is_null() {
            notification["params"] = params;
        }
        self.send_line(notification.to_string().as_bytes());
    }

    /// A request with a fresh id. In the stateless revision, a null in `_meta` leaves that key out.
    pub fn compose(&mut self, method: &str, mut params: Value) -> Value {
        if self.revision == STATELESS {
            let mut meta = serde_json::Map::new();
            meta.insert(wire::VERSION.into(), STATELESS.as_str().into());
            meta.insert(wire::CLIENT_CAPABILITIES.into(), json!({}));
            meta.insert(wire::CLIENT_INFO.into(), super::client_info());
            meta.extend(
                wire::fields(&params["_meta"]).map(|(key, value)| (key.clone(), value.clone())),
            );
            meta.retain(|_, value| !value.is_null());
            params["_meta"] = meta.into();
        }
        let mut request = json!({"jsonrpc": "2.0", "id": self.next_id, "method": method});
        self.next_id += 1;
        if !params.is_null() {
            request["params"] = params;
        }
        request
    }

    /// Sends a request, and returns its id.
    pub fn send(&mut self, method: &str, params: Value) -> Value {
        let request = self.compose(method, params);
        self.responses.clear();
        self.send_line(request.to_string().as_bytes());
        request["id"].clone()
    }

    /// A request that may take real work. Returns the response, or null.
    pub fn ask(&mut self, method: &str, params: Value) -> Result<Value, Error> {
        if self.dropped.contains(method) && self.started {
            return self.probe(method, params);
        }
        let slow = !self.started || method == "tools/call";
        let id = self.send(method, params);
        let patience = self.plan.timeout * if slow { SLOW } else { 1 };
        if !self.wait(patience, |session| session.response(&id).is_some())? && self.is_alive() {
            self.dropped.insert(method.into());
            self.stall();
            if !self.started || !self.catch_up()? {
                self.discard(None);
            }
        }
        Ok(self.response(&id).cloned().unwrap_or_default())
    }

    /// Opens with `server/discover`. An older server may ignore that, and nothing else may be sent
    /// to it first, so the time that it took to start before is the only measure of silence.
    pub fn discover(&mut self) -> Result<Value, Error> {
        let id = self.send("server/discover", Value::Null);
        let longest = self.plan.timeout * SLOW;
        let patience = self
            .slowest_start
            .map_or(longest, |start| longest.min(start * 3 + SOON));
        if !self.wait(patience, |session| session.response(&id).is_some())? && self.is_alive() {
            self.transcript.push(Event::Timeout);
        }
        Ok(self.response(&id).cloned().unwrap_or_default())
    }

    /// A request that takes no work, so one that a later request overtakes has been dropped.
    pub fn probe(&mut self, method: &str, params: Value) -> Result<Value, Error> {
        let id = self.send(method, params);
        let answered = |session: &Self| session.response(&id).is_some();
        if !self.wait(MOMENT, answered)? && self.catch_up()? {
            let grace = if self.dropped.is_empty() {
                GRACE
            } else {
                MOMENT
            };
            if !self.wait(grace, answered)? && self.is_alive() {
                self.dropped.insert(method.into());
                self.transcript.push(Event::Timeout);
            }
        }
        Ok(self.response(&id).cloned().unwrap_or_default())
    }

    /// Sends a line that the server may well ignore, and makes sure that it has been read.
    pub fn provoke(&mut self, line: &[u8]) -> Result<(), Error> {
        self.responses.clear();
        self.send_line(line);
        if self.catch_up()? {
            self.wait(MOMENT, |session| session.responses.len() > 1)?;
        }
        Ok(())
    }

    /// Waits until the server has answered a further request. One that does not is given up.
    pub fn catch_up(&mut self) -> Result<bool, Error> {
        let request = self.compose(self.fence, Value::Null);
        self.send_line(request.to_string().as_bytes());
        let patience = self.plan.timeout * if self.started { 1 } else { SLOW };
        let answered = self.wait(patience, |session| {
            session.response(&request["id"]).is_some()
        })?;
        if !answered && self.is_alive() {
            self.stall();
            self.discard(None);
        }
        Ok(answered)
    }

    /// Waits for a notification, or for a response to `id`, and notes it down if neither comes.
    pub fn await_notice(&mut self, method: &str, id: &Value) -> Result<(), Error> {
        let came =
            |session: &Self| session.notices.contains(method) || session.response(id).is_some();
        if !self.wait(SOON, came)? && self.is_alive() {
            self.transcript.push(Event::Timeout);
        }
        Ok(())
    }

    /// Gives an impatient server the time to speak out of turn.
    pub fn pause(&mut self) -> Result<(), Error> {
        self.wait(MOMENT / 5, |_| false).map(drop)
    }

    fn stall(&mut self) {
        self.transcript.push(Event::Timeout);
        self.stalls += 1;
        self.abandoned |= self.stalls >= STALLS;
    }

    /// A server that gets ids wrong is still audited: a response under no id of ours counts too.
    fn response(&self, id: &Value) -> Option<&Value> {
        let ours = |id: &Value| {
            id.as_u64()
                .is_some_and(|id| (1..self.next_id).contains(&id))
        };
        // An error without an id may be a late refusal of some malformed line.
        let astray = |response: &Value| {
            !ours(&response["id"])
                && (response.get("result").is_some() || !response["id"].is_null())
        };
        let mut latest = self.responses.iter().rev().take(RECENT);
        latest.find(|response| !id.is_null() && (response["id"] == *id || astray(response)))
    }

    fn wait(&mut self, patience: Duration, done: impl Fn(&Self) -> bool) -> Result<bool, Error> {
        let deadline = Instant::now() + patience;
        while !done(self) {
            let Some(process) = &mut self.process else {
                return Ok(false);
            };
            match process.next(deadline)? {
                Event::Timeout => return Ok(false),
                Event::Received(bytes) if self.kept + weight(&bytes) <= OUTPUT_LIMIT => {
                    self.receive(bytes)
                }
                ended @ Event::Ended(_) => self.discard(Some(ended)),
                _ => {
                    self.abandoned = true;
                    self.discard(Some(Event::Overflow));
                }
            }
        }
        Ok(true)
    }

    fn receive(&mut self, bytes: Vec<u8>) {
        self.kept += weight(&bytes);
        let frames = self.framer.push(0, &bytes);
        self.transcript.push(Event::Received(bytes));
        for json in frames.into_iter().flat_map(|frame| frame.messages) {
            match (message::method(&json), message::request_id(&json)) {
                (None, _) => {
                    if !std::mem::replace(&mut self.started, true) {
                        self.slowest_start = self.slowest_start.max(Some(self.launched.elapsed()));
                    }
                    self.responses.push(json);
                }
                (Some(method), Some(id)) if !method.starts_with("notifications/") => {
                    self.decline(method, id)
                }
                (Some(method), _) => drop(self.notices.insert(method.into())),
            }
        }
    }

    /// The auditor declares no capability, so it answers nothing but `ping`.
    fn decline(&mut self, method: &str, id: &Value) {
        let mut response = json!({"jsonrpc": "2.0", "id": id});
        match method {
            "ping" => response["result"] = json!({}),
            _ => {
                response["error"] = json!({"code": METHOD_NOT_FOUND, "message": "Method not found"})
            }
        }
        if self.revision != STATELESS {
            self.send_line(response.to_string().as_bytes());
        }
    }
}
