//! A lock held by a process that is stopped, as Ctrl-Z or a debugger leaves it.

use std::time::Duration;

use rusqlite::Connection;
use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpid};
use serde_json::json;

use super::{BATCH, RECORD, assert_explains, assert_sound, batch, stored, write};
use crate::support::{Client, Sandbox};

fn signal(server: &Client, signal: Signal) {
    kill_process(Pid::from_child(&server.child), signal).unwrap();
}

/// Stops `server` inside a commit, where it shuts out readers too. Returns the writes before it.
fn stop_in_a_commit(sandbox: &Sandbox, server: &mut Client) -> usize {
    let probe = Connection::open(sandbox.database()).unwrap();
    probe.busy_timeout(Duration::ZERO).unwrap();
    let is_locked = || probe.execute_batch("PRAGMA schema_version").is_err();
    for done in 0..1_000 {
        server.send(
            "tools/call",
            json!({ "name": RECORD, "arguments": batch(&format!("held{done}")) }),
        );
        // The process moves in short steps, so that even a quick commit is caught.
        for _ in 0..200 {
            std::thread::sleep(Duration::from_micros(100));
            signal(server, Signal::STOP);
            waitpid(Some(Pid::from_child(&server.child)), WaitOptions::UNTRACED).unwrap();
            if is_locked() {
                return done;
            }
            signal(server, Signal::CONT);
        }
        assert!(server.response().unwrap()["result"]["structuredContent"].is_object());
    }
    panic!("no stop fell inside a commit");
}

#[test]
fn a_stopped_writer_gets_others_an_error_but_keeps_no_subscriber_from_answering() {
    let sandbox = Sandbox::new();
    let [mut holder, mut writer, mut subscriber] = [(); 3].map(|()| sandbox.server());
    write(&mut writer, "first");
    subscriber.request(
        "resources/subscribe",
        json!({ "uri": "problem://problem_1" }),
    );
    let done = stop_in_a_commit(&sandbox, &mut holder);

    std::thread::scope(|scope| {
        let waiting = scope.spawn(|| writer.refusal(RECORD, batch("refused")));
        // Several polls fall among these. One that waited as a write does would outlast the write.
        for _ in 0..5 {
            std::thread::sleep(Duration::from_millis(250));
            assert_eq!(subscriber.request("ping", json!({}))["result"], json!({}));
        }
        assert!(!waiting.is_finished());
        assert_explains(
            &waiting.join().unwrap(),
            &sandbox,
            &["is locked by another process"],
        );
    });

    signal(&holder, Signal::CONT);
    assert!(holder.response().unwrap()["result"]["structuredContent"].is_object());
    subscriber.notification("notifications/resources/updated");
    write(&mut writer, "last");
    assert_sound(&sandbox, (done + 3) * BATCH);
}

#[test]
fn a_waiting_write_goes_through_when_the_stopped_writer_is_killed() {
    let sandbox = Sandbox::new();
    let [mut holder, mut writer] = [(); 2].map(|()| sandbox.server());
    write(&mut writer, "first");
    let done = stop_in_a_commit(&sandbox, &mut holder);

    writer.send(
        "tools/call",
        json!({ "name": RECORD, "arguments": batch("waiting") }),
    );
    std::thread::sleep(Duration::from_millis(100));
    drop(holder);
    assert!(writer.response().unwrap()["result"]["structuredContent"].is_object());
    let unacknowledged = stored(&mut writer, &format!("held{done}")).len();
    assert!(matches!(unacknowledged, 0 | BATCH));
    assert_sound(&sandbox, (done + 2) * BATCH + unacknowledged);
}
