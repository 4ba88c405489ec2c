//! Long texts and long lists, through `read_thoughts` and `resources/list`.

use serde_json::{Value, json};

use super::{bytes, column, record, record_many};
use crate::support::{Client, Sandbox};

/// Every page of a read. Each is within the budget, and says so if it is not the last.
fn pages(server: &mut Client, arguments: Value) -> Vec<Value> {
    let mut pages = vec![server.call("read_thoughts", arguments)];
    while let Some(cursor) = pages.last().unwrap().get("nextCursor") {
        assert!(
            pages.last().unwrap()["next"]
                .as_str()
                .unwrap()
                .contains("nextCursor")
        );
        pages.push(server.call("read_thoughts", json!({ "cursor": cursor })));
    }
    assert!(pages.iter().all(|page| bytes(page) <= 30_000));
    pages
}

fn gather(pages: &[Value], list: &str, key: &str) -> Vec<String> {
    pages
        .iter()
        .flat_map(|page| column(&page[list], key))
        .collect()
}

#[test]
fn a_long_thought_comes_whole_in_pieces() {
    let sandbox = Sandbox::new();
    let long = "長い\"text\"\u{1}🙂\n".repeat(6_000);
    sandbox.plant(
        "thoughts.json",
        json!({ "thought_5": { "content": long, "timestamp": 5 } }).to_string(),
    );
    let mut server = sandbox.server();
    record(&mut server, "queues", &[("before", "a"), ("after", "b")]);
    let pages = pages(
        &mut server,
        json!({ "ids": ["thought_6", "thought_5", "thought_77", "thought_7"] }),
    );
    assert!(gather(&pages, "thoughts", "content").concat() == format!("before{long}after"));
    assert_eq!(pages.last().unwrap()["missing"], json!(["thought_77"]));
}

#[test]
fn a_long_report_equals_its_resource() {
    let sandbox = Sandbox::new();
    let mut server = sandbox.server();
    record_many(&mut server, &"長".repeat(20_000), 300);
    let pages = pages(&mut server, json!({ "ids": ["problem_1"] }));
    let resource = server.request("resources/read", json!({ "uri": "problem://problem_1" }));
    assert!(
        pages.len() > 3
            && resource["result"]["contents"][0]["text"]
                == gather(&pages, "problems", "report").concat()
    );
}

#[test]
fn the_list_of_problems_pages_newest_first() {
    let sandbox = Sandbox::new();
    let mut server = sandbox.server();
    for n in 1..=45 {
        record(
            &mut server,
            &format!("{n} {}", "🙂".repeat(300)),
            &[("a", "b")],
        );
    }
    let expected: Vec<_> = (1..=45).rev().map(|n| format!("problem_{n}")).collect();
    assert_eq!(
        gather(&pages(&mut server, json!({})), "problems", "problemId"),
        expected
    );
}

#[test]
fn the_resource_list_is_the_newest_five_hundred_and_completion_reaches_the_rest() {
    let sandbox = Sandbox::new();
    record_many(&mut sandbox.server(), "queues", 520);
    let (mut names, mut params) = (Vec::new(), json!({}));
    loop {
        // A cursor works on any connection.
        let page = sandbox.server().request("resources/list", params)["result"].take();
        assert_eq!(page["resources"].as_array().unwrap().len(), 100);
        names.extend(column(&page["resources"], "name"));
        let Some(cursor) = page.get("nextCursor") else {
            break;
        };
        params = json!({ "cursor": cursor });
    }
    assert_eq!(
        names,
        (21..=520)
            .rev()
            .map(|n| format!("thought_{n}"))
            .collect::<Vec<_>>()
    );

    let typed = json!({ "ref": { "type": "ref/resource", "uri": "thought://{id}" }, "argument": { "name": "id", "value": "thought_1" } });
    let completion =
        sandbox.server().request("completion/complete", typed)["result"]["completion"].take();
    assert_eq!(
        (&completion["values"][0], &completion["hasMore"]),
        (&json!("thought_1"), &json!(true))
    );
    assert_eq!(completion["values"].as_array().unwrap().len(), 100);
}
