//! Hearing of changes, in both styles.

use serde_json::json;

use super::record;
use crate::support::{Client, Sandbox, stateless_meta};

const UPDATED: &str = "notifications/resources/updated";
const LIST_CHANGED: &str = "notifications/resources/list_changed";
const TAG: &str = "io.modelcontextprotocol/subscriptionId";

#[test]
fn a_subscriber_hears_of_another_processs_changes_until_it_unsubscribes() {
    let sandbox = Sandbox::new();
    let (mut subscriber, mut writer) = (sandbox.server(), sandbox.server());
    subscriber.request(
        "resources/subscribe",
        json!({ "uri": "thought://thought_1" }),
    );
    record(&mut writer, "queues", &[("Sell places", "market")]);
    assert_eq!(
        subscriber.notification(UPDATED)["params"],
        json!({ "uri": "thought://thought_1" })
    );
    subscriber.notification(LIST_CHANGED);

    subscriber.request(
        "resources/subscribe",
        json!({ "uri": "problem://problem_1" }),
    );
    subscriber.request(
        "resources/unsubscribe",
        json!({ "uri": "thought://thought_1" }),
    );
    writer.call(
        "record_ideas",
        json!({ "problem": "queues", "ideas": [{ "id": "thought_1", "status": "keep" }] }),
    );
    assert_eq!(
        subscriber.notification(UPDATED)["params"],
        json!({ "uri": "problem://problem_1" })
    );
    assert_eq!(subscriber.finish().1, Vec::<serde_json::Value>::new());
}

#[test]
fn each_listen_hears_only_what_it_asked_for() {
    let sandbox = Sandbox::new();
    let mut writer = sandbox.server();
    record(&mut writer, "queues", &[("Sell places", "market")]);
    let mut listener = Client::start(&mut sandbox.command());
    let mut listen = |wanted| {
        let id = listener.send(
            "subscriptions/listen",
            json!({ "_meta": stateless_meta(), "notifications": wanted }),
        );
        assert_eq!(
            listener.notification("notifications/subscriptions/acknowledged")["params"]["_meta"]
                [TAG],
            id
        );
        id
    };
    let list = listen(json!({ "resourcesListChanged": true }));
    let report =
        listen(json!({ "resourceSubscriptions": ["problem://problem_1", "thought://thought_1"] }));

    writer.generate(json!({ "problem": "queues" }));
    assert_eq!(
        listener.notification(UPDATED)["params"],
        json!({ "uri": "problem://problem_1", "_meta": { TAG: report } })
    );
    assert_eq!(
        listener.notification(LIST_CHANGED)["params"]["_meta"][TAG],
        list
    );
    let (_, rest) = listener.finish();
    let ended: Vec<_> = rest
        .iter()
        .filter_map(|message| message["id"].as_u64())
        .collect();
    assert_eq!((ended, rest.len()), (vec![list, report], 4));
}

#[test]
fn a_burst_of_writes_gets_at_most_one_list_notice_a_second() {
    let sandbox = Sandbox::new();
    let mut server = sandbox.server();
    let start = std::time::Instant::now();
    for _ in 0..100 {
        server.generate(json!({ "problem": "queues" }));
    }
    server.notification(LIST_CHANGED);
    let (_, further) = server.finish();
    assert!(
        further.len() as u64 <= start.elapsed().as_secs(),
        "{further:?}"
    );
}

#[test]
fn the_number_of_subscriptions_is_limited() {
    let uris: Vec<_> = (1..=1_000)
        .map(|n| format!("thought://thought_{n}"))
        .collect();
    let params =
        json!({ "_meta": stateless_meta(), "notifications": { "resourceSubscriptions": uris } });
    let refused = Sandbox::new()
        .server()
        .request("subscriptions/listen", params);
    assert!(
        refused["error"]["message"]
            .as_str()
            .unwrap()
            .contains("limit is 1000"),
        "{refused}"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn an_idle_server_without_a_subscriber_does_not_wake() {
    let sandbox = Sandbox::new();
    let mut server = sandbox.server();
    let status = format!("/proc/{}/status", server.child.id());
    let wakes_while_idle = || {
        let sleeps = || {
            std::thread::sleep(std::time::Duration::from_millis(700));
            let status = std::fs::read_to_string(&status).unwrap();
            status
                .lines()
                .find(|line| line.starts_with("voluntary_ctxt_switches"))
                .unwrap()
                .to_owned()
        };
        sleeps() != sleeps()
    };
    server.request(
        "resources/subscribe",
        json!({ "uri": "thought://thought_1" }),
    );
    assert!((0..10).any(|_| wakes_while_idle()));
    server.request(
        "resources/unsubscribe",
        json!({ "uri": "thought://thought_1" }),
    );
    assert!(!wakes_while_idle());
}
