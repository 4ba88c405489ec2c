//! A violation names the place and the cause, in words that a server's author can act on.

use serde_json::{Value, json};
use unconventional_thinking::mcp::Revision::{self, *};
use unconventional_thinking::mcp::schema::{check_message, check_result};

fn of_result(revision: Revision, method: &str, result: Value) -> String {
    let verdict = check_result(revision, method, &result);
    verdict.unwrap_err().to_string()
}

fn of_message(revision: Revision, message: Value) -> String {
    let verdict = check_message(revision, &message, Some("tools/list"));
    verdict.unwrap_err().to_string()
}

#[test]
fn a_broken_block_is_judged_as_the_type_that_it_claims() {
    let of_block = |block| of_result(V2025_11_25, "tools/call", json!({"content": [block]}));
    assert_eq!(
        of_block(json!({"type": "image", "data": "AAAA"})),
        r#"/content/0: "mimeType" is missing"#
    );
    assert_eq!(
        of_block(json!({"type": "text", "text": {"a": 1}})),
        "/content/0/text: expected string, found an object"
    );
    assert_eq!(
        of_block(json!({"type": "resource", "resource": {"uri": "a:b", "blob": 7}})),
        "/content/0/resource/blob: expected string, found 7"
    );
    assert_eq!(
        of_block(json!({"type": "resource", "resource": {"uri": "a:b"}})),
        r#"/content/0/resource: needs "text" or "blob""#
    );
    assert_eq!(
        of_block(json!({"type": "text", "text": "", "annotations": {"priority": 2}})),
        "/content/0/annotations/priority: expected at most 1, found 2"
    );
}

#[test]
fn content_from_a_later_revision_is_told_the_types_of_this_one() {
    let result = json!({"content": [{"type": "resource_link", "uri": "a:b", "name": "b"}]});
    assert_eq!(
        of_result(V2024_11_05, "tools/call", result),
        r#"/content/0/type: expected "text" or "image" or "resource", found "resource_link""#
    );
}

#[test]
fn the_stateless_revision_asks_for_more() {
    let of_list = |result| of_result(V2026_07_28, "tools/list", result);
    assert_eq!(
        of_list(json!({"tools": [], "ttlMs": 0, "cacheScope": "public"})),
        r#""resultType" is missing"#
    );
    assert_eq!(
        of_list(
            json!({"tools": [], "resultType": "complete", "ttlMs": -1, "cacheScope": "public"})
        ),
        "/ttlMs: expected at least 0, found -1"
    );
    let many = json!({"resultType": "complete", "completion": {"values": vec!["a"; 101]}});
    assert!(check_result(V2025_11_25, "completion/complete", &many).is_ok());
    assert_eq!(
        of_result(V2026_07_28, "completion/complete", many),
        "/completion/values: expected at most 100 items, found an array of 101"
    );
}

#[test]
fn an_unknown_method_gets_what_all_results_share() {
    for method in ["tides/predict", "", "message", "a~b/c"] {
        assert!(check_result(V2025_11_25, method, &json!({"tools": 1})).is_ok());
        assert_eq!(
            of_result(V2025_11_25, method, json!({"_meta": null})),
            "/_meta: expected object, found null"
        );
    }
}

#[test]
fn a_pointer_starts_at_the_whole_message() {
    let page = json!({"jsonrpc": "2.0", "id": 1, "result": {"tools": [], "nextCursor": null}});
    assert!(check_message(V2025_06_18, &page, None).is_ok());
    assert_eq!(
        of_message(V2025_06_18, page),
        "/result/nextCursor: expected string, found null"
    );
    let batch = json!([{"jsonrpc": "2.0", "id": 1, "result": {}}, {"jsonrpc": "1.0", "id": 2, "result": {}}]);
    assert_eq!(
        of_message(V2025_03_26, batch),
        r#"/1/jsonrpc: expected "2.0", found "1.0""#
    );
}

#[test]
fn the_keys_of_an_envelope_tell_its_kind() {
    let error = json!({"code": -32603, "message": "Broken"});
    let cases = [
        (json!([]), "expected object, found an array of 0"),
        (
            json!({"jsonrpc": "2.0", "id": 1}),
            r#"needs "method" or "result" or "error""#,
        ),
        (
            json!({"jsonrpc": "2.0", "id": 1, "result": {}, "error": error}),
            "/error: not allowed in this kind of message",
        ),
        (
            json!({"jsonrpc": "2.0", "id": null, "error": error}),
            "/id: expected integer or string, found null",
        ),
        (
            json!({"jsonrpc": "2.0", "method": "notifications/progress", "params": {"progress": 1}}),
            r#"/params: "progressToken" is missing"#,
        ),
    ];
    for (message, expected) in cases {
        assert_eq!(of_message(V2025_11_25, message), expected);
    }
}

#[test]
fn a_long_value_is_cut_and_stays_on_one_line() {
    let result = json!({"content": [], "isError": "é\n".repeat(50_000)});
    assert_eq!(
        of_result(V2025_11_25, "tools/call", result),
        format!(
            r#"/isError: expected boolean, found "{}…""#,
            r"é\n".repeat(20)
        )
    );
}
