//! Taking in the `thoughts.json` of the TypeScript server, which is only ever read.

use std::path::PathBuf;

use rusqlite::TransactionBehavior;

use super::{Stamp, Store};
use crate::thinking::Thought;
use crate::thinking::archive::{self, Archive};

#[derive(Default)]
pub(super) struct Intake {
    /// An intake is running. Its own writes must not start another.
    running: bool,
    /// A state of the file that has nothing to give, and is not read again.
    barren: Option<Stamp>,
    notice: Option<String>,
}

impl Store {
    /// Where the TypeScript server's file is looked for.
    pub fn original(&self) -> PathBuf {
        self.folder.join("thoughts.json")
    }

    /// Why [`Self::original`] could not be taken in, as of the last transaction.
    pub fn notice(&self) -> Option<&str> {
        self.intake.notice.as_deref()
    }

    /// Never fails: new work goes on whatever state that file is in.
    pub(super) fn take_in_original(&mut self) {
        let stamp = Stamp::of(&self.original()).ok().flatten();
        if self.intake.running || stamp.is_some() && stamp == self.intake.barren {
            return;
        }
        self.intake = Intake::default();
        let Some(stamp) = stamp else { return };
        let taken = self.transact(TransactionBehavior::Deferred, |tx| {
            tx.value::<String>("SELECT value FROM meta WHERE name = 'original'", [])
        });
        // If the store itself is unreadable, the caller is about to find that out.
        if taken.is_ok_and(|taken| taken != stamp.label()) {
            self.intake.running = true;
            let failure = self.take_in(stamp).err();
            self.intake.running = false;
            self.intake.notice = failure.map(|cause| {
                format!(
                    "{} was not taken in and is untouched: {cause}",
                    self.original().display()
                )
            });
        }
    }

    fn take_in(&mut self, stamp: Stamp) -> Result<(), Box<dyn std::error::Error>> {
        let bytes = std::fs::read(self.original())?;
        self.intake.barren = Some(stamp);
        let archive = Archive::parse(&bytes)?;
        if archive.is_empty() {
            return Ok(());
        }
        self.intake.barren = None;
        archive::import(self, &archive, |_| {})?;
        let remember = "UPDATE meta SET value = ? WHERE name = 'original'";
        Ok(self.amend(|tx| tx.execute(remember, [stamp.label()]))?)
    }

    /// Whether the file holds any of `thoughts`. One that cannot be understood may.
    pub(in crate::thinking) fn original_holds(&self, thoughts: &[Thought]) -> bool {
        std::fs::read(self.original()).is_ok_and(|bytes| {
            Archive::parse(&bytes).map_or(true, |archive| archive.holds_any(thoughts))
        })
    }
}
