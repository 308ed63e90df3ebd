//! Connects every rank to every other. Timely's own set-up would print, and wait for ever.

use super::digest;
use reglue_base::{Budget, Diagnostic, Limit, Result};
use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::time::{Duration, Instant};

const JOINING: &str = "waiting for the other ranks";
const PAUSE: Duration = Duration::from_millis(5);
/// How long one attempt to connect, or a caller's greeting, may take.
const ATTEMPT: Duration = Duration::from_secs(2);
const GREETING_BYTES: usize = 96;
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Who takes part.
#[derive(Clone)]
pub(super) struct Roster {
    names: Vec<String>,
    addresses: Vec<SocketAddr>,
    pub(super) rank: usize,
    patience: Duration,
}

/// What two ranks tell each other first, as one line of text.
struct Greeting {
    version: String,
    /// A digest of the list of ranks, which also differs if the order of bytes does.
    roster: u64,
    rank: usize,
}

impl Roster {
    pub(super) fn new(peers: &[String], rank: usize, patience: Duration) -> Result<Self> {
        let refuse = |message: String| Err(Diagnostic::error(message).into());
        let addresses = peers.iter().map(|peer| resolve(peer)).collect::<Result<Vec<_>>>()?;
        let Some(own) = addresses.get(rank) else {
            return refuse(format!(
                "there is no rank {rank} among {}, counted from 0",
                peers.len()
            ));
        };
        if let Some(at) = (1..peers.len()).find(|&at| addresses[..at].contains(&addresses[at])) {
            return refuse(format!("two ranks have the address {}", addresses[at]));
        }
        if own.ip().is_loopback() && addresses.iter().any(|other| !other.ip().is_loopback()) {
            let message =
                format!("{} is {own} here, which other machines cannot reach", peers[rank]);
            return Err(Diagnostic::error(message).help("give its address on the network").into());
        }
        Ok(Roster { names: peers.to_vec(), addresses, rank, patience })
    }

    pub(super) fn size(&self) -> usize {
        self.names.len()
    }

    /// What messages call a rank.
    pub(super) fn name(&self, rank: usize) -> String {
        format!("rank {rank} ({})", self.names[rank])
    }

    /// A socket for each other rank. This one calls those before it, and is called by the rest.
    pub(super) fn join(&self, budget: &Budget) -> Result<Vec<Option<TcpStream>>> {
        let listen = |listener: TcpListener| listener.set_nonblocking(true).map(|()| listener);
        let listener = TcpListener::bind(self.addresses[self.rank]).and_then(listen);
        let listener = listener.map_err(|cause| {
            Diagnostic::error(format!("{} cannot listen there: {cause}", self.name(self.rank)))
        })?;
        let (mut sockets, start) = (Vec::new(), Instant::now());
        sockets.resize_with(self.size(), || None);
        while let Some(missing) =
            (0..self.size()).find(|&at| at != self.rank && sockets[at].is_none())
        {
            budget.report(JOINING, 0, 0)?;
            if start.elapsed() > self.patience {
                let (missing, seconds) = (self.name(missing), self.patience.as_secs_f64());
                let clause = format!("{missing} has not arrived within {seconds} s");
                return Err(Limit::Outage(clause).into());
            }
            let calling = missing < self.rank;
            // A rank that is called answers only after its own calls.
            let (socket, wait) = if calling {
                let left = self.patience.saturating_sub(start.elapsed());
                (TcpStream::connect_timeout(&self.addresses[missing], ATTEMPT), left + PAUSE)
            } else {
                (listener.accept().map(|(socket, _)| socket), ATTEMPT)
            };
            let Ok((greeting, socket)) = socket.and_then(|it| Ok((self.greet(&it, wait)?, it)))
            else {
                std::thread::sleep(PAUSE.max(start.elapsed() / 50));
                continue;
            };
            let expected = if calling { missing..missing + 1 } else { missing..self.size() };
            self.check(&greeting)?;
            if !expected.contains(&greeting.rank)
                || sockets[greeting.rank].replace(socket).is_some()
            {
                let message = format!("two processes say that they are rank {}", greeting.rank);
                return Err(Diagnostic::error(message).into());
            }
        }
        Ok(sockets)
    }

    /// Fails if whatever is at the other end is no rank.
    fn greet(&self, mut socket: &TcpStream, wait: Duration) -> io::Result<Greeting> {
        // Calling a free port on this machine can connect a socket to itself.
        if socket.local_addr()? == socket.peer_addr()? {
            return Err(io::ErrorKind::ConnectionRefused.into());
        }
        socket.set_nonblocking(false)?;
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(wait))?;
        let own = format!("reglue {VERSION} {} {}", digest(&self.names), self.rank);
        socket.write_all(format!("{own:GREETING_BYTES$}").as_bytes())?;
        let mut line = [0; GREETING_BYTES];
        socket.read_exact(&mut line)?;
        Greeting::parse(&line).ok_or(io::ErrorKind::InvalidData.into())
    }

    fn check(&self, Greeting { version, roster, rank }: &Greeting) -> Result<()> {
        let own = self.rank;
        let message = if version != VERSION {
            format!("rank {rank} runs version {version}, and rank {own} runs {VERSION}")
        } else if *roster != digest(&self.names) {
            format!("rank {rank} has another list of ranks than rank {own}")
        } else {
            return Ok(());
        };
        Err(Diagnostic::error(message).into())
    }
}

impl Greeting {
    fn parse(line: &[u8]) -> Option<Self> {
        let mut words = str::from_utf8(line).ok()?.strip_prefix("reglue ")?.split_whitespace();
        let version = words.next()?.escape_debug().to_string();
        Some(Greeting {
            version,
            roster: words.next()?.parse().ok()?,
            rank: words.next()?.parse().ok()?,
        })
    }
}

fn resolve(peer: &str) -> Result<SocketAddr> {
    let cause = match peer.to_socket_addrs().map(|found| found.min()) {
        Ok(Some(address)) if !address.ip().is_unspecified() && address.port() != 0 => {
            return Ok(address);
        }
        Ok(_) => "it names no single address and port".into(),
        Err(cause) => cause.to_string(),
    };
    Err(Diagnostic::error(format!("cannot use `{peer}` as HOST:PORT: {cause}")).into())
}
