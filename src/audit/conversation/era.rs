//! Decides which revision governs each message, and where that is unsettled.

use serde_json::Value;

use super::{Conversation, Exchange, Kind};
use crate::audit::wire::{CLIENT_CAPABILITIES, STATELESS, UNSUPPORTED_VERSION, VERSION};
use crate::mcp::Revision;

pub fn settle(all: &mut [Conversation]) {
    for conversation in all.iter_mut() {
        let accepted = |exchange: &Exchange| {
            exchange.method() == "initialize" && conversation.result(exchange).is_some()
        };
        conversation.handshake = conversation.exchanges.iter().position(accepted);
    }
    let stateless = speaks_stateless(all);
    let offered = all
        .iter()
        .any(|one| one.requests("initialize").any(is_fair_offer));
    let stateless_only = stateless && offered && all.iter().all(|one| one.handshake.is_none());
    let discovered = all.iter().find_map(discovery).cloned();
    for conversation in all {
        conversation.stateless_only = stateless_only;
        conversation.discovered = discovery(conversation).cloned().or(discovered.clone());
        settle_one(conversation, stateless);
    }
}

fn is_fair_offer(initialize: &Exchange) -> bool {
    handshake_revision(&initialize.params()["protocolVersion"]).is_some()
}

fn discovery<'a>(conversation: &'a Conversation) -> Option<&'a Value> {
    let mut requests = conversation.requests("server/discover");
    requests.find_map(|request| conversation.result(request)?.get("capabilities"))
}

fn handshake_revision(name: &Value) -> Option<Revision> {
    let revision = name.as_str()?.parse().ok();
    revision.filter(|&revision| revision != STATELESS)
}

/// An older server may serve a stateless request as if it had no `_meta`. That is not speaking it.
fn speaks_stateless(all: &[Conversation]) -> bool {
    let (mut proof, mut doubt) = (false, false);
    for conversation in all {
        let exchanges = conversation.exchanges.iter();
        for request in exchanges.filter(|request| request.meta(VERSION) == STATELESS.as_str()) {
            let reply = conversation.reply(request);
            let result = conversation.result(request).unwrap_or(&Value::Null);
            let versions = result["supportedVersions"].as_array();
            let omitted = versions.is_some_and(|all| !all.contains(&STATELESS.as_str().into()));
            let refused = reply.is_some_and(|reply| reply.code() == Some(UNSUPPORTED_VERSION));
            if omitted || refused && conversation.handshake.is_none() {
                return false;
            }
            proof |= versions.is_some() || result.get("resultType").is_some();
            doubt |= request.method() == "server/discover" || conversation.handshake.is_some();
        }
    }
    proof || !doubt
}

fn is_stateless(exchange: &Exchange) -> bool {
    !exchange.meta(VERSION).is_null() || !exchange.meta(CLIENT_CAPABILITIES).is_null()
}

fn settle_one(conversation: &mut Conversation, stateless: bool) {
    let agreed = |exchange: &Exchange| {
        let result = conversation.result(exchange)?;
        let version = result.get("protocolVersion");
        // A result that lacks the version is judged under the one that was asked for.
        handshake_revision(version.unwrap_or(&exchange.params()["protocolVersion"]))
    };
    let uses_stateless = stateless && conversation.exchanges.iter().any(is_stateless);
    let asked = conversation.requests("initialize").next();
    let asked = asked.and_then(|request| handshake_revision(&request.params()["protocolVersion"]));
    let revision = match conversation.handshake().and_then(agreed) {
        Some(agreed) => agreed,
        None if conversation.stateless_only => STATELESS,
        None if uses_stateless && conversation.handshake.is_none() => STATELESS,
        None => asked.unwrap_or(conversation.revision),
    };

    let mut session = None;
    let mut verdicts = Vec::new();
    for exchange in &conversation.exchanges {
        let (revision, settled) = if exchange.method() == "initialize" {
            let first = session.is_none();
            session = agreed(exchange).or(session);
            (session.unwrap_or(revision), first && session.is_some())
        } else if is_stateless(exchange) && stateless {
            // Serving both eras in one process is optional, and so is an old version in `_meta`.
            let served = conversation
                .result(exchange)
                .is_some_and(|r| r.get("resultType").is_some());
            let version = exchange.meta(VERSION);
            let named = !version.is_null() && handshake_revision(version).is_none();
            (STATELESS, named && (session.is_none() || served))
        } else {
            let known = session.is_some() || exchange.kind != Kind::Request && uses_stateless;
            (
                session.unwrap_or(revision),
                known && !is_stateless(exchange),
            )
        };
        let batch_allowed = revision == Revision::V2025_03_26 && exchange.method() != "initialize";
        verdicts.push((revision, settled && (!exchange.in_batch || batch_allowed)));
    }
    let in_session = conversation
        .handshake()
        .is_some_and(|first| agreed(first).is_some());
    for (exchange, (revision, settled)) in conversation.exchanges.iter_mut().zip(verdicts) {
        (exchange.revision, exchange.settled) = (revision, settled);
        if exchange.in_batch && !settled {
            exchange.kind = Kind::Doubtful;
        }
    }
    conversation.revision = revision;
    for message in &mut conversation.messages {
        (message.revision, message.settled) = match message.answers {
            Some(index) => {
                let cause = &conversation.exchanges[index];
                (cause.revision, cause.settled)
            }
            None if uses_stateless && message.tag().is_some() => (STATELESS, true),
            None => (revision, in_session || revision == STATELESS),
        };
    }
}
