package staintrace.agent.output;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import staintrace.agent.Options;
import staintrace.agent.RecordedLog;

@Timeout(60)
class TraceWriterTest {
  @TempDir Path folder;
  private final RecordedLog log = new RecordedLog();
  private TraceFiles files;

  @BeforeEach
  void openFiles() throws Exception {
    // So that no file is replaced by its compressed form while the test reads it.
    files =
        new TraceFiles(
            Options.parse("dir=" + folder + ",stain-trace-file-max-total-size-mb=0"), log);
  }

  private void awaitLines(int count) throws Exception {
    while (Examples.linesUnder(folder).size() < count) {
      Thread.sleep(20);
    }
  }

  @Test
  void aFullQueueDropsAndCountsInsteadOfWaiting() throws Exception {
    TraceWriter writer = new TraceWriter(files, Duration.ofHours(1), log);
    for (int count = 0; count < TraceWriter.CAPACITY + 25; count++) {
      writer.accept(Examples.trace());
    }
    writer.start();
    writer.flushSoon();
    awaitLines(TraceWriter.CAPACITY);
    writer.stop();
    log.assertOneLineWith("dropped 25 traces");
  }

  @Test
  void theEndOfAJobAndOfTheJvmFlushLongBeforeTheInterval() throws Exception {
    TraceWriter writer = new TraceWriter(files, Duration.ofHours(1), log);
    writer.start();
    for (int job = 1; job <= 2; job++) {
      writer.accept(Examples.trace());
      writer.flushSoon();
      awaitLines(job);
    }
    writer.accept(Examples.trace());
    writer.stop();
    assertEquals(3, Examples.linesUnder(folder).size());
  }

  @Test
  void aFaultInWritingOneTraceSparesTheNext() throws Exception {
    TraceWriter writer = new TraceWriter(files, Duration.ofMillis(1), log);
    writer.accept(Examples.trace(7, null));
    writer.accept(Examples.trace(7, null));
    writer.accept(Examples.trace());
    writer.start();
    awaitLines(1);
    writer.stop();
    log.assertOneLineWith("a fault in the agent's writer");
  }
}
