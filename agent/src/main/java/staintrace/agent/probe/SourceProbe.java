package staintrace.agent.probe;

import staintrace.agent.sample.Sampler;
import staintrace.agent.trace.Lane;
import staintrace.agent.trace.Moment;
import staintrace.agent.watch.JobWatch;

/**
 * Counts the rows of one source task, and stamps a sampled one from its read to the queues.
 *
 * <p>Every row passes {@link #countRow}, {@link #isTracing} and {@link #afterRow}, which must stay
 * a few instructions each. The rest is for sampled rows.
 */
public final class SourceProbe {
  public final JobWatch job;

  private final Lane lane;
  private final Sampler sampler;

  private long rows;
  private long nextDecisionAfterRow;

  /** For the row that is being read, if that one is sampled. */
  private SourcePath awaited;

  private SourcePath path;

  /** Checkpoint barriers take the rows' way on another thread, and must not be stamped. */
  private Thread tracingThread;

  SourceProbe(JobWatch job, Lane lane, Sampler sampler) {
    this.job = job;
    this.lane = lane;
    this.sampler = sampler;
    decideOnNextRow();
  }

  /** Between polls the engine sleeps or sees to other things, which is no part of a read. */
  public void beforePoll() {
    SourcePath next = awaited;
    if (next != null) {
      next.readStart.nanoTime = System.nanoTime();
    }
  }

  /** Returns whether this row is sampled. */
  public boolean countRow() {
    rows++;
    return awaited != null;
  }

  public void startTracing(long nanoTime) {
    SourcePath next = awaited;
    awaited = null;
    // Null only if a source emits from two threads at once, and the other one took it.
    if (next != null) {
      next.readEnd.nanoTime = nanoTime;
      path = next;
      tracingThread = Thread.currentThread();
    }
  }

  public boolean isTracing() {
    return tracingThread == Thread.currentThread();
  }

  public Moment limiterStart() {
    return path.limiterStart;
  }

  public void limiterEnded(long nanoTime) {
    path.limiterEnd.nanoTime = nanoTime;
  }

  public Moment emit() {
    return path.emit;
  }

  public Moment enterTransform(long nanoTime) {
    return path.enterTransform(nanoTime);
  }

  public void leaveTransform() {
    path.leaveTransform();
  }

  public void afterRow() {
    if (rows >= nextDecisionAfterRow) {
      decideOnNextRow();
    }
  }

  /**
   * From another thread. Rows alone would not make a lane that has slowed down look at the clock.
   */
  synchronized void lookAgain() {
    sampler.lookAgain();
    nextDecisionAfterRow = Math.min(nextDecisionAfterRow, sampler.nextCandidate() - 1);
  }

  long rowNumber() {
    return rows;
  }

  Journey departure(Object queue, Object record, String table, long nanoTime) {
    return new Journey(lane, rows, table, path.toQueue(nanoTime), queue, record);
  }

  private synchronized void decideOnNextRow() {
    if (tracingThread != null && !isTracing()) {
      return;
    }
    if (tracingThread != null) {
      // Some sources emit from a thread of their own.
      job.claimThisThread();
    }
    tracingThread = null;
    long row = rows + 1;
    if (row >= sampler.nextCandidate() && sampler.takes(row, System.nanoTime())) {
      nextDecisionAfterRow = row;
      SourcePath next = new SourcePath();
      awaited = next;
      next.readStart.nanoTime = System.nanoTime();
    } else {
      nextDecisionAfterRow = sampler.nextCandidate() - 1;
    }
  }
}
