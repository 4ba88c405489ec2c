//! Which id each thing in an archive has in the store: its own, unless that is taken.

use std::collections::HashMap;

use super::Archive;
use crate::thinking::store::LastIds;
use crate::thinking::{BranchId, ProblemId, Result, Thought, ThoughtId, Tx};

/// Numbers above this are timestamps, as the TypeScript server made them. Counting goes on below.
const COUNTED: i64 = 1_000_000_000;

/// Every key is an id of the archive.
#[derive(Default)]
pub(super) struct Renumbering<'a> {
    /// The origin of each thought, and the thought itself unless it is forgotten.
    members: HashMap<ThoughtId, (&'a str, Option<&'a Thought>)>,
    /// The origins of the thoughts on each branch.
    on_branch: HashMap<BranchId, Vec<&'a str>>,
    thoughts: HashMap<ThoughtId, ThoughtId>,
    branches: HashMap<BranchId, BranchId>,
    forgotten_problems: HashMap<ProblemId, ProblemId>,
    promised: Vec<&'a Thought>,
}

impl<'a> Renumbering<'a> {
    pub fn of(archive: &'a Archive) -> Self {
        let living =
            (archive.thoughts.iter()).map(|it| (it.id, it.branch_id, &it.origin, Some(it)));
        let dead = (archive.forgotten.iter()).map(|it| (it.id, it.branch_id, &it.origin, None));
        let mut ids = Self::default();
        ids.branches.insert(BranchId::MAIN, BranchId::MAIN);
        for (id, branch, origin, thought) in living.chain(dead) {
            ids.members.insert(id, (origin, thought));
            ids.on_branch.entry(branch).or_default().push(origin);
        }
        ids
    }

    /// New ids must start above these, or they could take one that a later record or a link names.
    pub fn reserved_by(archive: &Archive) -> LastIds {
        let living = (archive.thoughts.iter()).map(|it| (it.id, it.problem_id, it.branch_id));
        let dead = (archive.forgotten.iter()).map(|it| (it.id, it.problem_id, it.branch_id));
        let members = || living.clone().chain(dead.clone());
        let parents = archive.thoughts.iter().filter_map(|it| Some(it.parent?.0));
        let problems = archive.problems.iter().map(|it| it.problem.id.0);
        let declared = archive.last_ids;
        LastIds {
            thought: highest(members().map(|it| it.0.0).chain(parents), declared.thought),
            problem: highest(members().map(|it| it.1.0).chain(problems), declared.problem),
            branch: highest(members().map(|it| it.2.0), declared.branch),
        }
    }

    /// Rewrites the id, the branch and the links of a thought of the archive.
    pub fn apply(&mut self, tx: &Tx, thought: &mut Thought) -> Result<()> {
        thought.id = self.thought(tx, thought.id)?;
        thought.branch_id = self.branch(tx, thought.branch_id)?;
        if let Some(parent) = thought.parent {
            thought.parent = self.link(tx, parent)?;
        }
        let quoted = thought.quotations.iter_mut().map(|it| &mut it.sources);
        for sources in quoted.chain(thought.gist.as_mut().map(|gist| &mut gist.sources)) {
            *sources = (sources.iter())
                .filter_map(|&id| self.link(tx, id).transpose())
                .collect::<Result<_>>()?;
        }
        Ok(())
    }

    /// A thought that has been given a new number, and that may not be stored yet.
    pub fn next_promised(&mut self) -> Option<&'a Thought> {
        self.promised.pop()
    }

    /// The id here of a thought of the archive, whether it has been added yet or not.
    pub fn thought(&mut self, tx: &Tx, foreign: ThoughtId) -> Result<ThoughtId> {
        if let Some(&id) = self.thoughts.get(&foreign) {
            return Ok(id);
        }
        let (origin, thought) = self.members.get(&foreign).copied().unwrap_or_default();
        let id = match tx.place_of(origin)? {
            Some(here) => here.id,
            None if foreign.0 < 0 || tx.thought_id_is_used(foreign)? => {
                self.promised.extend(thought);
                tx.new_thought_id()?
            }
            None => foreign,
        };
        self.thoughts.insert(foreign, id);
        Ok(id)
    }

    /// Where a link points here. One that leaves the archive is cut if it would hit a stranger.
    fn link(&mut self, tx: &Tx, foreign: ThoughtId) -> Result<Option<ThoughtId>> {
        if self.members.contains_key(&foreign) {
            return self.thought(tx, foreign).map(Some);
        }
        let is_timestamp = foreign.0 > COUNTED;
        Ok((is_timestamp || foreign.0 > 0 && !tx.thought_id_is_used(foreign)?).then_some(foreign))
    }

    /// The branch on which any of its thoughts is here already, or a free one.
    pub fn branch(&mut self, tx: &Tx, foreign: BranchId) -> Result<BranchId> {
        if let Some(&id) = self.branches.get(&foreign) {
            return Ok(id);
        }
        let mut origins = self.on_branch.get(&foreign).into_iter().flatten();
        let known = origins.find_map(|origin| tx.place_of(origin).transpose());
        let id = match known.transpose()? {
            Some(here) => here.branch_id,
            None if foreign.0 < 0 || tx.branch_id_is_used(foreign)? => tx.new_branch_id()?,
            None => foreign,
        };
        self.branches.insert(foreign, id);
        Ok(id)
    }

    /// The id for the tombstones of a problem that is no more.
    pub fn forgotten_problem(&mut self, tx: &Tx, foreign: ProblemId) -> Result<ProblemId> {
        if let Some(&id) = self.forgotten_problems.get(&foreign) {
            return Ok(id);
        }
        let id = Self::free_problem(tx, foreign)?;
        self.forgotten_problems.insert(foreign, id);
        Ok(id)
    }

    pub fn free_problem(tx: &Tx, wanted: ProblemId) -> Result<ProblemId> {
        match tx.problem_id_is_used(wanted)? {
            true => tx.new_problem_id(),
            false => Ok(wanted),
        }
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
