package staintrace.agent.output;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;

/**
 * One file of one job, with the lines that are waiting to go into it. It is open only during a
 * flush, so a server holds no handles for old jobs, and old files can be deleted at any time.
 */
final class TraceFile {
  private static final DateTimeFormatter TIME_OF_DAY = DateTimeFormatter.ofPattern("HH-mm-ss");

  /** How a file is opened for writing. Tests put a full disk here. */
  interface Disk {
    RandomAccessFile open(File file) throws IOException;
  }

  private final Path path;
  private final Ring ring;
  private LocalDateTime lastUse;
  private final LocalDate date;
  private ByteArrayOutputStream waiting = new ByteArrayOutputStream();
  private int waitingLines;
  private int writtenLines;
  private long writtenBytes;

  /** The ring is null where every file is kept as it is. */
  TraceFile(FileKind kind, Path root, Ring ring, long jobId, LocalDateTime now) {
    this.ring = ring;
    lastUse = now;
    int distinction = ThreadLocalRandom.current().nextInt();
    String name =
        kind.start
            + String.format(Locale.ROOT, "%s-%08x", TIME_OF_DAY.format(now), distinction)
            + (ring == null ? "" : Ring.MARK)
            + kind.ending;
    date = now.toLocalDate();
    path = root.resolve(jobId + "/" + date + "/" + name);
  }

  void add(byte[] line, LocalDateTime now) {
    lastUse = now;
    waiting.write(line, 0, line.length);
    waitingLines++;
  }

  /** Writes all the waiting lines or none. Either way they wait no longer. */
  void flush(Disk disk) throws IOException {
    byte[] bytes = waiting.toByteArray();
    int lines = waitingLines;
    waiting = new ByteArrayOutputStream();
    waitingLines = 0;

    if (ring != null) {
      ring.makeRoom(bytes.length + (writtenLines == 0 ? Ring.BLOCK_BYTES : 0));
    }
    Files.createDirectories(path.getParent());
    try (RandomAccessFile file = disk.open(path.toFile())) {
      long lengthBefore = file.length();
      try {
        file.seek(lengthBefore);
        file.write(bytes);
      } catch (IOException failure) {
        // Half a line would also spoil the next one, once there is room again.
        file.setLength(lengthBefore);
        if (lengthBefore == 0) {
          path.toFile().delete();
        }
        throw failure;
      }
    }
    writtenLines += lines;
    writtenBytes += bytes.length;
  }

  /** Call it after the last flush. */
  void close() {
    if (ring != null && writtenLines > 0) {
      Ring.compress(path);
    }
  }

  LocalDateTime lastUse() {
    return lastUse;
  }

  LocalDate date() {
    return date;
  }

  int lines() {
    return writtenLines + waitingLines;
  }

  long bytes() {
    return writtenBytes + waiting.size();
  }

  int waitingLines() {
    return waitingLines;
  }

  int waitingBytes() {
    return waiting.size();
  }
}
