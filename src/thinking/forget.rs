//! Deleting for good: the thought, and every trace of its words.

use std::collections::HashSet;

use super::error::Result;
use super::{Id, Store, Thought, ThoughtId, Tx};

/// Stands where a quotation was.
const GAP: &str = "[forgotten]";
/// A shorter text inside a descendant is taken for coincidence, not for a quotation.
const SHORTEST_QUOTATION: usize = 10;

/// What [`forget`] did.
#[derive(Debug, PartialEq, Eq)]
pub struct Forgotten {
    /// How many thoughts were deleted.
    pub thoughts: usize,
    /// How many others lost a quotation.
    pub redacted: usize,
    /// The `thoughts.json` beside the store, which is never written, still holds one of them.
    pub still_in_original: bool,
}

/// Deletes a thought, or a problem with all its thoughts, and rewrites the file without them.
pub fn forget(store: &mut Store, id: Id) -> Result<Forgotten> {
    let (doomed, redacted) = store.write(|tx| {
        let doomed = match id {
            Id::Thought(id) => vec![tx.require_thought(id)?],
            Id::Problem(id) => tx.thoughts_of(tx.require_problem(id)?.id)?,
        };
        for thought in &doomed {
            tx.bury(thought)?;
        }
        if let Id::Problem(id) = id {
            tx.delete_problem(id)?;
        }
        let redacted = redact(tx, &doomed)?;
        tx.purge_index()?;
        Ok((doomed, redacted))
    })?;
    store.compact()?;
    Ok(Forgotten {
        thoughts: doomed.len(),
        redacted,
        still_in_original: store.original_holds(&doomed),
    })
}

fn redact(tx: &Tx, doomed: &[Thought]) -> Result<usize> {
    let mut sources: HashSet<ThoughtId> = doomed.iter().map(|thought| thought.id).collect();
    let mut redacted = HashSet::new();

    // Imported thoughts and ideas keep no record of what they quote, so look for the text itself.
    for gone in doomed
        .iter()
        .filter(|gone| gone.content.chars().count() >= SHORTEST_QUOTATION)
    {
        for mut heir in tx.descendants(gone.id)? {
            if heir.technique.is_none() && heir.content.contains(&gone.content) {
                heir.content = heir.content.replace(&gone.content, GAP);
                tx.rewrite(&heir)?;
                sources.insert(heir.id);
                redacted.insert(heir.id);
            }
        }
    }

    let is_tainted = |ids: &[ThoughtId]| ids.iter().any(|id| sources.contains(id));
    let quoting =
        tx.quoting(|thought| thought.quotations.iter().any(|it| is_tainted(&it.sources)))?;
    for mut thought in quoting {
        for quotation in thought
            .quotations
            .extract_if(.., |it| is_tainted(&it.sources))
        {
            thought.content = thought.content.replace(&quotation.text, GAP);
        }
        thought.target = None;
        if let Some(gist) = thought
            .gist
            .as_mut()
            .filter(|gist| is_tainted(&gist.sources))
        {
            (gist.subject, gist.sources) = (GAP.to_owned(), Vec::new());
        }
        tx.rewrite(&thought)?;
        redacted.insert(thought.id);
    }
    Ok(redacted.len())
}
