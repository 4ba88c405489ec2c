//! The command line.

mod inspect;
mod settings;
pub mod terminal;

use std::io::{self, IsTerminal, Write};

use clap::{Parser, Subcommand};

use crate::server::{self, Session};
use settings::Settings;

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
///
/// With no command, it serves MCP on stdin and stdout.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(flatten)]
    settings: Settings,
    /// Leave resource_link items out of tool results, for hosts that discard such results
    #[arg(long)]
    no_resource_links: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Inspect(inspect::Command),
}

/// Runs the command that the process was started with.
pub fn run() -> anyhow::Result<Outcome> {
    let cli = Cli::parse();
    match cli.command {
        None => serve(&cli.settings, !cli.no_resource_links),
        Some(Command::Inspect(command)) => command.run(),
    }
}

fn serve(settings: &Settings, resource_links: bool) -> anyhow::Result<Outcome> {
    if io::stdin().is_terminal() {
        writeln!(
            io::stderr(),
            "Waiting for an MCP host on stdin. For the commands, see --help. Ctrl-C quits."
        )?;
    }
    server::serve(Session::new(settings.desk()?, resource_links))?;
    Ok(Outcome::Fine)
}
