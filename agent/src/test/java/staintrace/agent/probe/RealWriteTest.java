package staintrace.agent.probe;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import org.junit.jupiter.api.Test;
import staintrace.agent.trace.Clock;
import staintrace.agent.trace.Lane;
import staintrace.agent.trace.Trace;
import staintrace.agent.watch.Watch;

class RealWriteTest {
  private final KeptTraces traces = new KeptTraces();
  private final Object queue = new Object();
  private final SinkProbe sink = new SinkProbe(new Watch().job(1), 2, queue, true, traces);
  private final Slot batch = new PlainSlot();

  /** A sampled row that the sink's task has handed to its writer thread. */
  private Slot handedOverRow() {
    Slot row = new PlainSlot();
    Object record = new Object();
    Journeys.add(
        row,
        new Journey(new Lane(1, 1, new Clock(0)), 1, "orders", new ArrayList<>(), queue, record));
    sink.receive(row.staintraceSlot(), record).sinkReturned(10);
    return row;
  }

  private static void write(SinkProbe sink, Slot row, Runnable tableWriter) {
    Slot writerThread = new PlainSlot();
    writerThread.staintraceSlot(new TableWriterProbe(sink));
    TableWriterProbe.beforeWrite(row, writerThread);
    tableWriter.run();
    TableWriterProbe.afterWrite(writerThread);
  }

  @Test
  void aTraceWaitsForTheWriterOfItsOwnSink() {
    Slot row = handedOverRow();
    write(new SinkProbe(new Watch().job(1), 3, new Object(), true, traces), row, () -> {});
    assertTrue(traces.all.isEmpty());
    write(sink, row, () -> {});
    assertEquals("3 6 108 109", KeptTraces.codes(traces.all.get(0).moments));
  }

  @Test
  void bufferedRowsShareTheFlushThatCarriesThem() {
    write(sink, handedOverRow(), () -> BatchProbe.beforeAdd(batch));
    write(sink, new PlainSlot(), () -> BatchProbe.beforeAdd(batch));
    write(sink, handedOverRow(), () -> BatchProbe.beforeAdd(batch));
    assertTrue(traces.all.isEmpty());

    BatchProbe.flushed(batch, 20, 30);
    assertEquals(2, traces.all.size());
    for (Trace trace : traces.all) {
      assertArrayEquals(new long[] {0, 10, 20, 30}, trace.timesSinceEpochNs());
    }
  }

  @Test
  void aBatchThatNeverFlushesHoldsOnlySoManyTraces() {
    for (int count = 0; count < BatchProbe.MOST_HELD + 3; count++) {
      write(sink, handedOverRow(), () -> BatchProbe.beforeAdd(batch));
    }
    assertEquals(3, traces.all.size());
    assertEquals("3 6", KeptTraces.codes(traces.all.get(0).moments));
  }
}
