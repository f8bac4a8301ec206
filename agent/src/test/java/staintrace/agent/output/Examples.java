package staintrace.agent.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import staintrace.agent.trace.Clock;
import staintrace.agent.trace.Lane;
import staintrace.agent.trace.Moment;
import staintrace.agent.trace.Stamp;
import staintrace.agent.trace.Trace;

/** Traces to write, and what became of them. */
final class Examples {
  private static final Clock CLOCK = new Clock(1_798_276_454_155L * Clock.MILLISECOND_NS);

  private Examples() {}

  /** Row 5,723, with every stamp, each a tenth of a millisecond after the last. */
  static Trace trace(long jobId, String table) {
    List<Moment> moments = new ArrayList<>();
    for (Stamp stamp : Stamp.values()) {
      moments.add(new Moment(stamp).at(stamp.ordinal() * 100_000L));
    }
    return new Trace(
        new Lane(jobId, 1_000_200_000_000L, CLOCK), 5_723, table, 1_000_200_010_000L, moments);
  }

  static Trace trace() {
    return trace(7, "orders");
  }

  static List<Path> filesUnder(Path folder) throws IOException {
    try (Stream<Path> paths = Files.walk(folder)) {
      return paths.filter(Files::isRegularFile).collect(Collectors.toList());
    }
  }

  static List<String> linesUnder(Path folder) throws IOException {
    List<String> lines = new ArrayList<>();
    for (Path file : filesUnder(folder)) {
      InputStream bytes = Files.newInputStream(file);
      InputStream text = file.toString().endsWith(".gz") ? new GZIPInputStream(bytes) : bytes;
      try (BufferedReader reader = new BufferedReader(new InputStreamReader(text, UTF_8))) {
        reader.lines().forEach(lines::add);
      }
    }
    return lines;
  }
}
