//! The messages in `fixtures/messages/`: every kind that a server may send, with every field.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;
use unconventional_thinking::mcp::Revision;
use unconventional_thinking::mcp::schema::check_message;

/// A message, and the first and last revision in which it is valid.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Example {
    pub about: String,
    from: String,
    to: String,
    pub answers: Option<String>,
    pub message: Value,
}

pub fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures")
}

pub fn all() -> Vec<Example> {
    let read = |name| {
        let text = fs::read_to_string(fixtures().join("messages").join(name)).unwrap();
        serde_json::from_str::<Vec<Example>>(&text).unwrap()
    };
    let files = ["results.json", "calls.json", "errors.json"];
    files.into_iter().flat_map(read).collect()
}

#[test]
fn each_example_is_valid_in_its_revisions_and_in_no_other() {
    for example in all() {
        let valid_in = example.from.parse().unwrap()..=example.to.parse().unwrap();
        for revision in Revision::ALL {
            let verdict = check_message(revision, &example.message, example.answers.as_deref());
            assert_eq!(
                verdict.is_ok(),
                valid_in.contains(&revision),
                "{} in {revision}: {verdict:?}",
                example.about
            );
        }
    }
}
