package staintrace.agent.watch;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import staintrace.agent.output.Json;

/** What is known of one job in this JVM, beyond its stacks. No method of it waits for long. */
public final class JobWatch {
  public static final int SNAPSHOT_START = 213;
  public static final int BARRIER_EMIT = 215;
  public static final int BARRIER_RECEIVE = 216;
  public static final int SNAPSHOT_END = 214;
  public static final int COMMIT_START = 212;
  public static final int COMMIT_END = 110;

  /** The agent's own two states, for a worker, which does not learn the engine's. */
  private static final String STARTED = "STARTED";

  private static final String THREADS_GONE = "ENDED";
  private static final List<String> LAST_STATES =
      Arrays.asList("FINISHED", "FAILED", "CANCELED", "SAVEPOINT_DONE", "UNKNOWABLE");

  /** Between two lines. Only a disk that hangs lets so many gather. */
  private static final int MOST_EVENTS = 1024;

  private static final int MOST_PROBLEMS = 16;

  public final long id;
  private final Watch watch;

  // Each is by task, so that a restored task takes the place of the one before.
  private final Counts rowsRead = new Counts();
  private final Counts rowsWritten = new Counts();
  private final Map<Long, Runnable> nudges = new HashMap<>();
  private final Map<Long, Supplier<Long>> delaysMs = new HashMap<>();
  private final Set<Long> openSinks = new HashSet<>();

  private final Set<ConsumerLag> lags = new HashSet<>();
  private final Map<Long, Integer> startsOfSources = new HashMap<>();
  private final Set<Long> tasks = new TreeSet<>();
  private final Set<String> problems = new LinkedHashSet<>();
  private final List<String> newStates = new ArrayList<>();
  private final Map<Long, Map<Integer, Long>> newCheckpoints = new TreeMap<>();

  private boolean missesRows;
  private boolean isMasteredHere;
  private boolean hasEnded;
  private boolean hasClosed;
  private String worker;
  private Boolean isStreaming;
  private Long queueRows;

  JobWatch(long id, Watch watch) {
    this.id = id;
    this.watch = watch;
    addState(STARTED);
  }

  /** {@code nudge} is run now and then, so that a lane which has slowed down notices. */
  public synchronized void addSource(long task, LongSupplier rows, Runnable nudge) {
    startsOfSources.merge(task, 1, Integer::sum);
    tasks.add(task);
    rowsRead.put(task, rows);
    nudges.put(task, nudge);
  }

  public synchronized void addSink(long task, LongSupplier rows) {
    tasks.add(task);
    rowsWritten.put(task, rows);
    openSinks.add(task);
    hasClosed = false;
  }

  public synchronized void closeSink(long task) {
    hasClosed |= openSinks.remove(task) && openSinks.isEmpty();
  }

  public synchronized void addLag(ConsumerLag lag) {
    lags.add(lag);
  }

  /** The age of a database's latest change when it was read. */
  public synchronized void addDelay(long task, Supplier<Long> ms) {
    delaysMs.put(task, ms);
  }

  public synchronized void describe(String newWorker, Boolean streaming, Long newQueueRows) {
    worker = newWorker;
    isStreaming = streaming;
    queueRows = newQueueRows;
  }

  /** A count that lacks a task would look like a job that stands still, so none is written. */
  public synchronized void stopCounting() {
    missesRows = true;
  }

  public synchronized void complain(String message) {
    if (problems.size() < MOST_PROBLEMS) {
      problems.add(message);
    }
  }

  public void claimThisThread() {
    watch.claimThisThread(id);
  }

  static boolean isLast(String state) {
    return LAST_STATES.contains(state);
  }

  /** Only a job's master gets these. */
  synchronized void enter(String state) {
    isMasteredHere = true;
    hasEnded = isLast(state);
    addState(state);
  }

  /** A phase starts with its first task, and ends with its last. */
  public synchronized void stamp(long checkpoint, int code) {
    if (newCheckpoints.size() < MOST_EVENTS) {
      Map<Integer, Long> stamps =
          newCheckpoints.computeIfAbsent(checkpoint, key -> new TreeMap<>());
      if (!(stamps.containsKey(code) && (code == SNAPSHOT_START || code == COMMIT_START))) {
        stamps.put(code, System.currentTimeMillis());
      }
    }
  }

  private void addState(String state) {
    if (newStates.size() < MOST_EVENTS) {
      newStates.add(Json.list(System.currentTimeMillis(), Json.text(state)));
    }
  }

  synchronized void noteThreadsGone() {
    if (!isMasteredHere) {
      addState(THREADS_GONE);
    }
  }

  synchronized boolean hasEnded() {
    return hasEnded;
  }

  /** For a worker, the job is over once its sinks have closed, whatever thread it leaves behind. */
  synchronized boolean hasClosedOnAWorker() {
    return hasClosed && !isMasteredHere;
  }

  synchronized boolean isMasteredHere() {
    return isMasteredHere;
  }

  synchronized boolean hasTasks() {
    return !tasks.isEmpty();
  }

  synchronized boolean hasNews() {
    return !newStates.isEmpty() || !newCheckpoints.isEmpty();
  }

  void nudgeSources() {
    copyOf(nudges.values()).forEach(Runnable::run);
  }

  /** A source's client is asked outside the lock, which the job's threads take too. */
  void addCounters(Json sample) {
    List<Long> messages =
        copyOf(lags).stream()
            .filter(ConsumerLag::isInUse)
            .map(ConsumerLag::messages)
            .collect(Collectors.toList());
    // With one consumer unknown, so is the sum.
    if (!messages.isEmpty() && !messages.contains(null)) {
      sample.add("lag", messages.stream().mapToLong(Long::longValue).sum());
    }
    sample.add(
        "behind_ms",
        copyOf(delaysMs.values()).stream()
            .map(Supplier::get)
            .filter(Objects::nonNull)
            .max(Long::compare)
            .orElse(null));
    synchronized (this) {
      lags.removeIf(lag -> !lag.isInUse());
      if (hasTasks() && !missesRows) {
        // In this order, no row is written before it is read.
        sample.add("written", rowsWritten.sum());
        sample.add("read", rowsRead.sum());
      }
    }
  }

  /** What is new is added only once. */
  synchronized void addFacts(Json line) {
    Set<String> allProblems = new LinkedHashSet<>(watch.lastingProblems());
    allProblems.addAll(problems);
    List<String> stamps = new ArrayList<>();
    newCheckpoints.forEach(
        (checkpoint, times) ->
            times.forEach((code, ms) -> stamps.add(Json.list(checkpoint, code, ms))));
    line.add("worker", worker == null ? null : Json.text(worker))
        .add("streaming", isStreaming)
        .add("queue_rows", queueRows)
        .add("restarts", startsOfSources.values().stream().reduce(1, Math::max) - 1)
        .add("tasks", Json.list(tasks.toArray()))
        .add("problems", Json.list(allProblems.stream().map(Json::text).toArray()))
        .add("states", Json.list(newStates.toArray()))
        .add("checkpoints", Json.list(stamps.toArray()));
    newStates.clear();
    newCheckpoints.clear();
  }

  private synchronized <T> List<T> copyOf(Collection<T> items) {
    return new ArrayList<>(items);
  }

  /** The rows of some tasks, with those of their earlier runs. */
  private static final class Counts {
    private final Map<Long, LongSupplier> byTask = new HashMap<>();
    private long earlier;

    void put(long task, LongSupplier rows) {
      LongSupplier before = byTask.put(task, rows);
      earlier += before == null ? 0 : before.getAsLong();
    }

    long sum() {
      return earlier + byTask.values().stream().mapToLong(LongSupplier::getAsLong).sum();
    }
  }
}
