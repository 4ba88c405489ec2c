//! How much one call may hold. Lengths are in characters.

use super::error::{Result, refuse};
use super::text::is_blank;

/// A problem's text.
pub const PROBLEM: usize = 20_000;
/// An idea's text.
pub const IDEA: usize = 4_000;
/// A frame item, mechanism, first test, reason or query.
pub const PHRASE: usize = 500;
/// Items in one list.
pub const LIST: usize = 50;
/// Provocations in one draw.
pub const DRAW: usize = 20;

/// Refuses a text that is longer than `limit`.
pub fn check_length(name: &str, text: &str, limit: usize) -> Result<()> {
    match text.chars().count() {
        length if length > limit => refuse(format!(
            "{name} has {length} characters; the limit is {limit}. Send a shorter one."
        )),
        _ => Ok(()),
    }
}

/// Refuses a text that is blank, or longer than `limit`.
pub fn check_text(name: &str, text: &str, limit: usize) -> Result<()> {
    if is_blank(text) {
        return refuse(format!(
            "{name} is blank. Send it as words, in 1 to {limit} characters."
        ));
    }
    check_length(name, text, limit)
}

/// Refuses a list with more than [`LIST`] items.
pub fn check_list<T>(name: &str, items: &[T]) -> Result<()> {
    match items.len() {
        length if length > LIST => refuse(format!(
            "{name} has {length} items; the limit is {LIST}. Send the rest in another call."
        )),
        _ => Ok(()),
    }
}
