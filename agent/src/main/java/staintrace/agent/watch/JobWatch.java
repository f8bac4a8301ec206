package staintrace.agent.watch;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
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

  private final List<LongSupplier> rowsRead = new ArrayList<>();
  private final List<LongSupplier> rowsWritten = new ArrayList<>();
  private final List<Runnable> nudges = new ArrayList<>();
  private final List<Supplier<Long>> lags = new ArrayList<>();
  private final List<Supplier<Long>> delaysMs = new ArrayList<>();
  private final Map<Long, Integer> startsOfSources = new HashMap<>();
  private final Set<Long> tasks = new TreeSet<>();
  private final Set<String> problems = new LinkedHashSet<>();
  private final List<String> newStates = new ArrayList<>();
  private final Map<Long, Map<Integer, Long>> newCheckpoints = new TreeMap<>();

  private boolean missesRows;
  private boolean isMasteredHere;
  private boolean hasEnded;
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
    rowsRead.add(rows);
    nudges.add(nudge);
  }

  public synchronized void addSink(long task, LongSupplier rows) {
    tasks.add(task);
    rowsWritten.add(rows);
  }

  /** Of Kafka's messages. It gives null while it cannot tell. */
  public synchronized void addLag(Supplier<Long> messages) {
    lags.add(messages);
  }

  /** The age of a database's latest change when it was read. It gives null for other sources. */
  public synchronized void addDelay(Supplier<Long> ms) {
    delaysMs.add(ms);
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

  /** Only a job's master gets these. */
  public synchronized void enter(String state) {
    isMasteredHere = true;
    hasEnded = LAST_STATES.contains(state);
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
    copyOf(nudges).forEach(Runnable::run);
  }

  /** A source's client is asked outside the lock, which the job's threads take too. */
  void addCounters(Json sample) {
    sample.add("lag", copyOf(lags).stream().map(Supplier::get).reduce(null, JobWatch::sum));
    sample.add(
        "behind_ms", copyOf(delaysMs).stream().map(Supplier::get).reduce(null, JobWatch::larger));
    synchronized (this) {
      if (hasTasks() && !missesRows) {
        // In this order, no row is written before it is read.
        sample.add("written", rowsWritten.stream().mapToLong(LongSupplier::getAsLong).sum());
        sample.add("read", rowsRead.stream().mapToLong(LongSupplier::getAsLong).sum());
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

  private synchronized <T> List<T> copyOf(List<T> list) {
    return new ArrayList<>(list);
  }

  private static Long sum(Long one, Long other) {
    return one == null ? other : other == null ? one : Long.valueOf(one + other);
  }

  private static Long larger(Long one, Long other) {
    return one == null || other != null && other > one ? other : one;
  }
}
