//! A server as a child process: read under a deadline, in bounded memory, and never left behind.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};
use smol::future::{self, FutureExt};
use smol::io::AsyncWriteExt;
use smol::process::{Child, ChildStderr, ChildStdin, ChildStdout};

use super::{Ending, Event};
use crate::mcp::lines::{Line, Lines};

/// The longest line that is kept.
pub const LINE_LIMIT: usize = 16 << 20;
/// The most bytes and lines that a server may write in answer to one line.
const BURST_LIMIT: (usize, usize) = (2 * LINE_LIMIT, 20_000);
/// How many bytes are kept from the end of stderr.
const STDERR_LIMIT: usize = 16 << 10;
/// How often a wait looks for Ctrl-C, and how long a dead server's pipes are still read.
pub(super) const TICK: Duration = Duration::from_millis(50);

/// The signals that ask a process to end.
pub(super) const STOP_SIGNALS: &[i32] = &[
    SIGINT,
    SIGTERM,
    #[cfg(unix)]
    signal_hook::consts::SIGHUP,
    #[cfg(unix)]
    signal_hook::consts::SIGQUIT,
];

/// Turns a signal into an error, so that unwinding ends the server and removes its store.
static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
    let flag = Arc::new(AtomicBool::new(false));
    for &signal in STOP_SIGNALS {
        // Registering fails only for signals that cannot be caught. A second signal ends us at once.
        let _ = signal_hook::flag::register_conditional_default(signal, Arc::clone(&flag));
        let _ = signal_hook::flag::register(signal, Arc::clone(&flag));
    }
    flag
});

/// Why a server could not be talked to.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The program is missing, or is not one.
    #[error("cannot start `{0}`")]
    Start(String, #[source] io::Error),
    /// The temporary folder is not writable.
    #[error("cannot make a temporary store")]
    Store(#[source] io::Error),
    /// Ctrl-C, or a signal like it.
    #[error("interrupted")]
    Interrupted,
}

/// How to start a server.
#[derive(Debug, Clone)]
pub struct Launch {
    /// The program.
    pub program: OsString,
    /// Its arguments.
    pub args: Vec<OsString>,
}

impl Launch {
    /// The command, on the given store, with chance and the clock left free.
    pub fn on_store(&self, store: &Path) -> std::process::Command {
        let mut command = std::process::Command::new(&self.program);
        command.args(&self.args).env("THOUGHTS_DIR", store);
        command.env_remove("THOUGHTS_SEED");
        command.env_remove("THOUGHTS_NOW");
        command
    }
}

/// A running server. Dropping it ends the server and whatever that started.
pub struct Process {
    child: Child,
    stdin: Option<ChildStdin>,
    stdout: Option<Lines<ChildStdout>>,
    stderr: Option<Lines<ChildStderr>>,
    unsent: VecDeque<u8>,
    closing: bool,
    burst: (usize, usize),
    last_stderr: VecDeque<Vec<u8>>,
    stderr_size: usize,
    ending: Option<Ending>,
    over: bool,
}

enum Progress {
    Wrote(io::Result<usize>),
    Stdout(Option<Line>),
    Stderr(Option<Line>),
    Ended(Ending),
    Tick,
}

impl Process {
    /// Starts `command` in a process group of its own.
    pub fn start(mut command: std::process::Command) -> Result<Self, Error> {
        LazyLock::force(&INTERRUPTED);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let program = command.get_program().display().to_string();
        let mut child = smol::process::Command::from(command)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|cause| Error::Start(program, cause))?;
        Ok(Self {
            stdin: child.stdin.take(),
            stdout: child.stdout.take().map(|out| Lines::new(out, LINE_LIMIT)),
            stderr: (child.stderr.take()).map(|err| Lines::new(err, STDERR_LIMIT / 2)),
            child,
            unsent: VecDeque::new(),
            closing: false,
            burst: (0, 0),
            last_stderr: VecDeque::new(),
            stderr_size: 0,
            ending: None,
            over: false,
        })
    }

    /// Queues a line. It is written during [`Self::next`], so a server that never reads blocks nobody.
    pub fn send(&mut self, line: &[u8]) {
        self.unsent.extend(line);
        self.unsent.push_back(b'\n');
        self.burst = (0, 0);
    }

    /// Closes the server's input, after what is queued.
    pub fn close(&mut self) {
        self.closing = true;
    }

    /// Whether [`Event::Ended`] or [`Event::Overflow`] has been returned. Nothing follows those.
    pub fn is_over(&self) -> bool {
        self.over
    }

    /// Takes the last lines that the server wrote to stderr.
    pub fn take_stderr(&mut self) -> Vec<Vec<u8>> {
        self.stderr_size = 0;
        self.last_stderr.drain(..).collect()
    }

    /// The next line, or the end of the server; [`Event::Timeout`] if neither comes by `deadline`.
    pub fn next(&mut self, deadline: Instant) -> Result<Event, Error> {
        while !self.over {
            if INTERRUPTED.load(Ordering::Relaxed) {
                return Err(Error::Interrupted);
            }
            if self.closing && self.unsent.is_empty() {
                self.stdin = None;
            }
            let drained = self.stdout.is_none() && self.stderr.is_none();
            if let Some(ending) = self.ending.filter(|_| drained) {
                self.over = true;
                return Ok(Event::Ended(ending));
            }
            let Some(left) = deadline.checked_duration_since(Instant::now()) else {
                break;
            };
            match smol::block_on(self.progress(left.min(TICK))) {
                Progress::Wrote(Ok(count)) => drop(self.unsent.drain(..count)),
                Progress::Wrote(Err(_)) => self.stdin = None,
                Progress::Stdout(Some(line)) => return Ok(self.admit(line)),
                Progress::Stdout(None) => self.stdout = None,
                Progress::Stderr(Some(line)) => self.keep_stderr(line),
                Progress::Stderr(None) => self.stderr = None,
                Progress::Ended(ending) => self.ending = Some(ending),
                // Something that the server started still holds its pipes. That may be the real
                // server behind a launcher, so it is given up on only once its input is closed.
                Progress::Tick
                    if self
                        .ending
                        .is_some_and(|e| self.closing || e != Ending::Exit(0)) =>
                {
                    (self.stdout, self.stderr) = (None, None);
                }
                Progress::Tick => {}
            }
        }
        Ok(Event::Timeout)
    }

    async fn progress(&mut self, patience: Duration) -> Progress {
        let write = async {
            match &mut self.stdin {
                Some(stdin) if !self.unsent.is_empty() => {
                    Progress::Wrote(stdin.write(self.unsent.as_slices().0).await)
                }
                _ => future::pending().await,
            }
        };
        let stdout = async { Progress::Stdout(next_line(&mut self.stdout).await) };
        let stderr = async { Progress::Stderr(next_line(&mut self.stderr).await) };
        let end = async {
            if self.ending.is_some() {
                future::pending::<()>().await;
            }
            let status = self.child.status().await;
            Progress::Ended(status.map_or(Ending::Exit(1), Ending::from))
        };
        let tick = async {
            smol::Timer::after(patience).await;
            Progress::Tick
        };
        write.or(stdout).or(end).or(stderr).or(tick).await
    }

    fn admit(&mut self, line: Line) -> Event {
        if let Line::Whole(bytes) = line {
            self.burst = (self.burst.0 + bytes.len(), self.burst.1 + 1);
            if self.burst.0 <= BURST_LIMIT.0 && self.burst.1 <= BURST_LIMIT.1 {
                return Event::Received(bytes);
            }
        }
        self.over = true;
        Event::Overflow
    }

    fn keep_stderr(&mut self, line: Line) {
        let bytes = match line {
            Line::Whole(bytes) => bytes,
            Line::TooLong => b"(a very long line)".to_vec(),
        };
        self.stderr_size += bytes.len() + 1;
        self.last_stderr.push_back(bytes);
        while self.stderr_size > STDERR_LIMIT
            && let Some(oldest) = self.last_stderr.pop_front()
        {
            self.stderr_size -= oldest.len() + 1;
        }
    }
}

/// Never ready once the pipe has been given up. A pipe that fails counts as ended.
async fn next_line<R: smol::io::AsyncRead + Unpin>(pipe: &mut Option<Lines<R>>) -> Option<Line> {
    match pipe {
        Some(lines) => lines.next().await.ok().flatten(),
        None => future::pending().await,
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Each of these fails only if there is nothing left to end.
        #[cfg(unix)]
        let _ = pid(&self.child)
            .map(|group| rustix::process::kill_process_group(group, rustix::process::Signal::KILL));
        #[cfg(windows)]
        if self.ending.is_none() {
            let tree = ["/T", "/F", "/PID", &self.child.id().to_string()];
            let _ = std::process::Command::new("taskkill").args(tree).output();
        }
        let _ = self.child.kill();
        let _ = smol::block_on(self.child.status());
    }
}

#[cfg(unix)]
pub(super) fn pid(child: &Child) -> Option<rustix::process::Pid> {
    rustix::process::Pid::from_raw(child.id().try_into().ok()?)
}
