//! Our schemas against the specification's. `protocol/README.md` says how to run these.

use std::collections::BTreeMap;

use serde_json::Value;
use unconventional_thinking::mcp::Revision;
use unconventional_thinking::mcp::schema::check_message;

use super::differences::{DIFFERENCES, Dispute};
use super::mutation::Mutation;
use super::official::{Formats, Official};
use super::{examples, recorded};

const MUTANTS_PER_RECORDED_MESSAGE: usize = 200;

fn officials(formats: Formats) -> BTreeMap<Revision, Official> {
    let load = |revision| (revision, Official::load(revision, formats));
    Revision::ALL.map(load).into()
}

/// Both verdicts on many messages, counted.
#[derive(Default)]
struct Tally {
    both_accept: usize,
    both_refuse: usize,
    on_purpose: [usize; DIFFERENCES.len()],
    unexplained: Vec<String>,
}

impl Tally {
    /// Compares the verdicts on a message, and on its mutants.
    fn compare<'a>(
        &mut self,
        place: &str,
        (revision, official): (Revision, &mut Official),
        (message, answers): (&Value, Option<&str>),
        mutations: impl Iterator<Item = &'a Mutation>,
    ) {
        let ours = check_message(revision, message, answers);
        let theirs = official.check(message, answers);
        assert_eq!(
            ours.is_ok(),
            theirs.is_ok(),
            "{place} in {revision}: ours {ours:?}, official {theirs:?}"
        );
        for mutation in mutations {
            let mutant = mutation.apply(message);
            let ours = check_message(revision, &mutant, answers);
            let theirs = official.check(&mutant, answers);
            let dispute = Dispute {
                revision,
                mutant: &mutant,
                changed: &mutation.pointer(),
                ours: ours.as_ref().err(),
            };
            match (&ours, &theirs) {
                (Ok(()), Ok(())) => self.both_accept += 1,
                (Err(_), Err(_)) => self.both_refuse += 1,
                _ => match DIFFERENCES.iter().position(|it| (it.explains)(&dispute)) {
                    Some(index) => self.on_purpose[index] += 1,
                    None => self.unexplained.push(format!(
                        "{place} in {revision}, {mutation}: ours {ours:?}, official {theirs:?}"
                    )),
                },
            }
        }
    }

    fn assert_agreement(&self) {
        println!(
            "mutants: both accept {}, both refuse {}",
            self.both_accept, self.both_refuse
        );
        for (count, difference) in self.on_purpose.iter().zip(DIFFERENCES) {
            println!("{count:>6} differ on purpose. {}", difference.why);
        }
        assert!(self.both_accept > 0 && self.both_refuse > 0);
        assert!(
            self.unexplained.is_empty(),
            "{} disagreements:\n{}",
            self.unexplained.len(),
            self.unexplained[..self.unexplained.len().min(40)].join("\n")
        );
    }
}

#[test]
#[ignore = "needs the specification's schemas in MCP_SCHEMA_DIR"]
fn every_recorded_message_passes_the_official_schema() {
    let mut officials = officials(Formats::Checked);
    for sent in recorded::all() {
        let official = officials.get_mut(&sent.revision).unwrap();
        let verdict = official.check(&sent.message, sent.answers.as_deref());
        assert_eq!(
            verdict.is_err(),
            sent.has_no_valid_form(),
            "{}: {verdict:?}",
            sent.place
        );
    }
}

#[test]
#[ignore = "needs the specification's schemas in MCP_SCHEMA_DIR"]
fn both_agree_on_seeded_mutants_of_every_recorded_message() {
    let mut officials = officials(Formats::Ignored);
    let mut chance = fastrand::Rng::with_seed(7);
    let mut tally = Tally::default();
    for sent in recorded::all() {
        let all = Mutation::all(&sent.message);
        let draw = |_| &all[chance.u32(..all.len() as u32) as usize];
        tally.compare(
            &sent.place,
            (sent.revision, officials.get_mut(&sent.revision).unwrap()),
            (&sent.message, sent.answers.as_deref()),
            (0..MUTANTS_PER_RECORDED_MESSAGE).map(draw),
        );
    }
    tally.assert_agreement();
}

#[test]
#[ignore = "needs the specification's schemas in MCP_SCHEMA_DIR"]
fn both_agree_on_every_mutant_of_every_example_in_every_revision() {
    let mut officials = officials(Formats::Ignored);
    let mut tally = Tally::default();
    for example in examples::all() {
        let all = Mutation::all(&example.message);
        for (&revision, official) in &mut officials {
            let message = (&example.message, example.answers.as_deref());
            tally.compare(&example.about, (revision, official), message, all.iter());
        }
    }
    tally.assert_agreement();
    assert!(!tally.on_purpose.contains(&0), "a difference is no more");
}
