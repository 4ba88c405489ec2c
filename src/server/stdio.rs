//! The loop: lines in, replies out, and one timer.

use std::io::{self, BufWriter};
use std::time::Instant;

use smol::{Timer, Unblock, future};

use super::Session;
use crate::mcp::jsonrpc::{Outbox, RpcError};
use crate::mcp::lines::{Line, Lines};

const LINE_LIMIT: usize = 4 * 1024 * 1024;
const BUFFER: usize = 64 * 1024;

/// Serves on stdin and stdout until the input ends.
pub fn serve(mut session: Session) -> io::Result<()> {
    // A thread reads stdin, since files, terminals and inherited pipes cannot all be polled.
    let mut lines = Lines::new(Unblock::with_capacity(BUFFER, io::stdin()), LINE_LIMIT);
    let mut out = Outbox::new(BufWriter::with_capacity(BUFFER, io::stdout().lock()));
    future::block_on(async {
        loop {
            if session.alarm().is_some_and(|alarm| alarm <= Instant::now()) {
                session.wake(&mut out)?;
                out.flush()?;
            }
            // Replies to pipelined requests leave together, once the input runs dry.
            if !lines.has_line_ready() {
                out.flush()?;
            }
            let alarm = async {
                session.alarm().map_or_else(Timer::never, Timer::at).await;
                None
            };
            let Some(line) = future::or(async { Some(lines.next().await) }, alarm).await else {
                continue;
            };
            match line? {
                Some(Line::Whole(line)) => session.receive(&line, &mut out)?,
                Some(Line::TooLong) => {
                    out.respond(
                        None,
                        &Err(RpcError::invalid_request(
                            "the line is past the limit of 4 MiB",
                        )),
                    )?;
                }
                None => return session.close(&mut out).and_then(|()| out.flush()),
            }
        }
    })
}
