//! Turns text into index terms, and plain words into full-text queries.
//!
//! SQLite only stems the terms. They hold no ASCII punctuation, so no word can act as syntax.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::text::{fold, is_hiragana, is_unspaced};

/// English words that say nothing about what a problem is about.
const FILLER: &str = include_str!("filler.txt");

/// The most terms of one problem that are used to find similar ones.
const TELLING_TERMS: usize = 24;

#[derive(Clone, Copy, PartialEq)]
enum Script {
    Spaced,
    /// Where words begin is unknown, so every pair of neighbours is a term.
    Unspaced,
    /// An emoji or the like, which is a word by itself.
    Symbol,
}

fn script(character: char) -> Option<Script> {
    match character {
        '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}' => None,
        _ if is_unspaced(character) => Some(Script::Unspaced),
        _ if character.is_alphanumeric() || is_combining_mark(character) => Some(Script::Spaced),
        '\u{2190}'..='\u{2bff}' | '\u{1f000}'..='\u{1faff}' => Some(Script::Symbol),
        _ => None,
    }
}

fn without_accents(text: &str) -> Vec<char> {
    let unaccented = text
        .nfd()
        .filter(|mark| !('\u{300}'..='\u{36f}').contains(mark));
    // A stroke is no combining mark, but a reader takes it for an accent.
    let unstroked = unaccented.map(|letter| match letter {
        'ø' => 'o',
        'ł' => 'l',
        'đ' => 'd',
        other => other,
    });
    unstroked.nfc().collect()
}

fn words(text: &str) -> Vec<(Script, Vec<char>)> {
    without_accents(&fold(text))
        .chunk_by(|&a, &b| script(a) == script(b) && script(a) != Some(Script::Symbol))
        .filter_map(|run| Some((script(*run.first()?)?, run.to_vec())))
        .collect()
}

fn pairs(run: &[char]) -> impl Iterator<Item = String> {
    run.windows(2).map(String::from_iter)
}

/// The terms under which `text` is found, separated by spaces.
pub(super) fn terms(text: &str) -> String {
    let mut terms = Vec::new();
    for (script, run) in words(text) {
        if script == Script::Unspaced {
            terms.extend(pairs(&run));
            terms.extend(run.iter().map(char::to_string));
        } else {
            terms.push(String::from_iter(run));
        }
    }
    terms.join(" ")
}

/// One quoted full-text phrase for each distinct word of `query`.
pub fn phrases(query: &str) -> Vec<String> {
    let mut phrases: Vec<String> = (words(query).into_iter())
        .map(|(script, run)| match script {
            Script::Unspaced if run.len() > 2 => pairs(&run).collect::<Vec<_>>().join(" "),
            _ => String::from_iter(run),
        })
        .map(|phrase| format!("\"{phrase}\""))
        .collect();
    phrases.sort();
    phrases.dedup();
    phrases
}

/// Quoted phrases for the terms that best tell what `text` is about: the most used, then the first.
pub(super) fn telling_phrases(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    for (script, run) in words(text) {
        if script == Script::Unspaced {
            // Hiragana carries the grammar; the subject is in what stands between.
            for stem in run.split(|&letter| is_hiragana(letter)) {
                match stem {
                    [single] => terms.push(single.to_string()),
                    _ => terms.extend(pairs(stem)),
                }
            }
        } else if run.len() > 1 {
            terms.push(String::from_iter(run));
        }
    }
    let mut uses: HashMap<&str, (i64, usize)> = HashMap::new();
    for (place, term) in terms.iter().enumerate() {
        uses.entry(term).or_insert((0, place)).0 -= 1;
    }
    for filler in FILLER.split_whitespace() {
        uses.remove(filler);
    }
    let mut ranked: Vec<_> = uses.into_iter().collect();
    ranked.sort_by_key(|&(_, rank)| rank);
    (ranked.into_iter().take(TELLING_TERMS))
        .map(|(term, _)| format!("\"{term}\""))
        .collect()
}
