//! What a run with child servers must clear away, even after Ctrl-C.

use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::{consts, flag};
use tempfile::TempDir;

/// The signals that ask a process to end.
pub(super) const STOP_SIGNALS: &[i32] = &[
    consts::SIGINT,
    consts::SIGTERM,
    #[cfg(unix)]
    consts::SIGHUP,
    #[cfg(unix)]
    consts::SIGQUIT,
];

struct Signals {
    /// While there is nothing to clear away, a signal has its usual effect.
    idle: Arc<AtomicBool>,
    received: Arc<AtomicBool>,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let (idle, received) = (Arc::new(AtomicBool::new(true)), Arc::default());
    for &signal in STOP_SIGNALS {
        // Registering fails only for signals that cannot be caught.
        let _ = flag::register_conditional_default(signal, Arc::clone(&idle));
        let _ = flag::register(signal, Arc::clone(&received));
    }
    Signals { idle, received }
});

/// Whether a signal has asked the run to unwind.
pub(super) fn interrupted() -> bool {
    SIGNALS.received.load(Ordering::Relaxed)
}

/// A temporary store. While it exists, a signal becomes an error, so that everything is dropped.
pub struct Scratch {
    // Fields drop in order: the folder goes before signals are let loose.
    folder: TempDir,
    _busy: Busy,
}

struct Busy;

impl Drop for Busy {
    fn drop(&mut self) {
        SIGNALS.idle.store(true, Ordering::Relaxed);
    }
}

impl Scratch {
    /// Makes an empty one.
    pub fn new() -> io::Result<Self> {
        SIGNALS.idle.store(false, Ordering::Relaxed);
        let _busy = Busy;
        Ok(Self {
            folder: TempDir::new()?,
            _busy,
        })
    }

    /// Its folder.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}
