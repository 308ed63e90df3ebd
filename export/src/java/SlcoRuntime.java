import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Runs the state machines of an SLCO model, each on a thread of its own.
 *
 * <p>In a control state, a machine takes the locks of all that decides its next step, always in the
 * order in which the locks were made. It then fires one step, or sleeps until a step of another
 * machine touches one of those locks. The file is the same for every model.
 */
public abstract class SlcoRuntime {
    /** Why a run is over. */
    public enum Outcome { ENDED, DEADLOCK, STOPPED }

    /** The type of a value in a message. Booleans travel as 0 and 1, and strings as their numbers. */
    protected enum Type { INTEGER, BYTE, BOOLEAN, STRING }

    /** A machine that only waits for a delay still counts as one that can go on. */
    private enum Mode { AWAKE, DELAYED, BLOCKED }

    private final String[] strings;
    private final List<Machine> machines = new ArrayList<>();
    private final AtomicInteger awake = new AtomicInteger();
    private final AtomicReference<Outcome> outcome = new AtomicReference<>();
    private final AtomicReference<Throwable> failure = new AtomicReference<>();
    private int locksMade;
    private double lossRate = 0.1;
    private Consumer<String> log;

    protected SlcoRuntime(String... strings) {
        this.strings = strings.clone();
    }

    /** Sets the chance that a lossy channel with room loses a message. A full one always loses it. */
    public final void setLossRate(double chance) {
        lossRate = chance;
    }

    /** Tells {@code log} of each step, one call at a time, in an order in which the model can take them. */
    public final void setLog(Consumer<String> log) {
        this.log = log;
    }

    /** Makes every machine stop after its current step. Any thread may call it. */
    public final void stopModel() {
        finish(Outcome.STOPPED);
    }

    /** Runs the model, once, until no machine can go on or it is stopped. Rethrows a runtime error. */
    public final Outcome runModel() throws InterruptedException {
        machines.forEach(Machine::findRivals);
        machines.forEach(Machine::findLocks);
        awake.set(machines.size());
        if (machines.isEmpty()) {
            finish(Outcome.DEADLOCK);
        }
        for (Machine machine : machines) {
            machine.arrived = System.nanoTime();
        }
        machines.forEach(machine -> machine.thread.start());
        try {
            for (Machine machine : machines) {
                machine.thread.join();
            }
        } finally {
            stopModel();
        }
        if (failure.get() != null) {
            throw new IllegalStateException("the model failed", failure.get());
        }
        return outcome.get();
    }

    /** Runs the model from a command line: {@code --log} prints each step, {@code --steps N} stops after N. */
    protected final void runCommand(String[] arguments) throws InterruptedException {
        List<String> words = List.of(arguments);
        int at = words.indexOf("--steps");
        long[] left = {at < 0 ? Long.MAX_VALUE : Long.parseLong(words.get(at + 1))};
        boolean prints = words.contains("--log");
        if (prints || at >= 0) {
            setLog(line -> {
                if (left[0]-- > 0 && prints) {
                    System.out.println(line);
                }
                if (left[0] <= 0) {
                    stopModel();
                }
            });
        }
        System.out.println(runModel());
    }

    private void finish(Outcome why) {
        outcome.compareAndSet(null, why);
        machines.forEach(machine -> LockSupport.unpark(machine.thread));
    }

    private synchronized void report(String line) {
        log.accept(line);
    }

    /** SLCO's {@code **}, which wraps round as Java's {@code *} does. */
    protected static int power(int base, int exponent) {
        if (exponent < 0) {
            throw new ArithmeticException("the exponent " + exponent + " is negative");
        }
        int result = 1;
        for (int rest = exponent, square = base; rest > 0; rest /= 2, square *= square) {
            result *= rest % 2 == 1 ? square : 1;
        }
        return result;
    }

    /** Guards a variable that several machines use, a buffer, or a machine that others take steps with. */
    protected final class Lock implements Comparable<Lock> {
        private final int rank = locksMade++;
        private final ReentrantLock mutex = new ReentrantLock(true);
        private final Set<Machine> sleepers = new HashSet<>();

        Lock() {}

        @Override
        public int compareTo(Lock other) {
            return Integer.compare(rank, other.rank);
        }
    }

    /** Where the machines of an object send and receive. */
    protected static final class Port {
        private final List<Step> steps = new ArrayList<>();

        Port() {}
    }

    /** A channel. One of capacity 0 is synchronous. */
    protected record Channel(String name, int capacity, boolean lossy, Type... types) {}

    private record Message(String signal, int[] values) {}

    /** One direction of a channel. */
    private record Lane(Channel channel, ArrayDeque<Message> queue, Lock lock) {}

    /** Lets messages go from one port to another. */
    protected final void connect(Channel channel, Port from, Port to) {
        Lane lane = new Lane(channel, new ArrayDeque<>(), new Lock());
        List<Step> sends = from.steps.stream().filter(step -> step.offer != null).toList();
        List<Step> receives = to.steps.stream().filter(step -> step.offer == null).toList();
        for (List<Step> end : List.of(sends, receives)) {
            for (Step step : end) {
                step.lane = lane;
                if (channel.capacity > 0) {
                    step.locks.add(lane.lock);
                }
            }
        }
        for (Step send : channel.capacity == 0 ? sends : List.<Step>of()) {
            for (Step receive : receives) {
                if (send.machine != receive.machine && send.signal.equals(receive.signal)) {
                    send.partners.add(receive);
                    receive.partners.add(send);
                }
            }
        }
    }

    private static final class State {
        private final String name;
        private final List<Step> steps = new ArrayList<>();
        private final SortedSet<Lock> locks = new TreeSet<>();
        private boolean isFinal;

        State(String name) {
            this.name = name;
        }
    }

    /** One statement, between two control states. */
    protected static final class Step {
        private final Machine machine;
        private final State source;
        private final State target;
        private final int number;
        private final List<Lock> locks = new ArrayList<>();
        private final List<Step> partners = new ArrayList<>();
        private List<Step> rivals;
        private int priority;
        private long delay;
        private String label = "tau";
        private Runnable action;
        private Predicate<int[]> guard = message -> true;
        private Consumer<int[]> effect = message -> {};
        private String signal;
        private Supplier<int[]> offer;
        private Lane lane;

        private Step(Machine machine, State source, State target) {
            this.machine = machine;
            this.source = source;
            this.target = target;
            number = ++machine.stepsMade;
        }

        Step priority(int number) {
            priority = number;
            return this;
        }

        Step locking(Lock... more) {
            locks.addAll(List.of(more));
            return this;
        }

        Step after(int milliseconds) {
            delay = TimeUnit.MILLISECONDS.toNanos(milliseconds);
            return this;
        }

        Step action(String name, Runnable method) {
            label = name;
            action = method;
            return this;
        }

        Step when(BooleanSupplier test) {
            return when(message -> test.getAsBoolean());
        }

        Step when(Predicate<int[]> test) {
            guard = test;
            return this;
        }

        Step then(Runnable assignments) {
            return then(message -> assignments.run());
        }

        Step then(Consumer<int[]> assignments) {
            effect = assignments;
            return this;
        }

        Step send(Port port, String name, Supplier<int[]> values) {
            offer = values;
            return receive(port, name);
        }

        Step receive(Port port, String name) {
            signal = name;
            port.steps.add(this);
            return this;
        }

        private int[] message() {
            int[] values = offer.get();
            for (int i = 0; i < values.length; i++) {
                values[i] = switch (lane.channel.types[i]) {
                    case BYTE -> values[i] & 255;
                    case BOOLEAN -> values[i] != 0 ? 1 : 0;
                    case INTEGER, STRING -> values[i];
                };
            }
            return values;
        }

        private boolean isJoint() {
            return signal != null && (lane == null || lane.channel.capacity == 0);
        }

        private boolean isReadyAlone() {
            if (signal == null) {
                return guard.test(null);
            }
            if (offer != null) {
                return lane.channel.lossy || lane.queue.size() < lane.channel.capacity;
            }
            Message oldest = lane.queue.peek();
            return oldest != null && oldest.signal.equals(signal) && guard.test(oldest.values);
        }

        private boolean isReadyWith(Step partner) {
            return partner.machine.state == partner.source
                && (offer == null ? guard.test(partner.message()) : partner.guard.test(message()));
        }

        /** A rival with a runtime error counts as ready, and raises the error itself. */
        private boolean isOutranked() {
            try {
                return rivals.stream().anyMatch(rival ->
                    rival.isJoint() ? rival.partners.stream().anyMatch(rival::isReadyWith) : rival.isReadyAlone());
            } catch (ArithmeticException | ArrayIndexOutOfBoundsException error) {
                return true;
            }
        }

        private void addLocksToTest(Set<Lock> all) {
            all.addAll(locks);
            partners.forEach(partner -> all.addAll(partner.locks));
        }
    }

    /** A state machine. Its constructor lists its steps. */
    protected abstract class Machine {
        private final Map<String, State> states = new HashMap<>();
        private final AtomicReference<Mode> mode = new AtomicReference<>(Mode.AWAKE);
        private final Thread thread;
        private volatile State state;
        /** Held for each step, if other machines take steps with this one. */
        private Lock lock;
        private int stepsMade;
        private long arrived;
        private boolean isInAction;

        Machine(String name, String initial, String... finals) {
            thread = new Thread(this::work, name);
            state = named(initial);
            for (String each : finals) {
                named(each).isFinal = true;
            }
            machines.add(this);
        }

        private State named(String name) {
            return states.computeIfAbsent(name, State::new);
        }

        final Step step(String source, String target) {
            Step step = new Step(this, named(source), named(target));
            step.source.steps.add(step);
            return step;
        }

        private List<Step> steps() {
            return states.values().stream().flatMap(each -> each.steps.stream()).toList();
        }

        private void findRivals() {
            lock = steps().stream().anyMatch(step -> !step.partners.isEmpty()) ? new Lock() : null;
            for (Step step : steps()) {
                step.rivals = step.source.steps.stream().filter(rival -> rival.priority < step.priority).toList();
                if (lock != null) {
                    step.locks.add(lock);
                }
            }
        }

        private void findLocks() {
            for (Step step : steps()) {
                step.addLocksToTest(step.source.locks);
                for (Step partner : step.partners) {
                    partner.rivals.forEach(rival -> rival.addLocksToTest(step.source.locks));
                }
            }
        }

        private void work() {
            try {
                while (outcome.get() == null) {
                    takeTurn();
                }
            } catch (RuntimeException | Error error) {
                failure.compareAndSet(null, error);
                stopModel();
            }
        }

        private void takeTurn() {
            State here = state;
            Step fired = null;
            long wait = Long.MAX_VALUE;
            here.locks.forEach(each -> each.mutex.lock());
            try {
                if (state != here) {
                    return;
                }
                List<Step[]> moves = new ArrayList<>();
                for (Step step : here.steps) {
                    wait = Math.min(wait, addMoves(step, moves));
                }
                if (moves.isEmpty()) {
                    here.locks.forEach(each -> each.sleepers.add(this));
                    mode.set(wait == Long.MAX_VALUE ? Mode.BLOCKED : Mode.DELAYED);
                } else {
                    Step[] move = moves.get(ThreadLocalRandom.current().nextInt(moves.size()));
                    fire(move);
                    fired = move[0];
                }
            } catch (RuntimeException | Error error) {
                // Before the locks go, so that no machine builds on half a step.
                failure.compareAndSet(null, error);
                stopModel();
                return;
            } finally {
                here.locks.forEach(each -> each.mutex.unlock());
            }
            if (fired == null) {
                sleep(wait);
            } else if (fired.action != null) {
                act(fired.action);
            }
        }

        /** Adds the ways in which a step can fire now. Returns how many nanoseconds its delay has left, if any. */
        private long addMoves(Step step, List<Step[]> moves) {
            if (outcome.get() != null || step.isOutranked()) {
                return Long.MAX_VALUE;
            }
            long left = step.delay == 0 ? 0 : step.delay - (System.nanoTime() - arrived);
            if (left > 0) {
                return left;
            }
            if (!step.isJoint() && step.isReadyAlone()) {
                moves.add(new Step[] {step});
            }
            for (Step other : step.partners) {
                boolean isFree = other.machine.state == other.source && !other.machine.isInAction;
                if (isFree && !other.isOutranked() && step.isReadyWith(other)) {
                    moves.add(step.offer != null ? new Step[] {step, other} : new Step[] {other, step});
                }
            }
            return Long.MAX_VALUE;
        }

        /** Fires one step, or a send with its receive. */
        private void fire(Step[] move) {
            Step first = move[0];
            Lane lane = first.lane;
            int[] values = first.offer != null ? first.message() : lane != null ? lane.queue.remove().values : null;
            boolean isLost = false;
            if (first.offer != null && move.length == 1) {
                isLost = lane.queue.size() == lane.channel.capacity
                    || lane.channel.lossy && ThreadLocalRandom.current().nextDouble() < lossRate;
                if (!isLost) {
                    lane.queue.add(new Message(first.signal, values));
                }
            }
            for (Step step : move) {
                step.effect.accept(values);
            }
            if (log != null) {
                report(describe(move, values) + (isLost ? " lost" : ""));
            }
            for (Step step : move) {
                step.machine.arrived = System.nanoTime();
                step.machine.isInAction = step.action != null && step.machine.lock != null;
                step.machine.state = step.target;
                step.locks.forEach(this::wakeSleepers);
            }
        }

        private String describe(Step[] move, int[] values) {
            StringBuilder line = new StringBuilder();
            for (Step step : move) {
                line.append(step.machine.thread.getName()).append('@').append(step.target.name);
                line.append(" [").append(step.number).append("] ");
            }
            Step first = move[0];
            if (first.lane == null) {
                return line.append(": ").append(first.label).toString();
            }
            line.append(move.length == 2 ? ": comm(" : first.offer != null ? ": send(" : ": receive(");
            line.append(first.lane.channel.name).append(", ").append(first.signal);
            for (int i = 0; i < values.length; i++) {
                line.append(", ").append(switch (first.lane.channel.types[i]) {
                    case BOOLEAN -> String.valueOf(values[i] != 0);
                    case STRING -> '"' + strings[values[i]] + '"';
                    case INTEGER, BYTE -> String.valueOf(values[i]);
                });
            }
            return line.append(')').toString();
        }

        /** Calls the method of an action with no lock held. No other machine takes a step with this one meanwhile. */
        private void act(Runnable action) {
            action.run();
            if (lock != null) {
                lock.mutex.lock();
                isInAction = false;
                wakeSleepers(lock);
                lock.mutex.unlock();
            }
        }

        private void wakeSleepers(Lock changed) {
            for (Machine sleeper : changed.sleepers) {
                // Counted first, or it could fall asleep again and seem to be the last.
                awake.incrementAndGet();
                if (sleeper.mode.getAndSet(Mode.AWAKE) != Mode.BLOCKED) {
                    awake.decrementAndGet();
                }
                LockSupport.unpark(sleeper.thread);
            }
            changed.sleepers.clear();
        }

        private void sleep(long nanoseconds) {
            boolean isTimed = nanoseconds != Long.MAX_VALUE;
            if (!isTimed && awake.decrementAndGet() == 0) {
                finish(machines.stream().allMatch(each -> each.state.isFinal) ? Outcome.ENDED : Outcome.DEADLOCK);
            }
            long start = System.nanoTime();
            long left = nanoseconds;
            while (left > 0 && mode.get() != Mode.AWAKE && outcome.get() == null) {
                LockSupport.parkNanos(this, left);
                left = nanoseconds - (System.nanoTime() - start);
            }
        }
    }
}
