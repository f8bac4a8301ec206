package staintrace.agent.output;

import java.time.Duration;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import staintrace.agent.Log;
import staintrace.agent.trace.Destination;
import staintrace.agent.trace.Trace;

/** Takes traces from the job's threads through a bounded queue, and writes them from its own. */
public final class TraceWriter implements Destination {
  static final int CAPACITY = 8192;

  /** The thread looks at the queue by the clock, so that a job's thread need not wake it. */
  private static final Duration NAP = Duration.ofMillis(200);

  /** A disk that hangs must not keep the JVM from ending. */
  private static final Duration LONGEST_WAIT_AT_EXIT = Duration.ofSeconds(3);

  private static final Duration BETWEEN_REPORTS_OF_DROPS = Duration.ofMinutes(10);

  private final TraceFiles files;
  private final Duration flushInterval;
  private final Log log;
  private final BlockingQueue<Trace> queue = new ArrayBlockingQueue<>(CAPACITY);
  private final AtomicLong unreportedDrops = new AtomicLong();
  private final AtomicBoolean isFlushWanted = new AtomicBoolean();
  private final Thread thread = new Thread(this::run, "staintrace-writer");
  private Consumer<Boolean> chore = isFlush -> {};
  private volatile boolean isStopping;

  private long nextFlush = System.nanoTime();
  private long nextReportOfDrops = System.nanoTime();
  private boolean hasReportedABug;

  public TraceWriter(TraceFiles files, Duration flushInterval, Log log) {
    this.files = files;
    this.flushInterval = flushInterval;
    this.log = log;
  }

  /** More work for its thread, which is told whether the round ends in a flush. Call it first. */
  public void eachRound(Consumer<Boolean> newChore) {
    chore = newChore;
  }

  public void start() {
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void accept(Trace trace) {
    if (!queue.offer(trace)) {
      unreportedDrops.incrementAndGet();
    }
  }

  @Override
  public void flushSoon() {
    isFlushWanted.set(true);
    LockSupport.unpark(thread);
  }

  /** Writes what is left. */
  public void stop() {
    isStopping = true;
    LockSupport.unpark(thread);
    try {
      thread.join(LONGEST_WAIT_AT_EXIT.toMillis());
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void run() {
    boolean isLastRound;
    do {
      LockSupport.parkNanos(NAP.toNanos());
      // A stray interrupt would end every later nap at once.
      Thread.interrupted();
      isLastRound = isStopping;
      try {
        writeRound(isLastRound);
      } catch (Throwable bug) {
        if (!hasReportedABug) {
          hasReportedABug = true;
          log.line(
              "traces or samples were lost to a fault in the agent's writer: "
                  + Log.withoutMessage(bug));
        }
      }
    } while (!isLastRound);
  }

  private void writeRound(boolean isLast) {
    // Read before the queue, so that a flush covers every trace from before it was asked for.
    boolean isAsked = isFlushWanted.getAndSet(false);
    for (int waiting = queue.size(); waiting > 0; waiting--) {
      files.add(queue.remove());
    }
    long now = System.nanoTime();
    boolean isFlush = isLast || isAsked || now - nextFlush >= 0;
    if (isFlush) {
      nextFlush = now + flushInterval.toNanos();
      files.flush();
    }
    if (unreportedDrops.get() > 0 && (isLast || now - nextReportOfDrops >= 0)) {
      nextReportOfDrops = now + BETWEEN_REPORTS_OF_DROPS.toNanos();
      log.line(
          "dropped "
              + unreportedDrops.getAndSet(0)
              + " traces, which came faster than they could be written");
    }
    chore.accept(isFlush);
  }
}
