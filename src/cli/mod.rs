//! The command line.

mod inspect;
pub mod terminal;

use clap::{Parser, Subcommand};

/// How a command ended, when it met no trouble.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    /// It did its job.
    Fine,
    /// An audit or a replay found faults.
    Findings,
    /// A look-up matched nothing.
    NothingFound,
    /// The exit code of the server that `record` stood in for.
    Passthrough(u8),
}

/// An MCP server that gets a language model out of its rut.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Inspect(inspect::Command),
}

/// Runs the command that the process was started with.
pub fn run() -> anyhow::Result<Outcome> {
    match Cli::parse().command {
        Command::Inspect(command) => command.run(),
    }
}
