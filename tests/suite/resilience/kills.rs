//! Eight processes write to one store, and each is killed at a random moment, again and again.

use std::time::Duration;

use fastrand::Rng;
use serde_json::{Value, json};

use super::{BATCH, RECORD, acknowledged, assert_sound, batch, stored};
use crate::support::{Client, Sandbox};

const WRITERS: u64 = 8;
/// Kills of each writer on one store.
const LIVES: u64 = 5;
/// Writes that wait in a process's input. Hardly any process gets through them all.
const BACKLOG: usize = 8;
const FIRST_ORIGINAL: usize = 1_741_000_000_000;

/// A write that was sent, with its ids if it was acknowledged.
struct Write {
    tag: String,
    ids: Option<Vec<Value>>,
}

/// Starts a process, gives it work, and kills it some time after `answers` answers.
fn live(sandbox: &Sandbox, name: &str, answers: usize, chance: &mut Rng) -> Vec<Write> {
    let mut server = Client::start(&mut sandbox.command());
    let tags: Vec<_> = (0..BACKLOG).map(|n| format!("{name}x{n}")).collect();
    for tag in &tags {
        let call = match chance.bool() {
            true => json!({ "name": RECORD, "arguments": batch(tag) }),
            false => {
                json!({ "name": "generate_unreasonable_thought", "arguments": { "problem": tag, "count": BATCH } })
            }
        };
        server.send("tools/call", call);
    }
    let mut responses: Vec<_> = (0..answers).map(|_| server.response().unwrap()).collect();
    // From 0.5 ms to 0.5 s, evenly by magnitude, so that every stage is hit on any machine.
    std::thread::sleep(Duration::from_micros(500).mul_f64(1000_f64.powf(chance.f64())));
    server.child.kill().unwrap();
    responses.extend(server.finish().1);

    let mut responses = responses.iter();
    let write = |tag| {
        let ids = responses.next().and_then(|response| {
            let output = response["result"].get("structuredContent");
            // On an overloaded machine a writer may wait in vain. Nothing else may go wrong.
            let is_locked_out = response
                .to_string()
                .contains("is locked by another process");
            assert!(output.is_some() || is_locked_out, "{response}");
            output.map(acknowledged)
        });
        Write { tag, ids }
    };
    tags.into_iter().map(write).collect()
}

/// The fields of a thought of the TypeScript server. They come in chains of ten, a branch each.
fn original(number: usize) -> Value {
    let id = |number| format!("thought_{}", FIRST_ORIGINAL + number);
    json!({
        "id": id(number),
        "content": format!("An heirloom, number {number}"),
        "timestamp": FIRST_ORIGINAL + number,
        "branchId": format!("branch_{}", 1 + number / 10),
        "branchFromThought": (!number.is_multiple_of(10)).then(|| id(number - 1)),
    })
}

/// Kills 40 processes on a store that does not exist at first, beside this many `originals`.
/// Returns how many writes were acknowledged.
fn massacre(seed: u64, originals: usize) -> usize {
    let sandbox = &Sandbox::new();
    let originals: Vec<_> = (0..originals).map(original).collect();
    if !originals.is_empty() {
        let named = originals
            .iter()
            .map(|it| (it["id"].as_str().unwrap(), it.clone()));
        sandbox.plant("thoughts.json", named.collect::<Value>().to_string());
    }
    let writer = |writer| {
        let mut chance = Rng::with_seed(seed * WRITERS + writer);
        // Two lives end without waiting for an answer, while the store is being made and filled.
        let lives = (0..LIVES).flat_map(|life| {
            let answers = if life < 2 { 0 } else { chance.usize(1..=2) };
            live(sandbox, &format!("w{writer}x{life}"), answers, &mut chance)
        });
        lives.collect::<Vec<_>>()
    };
    let writes: Vec<_> = std::thread::scope(|scope| {
        let writers: Vec<_> = (0..WRITERS)
            .map(|n| scope.spawn(move || writer(n)))
            .collect();
        writers
            .into_iter()
            .flat_map(|it| it.join().unwrap())
            .collect()
    });

    let mut server = sandbox.server();
    let mut total = originals.len();
    for Write { tag, ids } in &writes {
        let found = stored(&mut server, tag);
        assert!(matches!(found.len(), 0 | BATCH), "{tag} is half there");
        assert!(
            ids.as_ref().is_none_or(|ids| *ids == found),
            "{tag} is lost"
        );
        total += found.len();
    }
    for expected in &originals {
        let thought = server.thought(expected["id"].clone());
        for (field, value) in expected.as_object().unwrap() {
            assert_eq!(&thought[field], value, "{thought}");
        }
    }
    assert_sound(sandbox, total);
    let acknowledged = writes.iter().filter(|write| write.ids.is_some()).count();
    assert!(
        (1..writes.len()).contains(&acknowledged),
        "no kill fell among the writes"
    );
    acknowledged
}

#[test]
fn kills_from_the_first_creation_on_lose_nothing() {
    massacre(1, 0);
}

#[test]
fn kills_from_the_first_intake_on_lose_nothing() {
    massacre(2, 100);
}

#[test]
#[ignore = "takes minutes"]
fn a_thousand_kills_lose_nothing() {
    // The largest file is taken in over two transactions.
    let originals = [0, 30, 0, 300, 2_100].into_iter().cycle();
    let stores = (0..1_000 / (WRITERS * LIVES)).zip(originals);
    let acknowledged: usize = stores
        .map(|(seed, originals)| massacre(seed, originals))
        .sum();
    println!("{acknowledged} writes were acknowledged, and all are there");
}
