package staintrace.agent;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.time.Duration;
import java.util.OptionalInt;
import staintrace.agent.trace.StampSet;

/** What follows {@code -javaagent:staintrace-agent.jar=}: {@code name=value}, comma-separated. */
public final class Options {
  private static final long MEGABYTE = 1 << 20;

  private Path basePath;
  private OptionalInt sampleInterval = OptionalInt.empty();
  private OptionalInt tracesPerSecond = OptionalInt.empty();
  private int linesPerFile = 10_000;
  private int megabytesPerFile = 10;
  private int megabytesInAll = 1024;
  private int flushSeconds = 10;
  private StampSet stamps = StampSet.ALL;

  /** A mistake in the options, in words for the user. */
  public static final class Invalid extends Exception {
    private static final long serialVersionUID = 1;

    Invalid(String message) {
      super(message);
    }
  }

  private Options() {}

  /** The JVM passes null where there are no options. */
  public static Options parse(String text) throws Invalid {
    Options options = new Options();
    for (String option : text == null ? new String[0] : text.split(",")) {
      String[] nameAndValue = option.split("=", 2);
      if (nameAndValue.length == 2) {
        options.set(nameAndValue[0].trim(), nameAndValue[1].trim());
      } else if (!option.trim().isEmpty()) {
        throw new Invalid("expected name=value, not '" + option + "'");
      }
    }
    if (options.basePath == null) {
      throw new Invalid("name a folder, as in -javaagent:staintrace-agent.jar=dir=/var/traces");
    }
    return options;
  }

  private void set(String name, String value) throws Invalid {
    switch (name) {
      case "dir":
      case "stain-trace-file-base-path":
        basePath = folder(name, value);
        break;
      case "stain-trace-sample-interval":
        sampleInterval = OptionalInt.of(positive(name, value));
        break;
      case "stain-trace-max-traces-per-second-per-worker":
        tracesPerSecond = OptionalInt.of(positive(name, value));
        break;
      case "stain-trace-file-max-events-per-file":
        linesPerFile = positive(name, value);
        break;
      case "stain-trace-file-max-size-mb":
        megabytesPerFile = positive(name, value);
        break;
      case "stain-trace-file-max-total-size-mb":
        megabytesInAll = value.equals("0") ? 0 : positive(name, value);
        break;
      case "stain-trace-file-flush-interval-seconds":
        flushSeconds = positive(name, value);
        break;
      case "stamps":
        stamps = stampSet(value);
        break;
      default:
        throw new Invalid("there is no option '" + name + "'");
    }
  }

  private static Path folder(String name, String value) throws Invalid {
    if (value.isEmpty()) {
      throw new Invalid(name + " needs a folder");
    }
    try {
      return Paths.get(value).toAbsolutePath();
    } catch (InvalidPathException notAPath) {
      throw new Invalid(name + " is not a path: " + notAPath.getReason());
    }
  }

  private static int positive(String name, String value) throws Invalid {
    if (!value.matches("0*[1-9][0-9]{0,8}")) {
      throw new Invalid(name + " needs a whole number from 1 to 999999999, not '" + value + "'");
    }
    return Integer.parseInt(value);
  }

  private static StampSet stampSet(String value) throws Invalid {
    for (StampSet stamps : StampSet.values()) {
      if (stamps.name().equalsIgnoreCase(value)) {
        return stamps;
      }
    }
    throw new Invalid("stamps is 'all' or 'engine', not '" + value + "'");
  }

  public Path basePath() {
    return basePath;
  }

  /** Empty where the agent is to choose the gaps. */
  public OptionalInt sampleInterval() {
    return sampleInterval;
  }

  /** Empty where the user has set no cap. */
  public OptionalInt tracesPerSecond() {
    return tracesPerSecond;
  }

  public int linesPerFile() {
    return linesPerFile;
  }

  /**
   * At most a quarter of the bound, or the file being written would have to make way for itself.
   */
  public long bytesPerFile() {
    long bytes = megabytesPerFile * MEGABYTE;
    return isBounded() ? Math.min(bytes, bytesInAll() / 4) : bytes;
  }

  /** Otherwise every file is kept as it is. */
  public boolean isBounded() {
    return megabytesInAll > 0;
  }

  public long bytesInAll() {
    return megabytesInAll * MEGABYTE;
  }

  public Duration flushInterval() {
    return Duration.ofSeconds(flushSeconds);
  }

  public StampSet stamps() {
    return stamps;
  }
}
