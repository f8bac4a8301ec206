package staintrace.agent.probe;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import staintrace.agent.trace.Lane;
import staintrace.agent.trace.Moment;
import staintrace.agent.trace.Stamp;
import staintrace.agent.trace.Trace;

/**
 * A sampled row on its way from a queue into one sink. The sink's task stamps it, and so does the
 * thread of the real write, where there is one. Whichever is last makes the {@link Trace}.
 */
public final class Journey {
  public final Moment queueOut = new Moment(Stamp.QUEUE_OUT);
  private final Moment sinkDone = new Moment(Stamp.SINK_WRITE_DONE);
  final Lane lane;
  final long rowNumber;
  final String table;
  final List<Moment> moments;
  private final Object queue;
  private final AtomicInteger threadsToFinish = new AtomicInteger(1);

  /** The engine's wrapper around the row. It tells apart two emits of one row object. */
  private Object record;

  private SinkProbe sink;
  private boolean awaitsWriter;
  private Moment writeStart;
  private Moment writeEnd;

  Journey(
      Lane lane, long rowNumber, String table, List<Moment> moments, Object queue, Object record) {
    this.lane = lane;
    this.rowNumber = rowNumber;
    this.table = table;
    this.moments = moments;
    this.queue = queue;
    this.record = record;
  }

  boolean isIn(Object someQueue, Object someRecord) {
    return queue == someQueue && record == someRecord;
  }

  void enterSink(SinkProbe enteredSink, boolean hasTableWriters) {
    // A journey can outlast its row while it waits for a flush, and must not keep the row alive.
    record = null;
    sink = enteredSink;
    awaitsWriter = hasTableWriters;
    threadsToFinish.set(hasTableWriters ? 2 : 1);
  }

  public void sinkReturned(long nanoTime) {
    sinkDone.nanoTime = nanoTime;
    finishOneThread();
  }

  /** True once, for a writer of this journey's own sink. */
  boolean claimFor(SinkProbe writersSink) {
    if (sink != writersSink || !awaitsWriter) {
      return false;
    }
    awaitsWriter = false;
    return true;
  }

  void written(long startNanoTime, long endNanoTime) {
    writeStart = new Moment(Stamp.SINK_WRITE_START).at(startNanoTime);
    writeEnd = new Moment(Stamp.SINK_WRITE_END).at(endNanoTime);
    finishOneThread();
  }

  /** The trace then ends where the engine's own would. */
  void giveUpOnWrite() {
    finishOneThread();
  }

  /** A copy of it goes on, with the row that comes out of a shuffle. */
  void handOver() {
    threadsToFinish.set(0);
  }

  boolean isOver() {
    return threadsToFinish.get() == 0;
  }

  private void finishOneThread() {
    if (threadsToFinish.decrementAndGet() != 0) {
      return;
    }
    moments.add(queueOut);
    moments.add(sinkDone);
    if (writeEnd != null) {
      moments.add(writeStart);
      moments.add(writeEnd);
    }
    sink.deliver(new Trace(lane, rowNumber, table, sink.task(), moments));
  }
}
