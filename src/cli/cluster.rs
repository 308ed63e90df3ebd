//! The options that make a process one rank of a cluster.

use super::output;
use reglue::explore::Cluster;
use reglue::{Diagnostic, Result, Source, Span};
use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

/// The port of a host's first rank, unless the host file gives one.
const FIRST_PORT: u32 = 7420;
/// Each launcher's variables for rank and size. An MPI launcher inside a Slurm job sets both kinds.
const LAUNCHERS: [[&str; 2]; 3] = [
    ["OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"],
    ["PMI_RANK", "PMI_SIZE"],
    ["SLURM_PROCID", "SLURM_NTASKS"],
];

#[derive(clap::Args)]
pub(super) struct Ranks {
    /// Explore together with the processes at these addresses, this one's included (trusted networks only)
    #[arg(long, value_name = "HOST:PORT,...", value_delimiter = ',', group = "ranks")]
    peers: Vec<String>,
    /// As --peers, from a file with a line HOST or HOST:PORT for each rank
    #[arg(long, value_name = "FILE", group = "ranks")]
    hostfile: Option<PathBuf>,
    /// This process's place among them, from 0; rank 0 prints the answer [default: from MPI or Slurm]
    #[arg(long, value_name = "I", requires = "ranks")]
    rank: Option<usize>,
    /// How long to wait for the other ranks to arrive
    #[arg(long, value_name = "SECONDS", default_value = "30", requires = "ranks", value_parser = super::options::seconds)]
    join_timeout: Duration,
}

impl Ranks {
    /// `None` if this process is on its own.
    pub(super) fn cluster(&self) -> Result<Option<Cluster>> {
        let mut peers: Vec<String> = match &self.hostfile {
            Some(path) => hosts(&Source::read(path)?)?,
            None if self.peers.is_empty() => return Ok(None),
            None => self.peers.iter().map(|peer| peer.trim().to_owned()).collect(),
        };
        let rank = match self.rank {
            Some(rank) => rank,
            None => {
                let [rank, size] = launched()?;
                if size > peers.len() {
                    let message =
                        format!("{size} ranks were launched, for {} addresses", peers.len());
                    return Err(Diagnostic::error(message)
                        .help("give one address for each rank")
                        .into());
                }
                peers.truncate(size);
                rank
            }
        };
        let cluster = Cluster::new(&peers, rank, self.join_timeout)?;
        if rank > 0 {
            output::withhold_answer();
        }
        Ok(Some(cluster))
    }
}

/// The rank and the number of ranks, as a launcher has set them.
fn launched() -> Result<[usize; 2]> {
    let number = |name| std::env::var(name).ok()?.trim().parse().ok();
    let found = LAUNCHERS.into_iter().find_map(|[rank, size]| Some([number(rank)?, number(size)?]));
    found.ok_or_else(|| {
        let help = "give --rank, or start the ranks with srun or mpirun";
        Diagnostic::error("this process does not know its rank").help(help).into()
    })
}

/// The address on each line of a host file. The ranks of a host without a port get consecutive ones.
fn hosts(source: &Source) -> Result<Vec<String>> {
    let (mut ports, mut peers) = (HashMap::new(), Vec::new());
    for line in source.text().split(['\n', '\r']) {
        let entry = line.split('#').next().unwrap_or(line).trim();
        let refuse = |message: &str| {
            let start = entry.as_ptr().addr() - source.text().as_ptr().addr();
            let problem = source.at(Span::new(start, start + entry.len())).error(message);
            Err(problem.help("write HOST or HOST:PORT, on one line for each rank").into())
        };
        match entry.rsplit_once(':').filter(|_| !entry.ends_with(']')) {
            _ if entry.is_empty() => {}
            _ if entry.contains(|c: char| c.is_whitespace() || c == ',') => {
                return refuse("this is more than one address");
            }
            // MPICH's host files give a number of processes that way.
            Some((_, port)) if !port.parse::<u16>().is_ok_and(|port| port >= 1024) => {
                return refuse("the port is not a number from 1024 to 65535");
            }
            Some(_) => peers.push(entry.to_owned()),
            None => {
                let port = ports.entry(entry).and_modify(|port| *port += 1).or_insert(FIRST_PORT);
                peers.push(format!("{entry}:{port}"));
            }
        }
    }
    if peers.is_empty() {
        return Err(Diagnostic::error(format!("{} names no host", source.path().display())).into());
    }
    Ok(peers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_file_gives_one_address_for_each_line() {
        let read = |text| hosts(&Source::new("hosts", text)).map_err(|error| error.to_string());
        let peers = read("# näme\r\n a \r\n\r\nb:2000 # big\r\na\r\n[::1]").unwrap();
        assert_eq!(peers, ["a:7420", "b:2000", "a:7421", "[::1]:7420"]);
        assert!(read("a\nb slots=4\n").unwrap_err().contains("hosts:2"));
        assert!(read("a:4\n").unwrap_err().contains("port"));
        assert!(read("\n").unwrap_err().contains("names no host"));
    }
}
