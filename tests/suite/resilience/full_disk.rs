//! A full disk, played by a limit on the size of files that is set and lifted on a running server.

use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit};
use serde_json::json;

use super::{BATCH, RECORD, assert_explains, assert_sound, batch, stored, write};
use crate::support::{Client, Sandbox, repository};

const FULL: [&str; 2] = ["the disk is full", "File too large"];

/// `None` lifts the limit.
fn limit(server: &Client, bytes: Option<u64>) {
    let usual = getrlimit(Resource::Fsize);
    let limit = Rlimit {
        current: bytes.or(usual.current),
        ..usual
    };
    prlimit(Some(Pid::from_child(&server.child)), Resource::Fsize, limit).unwrap();
}

#[test]
fn a_store_that_has_no_room_to_start_is_made_once_there_is() {
    // Room for nothing, for the .gitignore, for the journal, and for a part of the schema.
    for room in [0, 100, 5_000, 30_000] {
        let sandbox = Sandbox::new();
        let mut server = sandbox.server();
        limit(&server, Some(room));
        assert_explains(&server.refusal(RECORD, batch("refused")), &sandbox, &FULL);
        assert_eq!(server.total(), 0);

        limit(&server, None);
        write(&mut server, "first");
        assert_sound(&sandbox, BATCH);
    }
}

#[test]
fn a_store_that_cannot_grow_refuses_whole_batches_and_is_still_read() {
    let sandbox = Sandbox::new();
    let mut server = sandbox.server();
    write(&mut server, "first");
    let mut batches = 1;
    for spare in [0, 1_000, 4_096, 20_000] {
        limit(
            &server,
            Some(sandbox.database().metadata().unwrap().len() + spare),
        );
        let refusal = (0..100).find_map(|_| {
            let result = server.try_call(RECORD, batch(&format!("batch{batches}")));
            batches += usize::from(result["isError"] != true);
            (result["isError"] == true).then_some(result)
        });
        assert_explains(&refusal.unwrap().to_string(), &sandbox, &FULL);
        assert_eq!(server.total(), (batches * BATCH) as u64);
        assert_eq!(stored(&mut server, &format!("batch{batches}")).len(), 0);
    }
    limit(&server, None);
    write(&mut server, "last");
    assert_sound(&sandbox, (batches + 1) * BATCH);
}

/// A limit below the store's size stops even the undoing, as a full copy-on-write disk may.
#[test]
fn a_write_that_cannot_be_undone_at_once_is_undone_later() {
    let sandbox = Sandbox::new();
    let mut server = sandbox.server();
    (0..20).for_each(|n| write(&mut server, &format!("batch{n}")));
    let size = sandbox.database().metadata().unwrap().len();
    for tenths in 0..10 {
        limit(&server, Some(size * tenths / 10));
        assert_explains(&server.refusal(RECORD, batch("refused")), &sandbox, &FULL);
        limit(&server, None);
        assert_eq!(server.total(), 20 * BATCH as u64);
    }
    write(&mut server, "last");
    assert_sound(&sandbox, 21 * BATCH);
}

#[test]
fn an_intake_that_had_no_room_is_told_of_and_done_later() {
    let sandbox = Sandbox::new();
    let original = std::fs::read(repository("fixtures/original/thoughts.json")).unwrap();
    sandbox.plant("thoughts.json", original);
    let mut server = sandbox.server();
    limit(&server, Some(5_000));
    assert_explains(
        &server.search(json!({}))["notice"].to_string(),
        &sandbox,
        &FULL,
    );

    limit(&server, None);
    let found = server.search(json!({}));
    assert_eq!((&found["total"], found.get("notice")), (&json!(4), None));
    assert_sound(&sandbox, 4);
}
