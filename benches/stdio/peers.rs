//! Builds and installs the servers in `benches/peers/`, at the versions of their lock files.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use unconventional_thinking::thinking::{Error, Store};

fn source(peer: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("benches/peers")
        .join(peer)
}

/// Keeps the command's output away from the table.
fn run(command: &mut Command) -> Result<()> {
    let status = command.stdout(std::io::stderr()).status();
    let status = status.with_context(|| format!("cannot run {command:?}"))?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}

/// The echo server on the official Rust SDK.
pub fn rmcp() -> Result<Command> {
    let target = crate::cache()?.join("rmcp-echo");
    run(Command::new(env!("CARGO"))
        .current_dir(source("rmcp-echo"))
        .args([
            "build",
            "--release",
            "--locked",
            "--examples",
            "--target-dir",
        ])
        .arg(&target))?;
    Ok(Command::new(target.join("release/examples/rmcp-echo")))
}

/// The reference memory server, keeping its graph in `file`. Node.js starts it without `npx`.
pub fn server_memory(file: &Path) -> Result<Command> {
    const LOCK: &str = "package-lock.json";
    let (source, home) = (
        source("server-memory"),
        crate::cache()?.join("server-memory"),
    );
    if fs::read(home.join(LOCK)).ok() != Some(fs::read(source.join(LOCK))?) {
        let draft = crate::scratch()?;
        for name in ["package.json", LOCK] {
            fs::copy(source.join(name), draft.path().join(name))?;
        }
        run(Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" })
            .current_dir(&draft)
            .args(["ci", "--ignore-scripts", "--no-audit", "--no-fund"]))?;
        crate::publish(draft, &home)?;
    }
    let mut command = Command::new("node");
    command
        .arg(home.join("node_modules/@modelcontextprotocol/server-memory/dist/index.js"))
        .env("MEMORY_FILE_PATH", file);
    Ok(command)
}

/// A text as the memory server holds it.
pub fn entity(name: &str, kind: &str, texts: &[&str]) -> Value {
    json!({ "name": name, "entityType": kind, "observations": texts })
}

/// Writes the texts of the store in `folder` as the memory server's `file`.
///
/// It gets no relations, flags or verdicts, and each problem once: the least that it could hold.
pub fn copy_texts(folder: &Path, file: &Path) -> Result<()> {
    let mut entities = Vec::new();
    Store::at(folder.to_owned()).read(|tx| {
        for problem in tx.newest_problems(None, usize::MAX)? {
            entities.push(entity(&problem.id.to_string(), "problem", &[&problem.text]));
            for thought in tx.thoughts_of(problem.id)? {
                let mut texts = vec![thought.content.as_str()];
                texts.extend(thought.idea.as_ref().map(|idea| idea.mechanism.as_str()));
                entities.push(entity(
                    &thought.id.to_string(),
                    &thought.kind().to_string(),
                    &texts,
                ));
            }
        }
        Ok::<_, Error>(())
    })?;
    let mut out = BufWriter::new(File::create(file)?);
    for mut entity in entities {
        entity["type"] = json!("entity");
        writeln!(out, "{entity}")?;
    }
    Ok(out.into_inner()?.sync_all()?)
}
