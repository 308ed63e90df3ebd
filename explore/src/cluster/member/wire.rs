//! The sockets that timely runs on. It would panic on a broken one, so they report that elsewhere.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use timely::communication::allocator::zero_copy::stream::Stream;

/// A rank that sends nothing for this long has gone, with its machine or its network.
const SILENCE: Duration = Duration::from_secs(15);

/// Timely ends a stream with a header of this many zeros.
const CLOSING_ZEROS: usize = 48;

/// What the sockets of a rank have in common.
#[derive(Default)]
pub(super) struct Health {
    /// How the first of them was lost.
    pub(super) lost: OnceLock<String>,
    /// Set once the dataflow has ended on every rank, after which a socket may close.
    pub(super) ended: OnceLock<()>,
}

pub(super) struct Wire {
    socket: TcpStream,
    /// The rank at the other end.
    name: String,
    health: Arc<Health>,
    /// How many zeros ended what has been read, up to [`CLOSING_ZEROS`].
    zeros: usize,
    /// Once the socket has closed, the zeros that timely is still to get.
    owed: Option<usize>,
    /// Zeros that have been read, and that timely gets from its next read.
    held: usize,
}

impl Wire {
    pub(super) fn new(socket: &TcpStream, name: String, health: &Arc<Health>) -> io::Result<Self> {
        socket.set_read_timeout(Some(SILENCE))?;
        Ok(Wire {
            socket: socket.try_clone()?,
            name,
            health: health.clone(),
            zeros: 0,
            owed: None,
            held: 0,
        })
    }
}

impl Read for Wire {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.held > 0 {
            let count = buffer.len().min(self.held);
            self.held -= count;
            buffer[..count].fill(0);
            return Ok(count);
        }
        let how = loop {
            match self.socket.read(buffer).map_err(|cause| cause.kind()) {
                Ok(read @ 1..) => {
                    let last = buffer[..read].iter().rev().take(CLOSING_ZEROS);
                    let zeros = last.take_while(|&&byte| byte == 0).count();
                    let before = if zeros == read { self.zeros } else { 0 };
                    self.zeros = CLOSING_ZEROS.min(before + zeros);
                    // On a closing header, timely waits for the socket's end before it passes on what came in the same read.
                    if zeros == CLOSING_ZEROS && read > zeros {
                        self.held = zeros;
                    }
                    return Ok(read - self.held);
                }
                Err(ErrorKind::Interrupted) => {}
                Err(ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
                    break format!("has been silent for {} s", SILENCE.as_secs());
                }
                _ => break "has gone".into(),
            }
        };
        self.health.lost.get_or_init(|| format!("{} {how}", self.name));
        // After a failure this waits for ever, which is the only quiet end for timely's thread.
        self.health.ended.wait();
        // A rank that went just before its closing header has done its part, so that is supplied.
        let owed =
            self.owed.get_or_insert(if self.zeros < CLOSING_ZEROS { CLOSING_ZEROS } else { 0 });
        let count = buffer.len().min(*owed);
        *owed -= count;
        buffer[..count].fill(0);
        Ok(count)
    }
}

/// Errors are dropped, since the reading side meets the same loss.
impl Write for Wire {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.socket.write_all(bytes).is_err() {
            self.shutdown(Shutdown::Write)?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for Wire {
    fn try_clone(&self) -> io::Result<Self> {
        Wire::new(&self.socket, self.name.clone(), &self.health)
    }

    fn set_nonblocking(&self, nonblocking: bool) -> io::Result<()> {
        self.socket.set_nonblocking(nonblocking)
    }

    fn shutdown(&self, how: Shutdown) -> io::Result<()> {
        let _ = self.socket.shutdown(how);
        Ok(())
    }
}
