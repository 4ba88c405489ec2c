//! Merging an archive into a store that may be in use.
//!
//! A thought is known by its origin, not by its id. So nothing is added twice, a forgotten
//! thought stays away, and an interrupted import can simply be run again.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use super::renumber::Renumbering;
use super::{Archive, ProblemRecord};
use crate::thinking::store::{Draw, Tombstone};
use crate::thinking::{Id, Position, Problem, ProblemId, Result, Store, Thought, ThoughtId, Tx};

/// Records in one transaction. Other processes wait for no longer than one takes.
const BATCH: usize = 2_000;
/// Lets a waiting process have the lock between batches.
const PAUSE: Duration = Duration::from_millis(3);

/// What an import did.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Imported {
    /// Problems that are new.
    pub problems: usize,
    /// Thoughts that are new.
    pub thoughts: usize,
    /// New thoughts whose id was taken, and which got another.
    pub renumbered: usize,
    /// Thoughts that were here already.
    pub present: usize,
    /// Thoughts that were forgotten here, and stay away.
    pub forgotten: usize,
}

/// Adds what `store` lacks. After each batch, `progress` hears how many thoughts are done.
pub fn import(
    store: &mut Store,
    archive: &Archive,
    mut progress: impl FnMut(usize),
) -> Result<Imported> {
    if archive.is_empty() {
        return Ok(Imported::default());
    }
    let mut merge = Merge::of(archive);
    store.write(|tx| tx.reserve_ids(Renumbering::reserved_by(archive)))?;
    // Tombstones go first, so that a link to one is settled before it is stored.
    for batch in archive.forgotten.chunks(BATCH) {
        merge.commit(store, batch, Merge::add_tombstone)?;
    }
    let mut done = 0;
    for batch in archive.thoughts.chunks(BATCH) {
        merge.commit(store, batch, Merge::add_thought)?;
        done += batch.len();
        progress(done);
    }
    for batch in archive.problems.chunks(BATCH) {
        merge.commit(store, batch, Merge::add_problem)?;
    }
    Ok(merge.done)
}

/// The state of one import. Every key is an id of the archive.
struct Merge<'a> {
    ids: Renumbering<'a>,
    records: HashMap<ProblemId, &'a ProblemRecord>,
    /// The problems that have thoughts, or had.
    peopled: HashSet<ProblemId>,
    /// The id here of each problem that is merged.
    problems: HashMap<ProblemId, ProblemId>,
    /// Thoughts that were stored before their turn.
    early: HashSet<ThoughtId>,
    /// For each thought at or below one that was forgotten here, the text of the nearest such.
    unwanted: HashMap<ThoughtId, &'a str>,
    /// Thoughts that hold such a text, and so must not be quoted either.
    tainted: HashSet<ThoughtId>,
    last: Position,
    done: Imported,
}

impl<'a> Merge<'a> {
    fn of(archive: &'a Archive) -> Self {
        let of_thoughts = archive.thoughts.iter().map(|thought| thought.problem_id);
        let of_stones = archive.forgotten.iter().map(|stone| stone.problem_id);
        Self {
            ids: Renumbering::of(archive),
            records: (archive.problems.iter())
                .map(|record| (record.problem.id, record))
                .collect(),
            peopled: of_thoughts.chain(of_stones).collect(),
            problems: HashMap::new(),
            early: HashSet::new(),
            unwanted: HashMap::new(),
            tainted: HashSet::new(),
            last: Position(0),
            done: Imported::default(),
        }
    }

    fn commit<T>(
        &mut self,
        store: &mut Store,
        batch: &'a [T],
        add: fn(&mut Self, &Tx, &'a T) -> Result<()>,
    ) -> Result<()> {
        std::thread::sleep(PAUSE);
        store.amend(|tx| batch.iter().try_for_each(|record| add(self, tx, record)))
    }

    fn add_tombstone(&mut self, tx: &Tx, stone: &Tombstone) -> Result<()> {
        if tx.place_of(&stone.origin)?.is_some() {
            return Ok(());
        }
        let problem_id = match self.problem(tx, stone.problem_id)? {
            Some(problem) => problem.id,
            None => self.ids.forgotten_problem(tx, stone.problem_id)?,
        };
        tx.add_tombstone(&Tombstone {
            id: self.ids.thought(tx, stone.id)?,
            origin: stone.origin.clone(),
            problem_id,
            branch_id: self.ids.branch(tx, stone.branch_id)?,
        })
    }

    fn add_thought(&mut self, tx: &Tx, foreign: &'a Thought) -> Result<()> {
        match tx.place_of(&foreign.origin)? {
            Some(here) if tx.is_forgotten(Id::Thought(here.id))? => {
                self.unwanted.insert(foreign.id, &foreign.content);
                self.done.forgotten += 1;
            }
            Some(_) => {
                self.without_unwanted_text(foreign);
                self.done.present += usize::from(!self.early.contains(&foreign.id));
            }
            None => {
                self.last = self.insert(tx, foreign, self.last)?;
                // Another run would give a later thought another number, so a thought that has
                // been linked to under a new one commits together with the link.
                while let Some(promised) = self.ids.next_promised() {
                    if tx.place_of(&promised.origin)?.is_none() {
                        self.insert(tx, promised, Position(0))?;
                        self.early.insert(promised.id);
                    }
                }
            }
        }
        Ok(())
    }

    /// A new thought may quote one that was forgotten here, and must not bring its words back.
    fn without_unwanted_text(&mut self, foreign: &Thought) -> Thought {
        let mut thought = foreign.clone();
        if let Some(&text) = foreign.parent.and_then(|id| self.unwanted.get(&id)) {
            self.unwanted.insert(foreign.id, text);
            if thought.lose_text(text) {
                self.tainted.insert(foreign.id);
            }
        }
        thought
    }

    fn insert(&mut self, tx: &Tx, foreign: &Thought, after: Position) -> Result<Position> {
        let Some(problem) = self.problem(tx, foreign.problem_id)? else {
            return Ok(after);
        };
        let mut thought = self.without_unwanted_text(foreign);
        thought.lose_quotations(|id| self.tainted.contains(&id));
        thought.problem_id = problem.id;
        self.ids.apply(tx, &mut thought)?;

        let mut gone = HashSet::new();
        for source in thought.sources() {
            if tx.is_forgotten(Id::Thought(source))? {
                gone.insert(source);
            }
        }
        thought.lose_quotations(|id| gone.contains(&id));

        self.done.thoughts += 1;
        self.done.renumbered += usize::from(thought.id != foreign.id);
        tx.insert_after(after, &thought, &problem)
    }

    /// Brings in what no new thought brought with it: a frame, draws, or an empty problem.
    fn add_problem(&mut self, tx: &Tx, record: &ProblemRecord) -> Result<()> {
        let Problem { id, text, .. } = &record.problem;
        // A problem that is not here although its thoughts are known was forgotten.
        if !self.peopled.contains(id) || tx.problem_with_text(text)?.is_some() {
            self.problem(tx, *id)?;
        }
        Ok(())
    }

    /// The problem with the same text, with the archive's frame and draws added, or a new one.
    /// `None` if the archive has only tombstones of it.
    fn problem(&mut self, tx: &Tx, foreign: ProblemId) -> Result<Option<Problem>> {
        // Looked up each time, since another process may forget it between two batches.
        if let Some(&id) = self.problems.get(&foreign)
            && let Some(problem) = tx.problem(id)?
        {
            return Ok(Some(problem));
        }
        let Some(record) = self.records.get(&foreign) else {
            return Ok(None);
        };
        let problem = if let Some(mut here) = tx.problem_with_text(&record.problem.text)? {
            if here.frame.absorb(&record.problem.frame) {
                tx.save_frame(&here)?;
            }
            here
        } else {
            let problem = Problem {
                id: Renumbering::free_problem(tx, foreign)?,
                ..record.problem.clone()
            };
            tx.insert_problem(&problem)?;
            self.done.problems += 1;
            problem
        };
        for Draw(deck, card, turn) in &record.draws {
            tx.mark_drawn(problem.id, deck, card, *turn)?;
        }
        self.problems.insert(foreign, problem.id);
        Ok(Some(problem))
    }
}
