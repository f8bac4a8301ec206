package staintrace.agent.probe;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.seatunnel.api.table.type.SeaTunnelRow;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import staintrace.agent.Options;
import staintrace.agent.RecordedLog;
import staintrace.agent.output.TraceFiles;
import staintrace.agent.output.TraceWriter;
import staintrace.agent.sample.Sampler;
import staintrace.agent.trace.Destination;
import staintrace.agent.trace.StampSet;
import staintrace.agent.trace.Trace;
import staintrace.agent.watch.Watch;

class WovenLaneTest {
  private final RecordedLog log = new RecordedLog();
  private final KeptTraces traces = new KeptTraces();

  private static Supplier<Sampler> every(int rows) throws Exception {
    return Sampler.forEachLane(Options.parse("dir=unused,stain-trace-sample-interval=" + rows));
  }

  private void install(Supplier<Sampler> samplers, Destination destination) {
    Probes.install(new Wiring(samplers, destination, StampSet.ALL, new Watch(), log), log);
  }

  @Test
  void eachSinkGetsATraceOfItsOwnPathWithTheRowsNumber() throws Exception {
    install(every(3), traces);
    SmallLane lane = new SmallLane(2);
    for (int count = 0; count < 5; count++) {
      lane.emit(SmallLane.row("a note"));
    }
    lane.drain(1);
    lane.drain(0);

    assertEquals(2, traces.all.size());
    assertEquals(1_0004_0002_0001L, traces.all.get(0).sinkTask);
    assertEquals(1_0004_0001_0001L, traces.all.get(1).sinkTask);
    for (Trace trace : traces.all) {
      assertEquals("201 101 226 227 1 2 3 6", KeptTraces.codes(trace.moments));
      assertEquals(SmallLane.JOB, trace.lane.jobId);
      assertEquals(1_0004_0000_0001L, trace.lane.sourceTask);
      assertEquals("shop.orders", trace.table);
      assertEquals(new Trace(trace.lane, 3, "", 0, trace.moments).id(0), trace.id(0));
    }
  }

  @Test
  void oneRowObjectThatIsEmittedOverAndOverIsTracedOnlyWhenSampled() throws Exception {
    install(every(10), traces);
    SmallLane lane = new SmallLane(1);
    SeaTunnelRow row = SmallLane.row("a note");
    for (int count = 0; count < 35; count++) {
      lane.emit(row);
    }
    lane.drain(0);
    assertEquals(3, traces.all.size());
  }

  @Test
  void aBugOfOursCostsOneLineAndNoRow() throws Exception {
    Sampler faulty =
        new Sampler() {
          @Override
          public long nextCandidate() {
            return 5;
          }

          @Override
          public boolean takes(long row, long nanoTime) {
            throw new AssertionError("confidential");
          }
        };
    install(() -> faulty, traces);
    SmallLane lane = new SmallLane(1);
    List<SeaTunnelRow> rows = new ArrayList<>();
    for (int count = 0; count < 100; count++) {
      rows.add(SmallLane.row("confidential"));
      lane.emit(rows.get(count));
    }

    for (SeaTunnelRow row : rows) {
      assertSame(row, lane.queues.get(0).remove().getData());
    }
    log.assertOneLineWith("a fault in the agent", "AssertionError");
    assertFalse(log.lines.get(0).contains("confidential"));
  }

  @Test
  void aTaskOfAnUnknownBuildCostsOneLine() throws Exception {
    install(every(1), traces);
    Probes.sourceOpened(new PlainSlot());
    Probes.sourceOpened(new PlainSlot());
    log.assertOneLineWith("a source task is not built as expected", "runningTask");
  }

  @Test
  void aRowsContentIsNeverWritten(@TempDir Path folder) throws Exception {
    TraceFiles files = new TraceFiles(Options.parse("dir=" + folder), log);
    TraceWriter writer = new TraceWriter(files, Duration.ofHours(1), log);
    writer.start();
    install(every(1), writer);
    SmallLane lane = new SmallLane(1);
    lane.emit(SmallLane.row("confidential"));
    lane.drain(0);
    writer.stop();

    try (Stream<Path> paths = Files.walk(folder)) {
      String line = Files.readAllLines(paths.filter(Files::isRegularFile).findAny().get()).get(0);
      assertTrue(line.contains("shop.orders"));
      assertFalse(line.contains("confidential"));
    }
  }
}
