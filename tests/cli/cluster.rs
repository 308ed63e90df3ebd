//! Several processes that search together, over loopback.

use crate::support::{Folder, Run};

/// `machines` machines that each count up to `top` and stop, so there is one deadlock.
fn counters(machines: usize, top: u8) -> String {
    let machine = |number| {
        format!(
            "M{number} {{ variables Byte x initial S transitions S -> S {{ [x < {top}; x := x + 1] }} }}"
        )
    };
    let machines: String = (0..machines).map(machine).collect();
    format!("model Counters {{ classes P {{ state machines {machines} }} objects p: P() }}")
}

fn folder() -> Folder {
    let models = [("m.slco", (4, 9)), ("other.slco", (4, 8)), ("endless.slco", (8, 200))];
    let texts = models.map(|(name, (machines, top))| (name, counters(machines, top)));
    Folder::with(&texts.each_ref().map(|(name, text)| (*name, text.as_str())))
}

fn assert_ends(run: &Run, status: i32, reason: &str) {
    assert!(run.status == status && run.err.contains(reason) && run.out.is_empty(), "{run:?}");
    assert!(!run.err.contains("panic"), "{run:?}");
}

#[cfg(not(feature = "cluster"))]
#[test]
fn a_build_without_the_engine_says_so() {
    let refused = folder().run(&["explore", "m.slco", "--peers", "127.0.0.1:20000", "--rank", "0"]);
    assert_ends(&refused, 2, "this build lacks");
}

#[cfg(feature = "cluster")]
mod together {
    use super::*;
    use std::net::TcpListener;
    use std::process::{Child, Command, Stdio};
    use std::sync::atomic::{AtomicU32, Ordering};
    use std::time::Duration;

    /// Free ports, below those that the system hands to outgoing connections.
    fn peers(count: usize) -> String {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        let next = || std::process::id() % 100 * 100 + NEXT.fetch_add(1, Ordering::Relaxed);
        let all = std::iter::repeat_with(|| format!("127.0.0.1:{}", 20_000 + next() % 10_000));
        all.filter(|address| TcpListener::bind(address).is_ok())
            .take(count)
            .collect::<Vec<_>>()
            .join(",")
    }

    fn command(folder: &Folder, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_reglue"));
        command.current_dir(folder.path("")).args(arguments).args(["--timeout", "120"]);
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Starts a rank for each of `commands`.
    fn start(folder: &Folder, commands: &[&[&str]]) -> Vec<Child> {
        let peers = peers(commands.len());
        let start = |(rank, arguments): (usize, &&[&str])| {
            let rank = rank.to_string();
            command(folder, arguments).args(["--peers", &peers, "--rank", &rank]).spawn().unwrap()
        };
        commands.iter().enumerate().map(start).collect()
    }

    fn finish(ranks: Vec<Child>) -> Vec<Run> {
        ranks.into_iter().map(|rank| rank.wait_with_output().unwrap().into()).collect()
    }

    #[test]
    fn ranks_give_the_answer_of_one_process_and_only_the_first_prints_it() {
        let folder = folder();
        let questions: [(&[&str], i32); 4] = [
            (&["explore", "m.slco"], 0),
            (&["verify", "m.slco", "--formula", "deadlock_free"], 1),
            (&["verify", "m.slco", "--formula", "AG {p.M0.x + p.M2.x < 15}"], 1),
            (&["verify", "m.slco", "--formula", "AG {p.M0.x < 10}"], 0),
        ];
        for (size, (question, status)) in (2..=4).flat_map(|size| questions.map(|it| (size, it))) {
            let question = &[question, &["--format", "json"]].concat()[..];
            let ranks = finish(start(&folder, &vec![question; size]));
            assert!(
                ranks.iter().all(|rank| rank.status == status && rank.err.is_empty()),
                "{ranks:?}"
            );
            assert!(ranks[1..].iter().all(|rank| rank.out.is_empty()));
            let essence = |run: &Run| {
                let answer = run.json();
                let counts = ["states", "transitions", "deadlocks"].map(|key| answer[key].clone());
                (counts, answer["trace"].as_array().map(Vec::len))
            };
            assert_eq!(essence(&ranks[0]), essence(&folder.run(question)));
        }
    }

    #[test]
    fn a_host_file_and_a_launcher_stand_in_for_the_options() {
        let folder = folder();
        std::fs::write(folder.path("hosts"), peers(3).replace(',', "\r\n")).unwrap();
        let launchers = [["SLURM_PROCID", "SLURM_NTASKS"], ["PMI_RANK", "PMI_SIZE"]];
        let start = |(number, [rank, size]): (usize, [&str; 2])| {
            let mut command = command(&folder, &["explore", "m.slco", "--hostfile", "hosts"]);
            command.env(rank, number.to_string()).env(size, "2").spawn().unwrap()
        };
        let ranks = finish(launchers.into_iter().enumerate().map(start).collect());
        assert!(ranks[0].out.starts_with("10,000 states"), "{ranks:?}");
    }

    #[test]
    fn a_killed_rank_ends_the_others() {
        let folder = folder();
        let mut ranks =
            start(&folder, &[&["explore", "endless.slco", "--join-timeout", "5"][..]; 3]);
        std::thread::sleep(Duration::from_secs(1));
        let mut victim = ranks.remove(1);
        victim.kill().unwrap();
        victim.wait().unwrap();
        finish(ranks).iter().for_each(|rank| assert_ends(rank, 3, "rank 1"));
    }

    #[test]
    fn a_full_rank_ends_the_others() {
        let commands: [&[&str]; 2] =
            [&["explore", "endless.slco"], &["explore", "endless.slco", "--max-memory", "40M"]];
        let ranks = finish(start(&folder(), &commands));
        assert_ends(&ranks[0], 3, "rank 1");
        assert_ends(&ranks[1], 3, "memory limit");
    }

    #[test]
    fn another_model_is_refused() {
        let ranks = finish(start(&folder(), &[&["explore", "m.slco"], &["explore", "other.slco"]]));
        ranks.iter().for_each(|rank| assert_ends(rank, 2, "another model"));
    }

    #[test]
    fn a_rank_on_its_own_says_what_is_wrong() {
        let (folder, two) = (folder(), peers(2));
        let alone = |question: &[&str], peers: &str, rank| {
            folder.run(
                &[question, &["--peers", peers, "--rank", rank, "--join-timeout", "0.1"]].concat(),
            )
        };
        let explore = ["explore", "m.slco"];
        assert_ends(&alone(&explore, &two, "0"), 3, "has not arrived");
        assert_ends(&alone(&explore, &two, "1"), 3, "has not arrived");
        assert_ends(&alone(&explore, &two, "2"), 2, "there is no rank 2");
        assert_ends(&alone(&explore, "127.0.0.1", "0"), 2, "HOST:PORT");
        assert_ends(&alone(&explore, &[peers(1).as_str(); 2].join(","), "0"), 2, "two ranks have");
        assert_ends(&alone(&["explore", "m.slco", "--engine", "gpu"], &two, "0"), 2, "on the CPU");
        assert_ends(&alone(&["explore", "m.slco", "-o", "m.aut"], &two, "0"), 2, "whole graph");
        let liveness = ["verify", "m.slco", "--formula", "AG EF {p.M0.x = 9}"];
        assert_ends(&alone(&liveness, &two, "0"), 2, "whole graph");
    }
}
