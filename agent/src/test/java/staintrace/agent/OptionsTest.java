package staintrace.agent;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Paths;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import staintrace.agent.trace.StampSet;

class OptionsTest {
  @Test
  void rotationAndFlushHaveTheEnginesDefaults() throws Exception {
    Options options = Options.parse("dir=traces");
    assertEquals(10_000, options.linesPerFile());
    assertEquals(10 << 20, options.bytesPerFile());
    assertEquals(Duration.ofSeconds(10), options.flushInterval());
    assertFalse(options.sampleInterval().isPresent());
  }

  @Test
  void theEnginesNamesAreUnderstood() throws Exception {
    Options options =
        Options.parse(
            "stain-trace-file-base-path=a=b, stain-trace-sample-interval=7,"
                + "stain-trace-max-traces-per-second-per-worker=8,"
                + "stain-trace-file-max-events-per-file=9,stain-trace-file-max-size-mb=4096,"
                + "stain-trace-file-flush-interval-seconds=2,stamps=engine,"
                + "stain-trace-file-max-total-size-mb=50000,");
    assertEquals(Paths.get("a=b").toAbsolutePath(), options.basePath());
    assertEquals(7, options.sampleInterval().getAsInt());
    assertEquals(8, options.tracesPerSecond().getAsInt());
    assertEquals(9, options.linesPerFile());
    assertEquals(4096L << 20, options.bytesPerFile());
    assertEquals(50_000L << 20, options.bytesInAll());
    assertEquals(Duration.ofSeconds(2), options.flushInterval());
    assertEquals(StampSet.ENGINE, options.stamps());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "                                               | name a folder",
        "dir=                                           | dir needs a folder",
        "/var/traces                                    | expected name=value",
        "dir=a,interval=5                               | no option 'interval'",
        "dir=a,stain-trace-sample-interval=0            | needs a whole number",
        "dir=a,stain-trace-file-max-size-mb=1.5         | needs a whole number",
        "dir=a,stain-trace-file-max-size-mb=99999999999 | needs a whole number",
        "dir=a,stamps=some                              | stamps is 'all' or 'engine'",
      })
  void aMistakeCostsOneLineAndLetsTheJvmStart(String arguments, String expected) {
    PrintStream standardError = System.err;
    ByteArrayOutputStream logged = new ByteArrayOutputStream();
    System.setErr(new PrintStream(logged, true));
    try {
      Agent.premain(arguments, null);
    } finally {
      System.setErr(standardError);
    }
    String[] lines = logged.toString().split("\\R");
    assertEquals(1, lines.length);
    assertTrue(lines[0].startsWith("staintrace: tracing is off: "), lines[0]);
    assertTrue(lines[0].contains(expected), lines[0]);
  }
}
