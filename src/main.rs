//! Turns the outcome of a command into an exit code.

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use unconventional_thinking::cli::{self, Outcome};

fn main() -> ExitCode {
    match cli::run() {
        Ok(Outcome::Fine) => ExitCode::SUCCESS,
        Ok(Outcome::Findings | Outcome::NothingFound | Outcome::Declined) => ExitCode::from(1),
        Ok(Outcome::Passthrough(code)) => ExitCode::from(code),
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            let message = cli::terminal::inert(&format!("{error:#}"));
            // With stderr closed too, the exit code is all that is left to say it.
            let _ = writeln!(std::io::stderr(), "error: {message}");
            ExitCode::from(2)
        }
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<std::io::Error>())
        .any(|cause| cause.kind() == ErrorKind::BrokenPipe)
}
