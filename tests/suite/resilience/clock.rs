//! A clock that is set back, after it ran ahead or not.

use std::fs::File;
use std::time::{Duration, SystemTime};

use serde_json::json;

use super::{BATCH, RECORD, acknowledged, assert_sound, batch, page_through, write};
use crate::support::{Client, Sandbox};

#[test]
fn the_last_thought_written_is_the_newest_whatever_the_clock_said() {
    let sandbox = Sandbox::new();
    let days = [
        "2026-06-01",
        "2026-01-01",
        "9999-12-31",
        "1970-01-01",
        "2026-06-01",
    ];
    let mut turn = 0;
    let batches = days.map(|day| {
        turn += 1;
        let mut server = Client::open(sandbox.command().env("THOUGHTS_NOW", day));
        acknowledged(&server.call(RECORD, batch(&format!("turn{turn}"))))
    });
    let mut server = sandbox.server();
    for mut filter in [
        json!({}),
        json!({ "query": "places" }),
        json!({ "kind": "idea" }),
    ] {
        assert_eq!(page_through(&mut server, filter.clone()), batches.concat());
        filter["since"] = json!("2026-03-01");
        let later = [0, 2, 4].map(|turn| batches[turn].clone());
        assert_eq!(page_through(&mut server, filter), later.concat());
    }
    assert_sound(&sandbox, days.len() * BATCH);
}

#[test]
fn a_subscriber_hears_of_a_write_that_is_dated_before_the_last() {
    let sandbox = Sandbox::new();
    let [mut writer, mut subscriber] = [(); 2].map(|()| sandbox.server());
    write(&mut writer, "first");
    let tomorrow = SystemTime::now() + Duration::from_secs(86_400);
    let database = File::options().write(true).open(sandbox.database());
    database.unwrap().set_modified(tomorrow).unwrap();
    subscriber.request(
        "resources/subscribe",
        json!({ "uri": "problem://problem_1" }),
    );
    // Lets a poll see the file from tomorrow.
    std::thread::sleep(Duration::from_millis(500));

    write(&mut writer, "second");
    let notice = subscriber.notification("notifications/resources/updated");
    assert_eq!(notice["params"]["uri"], "problem://problem_1");
    assert_eq!(subscriber.total(), 2 * BATCH as u64);
}
