//! The commands `export` and `import`, from start to exit.

use std::fs::{self, File};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::json;
use unconventional_thinking::thinking::archive::Archive;

use super::calls;
use crate::server::{Server, product};
use crate::stores::Stock;
use crate::table::{Row, Target, race};

const ROUNDS: usize = 5;

fn run(command: &mut Command) -> Result<Duration> {
    let began = Instant::now();
    let output = command.output()?;
    let time = began.elapsed();
    ensure!(
        output.status.success(),
        "{command:?} failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(time)
}

pub fn export_and_import() -> Result<Vec<Row>> {
    let stocks = [Stock::of(100_000)?, Stock::of(10_000)?];
    let folder = crate::scratch()?;
    let files = ["large.json", "small.json"].map(|name| folder.path().join(name));

    let exports = race(ROUNDS, |side, _| {
        let Stock { folder, facts } = &stocks[side];
        let file = File::create(&files[side])?;
        let time = run(product(folder)
            .args(["export", "--format", "json"])
            .stdout(file.try_clone()?))?;
        file.sync_all()?;
        ensure!(
            Archive::parse(&fs::read(&files[side])?)?.len() == facts.thoughts,
            "an export lacks thoughts"
        );
        Ok(time)
    })?;
    let imports = race(ROUNDS, |side, _| {
        let (empty, facts) = (crate::scratch()?, &stocks[side].facts);
        let time = run(product(empty.path()).arg("import").arg(&files[side]))?;
        let mut server = Server::open(&mut product(empty.path()))?;
        calls::search(&mut server, json!({}), facts.thoughts)?;
        calls::common(&mut server, facts, 0)?;
        Ok(time)
    })?;
    Ok(vec![
        Row::timed(
            "Export at 100,000",
            "at 10,000",
            &exports,
            Target::Within(12.0),
        ),
        Row::timed(
            "Import at 100,000",
            "at 10,000",
            &imports,
            Target::Within(12.0),
        ),
    ])
}
