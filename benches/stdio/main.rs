//! Measures the release binary over real stdio, beside its peers, and prints a Markdown table.
//!
//! `cargo bench` runs every group of rows, and `cargo bench -- start pings` those that it names.
//! `docs/performance.md` has the method and the figures.

mod corpus;
mod peers;
mod rows;
mod server;
mod stores;
mod table;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, ensure};

use table::Row;

/// Measures some rows of the table.
type Group = fn() -> Result<Vec<Row>>;

const GROUPS: [(&str, Group); 8] = [
    ("start", rows::rivals::start),
    ("pings", rows::rivals::pings),
    ("versus", rows::rivals::versus),
    ("flat", rows::growth::flat),
    ("linear", rows::growth::linear),
    ("draw", rows::growth::draw),
    ("memory", rows::memory::peaks),
    ("archive", rows::archive::export_and_import),
];

fn main() -> Result<()> {
    let (flags, wanted): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|it| it.starts_with('-'));
    // `cargo test --all-targets` starts this program too, but without the flag.
    if !flags.iter().any(|flag| flag == "--bench") {
        return Ok(());
    }
    let names = GROUPS.map(|(name, _)| name);
    for name in &wanted {
        ensure!(
            names.contains(&name.as_str()),
            "no rows are called {name}; choose from {}",
            names.join(", ")
        );
    }

    let mut rows = Vec::new();
    for (name, measure) in GROUPS {
        if wanted.is_empty() || wanted.iter().any(|it| it == name) {
            let began = Instant::now();
            rows.extend(measure()?);
            eprintln!("{name}: done in {:.0?}", began.elapsed());
        }
    }
    table::print(&rows);
    Ok(())
}

/// A folder under `target/`. It is on a real disk, which the system's temporary folder may not be.
fn cache() -> Result<PathBuf> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("stdio");
    std::fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// A folder beside the cached ones, which is removed when it is dropped.
fn scratch() -> Result<tempfile::TempDir> {
    Ok(tempfile::TempDir::new_in(cache()?)?)
}

/// Puts a finished `draft` in the cache, so that an interrupted run leaves nothing half made there.
fn publish(draft: tempfile::TempDir, place: &Path) -> Result<()> {
    if place.exists() {
        std::fs::remove_dir_all(place)?;
    }
    Ok(std::fs::rename(draft.keep(), place)?)
}
