//! The `thoughts.json` of the TypeScript server: one object, from each id to its thought.

use std::collections::{BTreeMap, HashMap};
use std::str::FromStr;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::{Archive, ProblemRecord, Source};
use crate::thinking::store::LastIds;
use crate::thinking::{BranchId, Frame, Problem, ProblemId, Result, Thought, ThoughtId, Timestamp};

/// That server kept no problems, so all its thoughts go under this one.
const PROBLEM: &str = "Imported from thoughts.json";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a thought")]
struct Entry {
    id: Option<String>,
    content: String,
    timestamp: Timestamp,
    #[serde(default)]
    is_rebellion: bool,
    #[serde(default)]
    challenges_assumption: bool,
    branch_from_thought: Option<String>,
    branch_id: Option<String>,
    #[serde(flatten)]
    extra: Map<String, Value>,
}

pub(super) fn parse<'a>(
    source: Source<'a>,
    entries: BTreeMap<String, &'a RawValue>,
) -> Result<Archive> {
    let mut entries = (entries.into_iter())
        .map(|(name, entry)| Ok((name, source.read::<Entry>(entry.get())?)))
        .collect::<Result<Vec<_>>>()?;
    entries.sort_by_key(|(name, entry)| (entry.timestamp, name.len()));

    let problem_id = ProblemId(1);
    let problem = entries.first().map(|(_, first)| ProblemRecord {
        problem: Problem {
            id: problem_id,
            text: PROBLEM.to_owned(),
            timestamp: first.timestamp,
            frame: Frame::default(),
        },
        draws: Vec::new(),
    });
    let mut odd_names = OddNames::default();
    let thoughts = entries.into_iter().map(|(name, mut entry)| {
        let id = odd_names.id(&name, ThoughtId);
        let branch = entry.branch_id.filter(|branch| !branch.is_empty());
        let branch_id = branch
            .as_ref()
            .map_or(BranchId::MAIN, |branch| odd_names.id(branch, BranchId));
        let parent = entry
            .branch_from_thought
            .filter(|parent| !parent.is_empty());
        let first_name = entry.id.unwrap_or_else(|| name.clone());
        if first_name != id.to_string() {
            entry
                .extra
                .insert("originalId".to_owned(), first_name.into());
        }
        if branch_id.0 < 0 {
            entry
                .extra
                .insert("originalBranchId".to_owned(), branch.into());
        }
        Thought {
            origin: Thought::origin_of(&name, entry.timestamp, &entry.content),
            branch_id,
            parent: parent.map(|parent| odd_names.id(&parent, ThoughtId)),
            is_rebellion: entry.is_rebellion,
            challenges_assumption: entry.challenges_assumption,
            extra: entry.extra,
            ..Thought::new(id, problem_id, entry.timestamp, entry.content)
        }
    });
    Ok(Archive {
        last_ids: LastIds::default(),
        problems: Vec::from_iter(problem),
        thoughts: thoughts.collect(),
        forgotten: Vec::new(),
    })
}

/// Gives a negative number to each name that is no id of ours. The merge renumbers those.
#[derive(Default)]
struct OddNames(HashMap<String, i64>);

impl OddNames {
    fn id<T: FromStr + ToString>(&mut self, name: &str, with_number: fn(i64) -> T) -> T {
        name.parse()
            .ok()
            .filter(|id: &T| id.to_string() == name)
            .unwrap_or_else(|| {
                let next = -1 - i64::try_from(self.0.len()).unwrap_or(0);
                with_number(*self.0.entry(name.to_owned()).or_insert(next))
            })
    }
}
