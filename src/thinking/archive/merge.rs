//! Merging an archive into a store that may be in use.
//!
//! A thought is known by its origin, not by its id. So nothing is added twice, a forgotten
//! thought stays away, and an interrupted import can simply be run again.

use std::collections::HashMap;
use std::time::Duration;

use super::{Archive, ProblemRecord};
use crate::thinking::store::{Draw, LastIds, Tombstone};
use crate::thinking::{
    BranchId, Position, Problem, ProblemId, Result, Store, Thought, ThoughtId, Tx,
};

/// Thoughts in one transaction. Other processes wait for no longer than one takes.
const BATCH: usize = 2_000;
/// Lets a waiting process have the lock between batches.
const PAUSE: Duration = Duration::from_millis(3);
/// Numbers above this are timestamps, as the TypeScript server made them. Counting goes on below.
const COUNTED: i64 = 1_000_000_000;

/// What an import did.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Imported {
    /// Problems that are new.
    pub problems: usize,
    /// Thoughts that are new.
    pub thoughts: usize,
    /// New thoughts whose id was taken, and which got another.
    pub renumbered: usize,
    /// Thoughts that were here already, or were forgotten here.
    pub skipped: usize,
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
    let mut merge = store.write(|tx| Merge::begin(tx, archive))?;
    for batch in archive.thoughts.chunks(BATCH) {
        std::thread::sleep(PAUSE);
        store.amend(|tx| batch.iter().try_for_each(|thought| merge.add(tx, thought)))?;
        progress(merge.done.thoughts + merge.done.skipped);
    }
    store.amend(|tx| merge.finish(tx))?;
    Ok(merge.done)
}

/// Maps the archive's ids to this store's.
struct Merge<'a> {
    archive: &'a Archive,
    records: HashMap<ProblemId, &'a ProblemRecord>,
    /// The origin of each thought in the archive, forgotten ones included.
    members: HashMap<ThoughtId, &'a str>,
    problems: HashMap<ProblemId, Problem>,
    thoughts: HashMap<ThoughtId, ThoughtId>,
    branches: HashMap<BranchId, BranchId>,
    last: Position,
    done: Imported,
}

impl<'a> Merge<'a> {
    fn begin(tx: &Tx, archive: &'a Archive) -> Result<Self> {
        let living = archive
            .thoughts
            .iter()
            .map(|it| (it.id, it.branch_id, it.origin.as_str()));
        let dead = archive
            .forgotten
            .iter()
            .map(|it| (it.id, it.branch_id, it.origin.as_str()));
        let members = living.chain(dead);
        // Renumbering must not take an id that a later record, or a dangling link, names.
        let parents = archive
            .thoughts
            .iter()
            .filter_map(|thought| Some(thought.parent?.0));
        tx.reserve_ids(LastIds {
            thought: highest(
                members.clone().map(|(id, ..)| id.0).chain(parents),
                archive.last_ids.thought,
            ),
            problem: highest(
                archive.problems.iter().map(|it| it.problem.id.0),
                archive.last_ids.problem,
            ),
            branch: highest(
                members.clone().map(|(_, branch, _)| branch.0),
                archive.last_ids.branch,
            ),
        })?;
        Ok(Self {
            archive,
            records: archive
                .problems
                .iter()
                .map(|record| (record.problem.id, record))
                .collect(),
            members: members.map(|(id, _, origin)| (id, origin)).collect(),
            problems: HashMap::new(),
            thoughts: HashMap::new(),
            branches: HashMap::from([(BranchId::MAIN, BranchId::MAIN)]),
            last: Position(0),
            done: Imported::default(),
        })
    }

    fn add(&mut self, tx: &Tx, foreign: &Thought) -> Result<()> {
        if let Some(here) = tx.place_of(&foreign.origin)? {
            self.thoughts.insert(foreign.id, here.id);
            self.branches
                .entry(foreign.branch_id)
                .or_insert(here.branch_id);
            self.done.skipped += 1;
            return Ok(());
        }
        let mut thought = foreign.clone();
        thought.id = self.thought_id(tx, foreign.id)?;
        thought.branch_id = self.branch_id(tx, foreign.branch_id)?;
        thought.parent = foreign
            .parent
            .map(|parent| self.link(tx, parent))
            .transpose()?
            .flatten();
        let quoted = thought
            .quotations
            .iter_mut()
            .map(|quotation| &mut quotation.sources);
        for sources in quoted.chain(thought.gist.as_mut().map(|gist| &mut gist.sources)) {
            *sources = sources
                .iter()
                .filter_map(|&id| self.link(tx, id).transpose())
                .collect::<Result<_>>()?;
        }
        let Some(problem) = self.problem(tx, foreign.problem_id)? else {
            return Ok(());
        };
        thought.problem_id = problem.id;
        self.last = tx.insert_after(self.last, &thought, &problem)?;
        self.done.thoughts += 1;
        self.done.renumbered += usize::from(thought.id != foreign.id);
        Ok(())
    }

    /// Brings in what no new thought brought with it: frames, empty problems and tombstones.
    fn finish(&mut self, tx: &Tx) -> Result<()> {
        let archive = self.archive;
        let peopled: std::collections::HashSet<_> =
            archive.thoughts.iter().map(|it| it.problem_id).collect();
        for ProblemRecord { problem, .. } in &archive.problems {
            // A problem that is not here although its thoughts are known was forgotten.
            if !peopled.contains(&problem.id) || tx.problem_with_text(&problem.text)?.is_some() {
                self.problem(tx, problem.id)?;
            }
        }
        for stone in &archive.forgotten {
            if tx.place_of(&stone.origin)?.is_none() {
                tx.add_tombstone(&Tombstone {
                    id: self.thought_id(tx, stone.id)?,
                    origin: stone.origin.clone(),
                    problem_id: self
                        .problems
                        .get(&stone.problem_id)
                        .map_or(stone.problem_id, |it| it.id),
                    branch_id: self.branch_id(tx, stone.branch_id)?,
                })?;
            }
        }
        Ok(())
    }

    /// The problem with the same text, with the archive's frame and draws added, or a new one.
    fn problem(&mut self, tx: &Tx, foreign: ProblemId) -> Result<Option<Problem>> {
        if let Some(problem) = self.problems.get(&foreign) {
            return Ok(Some(problem.clone()));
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
            let id = if tx.problem_id_is_used(foreign)? {
                tx.new_problem_id()?
            } else {
                foreign
            };
            let problem = Problem {
                id,
                ..record.problem.clone()
            };
            tx.insert_problem(&problem)?;
            self.done.problems += 1;
            problem
        };
        for Draw(deck, card, turn) in &record.draws {
            tx.mark_drawn(problem.id, deck, card, *turn)?;
        }
        self.problems.insert(foreign, problem.clone());
        Ok(Some(problem))
    }

    /// The id here of a thought of the archive, whether it has been added yet or not.
    fn thought_id(&mut self, tx: &Tx, foreign: ThoughtId) -> Result<ThoughtId> {
        if let Some(&id) = self.thoughts.get(&foreign) {
            return Ok(id);
        }
        let here = self
            .members
            .get(&foreign)
            .map(|origin| tx.place_of(origin))
            .transpose()?;
        let id = match here.flatten() {
            Some(here) => here.id,
            None if foreign.0 < 0 || tx.thought_id_is_used(foreign)? => tx.new_thought_id()?,
            None => foreign,
        };
        self.thoughts.insert(foreign, id);
        Ok(id)
    }

    /// Where a link points here. One that leaves the archive is cut if it would hit a stranger.
    fn link(&mut self, tx: &Tx, foreign: ThoughtId) -> Result<Option<ThoughtId>> {
        if self.members.contains_key(&foreign) {
            return self.thought_id(tx, foreign).map(Some);
        }
        let is_timestamp = foreign.0 > COUNTED;
        Ok((is_timestamp || foreign.0 > 0 && !tx.thought_id_is_used(foreign)?).then_some(foreign))
    }

    fn branch_id(&mut self, tx: &Tx, foreign: BranchId) -> Result<BranchId> {
        if let Some(&id) = self.branches.get(&foreign) {
            return Ok(id);
        }
        // Had the branch been here, its older thoughts would have mapped it as they were skipped.
        let is_taken = foreign.0 < 0 || tx.branch_id_is_used(foreign)?;
        let id = if is_taken {
            tx.new_branch_id()?
        } else {
            foreign
        };
        self.branches.insert(foreign, id);
        Ok(id)
    }
}

fn highest(numbers: impl Iterator<Item = i64>, declared: u32) -> u32 {
    let counted = numbers
        .chain([declared.into()])
        .filter(|&number| number <= COUNTED);
    counted
        .max()
        .and_then(|number| number.try_into().ok())
        .unwrap_or(0)
}
