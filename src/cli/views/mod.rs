//! What the commands show: text for a terminal, JSON, a Mermaid chart and a web page.

mod columns;
pub mod json;
pub mod mermaid;
pub mod page;
mod problems;
mod screen;
mod thoughts;

use std::fmt::Display;

pub use screen::Screen;
pub use thoughts::Family;

use crate::thinking::{Status, Summary, Thought};

/// `1 idea`, `2 ideas`.
pub fn counted(count: impl Display, noun: &str) -> String {
    match count.to_string().as_str() {
        "1" => format!("1 {noun}"),
        count => format!("{count} {noun}s"),
    }
}

fn status_of(thought: &Thought) -> Option<Status> {
    thought.idea.as_ref().map(|idea| idea.status)
}

/// One word for a thought's sort: an idea's verdict, or `provocation`.
fn class(thought: &Thought) -> &'static str {
    match status_of(thought) {
        Some(Status::Keep) => "kept",
        Some(Status::Open) => "open",
        Some(Status::Drop) => "dropped",
        None => "provocation",
    }
}

/// What a thought is, such as `kept idea` or `analogy`.
fn label(thought: &Thought) -> String {
    match (&thought.idea, thought.technique) {
        (Some(_), _) => format!("{} idea", class(thought)),
        (None, Some(technique)) => technique.to_string().replace('_', " "),
        (None, None) => class(thought).to_owned(),
    }
}

/// `12 provocations, 5 ideas, 2 kept`.
fn tally(summary: &Summary) -> String {
    format!(
        "{}, {}, {} kept",
        counted(summary.thoughts - summary.ideas, "provocation"),
        counted(summary.ideas, "idea"),
        summary.kept
    )
}
