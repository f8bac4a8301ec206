package staintrace.agent.probe;

/**
 * In a thread of {@code MultiTableSinkWriter}, around its calls of a table's writer. Those are the
 * real writes: the sink's task only puts rows into this thread's queue.
 */
public final class TableWriterProbe {
  /** Set during the write of a sampled row, so that a {@link BatchProbe} further down finds it. */
  private static final ThreadLocal<TableWriterProbe> WRITING = new ThreadLocal<>();

  private final SinkProbe sink;
  private Journey journey;
  private long startNanoTime;
  private boolean hasClaimedItsThread;

  TableWriterProbe(SinkProbe sink) {
    this.sink = sink;
  }

  /** Called from bare bytecode, with no handler around it, so it catches its own faults. */
  public static void beforeWrite(Object row, Object writerThread) {
    try {
      TableWriterProbe probe = (TableWriterProbe) ((Slot) writerThread).staintraceSlot();
      if (probe != null && row instanceof Slot) {
        if (!probe.hasClaimedItsThread) {
          probe.hasClaimedItsThread = true;
          probe.sink.job.claimThisThread();
        }
        Object journeys = ((Slot) row).staintraceSlot();
        if (journeys != null) {
          probe.start((Journeys) journeys);
        }
      }
    } catch (Throwable bug) {
      Probes.failed(bug);
    }
  }

  /** As {@link #beforeWrite}. */
  public static void afterWrite(Object writerThread) {
    try {
      TableWriterProbe probe = (TableWriterProbe) ((Slot) writerThread).staintraceSlot();
      if (probe != null && probe.journey != null) {
        probe.end(System.nanoTime());
      }
    } catch (Throwable bug) {
      Probes.failed(bug);
    }
  }

  /** The journey of the row that this thread is writing, for the caller to finish. Mostly null. */
  static Journey takeOver() {
    TableWriterProbe probe = WRITING.get();
    return probe == null ? null : probe.release();
  }

  private void start(Journeys journeys) {
    for (Journey candidate : journeys.all) {
      if (candidate.claimFor(sink)) {
        journey = candidate;
        WRITING.set(this);
        startNanoTime = System.nanoTime();
        return;
      }
    }
  }

  private void end(long nanoTime) {
    release().written(startNanoTime, nanoTime);
  }

  private Journey release() {
    Journey released = journey;
    journey = null;
    WRITING.set(null);
    return released;
  }
}
