//! `keep` and `drop`, and the question that `forget` asks.

use super::*;

#[test]
fn a_verdict_reaches_a_running_server() {
    let sandbox = clinic();
    let mut server = sandbox.server();
    let kept = sandbox.stdout(&["keep", "thought_9", "--reason", AWKWARD]);
    assert!(kept.starts_with("thought_9  kept idea"), "{kept}");
    let idea = server.thought("thought_9");
    assert_eq!(
        (&idea["status"], &idea["reason"]),
        (&json!("keep"), &json!(AWKWARD))
    );

    sandbox.stdout(&["drop", "thought_9", "thought_10"]);
    for id in ["thought_9", "thought_10"] {
        let idea = server.thought(id);
        assert_eq!(
            (&idea["status"], idea.get("reason")),
            (&json!("drop"), None)
        );
    }
}

#[test]
fn one_bad_id_leaves_every_verdict_as_it_was() {
    let sandbox = clinic();
    let before = sandbox.backup();
    assert_has(
        &sandbox.complaint(&["keep", "thought_9", "thought_99"], 1),
        "thought_99 does not exist",
    );
    assert_has(
        &sandbox.complaint(&["drop", "thought_9", "thought_1"], 2),
        "thought_1 is a provocation",
    );
    assert_has(
        &sandbox.complaint(&["keep", "thought_9", "-r", &"x".repeat(501)], 2),
        "the limit is 500",
    );
    assert_eq!(sandbox.backup(), before);
}

#[test]
fn without_a_terminal_forget_needs_yes() {
    let sandbox = clinic();
    let before = sandbox.backup();
    let answer = std::fs::File::open(sandbox.root().join(sandbox.incoming("y\n"))).unwrap();
    let ran = finish(sandbox.cli(&["forget", "problem_1"]).stdin(answer));
    assert_eq!(ran.code, 2);
    assert_has(&ran.err, "add --yes");
    assert_has(
        &sandbox.complaint(&["forget", "thought_99", "--yes"], 1),
        "does not exist",
    );
    assert_eq!(sandbox.backup(), before);
}

#[test]
#[cfg(target_os = "linux")]
fn on_a_terminal_forget_shows_what_would_go_and_takes_only_yes() {
    let sandbox = clinic();
    let before = sandbox.backup();
    for answer in ["\n", "n\n", "yesterday\n"] {
        let ran = sandbox.on_terminal("\"$BINARY\" forget problem_1", answer);
        assert_has(
            &ran.out,
            "problem_1, with 16 thoughts: One patient in eight",
        );
        assert_eq!((ran.code, sandbox.backup()), (1, before.clone()));
    }
    let ran = sandbox.on_terminal("\"$BINARY\" forget problem_1", "Y\n");
    assert_has(&ran.out, "Forgot problem_1 and its 16 thoughts.");
    sandbox.complaint(&["list"], 1);
}
