//! What `--json` prints. A thought always has the form of the `thought://` resource.

use serde_json::{Value, json};

use crate::cli::map::Map;
use crate::server::ThoughtView;
use crate::thinking::{Result, Status, Summary, Thought, Tx};

pub fn thoughts<'a>(
    tx: &Tx,
    thoughts: impl IntoIterator<Item = &'a Thought>,
) -> Result<Vec<ThoughtView>> {
    (thoughts.into_iter())
        .map(|thought| ThoughtView::of(tx, thought.clone()))
        .collect()
}

pub fn summary(summary: &Summary) -> Value {
    json!({
        "id": summary.problem.id,
        "text": summary.problem.text,
        "timestamp": summary.problem.timestamp,
        "updated": summary.updated,
        "counts": { "thoughts": summary.thoughts, "ideas": summary.ideas, "kept": summary.kept },
    })
}

pub fn problem(tx: &Tx, map: &Map) -> Result<Value> {
    let verdicts = [Status::Keep, Status::Open, Status::Drop];
    let mut problem = summary(&map.summary);
    problem["frame"] = json!(map.problem().frame);
    problem["unattacked"] = json!(map.unattacked);
    problem["ideas"] = json!(thoughts(tx, verdicts.iter().flat_map(|&it| map.ideas(it)))?);
    Ok(problem)
}

/// Flat, since most JSON parsers refuse the nesting of a long chain.
pub fn tree(tx: &Tx, map: &Map) -> Result<Value> {
    let rows = map.rows(usize::MAX).into_iter().map(|row| {
        let mut thought = json!(ThoughtView::of(tx, row.thought.clone())?);
        thought["depth"] = row.depth.into();
        Ok(thought)
    });
    let mut problem = summary(&map.summary);
    problem["thoughts"] = rows.collect::<Result<_>>()?;
    Ok(problem)
}
