//! Rounds in which every rank sends parcels to any other: one timely dataflow, on a thread of its own.
//!
//! A round is a timestamp, so timely's progress tracking says when all its parcels have arrived.
//! There is one worker for each rank, which keeps parcels large however many threads a rank has.

use super::join::Roster;
use super::wire::{Health, Wire};
use reglue_base::{Budget, Limit};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::net::{Shutdown, TcpStream};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, TryRecvError, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};
use timely::communication::Hooks;
use timely::communication::allocator::zero_copy::initialize::initialize_networking_from_sockets;
use timely::communication::allocator::{Allocator, ProcessBuilder};
use timely::dataflow::channels::pact::Exchange;
use timely::dataflow::operators::{Input, Operator};
use timely::worker::Worker;

/// How often a rank shows that it is alive, and how often a waiting thread looks up.
const PULSE: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(20);
/// How long the last messages get, once it is clear that the ranks part.
const LINGER: Duration = Duration::from_millis(500);

/// A rank to send to or received from, and the words.
pub(super) type Parcel = (usize, Vec<u64>);

#[derive(Clone, Serialize, Deserialize)]
enum Message {
    Words {
        from: usize,
        words: Words,
    },
    Pulse,
    /// Why the search cannot go on.
    Farewell(String),
}

/// Travels as one block of bytes.
#[derive(Clone)]
struct Words(Vec<u64>);

enum Order {
    Round(Vec<Parcel>),
    Abandon(String),
}

pub(super) struct Link {
    pub(super) roster: Roster,
    /// Dropping it tells the thread to part.
    orders: Option<Sender<Order>>,
    arrivals: Receiver<Result<Vec<Parcel>, String>>,
    thread: Option<JoinHandle<()>>,
}

/// The thread's end of a [`Link`].
struct Courier {
    orders: Receiver<Order>,
    arrivals: Sender<Result<Vec<Parcel>, String>>,
    health: Arc<Health>,
}

/// What the dataflow has delivered.
#[derive(Default)]
struct Inbox {
    rounds: BTreeMap<u64, Vec<Parcel>>,
    /// The first round that may still get parcels; none once every rank has closed its input.
    open: Option<u64>,
    farewell: Option<String>,
}

impl Link {
    pub(super) fn start(roster: &Roster, sockets: Vec<Option<TcpStream>>) -> Result<Self, Limit> {
        let failed = |cause| Limit::Outage(format!("cannot set up the link: {cause}"));
        let health = Arc::new(Health::default());
        let wire = |(rank, socket): (usize, &Option<TcpStream>)| {
            socket.as_ref().map(|socket| Wire::new(socket, roster.name(rank), &health)).transpose()
        };
        let wires =
            sockets.iter().enumerate().map(wire).collect::<Result<_, _>>().map_err(failed)?;
        let hooks = Hooks::default();
        let local = ProcessBuilder::new_typed_vector(1, hooks.refill.clone(), None);
        let (mut builders, threads) =
            initialize_networking_from_sockets(local, wires, roster.rank, 1, hooks)
                .map_err(failed)?;
        let ((orders, ordered), (arrived, arrivals)) = (channel(), channel());
        let courier = Courier { orders: ordered, arrivals: arrived, health };
        let thread = std::thread::spawn(move || {
            let allocator = Allocator::Tcp(builders.remove(0).build());
            // Without a clock, a worker never sleeps.
            if courier.serve(Worker::new(Default::default(), allocator, Some(Instant::now()))) {
                courier.health.ended.get_or_init(|| ());
                drop(threads);
            } else {
                sockets.iter().flatten().for_each(|socket| drop(socket.shutdown(Shutdown::Both)));
                // Dropping this would wait for the threads that read.
                std::mem::forget(threads);
            }
        });
        Ok(Link { roster: roster.clone(), orders: Some(orders), arrivals, thread: Some(thread) })
    }

    /// Starts a round, and does not wait for it.
    pub(super) fn post(&mut self, parcels: Vec<Parcel>) {
        self.order(Order::Round(parcels));
    }

    /// What came for this rank in the oldest round that has not been collected.
    pub(super) fn collect(&mut self, budget: &Budget) -> Result<Vec<Parcel>, Limit> {
        loop {
            match self.arrivals.recv_timeout(TICK) {
                Ok(arrived) => return arrived.map_err(Limit::Outage),
                Err(RecvTimeoutError::Timeout) => budget.check_time()?,
                Err(_) => {
                    return Err(Limit::Outage("the link to the other ranks has failed".into()));
                }
            }
        }
    }

    /// Every rank's `words`, in the order of the ranks.
    pub(super) fn gather(
        &mut self,
        words: &[u64],
        budget: &Budget,
    ) -> Result<Vec<Vec<u64>>, Limit> {
        let size = self.roster.size();
        self.post((0..size).map(|rank| (rank, words.to_vec())).collect());
        let mut parcels = self.collect(budget)?;
        parcels.sort_unstable();
        // A rank that has closed its input holds up no round, and so shows only here.
        match (0..size).find(|&rank| parcels.get(rank).is_none_or(|parcel| parcel.0 != rank)) {
            None => Ok(parcels.into_iter().map(|parcel| parcel.1).collect()),
            Some(rank) => Err(Limit::Outage(format!("{} has left", self.roster.name(rank)))),
        }
    }

    /// The first rank whose digest is not this one's.
    pub(super) fn dissenter(
        &mut self,
        digest: u64,
        budget: &Budget,
    ) -> Result<Option<usize>, Limit> {
        Ok(self.gather(&[digest], budget)?.iter().position(|other| *other != [digest]))
    }

    /// Tells the others why this rank stops.
    pub(super) fn abandon(&mut self, limit: &Limit) {
        let reason = format!("{} has stopped: {limit}", self.roster.name(self.roster.rank));
        self.order(Order::Abandon(reason));
    }

    fn order(&self, order: Order) {
        // If the thread has ended, the next `collect` says why.
        let _ = self.orders.as_ref().map(|orders| orders.send(order));
        self.thread.iter().for_each(|thread| thread.thread().unpark());
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.abandon(&Limit::Outage("an internal error".into()));
        }
        self.orders = None;
        if let Some(thread) = self.thread.take() {
            thread.thread().unpark();
            let _ = thread.join();
        }
    }
}

impl Courier {
    /// Carries rounds until the ranks part. Returns whether all of them did so in good order.
    fn serve(&self, mut worker: Worker) -> bool {
        let inbox = Rc::new(RefCell::new(Inbox { open: Some(0), ..Inbox::default() }));
        let mut input = worker.dataflow::<u64, _, _>(|scope| {
            let (input, messages) = scope.new_input::<Vec<(usize, Message)>>();
            let (inbox, by_rank) = (inbox.clone(), |sent: &(usize, Message)| sent.0 as u64);
            messages.sink(Exchange::new(by_rank), "inbox", move |(arrived, frontier)| {
                let mut inbox = inbox.borrow_mut();
                arrived.for_each(|round, messages| {
                    let round = *round.stamp().expect_singleton();
                    messages.drain(..).for_each(|(_, message)| inbox.add(round, message));
                });
                inbox.open = frontier.frontier().first().copied();
            });
            input
        });
        let (rank, size) = (worker.index(), worker.peers());
        let to_all = |message: Message| (0..size).map(move |rank| (rank, message.clone()));
        let (mut delivered, mut pulsed) = (0, Instant::now());
        let failure = loop {
            match self.orders.try_recv() {
                Ok(Order::Round(parcels)) => {
                    for (to, words) in parcels {
                        input.send((to, Message::Words { from: rank, words: Words(words) }));
                    }
                    input.advance_to(input.time() + 1);
                    worker.step();
                }
                Ok(Order::Abandon(reason)) => break Some(reason),
                Err(TryRecvError::Disconnected) => break None,
                Err(TryRecvError::Empty) => drop(worker.step_or_park(Some(TICK))),
            }
            if pulsed.elapsed() > PULSE {
                pulsed = Instant::now();
                to_all(Message::Pulse).for_each(|pulse| input.send(pulse));
                input.flush();
            }
            let lost = self.health.lost.get();
            if lost.is_some() {
                // What came before the loss may give its reason.
                worker.step();
            }
            let mut inbox = inbox.borrow_mut();
            if let Some(reason) = inbox.farewell.take().or(lost.cloned()) {
                break Some(reason);
            }
            while inbox.open.is_some_and(|open| delivered < open) {
                let _ = self.arrivals.send(Ok(inbox.rounds.remove(&delivered).unwrap_or_default()));
                delivered += 1;
            }
        };
        let mut deadline = None;
        if let Some(reason) = &failure {
            to_all(Message::Farewell(reason.clone())).for_each(|farewell| input.send(farewell));
            let _ = self.arrivals.send(Err(reason.clone()));
            deadline = Some(Instant::now() + LINGER);
        }
        drop(input);
        // Steps count too, since a busy machine may not run this thread at all for a while.
        let mut late_steps = 0;
        while worker.step_or_park(Some(TICK)) {
            if self.health.lost.get().is_some() {
                deadline.get_or_insert(Instant::now() + LINGER);
            }
            late_steps += u32::from(deadline.is_some_and(|deadline| Instant::now() > deadline));
            if late_steps > 10 {
                return false;
            }
        }
        true
    }
}

impl Inbox {
    fn add(&mut self, round: u64, message: Message) {
        match message {
            Message::Words { from, words } => {
                self.rounds.entry(round).or_default().push((from, words.0));
            }
            Message::Pulse => {}
            Message::Farewell(reason) => drop(self.farewell.get_or_insert(reason)),
        }
    }
}

impl Serialize for Words {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(bytemuck::cast_slice(&self.0))
    }
}

impl<'de> Deserialize<'de> for Words {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (words, _) = <&[u8]>::deserialize(deserializer)?.as_chunks();
        Ok(Words(words.iter().copied().map(u64::from_ne_bytes).collect()))
    }
}
