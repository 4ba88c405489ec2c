//! The totals that the store keeps ready stay equal to a count, whatever happens to its thoughts.

use serde_json::{Value, json};

use super::{RECORD, batch};
use crate::support::{Client, Sandbox};

/// `since` makes the store count rows.
#[track_caller]
fn assert_tallied(server: &mut Client) {
    let filters = [
        json!({}),
        json!({ "branchId": "main" }),
        json!({ "branchId": "main", "kind": "idea" }),
        json!({ "kind": "provocation" }),
        json!({ "isRebellion": true }),
        json!({ "isRebellion": false, "challengesAssumption": true }),
        json!({ "status": "open" }),
        json!({ "status": "keep", "isRebellion": true }),
        json!({ "status": "drop" }),
    ];
    for mut filter in filters {
        let tallied = server.search(filter.clone())["total"].take();
        filter["since"] = json!("1970-01-01");
        assert_eq!(tallied, server.search(filter.clone())["total"], "{filter}");
    }
}

#[test]
fn totals_follow_writes_verdicts_and_forgetting() {
    let sandbox = Sandbox::new();
    let mut server = sandbox.server();
    let ideas = |ideas: Value| json!({ "problem": "queues", "ideas": ideas });
    let landed = json!([{ "text": "Serve the last first", "mechanism": "reversal", "fromThoughtId": "thought_6" }]);
    let verdicts =
        json!([{ "id": "thought_7", "status": "keep" }, { "id": "thought_2", "status": "drop" }]);
    for (tool, arguments) in [
        (RECORD, batch("first")),
        (
            "branch_thought",
            json!({ "thoughtId": "thought_1", "direction": "opposite" }),
        ),
        (RECORD, ideas(landed)),
        (RECORD, ideas(verdicts)),
        (
            "generate_unreasonable_thought",
            json!({ "problem": "queues", "count": 12 }),
        ),
    ] {
        server.call(tool, arguments);
        assert_tallied(&mut server);
    }
    // The first is quoted by the branch, which is therefore written anew.
    for (id, left) in [("thought_1", 18), ("thought_7", 17), ("problem_1", 0)] {
        let forgotten = sandbox.command().args(["forget", id, "--yes"]).output();
        assert!(forgotten.unwrap().status.success());
        assert_eq!(server.total(), left);
        assert_tallied(&mut server);
    }
}
