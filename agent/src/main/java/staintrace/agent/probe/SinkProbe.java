package staintrace.agent.probe;

import java.util.function.LongSupplier;
import staintrace.agent.trace.Destination;
import staintrace.agent.trace.Trace;
import staintrace.agent.watch.JobWatch;

/** In one sink task, at the exit of its queue. */
public final class SinkProbe {
  public final JobWatch job;

  /** The count has a cache line to itself: the writing thread reads its neighbours for each row. */
  private static final int MIDDLE = 16;

  /** Apart from the probe, so that counting does not keep the queue alive. */
  private final long[] rows = new long[2 * MIDDLE];

  private final long task;
  private final Object queue;
  private final boolean hasTableWriters;
  private final Destination destination;

  SinkProbe(
      JobWatch job, long task, Object queue, boolean hasTableWriters, Destination destination) {
    this.job = job;
    this.task = task;
    this.queue = queue;
    this.hasTableWriters = hasTableWriters;
    this.destination = destination;
  }

  public void countRow() {
    // Behind a Disruptor, the thread's name has no job.
    if (rows[MIDDLE]++ == 0) {
      job.claimThisThread();
    }
  }

  LongSupplier counter() {
    long[] count = rows;
    return () -> count[MIDDLE];
  }

  /** Of the journeys in a row's slot, the one to this sink. Null if there is none. */
  public Journey receive(Object journeys, Object record) {
    for (Journey journey : ((Journeys) journeys).all) {
      if (journey.isIn(queue, record)) {
        journey.enterSink(this, hasTableWriters);
        return journey;
      }
    }
    return null;
  }

  public void closed() {
    job.closeSink(task);
    destination.flushSoon();
  }

  long task() {
    return task;
  }

  void deliver(Trace trace) {
    destination.accept(trace);
  }
}
